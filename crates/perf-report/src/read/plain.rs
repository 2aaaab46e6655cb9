//! Cutting a row as tt-metal writes it, in one pass that reads its numbers on the way.

use csv_dialect::plain_decimal;

use crate::print::ABSENT;

/// The most columns that a plain row has. tt-metal's have up to 39.
const WIDTH: usize = 48;

/// A row with no quotes, that starts with its key and then holds only plain decimals.
pub(super) struct PlainRow<'a> {
    /// The model, the setting and the batch, not trimmed.
    pub(super) key: [&'a str; 3],
    /// Each column's number is here. An absent one is NaN, because no plain decimal can be that.
    numbers: [f64; WIDTH],
}

impl<'a> PlainRow<'a> {
    /// `None` for any other row, and for one that has not `width` cells.
    pub(super) fn split(line: &'a str, separator: u8, width: usize) -> Option<Self> {
        let mut row = Self {
            key: [""; 3],
            numbers: [f64::NAN; WIDTH],
        };
        let mut start = 0;
        for cell in &mut row.key {
            let length = line.as_bytes()[start..]
                .iter()
                .position(|&byte| byte == separator || byte == b'"')?;
            *cell = &line[start..start + length];
            start += length + 1;
            if line.as_bytes()[start - 1] != separator {
                return None;
            }
        }
        let mut rest = &line.as_bytes()[start - 1..];
        for number in row.numbers.get_mut(row.key.len()..width)? {
            rest = rest.strip_prefix(&[separator])?;
            rest = rest.strip_prefix(b" ").unwrap_or(rest);
            rest = match plain_decimal(rest) {
                Some((value, length)) => {
                    *number = value;
                    &rest[length..]
                }
                None => rest.strip_prefix(ABSENT.as_bytes())?,
            };
        }
        rest.is_empty().then_some(row)
    }

    pub(super) fn number(&self, column: Option<usize>) -> Option<f64> {
        Some(self.numbers[column?]).filter(|number| !number.is_nan())
    }
}
