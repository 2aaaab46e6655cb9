//! Lists of numbers and ranges. A range is never expanded here, so its size costs nothing.

use std::fmt;
use std::ops::RangeInclusive;

use super::{integer, list};
use crate::{Code, Finding};

/// As many rows as a worksheet can have. The limit is there because JSON lists every index.
const MAX_ROWS: u128 = 1 << 20;

/// A span of priorities, with both ends included. It prints as `3`, `3-5` or `3-`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Priorities {
    /// The lowest.
    pub low: u64,
    /// The highest, if there is a limit.
    pub high: Option<u64>,
}

impl fmt::Display for Priorities {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.high {
            Some(high) => f.write_str(&show(self.low..=high)),
            None => write!(f, "{}-", self.low),
        }
    }
}

/// Reads the value of `--priority`.
pub(crate) fn priorities(text: &str) -> Result<Vec<Priorities>, Finding> {
    let read = |item| {
        let expected = "a priority or a range such as 3-5, 3- or -5";
        let malformed = || Finding::expected(Code::BadPriority, expected, item);
        let (low, high) = ends(item).ok_or_else(malformed)?;
        let low = low.unwrap_or(0);
        ascending(low, high.unwrap_or(low), item)?;
        Ok(Priorities { low, high })
    };
    list::items(text).map(read).collect()
}

/// Reads the value of `--testcase-index`.
pub(crate) fn rows(text: &str) -> Result<Vec<RangeInclusive<u64>>, Finding> {
    let ranges = list::items(text).map(|item| closed(item, Code::BadIndex));
    let ranges = ranges.collect::<Result<Vec<_>, _>>()?;
    let size = |range: &RangeInclusive<u64>| u128::from(range.end() - range.start()) + 1;
    let count: u128 = ranges.iter().map(size).sum();
    if count > MAX_ROWS {
        let message = format!("expected at most {MAX_ROWS} rows, found {count}");
        return Err(Finding::new(Code::OutOfRange, message));
    }
    Ok(ranges)
}

/// Reads `N` or `A-B`. Anything else is an error with the code `malformed`.
pub(crate) fn closed(item: &str, malformed: Code) -> Result<RangeInclusive<u64>, Finding> {
    let expected = "a number from 0 or a range such as 2-5";
    match ends(item) {
        Some((Some(low), Some(high))) => ascending(low, high, item),
        _ => Err(Finding::expected(malformed, expected, item)),
    }
}

/// Writes a range as [`closed`] reads it.
pub(crate) fn show<T: fmt::Display + PartialEq>(range: RangeInclusive<T>) -> String {
    match range.into_inner() {
        (low, high) if low == high => low.to_string(),
        (low, high) => format!("{low}-{high}"),
    }
}

/// The ends of `N` or `A-B`, where an end that is left out is `None`.
fn ends(item: &str) -> Option<(Option<u64>, Option<u64>)> {
    let end = |text: &str| match text.trim() {
        "" => Some(None),
        number => u64::try_from(integer::parse(number).ok()?).ok().map(Some),
    };
    let (low, high) = item.split_once('-').unwrap_or((item, item));
    Some((end(low)?, end(high)?))
}

fn ascending(low: u64, high: u64, item: &str) -> Result<RangeInclusive<u64>, Finding> {
    if low > high {
        let error = Finding::expected(Code::Mistyped, "a range from low to high", item);
        return Err(error.advise(format_args!("did you mean {high}-{low}?")));
    }
    Ok(low..=high)
}
