//! The day and the revision that a report is of.

use std::env;

use anyhow::{Context, Result};
use perf_report::{Date, Revision};

use super::git;

/// `PERF_REPORT_DATE`, or else the local date.
pub fn date() -> Result<Date> {
    if let Some(date) = variable("PERF_REPORT_DATE").filter(|date| !date.is_empty()) {
        return date.parse().context("PERF_REPORT_DATE");
    }
    today()
}

/// The local date.
pub fn today() -> Result<Date> {
    let now = jiff::ZonedDateTime::now();
    Ok(Date::new(now.year(), now.month(), now.day())?)
}

/// What is checked out around the working directory or, only if there is no repository at all, what
/// the CI job's variables say.
pub fn revision() -> Result<Revision> {
    if let Some(repository) = git::find()? {
        return git::head(&repository)
            .with_context(|| format!("cannot read the repository {}", repository.display()));
    }
    let or_unknown = |name| variable(name).unwrap_or_else(|| "unknown".to_owned());
    Ok(match variable("TT_METAL_TESTED_SHA") {
        Some(commit) if !commit.is_empty() => Revision::new(Revision::DETACHED, commit),
        _ => Revision::new(or_unknown("GITHUB_REF_NAME"), or_unknown("GITHUB_SHA")),
    })
}

fn variable(name: &str) -> Option<String> {
    env::var_os(name).map(|value| value.to_string_lossy().into_owned())
}
