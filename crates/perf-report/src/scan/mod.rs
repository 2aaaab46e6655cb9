//! Streaming a large CSV file. It is cut as the csv crate would cut it, several times as fast.

mod record;

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, Read};

use crate::column::letters;
use crate::error::{Error, ErrorKind, excerpt};
use crate::number::parse_plain;
use crate::read::SEPARATORS;

use record::{BLOCK, Extent};

/// Small enough to stay in the processor's cache between being read and being scanned.
const FIRST_CAPACITY: usize = 128 << 10;
/// Real rows have about 2 KiB.
const MAX_RECORD_BYTES: usize = 4 << 20;
/// How many lines may come above a header.
const MAX_TITLE_LINES: usize = 20;
/// The profiler's widest files have some 140.
const MAX_WIDTH: usize = 4096;

pub(crate) struct Scanner<R> {
    reader: R,
    /// Text from `start` to `end`, and room for a block after it.
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    at_end: bool,
    line: usize,
    after_return: bool,
    separator: u8,
    /// How many cells of each record are needed.
    wanted: usize,
    ends: Vec<usize>,
}

/// One record, of which the wanted cells can be had.
pub(crate) struct Record<'a> {
    bytes: &'a [u8],
    ends: &'a [usize],
    width: usize,
    separator: u8,
    pub(crate) line: usize,
}

/// The names of the columns, each reduced to its letters and digits.
pub(crate) struct Header {
    names: Vec<String>,
    line: usize,
}

impl<R: Read> Scanner<R> {
    pub(crate) fn new(reader: R) -> Self {
        Self::with_capacity(reader, FIRST_CAPACITY)
    }

    fn with_capacity(reader: R, capacity: usize) -> Self {
        Self {
            reader,
            buffer: vec![0; capacity + BLOCK],
            start: 0,
            end: 0,
            at_end: false,
            line: 1,
            after_return: false,
            separator: b',',
            wanted: MAX_WIDTH,
            ends: Vec::new(),
        }
    }

    /// Moves past the first record that has a column called `name`, and takes up its separator.
    pub(crate) fn header(&mut self, name: &str) -> Result<Header, Error> {
        let (wanted, mut first) = (letters(name), None);
        for _ in 0..=MAX_TITLE_LINES {
            for separator in SEPARATORS {
                self.separator = separator;
                let Some(extent) = self.locate()? else { break };
                let record = self.record(self.start, extent, self.line);
                let names = (0..record.ends.len()).map(|index| letters(&record.lossy(index)));
                let header = Header {
                    names: names.collect(),
                    line: record.line,
                };
                first.get_or_insert_with(|| {
                    (excerpt(&String::from_utf8_lossy(record.bytes)), record.line)
                });
                if header.names.contains(&wanted) {
                    if extent.width > MAX_WIDTH {
                        return Err(record
                            .refuse(format_args!("at most {MAX_WIDTH} columns"), extent.width));
                    }
                    self.next()?;
                    return Ok(header);
                }
            }
            self.next()?;
        }
        let (found, line) = first.unwrap_or_else(|| (excerpt(""), 1));
        Err(
            Error::expected(format_args!("a header with a column named {name:?}"), found)
                .on_line(line),
        )
    }

    /// Leaves the cells after the one at `index` uncut.
    pub(crate) fn stop_at(&mut self, index: usize) {
        self.wanted = index + 1;
    }

    /// The next record. Empty lines are passed over.
    pub(crate) fn next(&mut self) -> Result<Option<Record<'_>>, Error> {
        let Some(extent) = self.locate()? else {
            return Ok(None);
        };
        let (start, line) = (self.start, self.line);
        self.start += extent.length;
        self.line += extent.inner_lines;
        self.after_return = false;
        Ok(Some(self.record(start, extent, line)))
    }

    fn record(&self, start: usize, extent: Extent, line: usize) -> Record<'_> {
        let bytes = &self.buffer[start..start + extent.length];
        Record {
            bytes,
            ends: &self.ends,
            width: extent.width,
            separator: self.separator,
            line,
        }
    }

    /// Moves to the start of a record, with all of it in the buffer.
    fn locate(&mut self) -> Result<Option<Extent>, Error> {
        loop {
            self.skip_line_ends();
            if self.start < self.end {
                let padded = &self.buffer[self.start..self.end + BLOCK];
                match record::scan(padded, self.separator, self.wanted, &mut self.ends) {
                    Some(extent) if self.at_end || self.start + extent.length < self.end => {
                        return Ok(Some(extent));
                    }
                    None if self.at_end => {
                        return Err(Error::expected("a closing quote", "the end of the file")
                            .on_line(self.line));
                    }
                    _ => {}
                }
            } else if self.at_end {
                return Ok(None);
            }
            self.refill()?;
        }
    }

    fn skip_line_ends(&mut self) {
        while let Some(&byte @ (b'\n' | b'\r')) = self.buffer[..self.end].get(self.start) {
            self.line += usize::from(byte == b'\r' || !self.after_return);
            self.after_return = byte == b'\r';
            self.start += 1;
        }
    }

    /// Keeps the record that has begun, fills the rest of the buffer, and pads it with line feeds.
    fn refill(&mut self) -> Result<(), Error> {
        self.buffer.copy_within(self.start..self.end, 0);
        (self.start, self.end) = (0, self.end - self.start);
        if self.end >= MAX_RECORD_BYTES {
            let expected = format_args!("a row of under {MAX_RECORD_BYTES} bytes");
            return Err(
                Error::expected(expected, "a longer one; is a quote left open?").on_line(self.line),
            );
        }
        if self.end + BLOCK == self.buffer.len() {
            self.buffer.resize(2 * self.end + BLOCK, 0);
        }
        let capacity = self.buffer.len() - BLOCK;
        while self.end < capacity && !self.at_end {
            match self.reader.read(&mut self.buffer[self.end..capacity]) {
                Ok(0) => self.at_end = true,
                Ok(count) => self.end += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(ErrorKind::Io(error.to_string()).into()),
            }
        }
        self.buffer[self.end..][..BLOCK].fill(b'\n');
        Ok(())
    }
}

impl Header {
    /// The index of the column called `name`. Two of that name are an error.
    pub(crate) fn find(&self, name: &str) -> Result<Option<usize>, Error> {
        let wanted = letters(name);
        let mut indices = (0..self.names.len()).filter(|&index| self.names[index] == wanted);
        match (indices.next(), indices.next()) {
            (index, None) => Ok(index),
            _ => Err(
                Error::expected(format_args!("one column named {name:?}"), "more")
                    .on_line(self.line),
            ),
        }
    }

    pub(crate) fn require(&self, name: &str) -> Result<usize, Error> {
        let expected = || Error::expected(format_args!("a column named {name:?}"), "none");
        self.find(name)?
            .ok_or_else(|| expected().on_line(self.line))
    }

    /// Whether `record`, which is as wide, has the same names.
    pub(crate) fn is(&self, record: &Record<'_>) -> bool {
        let mut names = self.names.iter().enumerate();
        names.all(|(index, name)| record.names(index, name))
    }

    /// Whether `record` has anything in it. If so, it must be as wide as the header.
    pub(crate) fn admits(&self, record: &Record<'_>) -> Result<bool, Error> {
        let (expected, found) = (self.names.len(), record.width);
        if record.bytes.iter().all(|byte| b",;\t \"".contains(byte)) {
            Ok(false)
        } else if expected == found {
            Ok(true)
        } else {
            Err(Error::from(ErrorKind::Width { expected, found }).on_line(record.line))
        }
    }
}

impl<'a> Record<'a> {
    #[inline]
    fn raw(&self, index: usize) -> &'a [u8] {
        let start = index
            .checked_sub(1)
            .map_or(0, |before| self.ends[before] + 1);
        &self.bytes[start..self.ends[index]]
    }

    /// A cell, less its quotes.
    #[inline]
    fn untrimmed(&self, index: usize) -> Cow<'a, [u8]> {
        match self.raw(index) {
            [b'"', quoted @ ..] => unquote(quoted).into(),
            plain => plain.into(),
        }
    }

    /// A cell, less its quotes and the spaces round it.
    #[inline]
    pub(crate) fn cell(&self, index: usize) -> Cow<'a, [u8]> {
        match self.untrimmed(index) {
            Cow::Borrowed(cell) => cell.trim_ascii().into(),
            Cow::Owned(cell) => cell.trim_ascii().to_vec().into(),
        }
    }

    pub(crate) fn text(&self, index: usize) -> Result<Cow<'a, str>, Error> {
        let text = match self.cell(index) {
            Cow::Borrowed(cell) => str::from_utf8(cell).ok().map(Cow::Borrowed),
            Cow::Owned(cell) => String::from_utf8(cell).ok().map(Cow::Owned),
        };
        text.ok_or_else(|| self.refuse("UTF-8 text", "other bytes; save the file as UTF-8"))
    }

    /// Whether a cell is the column name `name`.
    pub(crate) fn names(&self, index: usize, name: &str) -> bool {
        letters(&self.lossy(index)) == letters(name)
    }

    fn lossy(&self, index: usize) -> String {
        String::from_utf8_lossy(&self.cell(index)).into_owned()
    }

    /// Whether a cell is like `3.000` in a file with semicolons, whose writer may mean 3000.
    #[inline]
    pub(crate) fn may_group_thousands(&self, index: usize) -> bool {
        self.separator == b';' && matches!(*self.cell(index), [.., b'.', _, _, _])
    }

    /// The finite number in the column `name`, or `None` if the cell is empty or `-`.
    #[inline]
    pub(crate) fn number(&self, index: usize, name: &str) -> Result<Option<f64>, Error> {
        let raw = self.raw(index);
        match parse_plain(raw) {
            Some((number, length)) if length == raw.len() => Ok(Some(number)),
            _ => self.other_number(index, name),
        }
    }

    #[cold]
    fn other_number(&self, index: usize, name: &str) -> Result<Option<f64>, Error> {
        let cell = self.cell(index);
        if matches!(*cell, [] | [b'-']) {
            return Ok(None);
        }
        match str::from_utf8(&cell)
            .ok()
            .and_then(|text| text.parse().ok())
            .filter(|number: &f64| number.is_finite())
        {
            None => Err(self.refuse(
                format_args!("a number like 1234.5 for {name:?}"),
                excerpt(&self.lossy(index)),
            )),
            number => Ok(number),
        }
    }

    pub(crate) fn refuse(&self, expected: impl Display, found: impl Display) -> Error {
        Error::expected(expected, found).on_line(self.line)
    }
}

/// What follows an opening quote, with pairs of quotes made single and the closing one gone.
fn unquote(mut rest: &[u8]) -> Vec<u8> {
    let mut cell = Vec::with_capacity(rest.len());
    while let Some(quote) = memchr::memchr(b'"', rest) {
        cell.extend(&rest[..quote]);
        rest = &rest[quote + 1..];
        let Some(after_pair) = rest.strip_prefix(b"\"") else {
            break;
        };
        cell.push(b'"');
        rest = after_pair;
    }
    cell.extend(rest);
    cell
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    type Records = Vec<(usize, Vec<Vec<u8>>)>;

    fn by_csv_crate(text: &str, wanted: usize) -> Records {
        let mut reader = csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        let records = reader.byte_records().map(Result::unwrap);
        records
            .map(|record| {
                (
                    record.len(),
                    record.iter().take(wanted).map(Vec::from).collect(),
                )
            })
            .collect()
    }

    fn by_scanner(text: &str, wanted: usize, capacity: usize) -> Result<Records, Error> {
        let mut scanner = Scanner::with_capacity(text.as_bytes(), capacity);
        scanner.stop_at(wanted - 1);
        let mut records = Vec::new();
        while let Some(record) = scanner.next()? {
            let cells = (0..record.ends.len()).map(|index| record.untrimmed(index).into_owned());
            records.push((record.width, cells.collect()));
        }
        Ok(records)
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 500, ..test_support::seeded() })]

        #[test]
        fn any_text_is_cut_as_the_csv_crate_cuts_it(
            text in r#"([a ]{0,3}|x{50,140}|,|,|,"|",|"|""|\n|\r\n|\r){0,80}"#,
            wanted in 1..40_usize,
            capacity in 1..300_usize,
        ) {
            // The csv crate lets a quote stay open, and then takes a further line into its cell.
            let is_open = by_csv_crate(&format!("{text}\nend"), 1).last().unwrap().1 != [b"end"]
                || by_csv_crate(&format!("{text}\nend"), 1).len() == by_csv_crate(&text, 1).len();
            let expected = (!is_open).then(|| by_csv_crate(&text, wanted));
            prop_assert_eq!(by_scanner(&text, wanted, capacity).ok(), expected);
        }
    }

    #[test]
    fn lines_are_counted_through_quotes_and_every_line_end() {
        let mut scanner = Scanner::with_capacity(&b"a\r\n\r\n\"b\nb\"\rc\n\nd"[..], 2);
        for line in [1, 3, 5, 7] {
            assert_eq!(scanner.next().unwrap().unwrap().line, line);
        }
    }
}
