//! The values of options.

use anyhow::{Context, Result, ensure};
use perf_report::{Days, Metric};

pub(crate) fn days(text: &str) -> Result<Days> {
    Ok(match text {
        "today" => perf_workflow::today()?.into(),
        _ => text.parse()?,
    })
}

/// `0.03` or `3%`.
pub(crate) fn share(text: &str) -> Result<f64> {
    let (digits, whole) = text
        .strip_suffix('%')
        .map_or((text, 1.0), |digits| (digits, 100.0));
    let share = digits.parse().ok().map(|number: f64| number / whole);
    share
        .filter(|share| (0.0..1.0).contains(share))
        .context("expected a share below 1, such as 0.03 or 3%")
}

pub(crate) fn not_negative(text: &str) -> Result<f64> {
    let is_in_range = |number: &f64| (0.0..f64::INFINITY).contains(number);
    (text.parse().ok().filter(is_in_range)).context("expected a number of 0 or more")
}

pub(crate) fn runs(text: &str) -> Result<usize> {
    let runs = text.parse().ok().filter(|&runs| runs > 0);
    runs.context("expected a number of runs, 1 or more")
}

/// `METRIC=VALUE`.
pub(crate) fn target(text: &str) -> Result<(Metric, f64)> {
    let (metric, value) = text.rsplit_once('=').context("expected METRIC=VALUE")?;
    Ok((metric.parse()?, not_negative(value.trim())?))
}

/// What goes on one line of a report.
pub(crate) fn name(text: &str) -> Result<String> {
    ensure!(
        !text.trim().is_empty() && !text.contains(char::is_control),
        "expected a name on one line"
    );
    Ok(text.trim().to_owned())
}
