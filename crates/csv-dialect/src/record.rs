//! The cells of one row.

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Display;
use core::ops::Range;

use plain_text::excerpt;

use crate::{Error, ErrorKind, Header, NumberError, Numbers, plain_decimal};

/// One row of a table. Cells are asked for by the index of their column, and one that the row lacks is
/// empty.
#[derive(Clone, Copy, Debug)]
pub struct Record<'a> {
    pub(crate) bytes: &'a [u8],
    pub(crate) ends: &'a [usize],
    pub(crate) header: &'a Header,
    pub(crate) end: u64,
    /// How the table writes its numbers.
    pub numbers: Numbers,
    /// How many cells it has.
    pub width: usize,
    /// The line on which it starts, from 1.
    pub line: usize,
}

impl<'a> Record<'a> {
    /// Its bytes in the text, without its line end.
    pub fn span(&self) -> Range<usize> {
        self.end as usize - self.bytes.len()..self.end as usize
    }

    /// A cell, less its quotes and the blanks round it.
    #[inline]
    pub fn cell(&self, index: usize) -> Cow<'a, [u8]> {
        let raw = self.raw(index);
        match raw.iter().position(|&byte| byte != b' ') {
            Some(quote) if raw[quote] == b'"' => unquote(&raw[quote + 1..]).into(),
            _ => raw.trim_ascii().into(),
        }
    }

    /// The same as text.
    ///
    /// # Errors
    /// If it is not UTF-8.
    #[inline]
    pub fn text(&self, index: usize) -> Result<Cow<'a, str>, Error> {
        let text = match self.cell(index) {
            Cow::Borrowed(cell) => str::from_utf8(cell).ok().map(Cow::Borrowed),
            Cow::Owned(cell) => String::from_utf8(cell).ok().map(Cow::Owned),
        };
        text.ok_or_else(|| self.error("UTF-8 text", "other bytes; save the file as UTF-8"))
    }

    /// The [`text`](Self::text) of every cell.
    pub fn texts(&self) -> impl Iterator<Item = Result<Cow<'a, str>, Error>> {
        (0..self.ends.len()).map(|index| self.text(index))
    }

    /// How many cells it has, without the empty ones at its end.
    pub fn filled(&self) -> usize {
        let last = (0..self.ends.len()).rfind(|&index| !self.cell(index).is_empty());
        last.map_or(0, |index| index + 1)
    }

    /// The finite number in a cell, or `None` if the cell is empty or `-`.
    ///
    /// # Errors
    /// As [`Numbers::real`], with the column's name.
    #[inline]
    pub fn real(&self, index: usize) -> Result<Option<f64>, Error> {
        self.number(index, Numbers::real)
    }

    /// The same for cycles, bytes or nanoseconds.
    ///
    /// # Errors
    /// As [`Numbers::count`], with the column's name.
    #[inline]
    pub fn count(&self, index: usize) -> Result<Option<f64>, Error> {
        self.number(index, Numbers::count)
    }

    /// Sees that it has a cell for each column and no more. Otherwise cells may have moved.
    ///
    /// # Errors
    /// If it is not as wide as the header.
    #[inline]
    pub fn check_width(&self) -> Result<(), Error> {
        let (expected, found, line) = (self.header.names.len(), self.width, self.line);
        let kind = ErrorKind::Width { expected, found };
        if expected == found {
            Ok(())
        } else {
            Err(Error { line, kind })
        }
    }

    /// An error on its line.
    pub fn error(&self, expected: impl Display, found: impl Display) -> Error {
        Error::new(self.line, expected, found)
    }

    /// An error that names a cell's column and quotes the cell.
    pub fn cell_error(&self, index: usize, expected: impl Display) -> Error {
        let name = self.header.names.get(index).map_or("", String::as_str);
        let found = excerpt(String::from_utf8_lossy(&self.cell(index)));
        self.error(format_args!("{expected} for {name:?}"), found)
    }

    #[inline]
    fn raw(&self, index: usize) -> &'a [u8] {
        let Some(&end) = self.ends.get(index) else {
            return &[];
        };
        &self.bytes[index
            .checked_sub(1)
            .map_or(0, |before| self.ends[before] + 1)..end]
    }

    #[inline]
    fn number(&self, index: usize, read: Rule) -> Result<Option<f64>, Error> {
        let raw = self.raw(index);
        match plain_decimal(raw) {
            Some((number, length))
                if length == raw.len() && (self.numbers.are_plain() || !raw.contains(&b'.')) =>
            {
                Ok(Some(number))
            }
            _ => self.unusual_number(index, read),
        }
    }

    #[cold]
    fn unusual_number(&self, index: usize, read: Rule) -> Result<Option<f64>, Error> {
        let cell = self.cell(index);
        if matches!(*cell, [] | [b'-']) {
            return Ok(None);
        }
        match read(self.numbers, index, &String::from_utf8_lossy(&cell)) {
            Ok(number) if number.is_finite() => Ok(Some(number)),
            Ok(_) => Err(self.cell_error(index, "a finite number")),
            Err(expected) => Err(self.cell_error(index, expected)),
        }
    }
}

type Rule = fn(Numbers, usize, &str) -> Result<f64, NumberError>;

/// What follows an opening quote, with pairs of quotes made single, the closing one gone, and trimmed.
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
    cell.trim_ascii().to_vec()
}
