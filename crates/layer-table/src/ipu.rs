//! A table of IPU layers: each row is planned by itself.

use conv_cost::ipu::Job;
use csv_dialect::as_whole;

use crate::estimates::Tally;
use crate::row::{Column, Row};
use crate::{Error, ErrorKind, Estimates, Table};

pub(crate) fn estimate<'a>(table: &'a Table<'a>) -> Result<Estimates<'a>, Error> {
    let columns = Job::COLUMNS.iter().map(|name| table.optional(name));
    let columns = columns.collect::<Result<Vec<_>, _>>()?;
    let jobs = || table.rows().map(|row| job(&row?, &columns));
    // Planning takes far longer than reading, so a slip in the last row is looked for first.
    jobs().try_for_each(|job| job.map(drop))?;

    let mut tally = Tally::default();
    for job in jobs() {
        let (line, job) = job?;
        match job.ipu.estimate_workload(&job.layer, job.workload) {
            Ok(estimate) => {
                if let Some(why) = estimate.unvalidated {
                    tally.warn(line, format_args!("outside what was validated: {why}"));
                }
                tally.add(line, Some(estimate.cycles));
            }
            Err(error) if matches!(error.kind(), conv_cost::ErrorKind::DoesNotFit { .. }) => {
                tally.warn(line, error);
                tally.add(line, None);
            }
            Err(error) => return Err(ErrorKind::Layer(error).on(line)),
        }
    }
    let absent = columns.iter().filter(|column| column.index.is_none());
    Ok(tally.finish(table, absent.map(|column| column.name).collect()))
}

/// The line of `row`, and its job.
fn job(row: &Row, columns: &[Column]) -> Result<(usize, Job), Error> {
    let cells = Vec::from_iter(columns.iter().map(|&column| as_whole(row.text(column))));
    let job = Job::from_row(|name| {
        let index = columns.iter().position(|column| column.name == name)?;
        Some(&*cells[index])
    });
    let job = job.map_err(|error| ErrorKind::Layer(error).on(row.line))?;
    Ok((row.line, job))
}
