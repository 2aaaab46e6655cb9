//! Python 3.11's idea of white space and of a number.

use crate::error::{Error, excerpt};

/// `str.strip`, which also removes the four ASCII separators.
pub(super) fn strip(text: &str) -> &str {
    text.trim_matches(python_numbers::is_space)
}

/// Reads a number as Python's `float` does: as Rust would, but also with white space around it,
/// with `_` between digits, and in the digits of any script.
pub fn parse_float(text: &str) -> Result<f64, Error> {
    python_numbers::float(text).ok_or_else(|| Error::expected("a number", excerpt(text)))
}
