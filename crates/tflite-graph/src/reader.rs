//! Flatbuffer tables and vectors without `unsafe`. The accessors of the `flatbuffers` crate need
//! it, so its verifier finds and checks each field, and the bytes are then read from the slice.

use alloc::vec::Vec;

use flatbuffers::{InvalidFlatbuffer, Verifier, VerifierOptions, field_index_to_field_offset};

use crate::{Error, ErrorKind};

/// No table has a field that we read beyond this many.
const SLOTS: usize = 8;
/// Honest files are visited about twice over, because their tables share layouts.
const MOST_VISITS_PER_BYTE: usize = 16;
/// These two bound what is copied out of a file, however large it is. A large network has some ten
/// thousand tables, and a few hundred thousand numbers in its shapes, indices and scales.
const MOST_TABLES: usize = 2_000_000;
const MOST_NUMBERS: usize = 16_000_000;

/// Where a table's fields lie, by their order in the schema.
#[derive(Clone, Copy, Default)]
pub(crate) struct Table {
    pub(crate) offset: usize,
    fields: [Option<usize>; SLOTS],
}

pub(crate) struct Reader<'limits, 'a> {
    bytes: &'a [u8],
    verifier: Verifier<'limits, 'a>,
    /// How many more numbers may be copied.
    room: usize,
}

/// Limits that keep the work linear in the size of `bytes`.
pub(crate) fn limits(bytes: &[u8]) -> VerifierOptions {
    VerifierOptions {
        max_tables: MOST_TABLES.min(bytes.len() / 4),
        max_apparent_size: bytes.len().saturating_mul(MOST_VISITS_PER_BYTE),
        ..VerifierOptions::default()
    }
}

impl<'limits, 'a> Reader<'limits, 'a> {
    pub(crate) fn new(bytes: &'a [u8], limits: &'limits VerifierOptions) -> Self {
        let verifier = Verifier::new(limits, bytes);
        Self {
            bytes,
            verifier,
            room: MOST_NUMBERS,
        }
    }

    pub(crate) fn root(&mut self) -> Result<Table, Error> {
        self.table_behind(0)
    }

    /// The bytes of a number. An absent one is `None`.
    pub(crate) fn scalar<const N: usize>(
        &mut self,
        table: &Table,
        slot: usize,
    ) -> Result<Option<[u8; N]>, Error> {
        let Some(offset) = table.fields[slot] else {
            return Ok(None);
        };
        Ok(self.slice(offset, N)?.try_into().ok())
    }

    pub(crate) fn byte(&mut self, table: &Table, slot: usize) -> Result<u8, Error> {
        Ok(self.scalar(table, slot)?.map_or(0, u8::from_le_bytes))
    }

    pub(crate) fn int(&mut self, table: &Table, slot: usize, default: i32) -> Result<i32, Error> {
        Ok(self
            .scalar(table, slot)?
            .map_or(default, i32::from_le_bytes))
    }

    /// An absent table reads as one without fields.
    pub(crate) fn table(&mut self, table: &Table, slot: usize) -> Result<Table, Error> {
        table.fields[slot].map_or(Ok(Table::default()), |link| self.table_behind(link))
    }

    /// Reads each table of a vector with `read`.
    pub(crate) fn tables<T>(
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

    pub(crate) fn numbers<const N: usize, T>(
        &mut self,
        table: &Table,
        slot: usize,
        decode: fn([u8; N]) -> T,
    ) -> Result<Vec<T>, Error> {
        let (numbers, _) = self.vector(table, slot, N)?.1.as_chunks();
        let (what, limit) = ("numbers in shapes, indices and scales", MOST_NUMBERS);
        let room = self.room.checked_sub(numbers.len());
        self.room = room.ok_or(ErrorKind::TooMany { what, limit }.at(table.offset))?;
        Ok(numbers.iter().copied().map(decode).collect())
    }

    pub(crate) fn bytes(&mut self, table: &Table, slot: usize) -> Result<&'a [u8], Error> {
        Ok(self.vector(table, slot, 1)?.1)
    }

    pub(crate) fn text(&mut self, table: &Table, slot: usize) -> Result<&'a str, Error> {
        let (start, bytes) = self.vector(table, slot, 1)?;
        let expected = "a name in UTF-8";
        str::from_utf8(bytes).map_err(|_| ErrorKind::Damaged { expected }.at(start))
    }

    /// Data that a large model keeps after the flatbuffer, named by an offset in `slot` and a
    /// size in the next; or else the vector in `inline`.
    pub(crate) fn payload(
        &mut self,
        table: &Table,
        inline: usize,
        slot: usize,
    ) -> Result<&'a [u8], Error> {
        let mut word = |slot| {
            let word = self.scalar(table, slot)?.map_or(0, u64::from_le_bytes);
            Ok(usize::try_from(word).unwrap_or(usize::MAX))
        };
        match (word(slot)?, word(slot + 1)?) {
            (0 | 1, _) => self.bytes(table, inline),
            (offset, size) => self.slice(offset, size),
        }
    }

    /// The offset and the bytes of a vector's elements. An absent vector is empty.
    fn vector(
        &mut self,
        table: &Table,
        slot: usize,
        element_bytes: usize,
    ) -> Result<(usize, &'a [u8]), Error> {
        let Some(link) = table.fields[slot] else {
            return Ok((0, &[]));
        };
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
            InvalidFlatbuffer::TooManyTables if found / 4 > MOST_TABLES => ErrorKind::TooMany {
                what: "tensors, operators and other tables",
                limit: MOST_TABLES,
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
    /// Checks that `found`, read from this table, is the index of one of `count` things.
    pub(crate) fn index(
        &self,
        found: i32,
        count: usize,
        what: &'static str,
    ) -> Result<usize, Error> {
        let index = usize::try_from(found).ok().filter(|&index| index < count);
        let found = found.into();
        index.ok_or(ErrorKind::BadIndex { what, count, found }.at(self.offset))
    }
}
