//! Reading a table: its header, and then its rows one at a time.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;

use plain_text::excerpt;

use crate::buffer::Buffer;
use crate::header::MAX_HEADER_BYTES;
use crate::scan::{self, Extent};
use crate::{
    Cursor, Error, ErrorKind, Header, Numbers, Record, count_line_ends, is_padding, same_name,
};

/// The buffer starts small enough to stay in the processor's cache between being read and scanned.
const FIRST_CAPACITY: usize = 128 << 10;
const MAX_COLUMNS: usize = 4096;
/// These two end an endless stream of rows that count for nothing.
const MAX_LINES: usize = 100_000_000;
const MAX_BYTES: u64 = 128 << 30;

/// Reads a table in constant memory, whatever its separator, its line ends or the title above it.
pub struct Reader<'a> {
    buffer: Buffer<'a>,
    header: Header,
    numbers: Numbers,
    line: usize,
    after_return: bool,
    has_failed: bool,
    max_row_bytes: usize,
    /// How many cells of each record are needed.
    wanted: usize,
    /// The column by which a repeated header is known, if one may come.
    joined_at: Option<usize>,
    ends: Vec<usize>,
}

impl<'a> Reader<'a> {
    /// Reads `text` as far as its header, which is the first row that names one of the columns `keys`.
    ///
    /// # Errors
    /// If there is no such row.
    pub fn from_text(text: &'a str, keys: &[&str]) -> Result<Self, Error> {
        let mut rest = text.as_bytes();
        let source = move |room: &mut [u8]| {
            let count = room.len().min(rest.len());
            room[..count].copy_from_slice(&rest[..count]);
            rest = &rest[count..];
            Ok(count)
        };
        Self::new(
            Buffer::new(Box::new(source), FIRST_CAPACITY.min(text.len() + 1)),
            keys,
        )
    }

    /// The same for a stream of UTF-8. Only the cells that are asked for as text have to be valid.
    ///
    /// # Errors
    /// If there is no header, or the stream fails.
    #[cfg(feature = "std")]
    pub fn from_reader(mut stream: impl std::io::Read + 'a, keys: &[&str]) -> Result<Self, Error> {
        let source = move |room: &mut [u8]| loop {
            match stream.read(room) {
                Err(error) if error.kind() == std::io::ErrorKind::Interrupted => {}
                read => return read.map_err(|error| alloc::format!("{error}")),
            }
        };
        Self::new(Buffer::new(Box::new(source), FIRST_CAPACITY), keys)
    }

    fn new(mut buffer: Buffer<'a>, keys: &[&str]) -> Result<Self, Error> {
        let is_key = |cell: &str| keys.iter().any(|key| same_name(cell, key));
        let (header, text) = loop {
            buffer.refill().map_err(|message| failed(1, message))?;
            let text = buffer.text();
            let is_all = buffer.at_end || text.len() > MAX_HEADER_BYTES;
            match Header::find(&text, is_key) {
                Some(header) if header.range.end < text.len() || buffer.at_end => {
                    break (header, text);
                }
                _ if is_all => return Err(no_header(&text, keys)),
                _ => {}
            }
        };
        let columns = header.names.iter().rposition(|name| !name.is_empty());
        if let Some(last @ MAX_COLUMNS..) = columns {
            return Err(header.error(format_args!("at most {MAX_COLUMNS} columns"), last + 1));
        }
        let (above, below) = text.split_at(header.range.end);
        buffer.skip(above.len());
        Ok(Self {
            buffer,
            numbers: Numbers::of(header.separator, below),
            header,
            line: 1 + count_line_ends(above),
            after_return: false,
            has_failed: false,
            max_row_bytes: 4 << 20,
            wanted: usize::MAX,
            joined_at: None,
            ends: Vec::new(),
        })
    }

    /// Refuses a row of more than `bytes`, and not of 4 MiB.
    #[must_use]
    pub fn with_max_row_bytes(mut self, bytes: usize) -> Self {
        self.max_row_bytes = bytes;
        self
    }

    /// Passes over the header where it comes again, as in files that were joined with `cat`. A row is
    /// a header if its cell in the column `key` is that column's name. One with other columns is an error.
    #[must_use]
    pub fn allowing_joined_files(mut self, key: usize) -> Self {
        self.joined_at = Some(key);
        self
    }

    /// The header.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// Leaves the cells after the one at `index` uncut, which is faster. They then read as empty.
    pub fn stop_at(&mut self, index: usize) {
        self.wanted = index + 1;
    }

    /// The next row that is not empty. An error is the last item, since no later row can be trusted.
    #[inline]
    pub fn next_record(&mut self) -> Option<Result<Record<'_>, Error>> {
        if self.has_failed {
            return None;
        }
        let found = self.advance().transpose()?;
        self.has_failed = found.is_err();
        Some(found.map(|(extent, line)| self.record(extent, line)))
    }

    /// The record that was just passed.
    #[inline]
    fn record(&self, extent: Extent, line: usize) -> Record<'_> {
        Record {
            bytes: self.buffer.skipped(extent.length),
            ends: &self.ends,
            width: extent.width,
            header: &self.header,
            numbers: self.numbers,
            end: self.buffer.position(),
            line,
        }
    }

    fn is_header_again(&self, record: &Record<'_>) -> Result<bool, Error> {
        let names = &self.header.names;
        let is_name = |index: usize| {
            record
                .text(index)
                .is_ok_and(|it| same_name(&it, &names[index]))
        };
        match self
            .joined_at
            .is_some_and(|key| key < names.len() && is_name(key))
        {
            true if record.width != names.len() || !(0..names.len()).all(is_name) => {
                Err(record.error("the columns of the first header", "others"))
            }
            is_header => Ok(is_header),
        }
    }

    /// Moves past the next row that is not empty, and gives its extent and its line.
    fn advance(&mut self) -> Result<Option<(Extent, usize)>, Error> {
        while let Some(extent) = self.locate()? {
            let (bytes, line) = (&self.buffer.unread()[..extent.length], self.line);
            let is_empty = bytes.iter().all(|&it| it == b' ' || is_padding(it.into()));
            if extent.has_inner_lines {
                self.line += self.inner_lines(bytes)?;
            }
            self.buffer.skip(extent.length);
            self.after_return = false;
            if !is_empty && !self.is_header_again(&self.record(extent, line))? {
                return Ok(Some((extent, line)));
            }
        }
        Ok(None)
    }

    /// Moves to the start of a record, with all of it in the buffer.
    fn locate(&mut self) -> Result<Option<Extent>, Error> {
        loop {
            while let Some(&byte @ (b'\n' | b'\r')) = self.buffer.unread().first() {
                self.line += usize::from(byte == b'\r' || !self.after_return);
                self.after_return = byte == b'\r';
                self.buffer.skip(1);
            }
            let (unread, at_end) = (self.buffer.unread().len(), self.buffer.at_end);
            if unread == 0 && at_end {
                return Ok(None);
            }
            let (bytes, separator) = (self.buffer.padded(), self.header.separator);
            let extent = scan::scan(bytes, separator, self.wanted, &mut self.ends);
            if extent.map_or(unread, |it| it.length) > self.max_row_bytes {
                let expected = format_args!("a row of at most {} bytes", self.max_row_bytes);
                return Err(Error::new(
                    self.line,
                    expected,
                    "a longer one; is a quote left open?",
                ));
            }
            match extent {
                Some(extent) if at_end || extent.length < unread => return Ok(Some(extent)),
                None if at_end => {
                    return Err(Error::new(
                        self.line,
                        "a closing quote",
                        "the end of the file",
                    ));
                }
                _ if self.line > MAX_LINES || self.buffer.position() > MAX_BYTES => {
                    let expected = format_args!("at most {MAX_LINES} lines and {MAX_BYTES} bytes");
                    return Err(Error::new(self.line, expected, "more"));
                }
                _ => self
                    .buffer
                    .refill()
                    .map_err(|message| failed(self.line, message))?,
            }
        }
    }

    /// Counts the line ends within `record`, and refuses it if a stray quote has swallowed them.
    #[cold]
    fn inner_lines(&self, record: &[u8]) -> Result<usize, Error> {
        let (text, mut runs_on) = (String::from_utf8_lossy(record), false);
        Cursor::new(&text).record(self.header.separator, |cell| runs_on |= cell.runs_on);
        if runs_on {
            let found = "none; the cell would take in the rows below";
            return Err(Error::new(
                self.line,
                "a closing quote at the end of a cell",
                found,
            ));
        }
        Ok(count_line_ends(&text))
    }
}

fn failed(line: usize, message: String) -> Error {
    let kind = ErrorKind::Io(message);
    Error { line, kind }
}

fn no_header(text: &str, keys: &[&str]) -> Error {
    let mut lines = text.lines().zip(1..);
    let (first, line) = lines.find(|(it, _)| !it.is_empty()).unwrap_or(("", 1));
    let keys = keys.join(" or ");
    Error::new(
        line,
        format_args!("a header with the column {keys}"),
        excerpt(first),
    )
}

#[cfg(test)]
mod tests {
    use alloc::format;

    use proptest::prelude::*;

    use super::*;
    use crate::is_blank;

    type Rows = Vec<(usize, usize, Vec<String>)>;

    fn by_cursor(text: &str, wanted: usize) -> Option<Rows> {
        let (mut cursor, mut rows) = (Cursor::new(text), Vec::new());
        cursor.line();
        while !cursor.rest().is_empty() {
            let mut cells = Vec::new();
            let place = cursor.record(b',', |cell| cells.push(cell));
            if cells.iter().any(|cell| cell.unclosed || cell.runs_on) {
                return None;
            }
            if !is_blank(&text[place.span.clone()]) || text[place.span].contains(['\r', '\n']) {
                let texts = cells
                    .iter()
                    .take(wanted)
                    .map(|cell| cell.text.trim().into());
                rows.push((place.line, cells.len(), texts.collect()));
            }
        }
        Some(rows)
    }

    fn by_reader(text: &str, wanted: usize, capacity: usize) -> Result<Rows, Error> {
        let mut bytes = text.bytes();
        let source = |room: &mut [u8]| Ok(bytes.next().map(|byte| room[0] = byte).iter().count());
        let mut reader = Reader::new(Buffer::new(Box::new(source), capacity), &["key"])?;
        reader.stop_at(wanted - 1);
        let mut rows = Vec::new();
        while let Some(record) = reader.next_record().transpose()? {
            let cells = record.texts().map(|cell| cell.map(String::from));
            rows.push((record.line, record.width, cells.collect::<Result<_, _>>()?));
        }
        Ok(rows)
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 300, ..test_support::seeded() })]

        #[test]
        fn any_text_is_cut_as_a_cursor_cuts_it(
            rows in r#"([a ]{0,3}|x{50,140}| {60,70}|,|,|,"|, "|",|",|"|""|\n|\r\n|\r){0,40}"#,
            wanted in 1..40_usize,
            capacity in 1..300_usize,
        ) {
            let text = format!("key,b,c\r\n{rows}");
            prop_assert_eq!(by_reader(&text, wanted, capacity).ok(), by_cursor(&text, wanted));
        }
    }
}
