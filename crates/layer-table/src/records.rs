//! The records of CSV text, read into buffers of a bounded size.

use csv_core::{ReadRecordResult, Reader, ReaderBuilder};
use csv_dialect::{count_line_ends, has_closed_quotes};

use crate::Error;
use crate::row::Row;

const MOST_BYTES: usize = 1 << 20;
const FIRST_ROOM: usize = 256;

/// Gives each record with the line on which it starts, and ends after an error.
pub(crate) struct Records<'a> {
    rest: &'a str,
    line: usize,
    reader: Reader,
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl<'a> Records<'a> {
    /// `text` starts on `line`.
    pub(crate) fn new(text: &'a str, line: usize, separator: u8) -> Self {
        Self {
            rest: text,
            line,
            reader: ReaderBuilder::new().delimiter(separator).build(),
            bytes: vec![0; FIRST_ROOM],
            ends: vec![0; FIRST_ROOM],
        }
    }

    fn skip(&mut self, bytes: usize) {
        let (passed, rest) = self.rest.split_at(bytes);
        // The reader stops between the halves of a CRLF.
        let rest = match passed.ends_with('\r') {
            true => rest.strip_prefix('\n').unwrap_or(rest),
            false => rest,
        };
        // Counting is slow, and only within quotes does a line end before its record does.
        let ends = match passed.contains('"') {
            true => passed,
            false => &passed[passed.trim_end_matches(['\r', '\n']).len()..],
        };
        (self.rest, self.line) = (rest, self.line + count_line_ends(ends));
    }
}

impl Iterator for Records<'_> {
    type Item = Result<Row, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.skip(self.rest.len() - self.rest.trim_start_matches(['\r', '\n']).len());
        let (line, mut used, mut filled, mut count) = (self.line, 0, 0, 0);
        loop {
            let (result, read, written, ended) = self.reader.read_record(
                &self.rest.as_bytes()[used..],
                &mut self.bytes[filled..],
                &mut self.ends[count..],
            );
            (used, filled, count) = (used + read, filled + written, count + ended);
            match result {
                ReadRecordResult::End => return None,
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::Record if used <= MOST_BYTES => break,
                ReadRecordResult::OutputFull if filled <= MOST_BYTES => {
                    self.bytes.resize(2 * filled, 0)
                }
                ReadRecordResult::OutputEndsFull if count <= MOST_BYTES => {
                    self.ends.resize(2 * count, 0)
                }
                _ => {
                    *self = Self::new("", line, b',');
                    let expected = format_args!("a row of at most {MOST_BYTES} bytes");
                    return Some(Err(Error::expected(line, expected, "more")));
                }
            }
        }
        let record = &self.rest[..used];
        self.skip(used);
        // Only ASCII was taken out of the text.
        let joined = str::from_utf8(&self.bytes[..filled]).ok()?.into();
        let row = Row {
            line,
            joined,
            ends: self.ends[..count].into(),
        };
        if record.contains('"') && !has_closed_quotes(record, row.cells()) {
            self.rest = "";
            let expected = "a closing quote at the end of a cell";
            return Some(Err(Error::expected(line, expected, "none")));
        }
        Some(Ok(row))
    }
}
