//! Cells, and the values that they spell.

use csv_dialect::{NumberError, Numbers, as_whole, unshield};
use plain_text::excerpt;

use crate::Error;

/// A column that a table may lack.
#[derive(Clone, Copy, Default)]
pub(crate) struct Column {
    pub(crate) name: &'static str,
    pub(crate) index: Option<usize>,
}

/// One that a table gives out has a cell for each column.
pub(crate) struct Row {
    pub(crate) line: usize,
    pub(crate) numbers: Numbers,
    /// Its cells, one after the other.
    pub(crate) joined: String,
    /// Where each of them ends.
    pub(crate) ends: Vec<usize>,
}

impl Row {
    pub(crate) fn cells(
        &self,
    ) -> impl DoubleEndedIterator<Item = &str> + ExactSizeIterator + Clone {
        (0..self.ends.len()).map(|index| self.cell(index))
    }

    #[inline]
    fn cell(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.joined[start..self.ends[index]]
    }

    /// The cell, which is empty if the table lacks the column.
    pub(crate) fn text(&self, column: Column) -> &str {
        column.index.map_or("", |index| plain(self.cell(index)))
    }

    /// The cell as `parse` reads it, unless it is empty.
    pub(crate) fn parse<T>(
        &self,
        column: Column,
        expected: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>, Error> {
        match self.text(column) {
            "" => Ok(None),
            text => parse(text)
                .map(Some)
                .ok_or_else(|| self.unexpected(column, expected)),
        }
    }

    pub(crate) fn whole(&self, column: Column) -> Result<Option<u32>, Error> {
        self.parse(column, "a whole number", |text| {
            text.parse().or_else(|_| as_whole(text).parse()).ok()
        })
    }

    pub(crate) fn required(&self, column: Column) -> Result<u32, Error> {
        self.whole(column)?
            .ok_or_else(|| self.unexpected(column, "a whole number"))
    }

    pub(crate) fn real(&self, column: Column) -> Result<Option<f64>, Error> {
        let refuse = |expected: NumberError| self.unexpected(column, &expected.to_string());
        match (column.index, self.text(column)) {
            (None, _) | (_, "") => Ok(None),
            (Some(index), text) => self.numbers.real(index, text).map(Some).map_err(refuse),
        }
    }

    /// Whole bytes, or a number with a binary multiple such as `K`.
    pub(crate) fn size(&self, column: Column) -> Result<Option<u64>, Error> {
        self.parse(column, "a size in bytes", |text| {
            let text = as_whole(text);
            let is_exact = !text.contains('.') || text.contains(['k', 'K', 'm', 'M', 'g', 'G']);
            let bytes = parse_size::Config::new().with_binary().parse_size(&*text);
            bytes.ok().filter(|_| is_exact)
        })
    }

    pub(crate) fn flag(&self, column: Column) -> Result<Option<bool>, Error> {
        self.parse(column, "1 or 0", |text| {
            match as_whole(text).to_ascii_lowercase().as_str() {
                "1" | "true" | "yes" => Some(true),
                "0" | "false" | "no" => Some(false),
                _ => None,
            }
        })
    }

    fn unexpected(&self, column: Column, expected: &str) -> Error {
        let expected = format_args!("{expected} for {}", column.name);
        Error::expected(self.line, expected, excerpt(self.text(column)))
    }
}

/// A cell without the blanks round it, or the apostrophe that kept it from being a formula.
#[inline]
pub(crate) fn plain(cell: &str) -> &str {
    let is_bare = |byte: Option<u8>| byte.is_some_and(|byte| byte.is_ascii_alphanumeric());
    match is_bare(cell.bytes().next()) && is_bare(cell.bytes().next_back()) {
        true => cell,
        false => unshield(cell.trim()),
    }
}
