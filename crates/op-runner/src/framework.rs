//! Which framework a run is for. One run has one.

use e2e_switches::Framework;
use op_cases::{Row, Table};
use plain_text::printable;

use crate::{Error, Settings, Task};

/// The framework of `row`. An invalid row that names none fails alike under any.
pub(crate) fn of_row(row: &Row) -> Option<Framework> {
    match row.foreign_framework() {
        Some("tf") => Some(Framework::TensorFlow),
        _ => row.case.is_ok().then_some(Framework::PyTorch),
    }
}

/// The one that is named, or else that of the chosen rows. Validation takes a mixed table, and finds
/// its TensorFlow rows invalid.
pub(crate) fn of_run(tables: &[Table], settings: &Settings) -> Result<Framework, Error> {
    if settings.framework.is_some() || !tables.iter().any(Table::has_tensorflow_rows) {
        return Ok(settings.framework.unwrap_or(Framework::PyTorch));
    }
    let rows = settings.filter.apply(Row::read_all(tables));
    let first = |framework| rows.iter().find(|row| of_row(row) == Some(framework));
    match (first(Framework::PyTorch), first(Framework::TensorFlow)) {
        (None, Some(_)) => Ok(Framework::TensorFlow),
        (Some(one), Some(other)) if settings.task != Task::Validate => {
            let [one, other] = [one, other].map(|row| printable(&row.place));
            Err(Error::Refused(format!(
                "expected rows of one framework, found PyTorch at {one} and TensorFlow at {other}; \
                 run each with --framework pytorch or --framework tensorflow, and join them with -a"
            )))
        }
        _ => Ok(Framework::PyTorch),
    }
}
