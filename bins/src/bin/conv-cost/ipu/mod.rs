//! The commands for the IPU.

mod estimate;
mod flags;

use accelkit::output;
use anyhow::Result;
use conv_cost::ipu::Job;
use conv_cost::{Cycles, ErrorKind};

pub(crate) use estimate::estimate;
pub(crate) use flags::IpuFlags;

use crate::remarks::Remarks;
use crate::table::{Table, without_point};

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
    let mut remarks = Remarks::default();
    for row in table.rows() {
        let job = Job::from_row(|name| {
            let &(_, column) = columns.iter().find(|&&(known, _)| known == name)?;
            Some(without_point(row.text(column)))
        });
        let job = job.map_err(|error| row.error(error))?;
        estimates.push(match job.ipu.estimate_workload(&job.layer, job.workload) {
            Ok(estimate) => {
                if let Some(why) = estimate.unvalidated {
                    remarks.add(format!("outside what was validated: {why}"), row);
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
    remarks.print();
    Ok(estimates)
}
