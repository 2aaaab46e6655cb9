//! The reference figures, read from the data folder.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use conv_cost::ipu::Job;

/// A layer with the cycles that PopLibs' simulation gave it.
pub(crate) struct Case {
    pub(crate) job: Job,
    pub(crate) cycles: f64,
    pub(crate) name: String,
    pub(crate) class: String,
    pub(crate) shape_group: String,
}

/// One AMP vertex on so many rows, timed on hardware.
pub(crate) struct Timing {
    pub(crate) rows: u32,
    pub(crate) cycles: f64,
}

type Row = BTreeMap<String, String>;

fn read<T>(path: &Path, convert: impl Fn(&Row) -> Result<T>) -> Result<Vec<T>> {
    let rows = || {
        csv::Reader::from_path(path)?
            .deserialize()
            .map(|row| convert(&row?))
            .collect::<Result<_>>()
    };
    rows().with_context(|| format!("cannot read {}", path.display()))
}

fn cell<'a>(row: &'a Row, column: &str) -> Result<&'a str> {
    row.get(column)
        .map(String::as_str)
        .with_context(|| format!("expected a column {column}"))
}

pub(crate) fn cases(data: &Path) -> Result<Vec<Case>> {
    read(&data.join("conv-cost/ipu_layers_dev.csv"), |row| {
        Ok(Case {
            job: Job::from_row(|column| cell(row, column).ok())?,
            cycles: cell(row, "cycles")?.parse()?,
            name: format!("{} on {}", cell(row, "name")?, cell(row, "target")?),
            class: cell(row, "class")?.into(),
            shape_group: cell(row, "shape_group")?.into(),
        })
    })
}

pub(crate) fn timings(data: &Path) -> Result<Vec<Timing>> {
    read(&data.join("conv-cost/amp_1x1_mk2_hardware.csv"), |row| {
        Ok(Timing {
            rows: cell(row, "rows")?.parse()?,
            cycles: cell(row, "cycles")?.parse()?,
        })
    })
}
