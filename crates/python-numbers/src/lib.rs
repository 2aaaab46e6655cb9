#![doc = include_str!("../README.md")]
#![no_std]

extern crate alloc;

use alloc::string::String;
use core::num::IntErrorKind;

/// The zero of each script's digits in Unicode 14. One to nine follow it.
const ZEROS: [u32; 66] = [
    0x30, 0x660, 0x6f0, 0x7c0, 0x966, 0x9e6, 0xa66, 0xae6, 0xb66, 0xbe6, 0xc66, 0xce6, 0xd66,
    0xde6, 0xe50, 0xed0, 0xf20, 0x1040, 0x1090, 0x17e0, 0x1810, 0x1946, 0x19d0, 0x1a80, 0x1a90,
    0x1b50, 0x1bb0, 0x1c40, 0x1c50, 0xa620, 0xa8d0, 0xa900, 0xa9d0, 0xa9f0, 0xaa50, 0xabf0, 0xff10,
    0x104a0, 0x10d30, 0x11066, 0x110f0, 0x11136, 0x111d0, 0x112f0, 0x11450, 0x114d0, 0x11650,
    0x116c0, 0x11730, 0x118e0, 0x11950, 0x11c50, 0x11d50, 0x11da0, 0x16a60, 0x16ac0, 0x16b50,
    0x1d7ce, 0x1d7d8, 0x1d7e2, 0x1d7ec, 0x1d7f6, 0x1e140, 0x1e2f0, 0x1e950, 0x1fbf0,
];

/// `str.isspace`
#[inline]
pub fn is_space(c: char) -> bool {
    c.is_whitespace() || ('\x1c'..='\x1f').contains(&c)
}

/// `int(text)`, held to the range of an `i128`.
pub fn int(text: &str) -> Option<i128> {
    let text = plain(text)?;
    let digits = text.trim_start_matches(['+', '-']);
    match text.parse::<i128>().map_err(|error| *error.kind()) {
        _ if !digits.bytes().all(|byte| byte.is_ascii_digit()) => None,
        Err(IntErrorKind::PosOverflow) => Some(i128::MAX),
        Err(IntErrorKind::NegOverflow) => Some(i128::MIN),
        parsed => parsed.ok(),
    }
}

/// `float(text)`
pub fn float(text: &str) -> Option<f64> {
    text.parse().ok().or_else(|| plain(text)?.parse().ok())
}

/// A number in the spelling that Rust shares: ASCII digits, with no underscore between them.
fn plain(text: &str) -> Option<String> {
    let text: String = text.trim().chars().map(ascii_digit).collect();
    let is_digit = |c: char| c.is_ascii_digit();
    let between_digits =
        |at: usize| text[..at].ends_with(is_digit) && text[at + 1..].starts_with(is_digit);
    let well_grouped = text.match_indices('_').all(|(at, _)| between_digits(at));
    well_grouped.then(|| text.replace('_', ""))
}

fn ascii_digit(c: char) -> char {
    let digit = |&zero| char::from_digit(u32::from(c).checked_sub(zero)?, 10);
    ZEROS.iter().find_map(digit).unwrap_or(c)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers() {
        for text in ["128", "+128", "0128", "1_28", "\n128", "１２８"] {
            assert_eq!(int(text), Some(128), "{text}");
        }
        for text in [
            "", "-", "+-1", "_1", "1_", "1__2", "1 2", "32.0", "8e1", "0x80",
        ] {
            assert_eq!(int(text), None, "{text}");
        }
        assert_eq!(int(&"9".repeat(50)), Some(i128::MAX));
        assert_eq!(int(&("9".repeat(50) + "K")), None);
    }

    #[test]
    fn floats() {
        for text in [".5", "5.e-1", "+0.5", "0.5_0", "5E-0_1"] {
            assert_eq!(float(text), Some(0.5), "{text}");
        }
        for text in ["", ".", "0,5", "1/2", "0._5", "5e", "0.5f", "0x1p-1"] {
            assert_eq!(float(text), None, "{text}");
        }
        assert_eq!(float("-Infinity"), Some(f64::NEG_INFINITY));
    }
}
