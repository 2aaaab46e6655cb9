//! Judging a run, row by row.

use std::borrow::Cow;

use foldhash::HashSet;

use super::earlier::{Earlier, Opinion};
use super::{Basis, Finding, Gate, Limits, Status, Verdict, again};
use crate::direction::Direction;
use crate::measurement::Measurement;
use crate::metric::Metric;
use crate::run::{Entry, Run};
use crate::targets::{Setpoint, Targets};

impl Gate {
    /// Judges every row of `run`. Each gives a finding for every metric that has limits, or one
    /// that is [`Status::Unchecked`].
    pub fn check(&self, run: &Run) -> Verdict {
        self.judge(run, None)
    }

    /// As [`check`](Self::check), where `again` is a second run of some of the models. A result
    /// then fails only if it does in both.
    pub fn check_again(&self, run: &Run, again: &Run) -> Verdict {
        self.judge(run, Some(again))
    }

    fn judge(&self, run: &Run, again: Option<&Run>) -> Verdict {
        let (targets, misfit) = match self.targets.on(&self.machine) {
            Ok(targets) => (targets, None),
            Err(message) => (Cow::Owned(Targets::default()), Some(message)),
        };
        let converted = (self.history.as_ref()).map(|it| it.in_units_of(run, &self.machine));
        let (history, inconvertible) = converted.unzip();
        let mut judge = Judge {
            gate: self,
            targets: &targets,
            earlier: history.as_deref().map(|it| Earlier::of(self, it)),
            findings: Vec::new(),
            warnings: run.warnings().to_vec(),
        };
        let (mut findings, mut all) = (judge.run(run), Cow::Borrowed(run));
        if let Some(second) = again {
            let fails = |it: &Finding| it.fails(self.allow_improvement);
            findings = again::combine(findings, judge.run(second), fails);
            all.to_mut().entries.extend_from_slice(&second.entries);
        }
        let invalid =
            |message| Finding::new(Status::Invalid, None, None).because(Status::Invalid, message);
        findings.extend(misfit.map(invalid));
        findings.extend(inconvertible.into_iter().flatten());
        let missing = targets.missing(&all);
        let mut warnings = judge.warnings;
        warnings.extend(targets.floor_warning());
        if let Some(earlier) = judge.earlier {
            let named: HashSet<_> = missing.iter().filter_map(|it| it.key.as_ref()).collect();
            let mut gone = earlier.missing(&all);
            gone.retain(|it| it.key.as_ref().is_none_or(|key| !named.contains(key)));
            findings.extend(gone);
            warnings.extend(earlier.warnings());
        }
        findings.extend(missing);
        findings.sort_by_cached_key(|finding| finding.status);
        Verdict {
            findings,
            dates: run.dates().collect(),
            duplicates: run.duplicates(),
            warnings,
            allow_improvement: self.allow_improvement,
            allow_no_baseline: self.allow_no_baseline && self.history.is_some(),
        }
    }
}

/// The state of one check.
struct Judge<'a> {
    gate: &'a Gate,
    targets: &'a Targets,
    earlier: Option<Earlier<'a>>,
    findings: Vec<Finding>,
    warnings: Vec<String>,
}

impl<'a> Judge<'a> {
    fn run(&mut self, run: &'a Run) -> Vec<Finding> {
        (self.findings).reserve(run.faults().len() + run.entries.len());
        self.findings.extend(run.faults().iter().map(Finding::from));
        for (entry, (_, revision)) in run.entries.iter().zip(run.rows()) {
            let commit = revision.map(|revision| &*revision.commit);
            self.row(entry, commit.or(self.gate.commit.as_deref()));
        }
        std::mem::take(&mut self.findings)
    }

    fn row(&mut self, entry: &'a Entry, commit: Option<&'a str>) {
        if let Some(reason) = entry.failure() {
            let finding = Finding {
                value: None,
                ..unjudged(entry, entry.row.headline())
            };
            return self.findings.push(finding.because(Status::Invalid, reason));
        }
        let (before, mut unheld) = (self.findings.len(), None);
        let setpoint_for = self.targets.setpoints(entry.row.key());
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
                unheld = Some(measurement);
            }
        }
        if self.findings.len() == before {
            self.findings.push(self.unchecked(entry));
        } else if unheld.is_some() {
            // A model that loses an operator from the NPU looks better by every other figure.
            let reason = "the other figures leave these operators out; give their count a target";
            self.findings
                .push(unjudged(entry, unheld).because(Status::Invalid, reason));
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
        let ask = |it: &mut Earlier<'a>| it.opinion(entry.row.key(), measurement, asked, commit);
        let opinion = self.earlier.as_mut().map_or_else(Opinion::default, ask);
        if let Some(defect) = opinion.defect {
            return Some(finding.because(Status::Invalid, defect));
        }
        let by_history = opinion.judged;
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
                finding.because(status, "the latest runs have drifted there too")
            }
            None => Finding {
                reason: opinion.doubt.filter(|_| limits.is_none()),
                ..finding
            },
        })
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
            (None, None, Some(time)) => {
                let limit =
                    |multiple: f64, none: f64| (multiple != none).then_some(time * multiple);
                (
                    limit(least, f64::NEG_INFINITY),
                    limit(most, f64::INFINITY),
                    time,
                )
            }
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
