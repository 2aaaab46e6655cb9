//! Rows that tt-metal's merge has put under the wrong names.
//!
//! It copies a shard's cells without reading its header. If the shard has no target on the kernel
//! rate, that rate's extremes land under the thresholds, where they always hold, and the duration
//! lands under `MIN DEVICE KERNEL SAMPLES/S`. A rate times its duration is the batch, which gives
//! the shift away.

use crate::error::Error;
use crate::metric::{Group, Metric, Quantity, Statistic};
use crate::read::Rows;
use crate::row::Row;

const LEAST_RATE: Metric =
    Metric::Device(Statistic::Min, Group::Kernel, Quantity::SamplesPerSecond);
const DURATION: Metric = Metric::Device(Statistic::Avg, Group::Kernel, Quantity::DurationNs);

/// `row`, unless it is from a report and its cells are shifted.
pub(super) fn refuse(row: Row, rows: &Rows<'_>) -> Result<Row, Error> {
    if rows.revision().is_some() && is_shifted(&row) == Some(true) {
        let found = "a duration there, as tt-metal's merge leaves of a shard with other columns; \
                     check the shards, or merge them by name";
        return Err(rows.refuse(&format!("a rate for \"{LEAST_RATE}\""), found));
    }
    Ok(row)
}

fn is_shifted(row: &Row) -> Option<bool> {
    let rate = row.get(&Metric::KERNEL_RATE)?.value();
    let batch = row.key().batch()? as f64;
    let is_its_duration = |metric| {
        let rate_from_it = batch * 1e9 / row.get(metric)?.value();
        // A shard has the rate to four decimals.
        Some((rate_from_it - rate).abs() <= 1e-4 + rate * 1e-6)
    };
    Some(is_its_duration(&LEAST_RATE)? && !is_its_duration(&DURATION)?)
}
