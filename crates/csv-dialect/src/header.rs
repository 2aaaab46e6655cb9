//! The row that names the columns.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Display;
use core::ops::Range;

use crate::Error;
use crate::cursor::{count_line_ends, split};

/// What may stand between cells, in the order in which they are tried.
pub const SEPARATORS: [u8; 4] = *b",;\t|";

/// How many lines of title may stand above a header. Empty rows do not count.
pub const MAX_TITLE_LINES: usize = 20;

/// A longer record is no header.
pub(crate) const MAX_HEADER_BYTES: usize = 1 << 20;

/// A table's header, and the separator that goes with it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Header {
    /// The cells, unquoted and trimmed.
    pub names: Vec<String>,
    /// One of [`SEPARATORS`].
    pub separator: u8,
    /// The line on which it starts, from 1.
    pub line: usize,
    /// Its bytes in the text, with its line end.
    pub range: Range<usize>,
}

impl Header {
    /// The first record that has a cell which `is_key`, with whichever separator makes it so.
    ///
    /// A key that stands alone or with one value, as in `Target,IPU Mk2`, is taken for a title if a
    /// wider record has one too.
    pub fn find(text: &str, is_key: impl Fn(&str) -> bool) -> Option<Self> {
        let mut candidates = filled_lines(text)
            .take(MAX_TITLE_LINES + 1)
            .flat_map(|start| SEPARATORS.map(|separator| (start, separator)))
            .filter_map(|(start, separator)| Self::at(text, start, separator, &is_key));
        let first = candidates.next()?;
        if first.named() > 2 {
            return Some(first);
        }
        candidates
            .find(|it| it.named() > first.named())
            .or(Some(first))
    }

    /// The index of the column called `name`, as [`same_name`] compares them.
    ///
    /// # Errors
    /// If two have that name.
    pub fn column(&self, name: &str) -> Result<Option<usize>, Error> {
        let mut found = (0..self.names.len()).filter(|&index| same_name(&self.names[index], name));
        match (found.next(), found.next()) {
            (index, None) => Ok(index),
            _ => Err(self.error(format!("one column named {name:?}"), "more")),
        }
    }

    /// The same for a column that must be there.
    ///
    /// # Errors
    /// Unless exactly one has that name.
    pub fn require(&self, name: &str) -> Result<usize, Error> {
        let missing = || self.error(format!("a column named {name:?}"), "none");
        self.column(name)?.ok_or_else(missing)
    }

    /// An error on the header's line.
    pub fn error(&self, expected: impl Display, found: impl Display) -> Error {
        Error::new(self.line, expected, found)
    }

    fn at(text: &str, start: usize, separator: u8, is_key: impl Fn(&str) -> bool) -> Option<Self> {
        let window = &text[start..text.floor_char_boundary(start + MAX_HEADER_BYTES + 4)];
        let (cells, length) = split(window, separator);
        let is_header = length <= MAX_HEADER_BYTES && cells.iter().any(|cell| is_key(cell.trim()));
        is_header.then(|| Self {
            names: cells.iter().map(|cell| cell.trim().into()).collect(),
            separator,
            line: 1 + count_line_ends(&text[..start]),
            range: start..start + length,
        })
    }

    fn named(&self) -> usize {
        self.names.iter().filter(|name| !name.is_empty()).count()
    }
}

/// Where each line starts that holds more than an empty row does.
fn filled_lines(text: &str) -> impl Iterator<Item = usize> {
    let lines = text.split_inclusive(['\n', '\r']).scan(0, |end, line| {
        *end += line.len();
        Some((*end - line.len(), line))
    });
    lines.filter_map(move |(start, line)| (!is_blank(line)).then_some(start))
}

/// Whether `line` is empty, or is how a spreadsheet saves an empty row.
pub fn is_blank(line: &str) -> bool {
    line.chars().all(|c| c.is_whitespace() || is_padding(c))
}

/// Whether a spreadsheet writes `c` for a cell that is empty.
pub fn is_padding(c: char) -> bool {
    c == '"' || u8::try_from(c).is_ok_and(|byte| SEPARATORS.contains(&byte))
}

/// Whether two column names differ only in letter case, spaces and punctuation.
pub fn same_name(one: &str, other: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.chars()
            .filter(|c| c.is_alphanumeric())
            .flat_map(char::to_lowercase)
    }
    letters(one).eq(letters(other))
}
