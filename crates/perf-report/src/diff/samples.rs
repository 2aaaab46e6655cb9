//! Measurements by what was measured, each with its repetitions.

use foldhash::HashMap;
use itertools::Itertools;

use crate::import::figures::CPU_TIME;
use crate::import::{Dispersion, Tool};
use crate::metric::Metric;
use crate::row::Key;
use crate::run::{Entry, Run};

/// One side of a comparison: the values of each metric of each model or benchmark.
#[derive(Clone, Debug, Default)]
pub struct Samples {
    pub(super) series: Vec<Sampled>,
    places: HashMap<(Key, Metric), usize>,
    /// The key, if they are all of one model on one Ethos-U setup.
    only_model: Option<Key>,
}

/// The values of one metric of one model.
#[derive(Clone, Debug)]
pub(super) struct Sampled {
    pub(super) id: (Key, Metric),
    pub(super) values: Vec<f64>,
    /// The confidence interval of a single value.
    pub(super) interval: Option<[f64; 2]>,
    /// Whether it is a benchmark's counter, which mostly repeats the time.
    pub(super) is_echo: bool,
}

impl Samples {
    /// Every metric of `run`, where [`Samples::from`] takes the main ones.
    pub fn all_of(run: &Run) -> Self {
        Self::of(run, |_, _| Some(false))
    }

    /// Adds a value. Several of one key and metric are repetitions.
    pub fn push(&mut self, key: Key, metric: Metric, value: f64) {
        self.at((key, metric)).add(value, None);
    }

    /// If these and `new` are each of one model from Vela or conv-cost, under different names or
    /// setups, gives these the key of `new`, so that the two can be compared. It returns both keys.
    pub fn pair_with(&mut self, new: &Self) -> Option<[Key; 2]> {
        let (own, other) = (self.only_model.clone()?, new.only_model.clone()?);
        if own == other {
            return None;
        }
        self.places.clear();
        for (place, series) in self.series.iter_mut().enumerate() {
            series.id.0 = other.clone();
            self.places.insert(series.id.clone(), place);
        }
        self.only_model = Some(other.clone());
        Some([own, other])
    }

    pub(super) fn get(&self, id: &(Key, Metric)) -> Option<&Sampled> {
        self.places.get(id).map(|&place| &self.series[place])
    }

    /// `take` says whether a metric is an echo, or nothing to leave it out.
    fn of(run: &Run, take: impl Fn(&Entry, &Metric) -> Option<bool>) -> Self {
        let mut samples = Self::default();
        for entry in &run.entries {
            for (index, measurement) in entry.row.measurements().iter().enumerate() {
                if let Some(is_echo) = take(entry, measurement.metric()) {
                    let id = (entry.row.key().clone(), measurement.metric().clone());
                    let series = samples.at(id);
                    series.add(measurement.value(), entry.dispersion().get(index));
                    series.is_echo = is_echo;
                }
            }
        }
        let is_model = |entry: &Entry| matches!(entry.tool(), Some(Tool::Vela | Tool::ConvCost));
        let mut keys = run.entries.iter().map(|entry| entry.row.key());
        if run.entries.iter().all(is_model) {
            samples.only_model = keys.all_equal_value().ok().cloned();
        }
        samples
    }

    fn at(&mut self, id: (Key, Metric)) -> &mut Sampled {
        let place = *self.places.entry(id).or_insert_with_key(|id| {
            self.series.push(Sampled {
                id: id.clone(),
                values: Vec::new(),
                interval: None,
                is_echo: false,
            });
            self.series.len() - 1
        });
        &mut self.series[place]
    }
}

impl Sampled {
    fn add(&mut self, value: f64, dispersion: Option<&Dispersion>) {
        self.interval = match dispersion {
            Some(Dispersion::Interval(ends)) if self.values.is_empty() => Some(*ends),
            _ => None,
        };
        match dispersion {
            #[cfg(feature = "serde")]
            Some(Dispersion::Repetitions(values)) => self.values.extend(values),
            _ => self.values.push(value),
        }
    }
}

/// Takes the means of device figures, inference times, the main figures of other tools and custom
/// metrics, or a row's first metric if it has none of those. A benchmark's counter is listed only
/// if it got worse and the time did not.
impl From<&Run> for Samples {
    fn from(run: &Run) -> Self {
        let cpu_time = CPU_TIME.metric();
        Self::of(run, |entry, metric| {
            let headline = entry.row.headline().map(|measurement| measurement.metric());
            match entry.tool() {
                _ if Some(metric) == headline => Some(false),
                Some(Tool::GoogleBenchmark | Tool::Criterion) => {
                    (metric.direction().is_some() && *metric != cpu_time).then_some(true)
                }
                _ => metric.is_primary().then_some(false),
            }
        })
    }
}
