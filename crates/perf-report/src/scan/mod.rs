//! Streaming a large CSV file. It is cut as the csv crate would cut it, several times as fast.

mod blocks;
mod header;
mod record;

use std::io::{self, Read};

use crate::error::{Error, ErrorKind};

use blocks::{BLOCK, Extent};
pub(crate) use header::Header;
pub(crate) use record::Record;

/// Small enough to stay in the processor's cache between being read and being scanned.
const FIRST_CAPACITY: usize = 128 << 10;
/// Real rows have about 2 KiB.
const MAX_RECORD_BYTES: usize = 4 << 20;
/// These end an endless stream of rows that count for nothing.
const MAX_LINES: usize = 100_000_000;
const MAX_BYTES: u64 = 128 << 30;
/// The profiler's widest files have some 140.
const MAX_WIDTH: usize = 4096;

pub(crate) struct Scanner<R> {
    reader: R,
    /// Text from `start` to `end`, and room for a block after it.
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    at_end: bool,
    bytes_read: u64,
    line: usize,
    after_return: bool,
    separator: u8,
    /// How many cells of each record are needed.
    wanted: usize,
    ends: Vec<usize>,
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
            bytes_read: 0,
            line: 1,
            after_return: false,
            separator: b',',
            wanted: MAX_WIDTH,
            ends: Vec::new(),
        }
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
        Ok(Some(Record {
            bytes: &self.buffer[start..start + extent.length],
            ends: &self.ends,
            width: extent.width,
            separator: self.separator,
            line,
        }))
    }

    /// Moves to the start of a record, with all of it in the buffer.
    fn locate(&mut self) -> Result<Option<Extent>, Error> {
        loop {
            self.skip_line_ends();
            if self.start < self.end {
                let padded = &self.buffer[self.start..self.end + BLOCK];
                match blocks::scan(padded, self.separator, self.wanted, &mut self.ends) {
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
        if self.line > MAX_LINES || self.bytes_read > MAX_BYTES {
            let expected = format_args!("at most {MAX_LINES} lines and {MAX_BYTES} bytes");
            return Err(Error::expected(expected, "more"));
        }
        if self.end + BLOCK == self.buffer.len() {
            self.buffer.resize(2 * self.end + BLOCK, 0);
        }
        let capacity = self.buffer.len() - BLOCK;
        while self.end < capacity && !self.at_end {
            match self.reader.read(&mut self.buffer[self.end..capacity]) {
                Ok(0) => self.at_end = true,
                Ok(count) => {
                    self.end += count;
                    self.bytes_read += count as u64;
                }
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(ErrorKind::Io(error.to_string()).into()),
            }
        }
        self.buffer[self.end..][..BLOCK].fill(b'\n');
        Ok(())
    }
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
