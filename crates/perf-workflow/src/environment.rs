//! The day that a report is of, and the variables that bear on it.

use std::env;

use perf_report::Date;

use crate::error::{Error, Result};

/// `PERF_REPORT_DATE`, or else the local date.
pub fn report_date() -> Result<Date> {
    let refuse = |error| Error::Environment(format!("PERF_REPORT_DATE: {error}"));
    let named = variable("PERF_REPORT_DATE").filter(|date| !date.is_empty());
    named.map_or_else(today, |date| date.parse().map_err(refuse))
}

/// The local date.
pub fn today() -> Result<Date> {
    let now = jiff::ZonedDateTime::now();
    Date::new(now.year(), now.month(), now.day()).map_err(|it| Error::Environment(it.to_string()))
}

pub(crate) fn variable(name: &str) -> Option<String> {
    env::var_os(name).map(|value| value.to_string_lossy().into_owned())
}
