//! criterion's output. Every form gives the estimate that it prints, with its confidence interval.

pub(super) mod log;
#[cfg(feature = "serde")]
pub(super) mod saved;

use super::figures::{BYTE_RATE, Figure, ITEM_RATE, TIME};
use super::{Dispersion, Imported, value_in};
use crate::direction::Direction;
use crate::error::Error;
use crate::row::Key;
use crate::unit::Unit;

/// A value, between the ends of its confidence interval.
type Estimate = [f64; 3];

fn timed(name: &str, line: Option<usize>, time_ns: Estimate) -> Result<Imported, Error> {
    let mut result = Imported::new(Key::with_batch(name, "", None)?, line);
    add(&mut result, &TIME, time_ns);
    Ok(result)
}

/// A time is kept in nanoseconds, and any other figure as it is.
fn in_unit(
    name: &str,
    line: Option<usize>,
    estimate: Estimate,
    unit: &str,
) -> Result<Imported, Error> {
    let parsed = Unit::of(unit);
    if let Some(conversion) = parsed.conversion_to(&Unit::of(TIME.unit)) {
        return timed(name, line, estimate.map(|it| conversion.apply(it)));
    }
    // What criterion measures in the place of time is a cost too.
    let metric = value_in(unit, parsed.direction().or(Some(Direction::Lower)))?;
    let [least, value, most] = estimate;
    let mut result = Imported::new(Key::with_batch(name, "", None)?, line);
    result.push_with(metric, value, Dispersion::Interval([least, most]));
    Ok(result)
}

fn add(result: &mut Imported, figure: &Figure, [least, value, most]: Estimate) {
    let metric = figure.metric();
    if result.row.get(&metric).is_none() {
        result.push_with(metric, value, Dispersion::Interval([least, most]));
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
