//! Measurements by what was measured, each with its repetitions.

use foldhash::HashMap;

use crate::metric::Metric;
use crate::row::Key;
use crate::run::Run;

/// One side of a comparison: the values of each metric of each model or benchmark.
#[derive(Clone, Debug, Default)]
pub struct Samples {
    pub(super) series: Vec<((Key, Metric), Vec<f64>)>,
    places: HashMap<(Key, Metric), usize>,
}

impl Samples {
    /// Adds a value. Several of one key and metric are repetitions.
    pub fn push(&mut self, key: Key, metric: Metric, value: f64) {
        let place = *self.places.entry((key, metric)).or_insert_with_key(|id| {
            self.series.push((id.clone(), Vec::new()));
            self.series.len() - 1
        });
        self.series[place].1.push(value);
    }

    pub(super) fn get(&self, id: &(Key, Metric)) -> &[f64] {
        self.places
            .get(id)
            .map_or(&[], |&place| &self.series[place].1)
    }
}

/// Takes the means of device figures, inference times and custom metrics, or a row's first metric
/// if it has none of those.
impl From<&Run> for Samples {
    fn from(run: &Run) -> Self {
        let mut samples = Self::default();
        for (row, _) in run.rows() {
            let headline = row.headline().map(|measurement| measurement.metric());
            for measurement in row.measurements() {
                let metric = measurement.metric();
                if metric.is_primary() || Some(metric) == headline {
                    samples.push(row.key().clone(), metric.clone(), measurement.value());
                }
            }
        }
        samples
    }
}
