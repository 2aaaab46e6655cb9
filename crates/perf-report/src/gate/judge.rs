//! Judging one row.

use super::{Basis, Finding, Gate, Limits, Status};
use crate::direction::Direction;
use crate::error::some_of;
use crate::history::{LEAST_RUNS, Past};
use crate::measurement::Measurement;
use crate::metric::Metric;
use crate::render::printable;
use crate::row::Key;
use crate::run::Entry;
use crate::targets::Aim;

/// A gate at work.
pub(super) struct Judge<'a> {
    gate: &'a Gate,
    past: Option<Past<'a>>,
    pub(super) findings: Vec<Finding>,
    warnings: Vec<String>,
    /// The results that have too few earlier runs.
    newcomers: Vec<String>,
}

impl<'a> Judge<'a> {
    pub(super) fn new(gate: &'a Gate) -> Self {
        Self {
            gate,
            past: gate.history.as_ref().map(Past::of),
            findings: Vec::new(),
            warnings: Vec::new(),
            newcomers: Vec::new(),
        }
    }

    /// The findings and the warnings.
    pub(super) fn finish(mut self) -> (Vec<Finding>, Vec<String>) {
        if !self.newcomers.is_empty() {
            self.warnings.push(format!(
                "not held to the history, which has fewer than {LEAST_RUNS} earlier runs of: {}",
                some_of(self.newcomers, 3)
            ));
        }
        let commit = self.gate.commit.as_deref();
        let vanished = self.past.iter().flat_map(|past| past.vanished(commit));
        let vanished: Vec<_> = vanished.map(|it| name(it.key(), it.metric())).collect();
        if !vanished.is_empty() {
            self.warnings.push(format!(
                "in the last run of the history, and not in this one: {}",
                some_of(vanished, 3)
            ));
        }
        (self.findings, self.warnings)
    }

    pub(super) fn row(&mut self, entry: &'a Entry, commit: Option<&'a str>) {
        if let Some(reason) = entry.failure() {
            let finding = Finding {
                value: None,
                ..blank(entry, entry.row.headline())
            };
            return self.findings.push(finding.because(Status::Invalid, reason));
        }
        let before = self.findings.len();
        let aim_for = self.gate.targets.aims(entry.row.key());
        for measurement in entry.row.measurements() {
            let aim = aim_for(measurement.metric());
            let has_history = self.gate.history.is_some() && measurement.metric().is_primary();
            if measurement.has_limits()
                || aim.is_some()
                || has_history
                || measurement.value().is_nan()
            {
                let finding = self.measurement(entry, measurement, aim, commit);
                self.findings.extend(finding);
            }
        }
        if self.findings.len() == before {
            self.findings.push(self.unchecked(entry));
        }
    }

    /// The gravest of what the fixed limits and the history say, if either has a say.
    fn measurement(
        &mut self,
        entry: &'a Entry,
        measurement: &'a Measurement,
        aim: Option<Aim>,
        commit: Option<&'a str>,
    ) -> Option<Finding> {
        let mut finding = blank(entry, Some(measurement));
        let asked = aim.unwrap_or_default();
        finding.direction = asked.direction.or(finding.direction);
        let limits = asked.limits().or_else(|| {
            let own = self.own_limits(entry, measurement, finding.direction)?;
            Some(asked.tune(own))
        });
        let past = self.against_history(entry.row.key(), measurement, asked, commit);
        if limits.is_none() && past.is_none() {
            let is_noted = aim.is_some() || measurement.value().is_nan();
            return is_noted.then(|| self.without_limits(finding, measurement));
        }
        let fixed =
            limits.map(|limits| (limits.judge(measurement.value(), finding.direction), limits));
        let (status, chosen) = fixed
            .into_iter()
            .chain(past)
            .min_by_key(|&(status, _)| status)?;
        finding.status = status;
        finding.limits = Some(chosen);
        // A processor that no op uses has always taken no time.
        let usual = Some(chosen).filter(|band| band.target > 0.0);
        Some(match flaw(measurement, limits.or(usual)) {
            Some((status, reason)) => finding.because(status, reason),
            None if chosen.basis == Basis::Drift => {
                finding.because(status, "it has crept there in small steps")
            }
            None => finding,
        })
    }

    fn against_history(
        &mut self,
        key: &'a Key,
        measurement: &'a Measurement,
        aim: Aim,
        commit: Option<&'a str>,
    ) -> Option<(Status, Limits)> {
        let (metric, value) = (measurement.metric(), measurement.value());
        let baseline = self.gate.baseline.for_aim(aim);
        let direction = aim.direction.or(metric.direction());
        let track = self.past.as_mut()?.track(key, metric);
        let judged = track.and_then(|track| track.judge(baseline, commit, value, direction));
        if judged.is_none() && value.is_finite() {
            self.newcomers.push(name(key, metric));
        }
        judged
    }

    /// The limits in the row's own columns.
    fn own_limits(
        &mut self,
        entry: &Entry,
        measurement: &Measurement,
        direction: Option<Direction>,
    ) -> Option<Limits> {
        let (least, most) = (self.gate.expected_lower, self.gate.expected_upper);
        let (lower, upper, target) = match (
            measurement.lower(),
            measurement.upper(),
            measurement.expected(),
        ) {
            (None, None, None) => return None,
            (None, None, Some(budget)) if *measurement.metric() == Metric::CompileTime => {
                if !self.gate.compile_time {
                    self.warn_of_compile_time(entry, measurement.value(), budget);
                    return None;
                }
                (None, Some(budget * most), budget)
            }
            // The multiples are of a time, which is the inverse of a rate.
            (None, None, Some(rate)) if direction == Some(Direction::Higher) => {
                (Some(rate / most), (least > 0.0).then(|| rate / least), rate)
            }
            (None, None, Some(time)) => (Some(time * least), Some(time * most), time),
            (Some(lower), Some(upper), target) => (
                Some(lower),
                Some(upper),
                target.unwrap_or(lower.midpoint(upper)),
            ),
            (lower, upper, target) => (lower, upper, target.or(lower).or(upper)?),
        };
        Some(Limits {
            lower,
            upper,
            target,
            basis: Basis::Shard,
        })
    }

    fn warn_of_compile_time(&mut self, entry: &Entry, seconds: f64, budget: f64) {
        if seconds > budget {
            let origin = &entry.origin;
            self.warnings.push(format!(
                "{origin}: compiling took {seconds} s where {budget} s is expected, which is not gated"
            ));
        }
    }

    fn unchecked(&self, entry: &Entry) -> Finding {
        let headline = entry.row.headline();
        let finding = blank(entry, headline);
        match headline {
            Some(measurement) => self.without_limits(finding, measurement),
            None if entry.tool().is_some() => finding.because(Status::Unchecked, "not timed"),
            None => finding.because(Status::Invalid, "expected a measurement, found none"),
        }
    }

    fn without_limits(&self, finding: Finding, measurement: &Measurement) -> Finding {
        let (status, reason) = flaw(measurement, None).unwrap_or(match self.gate.history {
            Some(_) => (Status::Unchecked, "no thresholds, and too few earlier runs"),
            None => (Status::Unchecked, "no thresholds"),
        });
        finding.because(status, reason)
    }
}

fn name(key: &Key, metric: &Metric) -> String {
    printable(&format!("{key} \"{metric}\"")).into_owned()
}

fn blank(entry: &Entry, measurement: Option<&Measurement>) -> Finding {
    let (key, metric) = (
        entry.row.key().clone(),
        measurement.map(|m| m.metric().clone()),
    );
    Finding {
        value: measurement.map(Measurement::value),
        origin: Some(entry.origin.clone()),
        ..Finding::new(Status::Unchecked, Some(key), metric)
    }
}

/// What makes comparing a value with its limits meaningless.
fn flaw(measurement: &Measurement, limits: Option<Limits>) -> Option<(Status, &'static str)> {
    let invalid = |reason| Some((Status::Invalid, reason));
    let value = measurement.value();
    let is_positive = measurement.metric().is_positive();
    if !value.is_finite() {
        return invalid("the value is not finite");
    }
    let target = limits?.target;
    if let Some(reason) = limits?.flaw() {
        invalid(reason)
    } else if is_positive && value == 0.0 && target == 0.0 {
        Some((
            Status::Unchecked,
            "both value and target were rounded to zero",
        ))
    } else if is_positive && target <= 0.0 {
        invalid("the target is zero or less")
    } else if is_positive && value <= 0.0 {
        invalid("the value is zero or less")
    } else {
        None
    }
}
