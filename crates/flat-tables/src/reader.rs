//! Tables, vectors and numbers by their slots.

use alloc::vec::Vec;

use flatbuffers::{InvalidFlatbuffer, Verifier, VerifierOptions, field_index_to_field_offset};

use crate::{Error, ErrorKind};

/// No table has a field that we read beyond this many.
const SLOTS: usize = 10;
/// Honest files are visited about twice over, because their tables share layouts.
const MAX_VISITS_PER_BYTE: usize = 16;
/// These two bound what is copied out of a file, however large it is. A large network has some ten
/// thousand tables, and a few hundred thousand numbers in its shapes, indices and scales.
const MAX_TABLES: usize = 2_000_000;
const MAX_NUMBERS: usize = 16_000_000;

/// Where a table's fields lie, by their order in the schema.
#[derive(Clone, Copy, Default)]
pub struct Table {
    offset: usize,
    fields: [Option<usize>; SLOTS],
}

/// A file being read. A field's `slot` is its position in the schema, and is below 10.
pub struct Reader<'limits, 'a> {
    bytes: &'a [u8],
    verifier: Verifier<'limits, 'a>,
    /// How many more numbers may be copied.
    room: usize,
}

/// A kind of flatbuffer.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    /// The bytes at offset 4.
    pub identifier: [u8; 4],
    /// What an error says was expected, such as "a TOSA file, with `TOSA` at byte 4".
    pub description: &'static str,
}

impl Format {
    /// Whether `bytes` start as such a file does.
    pub fn matches(&self, bytes: &[u8]) -> bool {
        bytes.get(4..8) == Some(&self.identifier)
    }

    /// What `read` makes of the root table of `bytes`.
    pub fn read<'a, T>(
        &self,
        bytes: &'a [u8],
        read: impl FnOnce(&mut Reader<'_, 'a>, &Table) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if !self.matches(bytes) {
            return Err(Error::not_a(self.description));
        }
        // These keep the work linear in the size of `bytes`.
        let limits = VerifierOptions {
            max_tables: MAX_TABLES.min(bytes.len() / 4),
            max_apparent_size: bytes.len().saturating_mul(MAX_VISITS_PER_BYTE),
            ..VerifierOptions::default()
        };
        let mut reader = Reader {
            bytes,
            verifier: Verifier::new(&limits, bytes),
            room: MAX_NUMBERS,
        };
        let root = reader.table_behind(0)?;
        read(&mut reader, &root)
    }
}

impl<'a> Reader<'_, 'a> {
    /// The bytes of a number. An absent one is `None`.
    fn scalar<const N: usize>(
        &mut self,
        table: &Table,
        slot: usize,
    ) -> Result<Option<[u8; N]>, Error> {
        let Some(offset) = table.fields[slot] else {
            return Ok(None);
        };
        Ok(self.slice(offset, N)?.try_into().ok())
    }

    /// An absent one is 0.
    pub fn byte(&mut self, table: &Table, slot: usize) -> Result<u8, Error> {
        Ok(self.scalar(table, slot)?.map_or(0, u8::from_le_bytes))
    }

    /// A number of 32 bits.
    pub fn int(&mut self, table: &Table, slot: usize, default: i32) -> Result<i32, Error> {
        Ok(self
            .scalar(table, slot)?
            .map_or(default, i32::from_le_bytes))
    }

    /// An unsigned number of 64 bits. An absent one is 0.
    pub fn long(&mut self, table: &Table, slot: usize) -> Result<u64, Error> {
        Ok(self.scalar(table, slot)?.map_or(0, u64::from_le_bytes))
    }

    /// An absent table reads as one without fields.
    pub fn table(&mut self, table: &Table, slot: usize) -> Result<Table, Error> {
        table.fields[slot].map_or(Ok(Table::default()), |link| self.table_behind(link))
    }

    /// Reads each table of a vector with `read`.
    pub fn tables<T>(
        &mut self,
        table: &Table,
        slot: usize,
        mut read: impl FnMut(&mut Self, &Table) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        let (start, links) = self.vector(table, slot, 4)?;
        let read_one = |link| {
            let element = self.table_behind(link)?;
            read(self, &element)
        };
        let links = (start..start + links.len()).step_by(4);
        links.map(read_one).collect()
    }

    /// A vector of numbers of `N` bytes.
    pub fn numbers<const N: usize, T>(
        &mut self,
        table: &Table,
        slot: usize,
        decode: fn([u8; N]) -> T,
    ) -> Result<Vec<T>, Error> {
        let (numbers, _) = self.vector(table, slot, N)?.1.as_chunks();
        self.reserve(numbers.len(), table)?;
        Ok(numbers.iter().copied().map(decode).collect())
    }

    fn reserve(&mut self, numbers: usize, table: &Table) -> Result<(), Error> {
        let (what, limit) = ("numbers in shapes, indices and scales", MAX_NUMBERS);
        let room = self.room.checked_sub(numbers);
        self.room = room.ok_or(table.too_many(what, limit))?;
        Ok(())
    }

    /// A vector of bytes.
    pub fn bytes(&mut self, table: &Table, slot: usize) -> Result<&'a [u8], Error> {
        Ok(self.vector(table, slot, 1)?.1)
    }

    /// An absent text is empty.
    pub fn text(&mut self, table: &Table, slot: usize) -> Result<&'a str, Error> {
        table.fields[slot].map_or(Ok(""), |link| self.text_behind(link))
    }

    /// A vector of texts.
    pub fn texts(&mut self, table: &Table, slot: usize) -> Result<Vec<&'a str>, Error> {
        let (start, links) = self.vector(table, slot, 4)?;
        self.reserve(links.len() / 4, table)?;
        let links = (start..start + links.len()).step_by(4);
        links.map(|link| self.text_behind(link)).collect()
    }

    fn text_behind(&mut self, link: usize) -> Result<&'a str, Error> {
        let (start, bytes) = self.vector_behind(link, 1)?;
        let expected = "a name in UTF-8";
        str::from_utf8(bytes).map_err(|_| ErrorKind::Damaged { expected }.at(start))
    }

    /// Data that a large model keeps after the flatbuffer, named by an offset in `slot` and a
    /// size in the next; or else the vector in `inline`.
    pub fn payload(
        &mut self,
        table: &Table,
        inline: usize,
        slot: usize,
    ) -> Result<&'a [u8], Error> {
        match (self.long(table, slot)?, self.long(table, slot + 1)?) {
            (0 | 1, _) => self.bytes(table, inline),
            (offset, size) => self.range(offset, size),
        }
    }

    /// The `size` bytes at `offset` from the start of the file.
    pub fn range(&mut self, offset: u64, size: u64) -> Result<&'a [u8], Error> {
        let [offset, size] = [offset, size].map(|it| usize::try_from(it).unwrap_or(usize::MAX));
        self.slice(offset, size)
    }

    /// The offset and the bytes of a vector's elements. An absent vector is empty.
    fn vector(
        &mut self,
        table: &Table,
        slot: usize,
        element_bytes: usize,
    ) -> Result<(usize, &'a [u8]), Error> {
        table.fields[slot].map_or(Ok((0, &[])), |link| self.vector_behind(link, element_bytes))
    }

    fn vector_behind(
        &mut self,
        link: usize,
        element_bytes: usize,
    ) -> Result<(usize, &'a [u8]), Error> {
        let header = link.saturating_add(self.word(link)?);
        let size = self.word(header)?.saturating_mul(element_bytes);
        Ok((header + 4, self.slice(header + 4, size)?))
    }

    fn table_behind(&mut self, link: usize) -> Result<Table, Error> {
        let offset = link.saturating_add(self.word(link)?);
        let mut fields = [None; SLOTS];
        let visited = self.verifier.visit_table(offset).and_then(|mut table| {
            for (slot, field) in (0..).zip(&mut fields) {
                *field = table.deref(field_index_to_field_offset(slot))?;
            }
            table.finish();
            Ok(Table { offset, fields })
        });
        visited.map_err(|fault| self.explain(&fault, link))
    }

    fn word(&mut self, offset: usize) -> Result<usize, Error> {
        match self.verifier.get_uoffset(offset) {
            Ok(word) => Ok(word as usize),
            Err(fault) => Err(self.explain(&fault, offset)),
        }
    }

    fn slice(&mut self, offset: usize, size: usize) -> Result<&'a [u8], Error> {
        match self.verifier.range_in_buffer(offset, size) {
            Ok(()) => Ok(&self.bytes[offset..offset + size]),
            Err(fault) => Err(self.explain(&fault, offset)),
        }
    }

    fn explain(&self, fault: &InvalidFlatbuffer, offset: usize) -> Error {
        let found = self.bytes.len();
        let kind = match fault {
            InvalidFlatbuffer::RangeOutOfBounds { range, .. } => ErrorKind::Truncated {
                needed: range.end,
                found,
            },
            // A table whose layout lies past the end.
            InvalidFlatbuffer::SignedOffsetOutOfBounds {
                soffset, position, ..
            } if *soffset < 0 => ErrorKind::Truncated {
                needed: position.saturating_add(soffset.unsigned_abs() as usize),
                found,
            },
            InvalidFlatbuffer::TooManyTables if found / 4 > MAX_TABLES => ErrorKind::TooMany {
                what: "tensors, operators and other tables",
                limit: MAX_TABLES,
            },
            InvalidFlatbuffer::TooManyTables | InvalidFlatbuffer::ApparentSizeTooLarge => {
                ErrorKind::Overlapping
            }
            _ => ErrorKind::Damaged {
                expected: "an aligned offset inside the file",
            },
        };
        kind.at(offset.min(found))
    }
}

impl Table {
    /// Whether the field is present.
    pub fn has(&self, slot: usize) -> bool {
        self.fields[slot].is_some()
    }

    /// The error for a table that is one too many.
    pub fn too_many(&self, what: &'static str, limit: usize) -> Error {
        ErrorKind::TooMany { what, limit }.at(self.offset)
    }

    /// The error for a table that does not hold what is `expected`.
    pub fn damaged(&self, expected: &'static str) -> Error {
        ErrorKind::Damaged { expected }.at(self.offset)
    }

    /// Checks that `found`, read from this table, is the index of one of `count` things.
    pub fn index(&self, found: i32, count: usize, what: &'static str) -> Result<usize, Error> {
        let index = usize::try_from(found).ok().filter(|&index| index < count);
        let found = found.into();
        index.ok_or(ErrorKind::BadIndex { what, count, found }.at(self.offset))
    }
}
