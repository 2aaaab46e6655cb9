//! criterion's output. Every form gives the estimate that it prints, with its confidence interval.

pub(super) mod log;
#[cfg(feature = "serde")]
pub(super) mod saved;

use super::figures::{BYTE_RATE, Figure, ITEM_RATE, TIME};
use super::{Dispersion, Imported};
use crate::error::{Error, excerpt};
use crate::row::Key;

/// A value, between the ends of its confidence interval.
type Estimate = [f64; 3];

fn timed(name: &str, line: Option<usize>, time_ns: Estimate) -> Result<Imported, Error> {
    let mut result = Imported::new(Key::with_batch(name, "", None)?, line);
    add(&mut result, &TIME, time_ns);
    Ok(result)
}

fn add(result: &mut Imported, figure: &Figure, [least, value, most]: Estimate) {
    let metric = figure.metric();
    if result.row.get(&metric).is_none() {
        result.push_with(metric, value, Dispersion::Interval([least, most]));
    }
}

fn nanoseconds_in(unit: &str) -> Result<f64, Error> {
    match unit {
        "ps" => Ok(1e-3),
        "ns" => Ok(1.0),
        "us" | "µs" | "μs" => Ok(1e3),
        "ms" => Ok(1e6),
        "s" => Ok(1e9),
        _ => Err(Error::expected("a unit of time", excerpt(unit))),
    }
}

/// The rate at which things of this name are done, and what one of them is worth in its unit.
fn rate_of(things: &str) -> Option<(Figure, f64)> {
    match things {
        "elem" | "elements" => Some((ITEM_RATE, 1.0)),
        "B" | "bytes" => Some((BYTE_RATE, 1.0)),
        "b" | "bits" => Some((BYTE_RATE, 0.125)),
        _ => None,
    }
}
