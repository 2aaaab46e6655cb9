//! What a call gives to Python: a tool's reports and warnings, or its error.

use std::fmt::Display;

use plain_text::inert;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use serde::Serialize;

pyo3::create_exception!(
    accelkit,
    Error,
    PyValueError,
    "There is no answer. The message is the one that the tool would print."
);

pub(crate) fn error(cause: impl Display) -> PyErr {
    Error::new_err(inert(format_args!("{cause:#}")).to_string())
}

/// One result as JSON, as text and, if it has one, as a chart.
#[derive(IntoPyObject)]
pub(crate) struct Reports(String, String, Option<String>);

impl Reports {
    pub(crate) fn of(
        report: &(impl Serialize + Display),
        svg: Option<String>,
    ) -> anyhow::Result<Self> {
        let json = serde_json::to_string(report)?;
        Ok(Self(json, inert(report).to_string(), svg))
    }
}

/// The reports, and the warnings that came with them.
pub(crate) type Answer = PyResult<(Reports, Vec<String>)>;

/// Runs `job` without the GIL.
pub(crate) fn answer(py: Python, job: impl FnOnce() -> anyhow::Result<Reports> + Send) -> Answer {
    let (reports, warnings) = py.detach(|| accelkit::output::keeping_remarks(job));
    Ok((reports.map_err(error)?, warnings))
}
