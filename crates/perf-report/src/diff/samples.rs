//! Measurements by what was measured, each with its repetitions.

use std::slice;

use indexmap::IndexMap;

use super::pairing::Subject;
use crate::import::figures::CPU_TIME;
use crate::import::{Dispersion, Tool};
use crate::metric::Metric;
use crate::row::Key;
use crate::run::Run;
use crate::unit::Conversion;

/// One side of a comparison: the values of each metric of each model or benchmark.
#[derive(Clone, Debug, Default)]
pub struct Samples {
    pub(super) series: IndexMap<(Key, Metric), Sample, foldhash::fast::RandomState>,
    /// What they are all of, if that is one model.
    pub(super) only_model: Option<Subject>,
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
        samples.only_model = Subject::of(run);
        samples
    }
}

impl Sample {
    pub(super) fn values(&self) -> &[f64] {
        self.only.as_ref().map_or(&self.several, slice::from_ref)
    }

    pub(super) fn converted(&self, conversion: Conversion) -> Self {
        let convert = |value| conversion.apply(value);
        Self {
            only: self.only.map(convert),
            several: self.several.iter().copied().map(convert).collect(),
            interval: self.interval.as_ref().map(|it| Box::new(it.map(convert))),
            is_counter: self.is_counter,
        }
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
