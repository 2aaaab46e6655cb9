//! Python 3.11's idea of white space and of a number.

use crate::error::{Error, excerpt};

/// The zero of each run of ten decimal digits in Unicode 14, the version in Python 3.11.
const ZEROS: [u32; 66] = [
    0x30, 0x660, 0x6f0, 0x7c0, 0x966, 0x9e6, 0xa66, 0xae6, 0xb66, 0xbe6, 0xc66, 0xce6, 0xd66,
    0xde6, 0xe50, 0xed0, 0xf20, 0x1040, 0x1090, 0x17e0, 0x1810, 0x1946, 0x19d0, 0x1a80, 0x1a90,
    0x1b50, 0x1bb0, 0x1c40, 0x1c50, 0xa620, 0xa8d0, 0xa900, 0xa9d0, 0xa9f0, 0xaa50, 0xabf0, 0xff10,
    0x104a0, 0x10d30, 0x11066, 0x110f0, 0x11136, 0x111d0, 0x112f0, 0x11450, 0x114d0, 0x11650,
    0x116c0, 0x11730, 0x118e0, 0x11950, 0x11c50, 0x11d50, 0x11da0, 0x16a60, 0x16ac0, 0x16b50,
    0x1d7ce, 0x1d7d8, 0x1d7e2, 0x1d7ec, 0x1d7f6, 0x1e140, 0x1e2f0, 0x1e950, 0x1fbf0,
];

/// `str.strip`, which also removes the four ASCII separators.
pub(super) fn strip(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || ('\x1c'..='\x1f').contains(&c))
}

/// Reads a number as Python's `float` does: as Rust would, but also with white space around it,
/// with `_` between digits, and in the digits of any script.
pub fn parse_float(text: &str) -> Result<f64, Error> {
    float(text).ok_or_else(|| Error::expected("a number", excerpt(text)))
}

pub(super) fn float(text: &str) -> Option<f64> {
    text.parse().ok().or_else(|| {
        let ascii: String = text.trim().chars().map(ascii_digit).collect();
        let digit = |c: char| c.is_ascii_digit();
        let between_digits = |(at, _): (usize, &str)| {
            ascii[..at].ends_with(digit) && ascii[at + 1..].starts_with(digit)
        };
        let well_placed = ascii.match_indices('_').all(between_digits);
        ascii.replace('_', "").parse().ok().filter(|_| well_placed)
    })
}

/// The ASCII digit of the same value as `c`, or else `c`.
fn ascii_digit(c: char) -> char {
    let value = ZEROS
        .iter()
        .rev()
        .find_map(|&zero| u32::from(c).checked_sub(zero));
    value
        .and_then(|value| char::from_digit(value, 10))
        .unwrap_or(c)
}
