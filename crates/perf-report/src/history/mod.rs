//! Series of results over many commits.

mod baseline;
mod changes;
mod csv;
mod index;
mod levels;
mod noise;
mod posterior;

use std::sync::Arc;

use crate::metric::Metric;
use crate::row::Key;

pub use baseline::Baseline;
pub(crate) use baseline::LEAST_RUNS;
pub use changes::{Change, Changes, Detector};
pub use csv::CsvColumns;
pub(crate) use index::HistoryIndex;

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
    commits: Vec<Arc<str>>,
    values: Vec<f64>,
}

impl Series {
    /// A series with no value yet.
    pub fn new(key: Key, metric: Metric) -> Self {
        Self {
            key,
            metric,
            commits: Vec::new(),
            values: Vec::new(),
        }
    }

    /// Adds the newest value, unless it is not finite.
    pub fn push(&mut self, commit: Arc<str>, value: f64) {
        if value.is_finite() {
            self.commits.push(commit);
            self.values.push(value);
        }
    }

    /// What was run.
    pub fn key(&self) -> &Key {
        &self.key
    }

    /// What was measured.
    pub fn metric(&self) -> &Metric {
        &self.metric
    }

    /// The key and then the metric, if that has a name.
    pub fn name(&self) -> String {
        match self.metric.to_string().as_str() {
            "" => self.key.to_string(),
            metric => format!("{}: {metric}", self.key),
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
