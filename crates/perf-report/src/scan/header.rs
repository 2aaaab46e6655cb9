//! Finding the header, and columns in it.

use std::io::Read;

use csv_dialect::same_name;

use super::{MAX_WIDTH, Record, Scanner};
use crate::error::{Error, ErrorKind, excerpt};
use crate::read::is_padding;

/// A header must start within so many bytes.
const MAX_TITLE_BYTES: usize = 1 << 20;

/// The names of the columns.
pub(crate) struct Header {
    names: Vec<String>,
    line: usize,
}

impl<R: Read> Scanner<R> {
    /// Moves past the first record that has a column called `name`, and takes up its separator.
    pub(crate) fn header(&mut self, name: &str) -> Result<Header, Error> {
        let expected = format!("a header with a column named {name:?}");
        let found = loop {
            self.refill()?;
            let text = text_in_place(&self.buffer[..self.end]);
            match csv_dialect::Header::find(&text, |cell| same_name(cell, name)) {
                Some(found) => break found,
                None if self.at_end || self.end >= MAX_TITLE_BYTES => {
                    let mut lines = text.lines().zip(1..);
                    let (first, line) = lines.find(|(it, _)| !it.is_empty()).unwrap_or(("", 1));
                    return Err(Error::expected(expected, excerpt(first)).on_line(line));
                }
                None => {}
            }
        };
        (self.start, self.line, self.separator) = (found.range.start, found.line, found.separator);
        let record = self.next()?;
        let record = record.ok_or_else(|| Error::expected(expected, "none"))?;
        if record.width > MAX_WIDTH {
            return Err(record.refuse(format_args!("at most {MAX_WIDTH} columns"), record.width));
        }
        Ok(Header {
            names: (0..record.width).map(|index| record.lossy(index)).collect(),
            line: record.line,
        })
    }
}

/// `bytes` with a `?` for each that is not UTF-8, so that everything keeps its place.
fn text_in_place(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|_| '?'));
    }
    text
}

impl Header {
    /// The index of the column called `name`. Two of that name are an error.
    pub(crate) fn find(&self, name: &str) -> Result<Option<usize>, Error> {
        let mut indices =
            (0..self.names.len()).filter(|&index| same_name(&self.names[index], name));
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
        if record
            .bytes
            .iter()
            .all(|&byte| byte == b' ' || is_padding(byte.into()))
        {
            Ok(false)
        } else if expected == found {
            Ok(true)
        } else {
            Err(Error::from(ErrorKind::Width { expected, found }).on_line(record.line))
        }
    }
}
