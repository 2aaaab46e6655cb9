//! Cells, and the values that they spell.

use std::borrow::Cow;

use csv_dialect::unshield;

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
        self.parse(column, "a number", real)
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
        let found: String = self.text(column).chars().take(40).collect();
        let expected = format_args!("{expected} for {}", column.name);
        Error::expected(self.line, expected, format_args!("{found:?}"))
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

/// `30` for `30.0`, `30,00` or `3.0E+01`, as programs write whole numbers. Any other text stays as
/// it is: `3.000` may mean thousands.
pub(crate) fn as_whole(text: &str) -> Cow<'_, str> {
    match text.split_once(['.', ',']) {
        Some((whole, "0" | "00")) if whole.parse::<u64>().is_ok() => whole.into(),
        _ if text.contains(['e', 'E']) => match real(text) {
            Some(number) if number == number as u64 as f64 => number.to_string().into(),
            _ => text.into(),
        },
        _ => text.into(),
    }
}

/// With a decimal point or comma.
fn real(text: &str) -> Option<f64> {
    text.parse()
        .or_else(|_| text.replacen(',', ".", 1).parse())
        .ok()
}
