//! The check of `merge_device_perf_results.py`.

use crate::column::Role;
use crate::metric::Metric;
use crate::schema::Schema;

use super::check::{Check, Failure, Miss};
use super::table::Table;

/// Holds each row's tenth cell between the next two, whatever its shard called them.
///
/// A value on a bound passes. With the bounds the wrong way round, a row can fail both ways.
pub fn check_device(report: &str) -> Check {
    Check::by(|check| {
        let mut table = Table::new(Schema::Device, report)?;
        while table.advance() {
            let (model, setting) = table.names()?;
            let value = table.number(Role::Measured, Metric::KERNEL_RATE)?;
            let lower = table.number(Role::Lower, Metric::KERNEL_RATE)?;
            let upper = table.number(Role::Upper, Metric::KERNEL_RATE)?;
            let failure = |miss, bound| Failure {
                name: format!("{model}_{setting}"),
                line: table.place().line,
                miss,
                metric: Metric::KERNEL_RATE,
                value,
                bound,
            };
            if value < lower {
                check.failures.push(failure(Miss::TooSlow, lower));
            }
            if value > upper {
                check.failures.push(failure(Miss::TooFast, upper));
            }
            check.lines.push(table.place().line);
        }
        Ok(())
    })
}
