//! Judging a run, row by row.

use plain_text::printable;

use super::{Basis, Finding, Gate, Limits, Status, Verdict};
use crate::direction::Direction;
use crate::error::some_of;
use crate::history::{HistoryIndex, LEAST_RUNS};
use crate::measurement::Measurement;
use crate::metric::Metric;
use crate::row::Key;
use crate::run::{Entry, Run};
use crate::targets::Setpoint;

impl Gate {
    /// Judges every row of `run`. Each gives a finding for every metric that has limits, or one
    /// that is [`Status::Unchecked`].
    pub fn check(&self, run: &Run) -> Verdict {
        let mut judge = Judge {
            gate: self,
            history: self.history.as_ref().map(HistoryIndex::of),
            findings: Vec::with_capacity(run.faults().len() + run.entries.len()),
            warnings: run.warnings().to_vec(),
            without_baseline: Vec::new(),
        };
        let faults = run.faults().iter().map(Finding::from);
        judge.findings.extend(faults);
        for (entry, (_, revision)) in run.entries.iter().zip(run.rows()) {
            let commit = revision.map(|revision| &*revision.commit);
            judge.row(entry, commit.or(self.commit.as_deref()));
        }
        let (mut findings, warnings) = judge.finish();
        findings.extend(self.targets.missing(run));
        findings.sort_by_cached_key(|finding| finding.status);
        Verdict {
            findings,
            dates: run.dates().collect(),
            duplicates: run.duplicates(),
            warnings,
            allow_improvement: self.allow_improvement,
        }
    }
}

/// The state of one check.
struct Judge<'a> {
    gate: &'a Gate,
    history: Option<HistoryIndex<'a>>,
    findings: Vec<Finding>,
    warnings: Vec<String>,
    /// The results that have too few earlier runs.
    without_baseline: Vec<String>,
}

impl<'a> Judge<'a> {
    /// Adds the warnings that are about the whole run, and gives up the findings and all warnings.
    fn finish(mut self) -> (Vec<Finding>, Vec<String>) {
        if !self.without_baseline.is_empty() {
            self.warnings.push(format!(
                "not held to the history, which has fewer than {LEAST_RUNS} earlier runs of: {}",
                some_of(self.without_baseline, 3)
            ));
        }
        let commit = self.gate.commit.as_deref();
        let vanished = self.history.iter().flat_map(|it| it.vanished(commit));
        let vanished: Vec<_> = vanished.map(|it| name(it.key(), it.metric())).collect();
        if !vanished.is_empty() {
            self.warnings.push(format!(
                "in the last run of the history, and not in this one: {}",
                some_of(vanished, 3)
            ));
        }
        (self.findings, self.warnings)
    }

    fn row(&mut self, entry: &'a Entry, commit: Option<&'a str>) {
        if let Some(reason) = entry.failure() {
            let finding = Finding {
                value: None,
                ..unjudged(entry, entry.row.headline())
            };
            return self.findings.push(finding.because(Status::Invalid, reason));
        }
        let before = self.findings.len();
        let setpoint_for = self.gate.targets.setpoints(entry.row.key());
        for measurement in entry.row.measurements() {
            let setpoint = setpoint_for(measurement.metric());
            let has_history = self.gate.history.is_some() && measurement.metric().is_primary();
            if measurement.has_limits()
                || setpoint.is_some()
                || has_history
                || measurement.value().is_nan()
            {
                let finding = self.measurement(entry, measurement, setpoint, commit);
                self.findings.extend(finding);
            } else if measurement.metric().is_exact() && measurement.value() > 0.0 {
                self.warnings.push(format!(
                    "{} is {} and has no target, so a rise would pass",
                    name(entry.row.key(), measurement.metric()),
                    measurement.value()
                ));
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
        setpoint: Option<Setpoint>,
        commit: Option<&'a str>,
    ) -> Option<Finding> {
        let mut finding = unjudged(entry, Some(measurement));
        let asked = setpoint.unwrap_or_default();
        finding.direction = asked.direction.or(finding.direction);
        let limits = asked.limits().or_else(|| {
            let own = self.own_limits(entry, measurement, finding.direction)?;
            Some(asked.tune(own))
        });
        let by_history = self.against_history(entry.row.key(), measurement, asked, commit);
        if limits.is_none() && by_history.is_none() {
            let is_noted = setpoint.is_some() || measurement.value().is_nan();
            return is_noted.then(|| self.without_limits(finding, measurement));
        }
        let fixed =
            limits.map(|limits| (limits.judge(measurement.value(), finding.direction), limits));
        let exactly = |(status, limits): (Status, Limits)| {
            if !measurement.metric().is_exact() {
                return (status, limits);
            }
            let limits = Limits::around(limits.target, asked.floor.unwrap_or(0.0), limits.basis);
            (limits.judge(measurement.value(), finding.direction), limits)
        };
        let judged = fixed.into_iter().chain(by_history).map(exactly);
        let (status, chosen) = judged.min_by_key(|&(status, _)| status)?;
        finding.status = status;
        finding.limits = Some(chosen);
        // A processor that no op uses has always taken no time.
        let usual = Some(chosen).filter(|band| band.target > 0.0);
        Some(match defect(measurement, limits.or(usual)) {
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
        setpoint: Setpoint,
        commit: Option<&'a str>,
    ) -> Option<(Status, Limits)> {
        let (metric, value) = (measurement.metric(), measurement.value());
        let baseline = self.gate.baseline.for_setpoint(setpoint);
        let direction = setpoint.direction.or(metric.direction());
        let series = self.history.as_mut()?.series(key, metric);
        let judged = series.and_then(|series| series.judge(baseline, commit, value, direction));
        if judged.is_none() && value.is_finite() {
            self.without_baseline.push(name(key, metric));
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
        let (lower, upper) = (measurement.lower(), measurement.upper());
        let (lower, upper, target) = match (lower, upper, measurement.expected()) {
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
            (Some(low), Some(high), None) => (lower, upper, low.midpoint(high)),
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
        let finding = unjudged(entry, headline);
        match headline {
            Some(measurement) => self.without_limits(finding, measurement),
            None if entry.tool().is_some() => finding.because(Status::Unchecked, "not timed"),
            None => finding.because(Status::Invalid, "expected a measurement, found none"),
        }
    }

    fn without_limits(&self, finding: Finding, measurement: &Measurement) -> Finding {
        let (status, reason) = defect(measurement, None).unwrap_or(match self.gate.history {
            Some(_) => (Status::Unchecked, "no thresholds, and too few earlier runs"),
            None => (Status::Unchecked, "no thresholds"),
        });
        finding.because(status, reason)
    }
}

fn name(key: &Key, metric: &Metric) -> String {
    printable(format_args!("{key} \"{metric}\"")).to_string()
}

fn unjudged(entry: &Entry, measurement: Option<&Measurement>) -> Finding {
    let metric = measurement.map(|it| it.metric().clone());
    Finding {
        value: measurement.map(Measurement::value),
        origin: Some(entry.origin.clone()),
        ..Finding::new(Status::Unchecked, Some(entry.row.key().clone()), metric)
    }
}

/// What makes comparing a value with its limits meaningless.
fn defect(measurement: &Measurement, limits: Option<Limits>) -> Option<(Status, &'static str)> {
    let invalid = |reason| Some((Status::Invalid, reason));
    let value = measurement.value();
    let is_positive = measurement.metric().is_positive();
    if !value.is_finite() {
        return invalid("the value is not finite");
    }
    let target = limits?.target;
    if let Some(reason) = limits?.defect() {
        invalid(reason)
    } else if is_positive && value == 0.0 && target == 0.0 {
        let reason = "both value and target were rounded to zero";
        Some((Status::Unchecked, reason))
    } else if is_positive && target <= 0.0 {
        invalid("the target is zero or less")
    } else if is_positive && value <= 0.0 {
        invalid("the value is zero or less")
    } else {
        None
    }
}
