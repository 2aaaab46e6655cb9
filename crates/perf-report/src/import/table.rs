//! What the readers of tools' CSV files share.

use csv_dialect::Header;

use super::figures::Figure;
use super::{Imported, Reading};
use crate::error::Error;
use crate::limits::{MAX_FAULTS_IN_FILE, MAX_RESULTS, too_many_results};
use crate::metric::Metric;

/// The column of a figure.
pub(super) struct Column {
    pub(super) index: usize,
    pub(super) figure: &'static Figure,
    pub(super) metric: Metric,
}

/// The columns of those `figures` that the table has.
pub(super) fn columns(header: &Header, figures: &'static [Figure]) -> Result<Vec<Column>, Error> {
    let mut columns = Vec::new();
    for figure in figures {
        columns.extend(header.column(figure.name)?.map(|index| Column {
            index,
            figure,
            metric: figure.metric(),
        }));
    }
    Ok(columns)
}

/// Gathers what `next` gives until it ends, or has given too many faults.
pub(super) fn gather(
    mut next: impl FnMut() -> Option<Result<Imported, Error>>,
) -> Result<Reading, Error> {
    let (mut reading, mut faults) = (Vec::new(), 0);
    while faults < MAX_FAULTS_IN_FILE
        && let Some(result) = next()
    {
        faults += usize::from(result.is_err());
        reading.push(result);
        if reading.len() > MAX_RESULTS {
            return Err(too_many_results());
        }
    }
    Ok(reading)
}
