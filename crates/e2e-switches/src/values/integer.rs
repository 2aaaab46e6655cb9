//! Integers, as Python reads them.

use std::fmt::Display;
use std::ops::RangeInclusive;

use crate::{Code, Finding};

/// Reads a decimal integer, which may have a sign, leading zeros and `_` between digits.
pub(crate) fn parse(text: &str) -> Result<i128, Finding> {
    let error = |expected| Finding::expected(Code::InvalidInt, expected, text);
    let (sign, digits) = signed(text);
    let digits = bare_digits(digits, 10).ok_or_else(|| error("a decimal integer"))?;
    let size = digits
        .parse::<i128>()
        .ok()
        .filter(|&size| size < 10_i128.pow(38));
    Ok(sign * size.ok_or_else(|| error("an integer of at most 38 digits"))?)
}

/// Reads an integer as source code writes it: `0x`, `0o` and `0b` are allowed, and `010` is not.
pub(crate) fn literal(text: &str) -> Option<i128> {
    let (sign, body) = signed(text);
    let body = body.to_ascii_lowercase();
    let (radix, digits) = match body.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0o", digits)) => (8, digits),
        Some(("0b", digits)) => (2, digits),
        _ => {
            return parse(text)
                .ok()
                .filter(|&number| number == 0 || !body.starts_with('0'));
        }
    };
    let digits = bare_digits(digits.strip_prefix('_').unwrap_or(digits), radix)?;
    Some(sign * i128::from_str_radix(&digits, radix).ok()?)
}

/// Reads a choice among the integers from 0 to `MAX`.
pub(crate) fn up_to<const MAX: u8>(text: &str) -> Result<u8, Finding> {
    let choice = u8::try_from(parse(text)?)
        .ok()
        .filter(|&number| number <= MAX);
    choice.ok_or_else(|| Finding::not_among(&Vec::from_iter(0..=MAX), text))
}

/// A check that a number lies in `range`.
pub(crate) fn within<T>(range: RangeInclusive<T>) -> impl FnOnce(i128) -> Result<T, Finding>
where
    T: TryFrom<i128> + PartialOrd + Display,
{
    move |number| match T::try_from(number) {
        Ok(number) if range.contains(&number) => Ok(number),
        _ => {
            let expected = format!("{} to {}", range.start(), range.end());
            Err(Finding::expected(Code::OutOfRange, expected, number))
        }
    }
}

/// Splits a number into its sign, as 1 or -1, and the rest.
fn signed(text: &str) -> (i128, &str) {
    let text = text.trim();
    match text.strip_prefix('-') {
        Some(rest) => (-1, rest),
        None => (1, text.strip_prefix('+').unwrap_or(text)),
    }
}

/// The digits without their separators, if each `_` stands between two.
fn bare_digits(text: &str, radix: u32) -> Option<String> {
    let is_digits = |run: &str| !run.is_empty() && run.chars().all(|digit| digit.is_digit(radix));
    text.split('_')
        .all(is_digits)
        .then(|| text.replace('_', ""))
}
