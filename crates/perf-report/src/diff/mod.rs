//! Two runs side by side.

mod ops;
mod pairing;
mod rank;
mod samples;

use std::cmp::Reverse;

use foldhash::HashSet;

use crate::direction::Direction;
use crate::gate::{Basis, Limits, Outcome, Status, tally};
use crate::kinship::Unmatched;
use crate::metric::Metric;
use crate::row::Key;
use crate::statistics::{median, relative};

pub use ops::{FigureDifference, OpDifference, OpsDiff};
use samples::Sample;
pub use samples::Samples;

/// What counts as a change between two runs.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// The share of the old value that a change must pass: 0.01.
    pub margin: f64,
    /// Where there are repetitions enough, the Mann-Whitney test must also give a p below this: 0.05.
    pub significance: f64,
}

/// The result of a comparison.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Diff {
    /// The gravest first, and within a status the one that moved most.
    pub differences: Vec<Difference>,
}

/// One metric of one model, on both sides.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// A pass is no change. What only the old side has is missing, and only the new unchecked.
    pub status: Status,
    /// What was run.
    pub key: Key,
    /// What was measured.
    pub metric: Metric,
    /// The median of the old values.
    pub old: Option<f64>,
    /// The median of the new values.
    pub new: Option<f64>,
    /// How many values each side has, the old first.
    pub samples: [usize; 2],
    /// Mann-Whitney's U for the old side, if there are repetitions enough for the test.
    pub u: Option<f64>,
    /// Its two-sided p, which is exact for up to 50 values in all.
    pub p_value: Option<f64>,
    /// Why it is invalid, where the numbers do not say.
    pub reason: Option<String>,
}

impl Default for Comparison {
    fn default() -> Self {
        Self {
            margin: 0.01,
            significance: 0.05,
        }
    }
}

impl Comparison {
    /// Compares every metric that either side has, in the units of `new`.
    pub fn samples(&self, old: &Samples, new: &Samples) -> Diff {
        let (mut differences, mut counters) = (Vec::with_capacity(old.series.len()), Vec::new());
        let mut keep = |sample: &Sample, difference| match sample.is_counter {
            true => counters.push(difference),
            false => differences.push(difference),
        };
        let (mut is_added, mut gone) = (vec![true; new.series.len()], Vec::new());
        for (id, sample) in &old.series {
            match new.series.get_full(id) {
                Some((place, _, found)) => {
                    is_added[place] = false;
                    keep(sample, self.difference(id, [Some(sample), Some(found)]));
                }
                None => gone.push((id, sample)),
            }
        }
        let added = new.series.iter().enumerate();
        let added = added.filter(|it| is_added[it.0] && !gone.is_empty());
        let mut added: Unmatched<'_, _> = added
            .map(|(place, (id, sample))| (&id.0, &id.1, (place, id, sample)))
            .collect();
        for (id, sample) in gone {
            let Some((metric, (place, new_id, found), conversion)) = added.take(&id.0, &id.1)
            else {
                keep(sample, self.difference(id, [Some(sample), None]));
                continue;
            };
            is_added[place] = false;
            let converted = conversion.map(|it| sample.converted(it));
            let mut difference = self.difference(new_id, [converted.as_ref(), Some(found)]);
            if converted.is_none() {
                (difference.status, difference.reason) =
                    (Status::Invalid, Some(id.1.misfit(metric)));
            }
            keep(sample, difference);
        }
        for ((id, sample), _) in new.series.iter().zip(is_added).filter(|it| it.1) {
            keep(sample, self.difference(id, [None, Some(sample)]));
        }

        let is_worse = |difference: &Difference| difference.status <= Status::Regression;
        if !counters.is_empty() {
            let worse = differences.iter().filter(|it| is_worse(it));
            let worse: HashSet<_> = worse.map(|it| &it.key).collect();
            counters.retain(|it| is_worse(it) && !worse.contains(&it.key));
        }
        differences.append(&mut counters);

        // The bits of numbers that are not negative are in the order of the numbers.
        let size = |it: &Difference| it.change().unwrap_or(0.0).abs().to_bits();
        differences.sort_by_cached_key(|it| (it.status, Reverse(size(it))));
        Diff { differences }
    }

    fn difference(&self, (key, metric): &(Key, Metric), sides: [Option<&Sample>; 2]) -> Difference {
        let [old, new] = sides.map(|side| side.map_or(&[][..], Sample::values));
        let intervals_meet = match sides.map(|side| side?.interval.as_deref()) {
            [Some(old), Some(new)] => old[0] <= new[1] && new[0] <= old[1],
            _ => false,
        };
        let test = rank::can_be_significant(old.len(), new.len(), self.significance)
            .then(|| rank::mann_whitney(old, new));
        let (u, p_value) = test.unzip();
        let medians = [old, new].map(|values| (!values.is_empty()).then(|| median(values)));
        let status = match medians {
            _ if old.iter().chain(new).any(|value| value.is_nan()) => Status::Invalid,
            [_, None] => Status::Missing,
            [None, _] => Status::Unchecked,
            // A group that no op uses has an infinite rate on both sides.
            [Some(old), Some(new)] if old.is_infinite() && old == new => Status::Unchecked,
            [Some(old), Some(new)] if old.is_infinite() || new.is_infinite() => Status::Invalid,
            [Some(old), Some(new)] if metric.is_positive() && old > 0.0 && new <= 0.0 => {
                Status::Invalid
            }
            [Some(old), Some(new)] if metric.is_exact() => {
                Limits::around(old, 0.0, Basis::History).judge(new, metric.direction())
            }
            _ if intervals_meet || p_value.is_some_and(|p| p >= self.significance) => Status::Pass,
            [Some(old), Some(new)] => self.status(old, new, metric.direction()),
        };
        Difference {
            status,
            key: key.clone(),
            metric: metric.clone(),
            old: medians[0],
            new: medians[1],
            samples: [old.len(), new.len()],
            u,
            p_value,
            reason: None,
        }
    }

    fn status(&self, old: f64, new: f64, direction: Option<Direction>) -> Status {
        Limits::around(old, self.margin * old.abs(), Basis::History).judge(new, direction)
    }
}

impl Difference {
    /// The rise, as a share of the old value.
    pub fn change(&self) -> Option<f64> {
        Some(relative(self.old?, self.new?)).filter(|change| change.is_finite())
    }
}

impl Diff {
    /// It fails if something is worse or missing, and is undecided if something is invalid or the
    /// two sides have nothing in common.
    pub fn outcome(&self) -> Outcome {
        let has = |statuses: &[Status]| statuses.iter().any(|&status| self.count(status) > 0);
        if has(&[Status::Invalid]) || !has(&[Status::Pass, Status::Regression, Status::Improvement])
        {
            Outcome::Undecided
        } else if has(&[Status::Regression, Status::Missing]) {
            Outcome::Failed
        } else {
            Outcome::Passed
        }
    }

    /// One line, such as `1 regression, 12 pass`.
    pub fn summary(&self) -> String {
        let tally = tally(|status| self.count(status));
        if self.count(Status::Pass) == self.differences.len() {
            format!("no change: {tally}")
        } else {
            tally
        }
    }

    fn count(&self, status: Status) -> usize {
        let differences = self.differences.iter();
        differences.filter(|it| it.status == status).count()
    }
}
