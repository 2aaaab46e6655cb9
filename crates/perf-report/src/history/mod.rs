//! Series of results over many commits.

mod baseline;
mod builder;
mod calendar;
mod changes;
mod csv;
mod evidence;
mod exact;
mod index;
mod levels;
mod moment;
mod noise;
mod populations;
mod posterior;
mod scatter;
mod units;

use std::sync::Arc;

use crate::metric::Metric;
use crate::row::Key;

pub use baseline::Baseline;
pub(crate) use baseline::LEAST_RUNS;
#[cfg(feature = "serde")]
pub(crate) use builder::Builder;
pub use changes::{Change, Changes, Detector};
pub use csv::CsvColumns;
pub(crate) use index::{HistoryIndex, Judgement, VISIBLE_CHANGE};

/// Earlier results, by series.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct History {
    /// The commits, the oldest first.
    pub commits: Vec<Arc<str>>,
    /// The series, in the order in which they first came.
    pub series: Vec<Series>,
}

/// The values of one metric of one model, the oldest first.
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    key: Key,
    metric: Metric,
    machine: Arc<str>,
    commits: Vec<Arc<str>>,
    values: Vec<f64>,
    /// The places of the values that were accepted, in order.
    accepted: Vec<usize>,
    /// How many of the first values do not make it required.
    forgotten: usize,
}

impl Series {
    /// A series with no value yet.
    pub fn new(key: Key, metric: Metric) -> Self {
        Self {
            key,
            metric,
            machine: Arc::default(),
            commits: Vec::new(),
            values: Vec::new(),
            accepted: Vec::new(),
            forgotten: 0,
        }
    }

    /// Says what kind of machine it was measured on.
    #[must_use]
    pub fn on(self, machine: Arc<str>) -> Self {
        Self { machine, ..self }
    }

    /// Adds the newest value, unless it is not finite.
    pub fn push(&mut self, commit: Arc<str>, value: f64) {
        if value.is_finite() {
            self.commits.push(commit);
            self.values.push(value);
        }
    }

    /// Lets the baseline start anew at the newest value, though that be worse than those before.
    pub fn accept(&mut self) {
        self.accepted.extend(self.values.len().checked_sub(1));
    }

    /// Lets a run lack this series, until it has a further value.
    pub fn forget(&mut self) {
        self.forgotten = self.values.len();
    }

    /// Whether a run must have it, after so many of its values.
    pub(crate) fn is_required(&self, count: usize) -> bool {
        self.metric.is_primary() && count > self.forgotten
    }

    /// The place at which the baseline starts, after so many values.
    fn accepted_before(&self, count: usize) -> usize {
        let accepted = self.accepted.iter().copied();
        accepted.take_while(|&at| at < count).last().unwrap_or(0)
    }

    /// The kind of machine, which is empty if it has no name.
    pub fn machine(&self) -> &str {
        &self.machine
    }

    /// What was run.
    pub fn key(&self) -> &Key {
        &self.key
    }

    /// What was measured.
    pub fn metric(&self) -> &Metric {
        &self.metric
    }

    /// The key, and then the machine and the metric if they have names.
    pub fn name(&self) -> String {
        match self.metric.to_string().as_str() {
            "" => self.subject(),
            metric => format!("{}: {metric}", self.subject()),
        }
    }

    pub(crate) fn subject(&self) -> String {
        match self.machine() {
            "" => self.key.to_string(),
            machine => format!("{} on {machine}", self.key),
        }
    }

    /// The values, all finite.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The commit of each value.
    pub fn commits(&self) -> impl DoubleEndedIterator<Item = &str> + ExactSizeIterator {
        self.commits.iter().map(|commit| &**commit)
    }

    pub(crate) fn commit(&self, index: usize) -> &str {
        &self.commits[index]
    }
}
