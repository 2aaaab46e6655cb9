//! The commands for the IPU.

mod estimate;
mod flags;

use accelkit::output;
use anyhow::Result;
use conv_cost::ipu::Job;
use conv_cost::{Cycles, ErrorKind};

pub(crate) use estimate::estimate;
pub(crate) use flags::IpuFlags;

use crate::table::Table;

/// The column that marks a table of IPU layers.
pub(crate) const KEY_COLUMN: &str = "target";

/// Each row's cycles, unless its layer does not fit.
pub(crate) fn batch(table: &Table<'_>) -> Result<Vec<Option<Cycles>>> {
    let columns = Job::COLUMNS
        .iter()
        .map(|&name| Ok((name, table.optional(name)?)));
    let columns = columns.collect::<Result<Vec<_>>>()?;
    let absent = columns.iter().filter(|(_, column)| !column.is_present());
    let absent = Vec::from_iter(absent.map(|&(name, _)| name));

    let mut estimates = Vec::new();
    let mut gaps = std::collections::BTreeMap::new();
    for row in table.rows() {
        let job = Job::from_row(|name| {
            let text = row.text(columns.iter().find(|column| column.0 == name)?.1);
            // Programs that fill gaps with NaN write whole numbers so.
            Some(text.strip_suffix(".0").unwrap_or(text))
        });
        let job = job.map_err(|error| row.error(error))?;
        estimates.push(match job.ipu.estimate_workload(&job.layer, job.workload) {
            Ok(estimate) => {
                if let Some(why) = estimate.unvalidated {
                    gaps.entry(why).or_insert((row.line, 0)).1 += 1;
                }
                Some(estimate.cycles)
            }
            Err(error) if matches!(error.kind(), ErrorKind::DoesNotFit { .. }) => {
                output::warn(row.error(error));
                None
            }
            Err(error) => return Err(row.error(error)),
        });
    }
    if !absent.is_empty() {
        output::note(format_args!(
            "these columns are absent and take their defaults: {}",
            absent.join(", ")
        ));
    }
    for (why, (line, rows)) in gaps {
        output::warn(format_args!(
            "{rows} rows, from line {line}, are outside what was validated: {why}"
        ));
    }
    Ok(estimates)
}
