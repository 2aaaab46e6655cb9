//! How the text reports write a figure.

use core::fmt::Display;

use crate::Bytes;
use crate::prelude::*;

/// A figure, or `n/a`.
pub(crate) fn or_na(figure: Option<impl Display>) -> String {
    figure.map_or_else(|| "n/a".into(), |figure| figure.to_string())
}

/// `value` rounded to so many significant digits.
pub(crate) fn significant(value: f64, digits: usize) -> f64 {
    let rounded = format!("{value:.*e}", digits - 1);
    rounded.parse().unwrap_or(value)
}

pub(crate) fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

pub(crate) fn kibibytes(bytes: Bytes) -> String {
    format!("{:.1} KiB", bytes.0 as f64 / 1024.0)
}
