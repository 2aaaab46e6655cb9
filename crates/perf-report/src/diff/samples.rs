//! Measurements by what was measured, each with its repetitions.

use std::{mem, slice};

use indexmap::IndexMap;
use itertools::Itertools;

use crate::import::figures::CPU_TIME;
use crate::import::{Dispersion, Tool};
use crate::metric::Metric;
use crate::row::Key;
use crate::run::{Entry, Run};

/// One side of a comparison: the values of each metric of each model or benchmark.
#[derive(Clone, Debug, Default)]
pub struct Samples {
    pub(super) series: IndexMap<(Key, Metric), Sample, foldhash::fast::RandomState>,
    /// The key, if they are all of one model on one Ethos-U setup.
    only_model: Option<Key>,
}

/// The values of one metric of one model.
#[derive(Clone, Debug, Default)]
pub(super) struct Sample {
    /// Most have one value, which is kept here so that it needs no allocation.
    only: Option<f64>,
    several: Vec<f64>,
    /// The confidence interval of a single value.
    pub(super) interval: Option<Box<[f64; 2]>>,
    /// Whether it is a benchmark's counter, which mostly repeats the time.
    pub(super) is_counter: bool,
}

impl Samples {
    /// Every metric of `run`, where [`Samples::from`] takes the main ones.
    pub fn all_of(run: &Run) -> Self {
        Self::of(run, true)
    }

    /// Adds a value. Several of one key and metric are repetitions.
    pub fn push(&mut self, key: Key, metric: Metric, value: f64) {
        let sample = self.series.entry((key, metric)).or_default();
        sample.add(value, None);
    }

    /// If these and `new` are each of one model from Vela or conv-cost, under different names or
    /// setups, gives these the key of `new`, so that the two can be compared. It returns both keys.
    pub fn pair_with(&mut self, new: &Self) -> Option<[Key; 2]> {
        let (own, other) = (self.only_model.clone()?, new.only_model.clone()?);
        if own == other {
            return None;
        }
        let rekey = |((_, metric), sample)| ((other.clone(), metric), sample);
        self.series = mem::take(&mut self.series).into_iter().map(rekey).collect();
        self.only_model = Some(other.clone());
        Some([own, other])
    }

    fn of(run: &Run, takes_all: bool) -> Self {
        let (mut samples, cpu_time) = (Self::default(), CPU_TIME.metric());
        samples.series.reserve(run.entries.len());
        for entry in &run.entries {
            let headline = entry.row.headline().map(|it| it.metric());
            let is_benchmark =
                matches!(entry.tool(), Some(Tool::GoogleBenchmark | Tool::Criterion));
            for (index, measurement) in entry.row.measurements().iter().enumerate() {
                let metric = measurement.metric();
                let is_counter = match metric {
                    _ if takes_all || Some(metric) == headline => false,
                    _ if !is_benchmark && metric.is_primary() => false,
                    _ if is_benchmark && metric.direction().is_some() && *metric != cpu_time => {
                        true
                    }
                    _ => continue,
                };
                let id = (entry.row.key().clone(), metric.clone());
                let sample = samples.series.entry(id).or_default();
                sample.add(measurement.value(), entry.dispersion().get(index));
                sample.is_counter = is_counter;
            }
        }
        let is_model = |entry: &Entry| matches!(entry.tool(), Some(Tool::Vela | Tool::ConvCost));
        let mut keys = run.entries.iter().map(|entry| entry.row.key());
        if run.entries.iter().all(is_model) {
            samples.only_model = keys.all_equal_value().ok().cloned();
        }
        samples
    }
}

impl Sample {
    pub(super) fn values(&self) -> &[f64] {
        self.only.as_ref().map_or(&self.several, slice::from_ref)
    }

    fn add(&mut self, value: f64, dispersion: Option<&Dispersion>) {
        let is_first = self.values().is_empty();
        self.several.extend(self.only.take());
        self.interval = match dispersion {
            Some(Dispersion::Interval(ends)) if is_first => Some(Box::new(*ends)),
            _ => None,
        };
        match dispersion {
            #[cfg(feature = "serde")]
            Some(Dispersion::Repetitions(values)) => self.several.extend(values),
            _ if is_first => self.only = Some(value),
            _ => self.several.push(value),
        }
    }
}

/// Takes the means of device figures, inference times, the main figures of other tools and custom
/// metrics, or a row's first metric if it has none of those. A benchmark's counter is listed only
/// if it got worse and the time did not.
impl From<&Run> for Samples {
    fn from(run: &Run) -> Self {
        Self::of(run, false)
    }
}
