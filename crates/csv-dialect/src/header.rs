//! The row that names the columns.

use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use crate::record::{count_line_ends, split};

/// What may stand between cells, in the order in which they are tried.
pub const SEPARATORS: [u8; 4] = *b",;\t|";

/// How many lines of title may stand above a header. Empty rows do not count.
pub const MAX_TITLE_LINES: usize = 20;

/// A longer record is no header.
const MAX_HEADER_BYTES: usize = 1 << 20;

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
    /// A key that stands alone is taken for a title, unless no other record has one.
    pub fn find(text: &str, is_key: impl Fn(&str) -> bool) -> Option<Self> {
        let mut candidates = filled_lines(text)
            .take(MAX_TITLE_LINES + 1)
            .flat_map(|start| SEPARATORS.map(|separator| (start, separator)))
            .filter_map(|(start, separator)| Self::at(text, start, separator, &is_key));
        let first = candidates.next()?;
        if first.is_wide() {
            return Some(first);
        }
        candidates.find(Self::is_wide).or(Some(first))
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

    fn is_wide(&self) -> bool {
        self.names.iter().filter(|name| !name.is_empty()).count() > 1
    }
}

/// Where each line starts that holds more than an empty row does.
fn filled_lines(text: &str) -> impl Iterator<Item = usize> {
    let is_filler =
        |c: char| c.is_whitespace() || u8::try_from(c).is_ok_and(|c| SEPARATORS.contains(&c));
    let lines = text.split_inclusive(['\n', '\r']).scan(0, |end, line| {
        *end += line.len();
        Some((*end - line.len(), line))
    });
    lines.filter_map(move |(start, line)| (!line.chars().all(is_filler)).then_some(start))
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
