//! The cells of one record.

use std::borrow::Cow;
use std::fmt::Display;

use csv_dialect::same_name;

use crate::error::{Error, a_number, excerpt};
use crate::number::parse_plain;

/// One record, of which the wanted cells can be had.
pub(crate) struct Record<'a> {
    pub(super) bytes: &'a [u8],
    pub(super) ends: &'a [usize],
    pub(super) width: usize,
    pub(super) separator: u8,
    pub(crate) line: usize,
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
    pub(super) fn untrimmed(&self, index: usize) -> Cow<'a, [u8]> {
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
        same_name(&self.lossy(index), name)
    }

    pub(super) fn lossy(&self, index: usize) -> String {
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
            None => {
                let text = self.lossy(index);
                Err(self.refuse(a_number(name.escape_debug(), &text), excerpt(&text)))
            }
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
