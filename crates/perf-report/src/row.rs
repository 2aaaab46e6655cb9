//! The results of one model's test.

use std::fmt;
use std::sync::Arc;

use crate::error::{Error, excerpt};
use crate::measurement::Measurement;
use crate::metric::Metric;

/// What was run: a model, its setting and its batch size.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    model: Arc<str>,
    setting: Arc<str>,
    batch: Option<u64>,
}

impl Key {
    /// Trims both names. Refuses an empty model, and a name of more than one line.
    pub fn new(model: &str, setting: &str, batch: u64) -> Result<Self, Error> {
        Self::with_batch(model, setting, Some(batch))
    }

    /// As [`Key::new`], also for a benchmark that has no batch size.
    pub fn with_batch(model: &str, setting: &str, batch: Option<u64>) -> Result<Self, Error> {
        let [model, setting] = [model, setting].map(str::trim);
        if model.is_empty() {
            return Err(Error::expected("the name of a model", "nothing"));
        }
        let has_line_end = |name: &&str| name.bytes().any(|byte| matches!(byte, b'\r' | b'\n'));
        if let Some(name) = [model, setting].into_iter().find(has_line_end) {
            return Err(Error::expected("a name on one line", excerpt(name)));
        }
        Ok(Self {
            model: model.into(),
            setting: setting.into(),
            batch,
        })
    }

    /// The model's name.
    pub fn model(&self) -> &str {
        &self.model
    }

    /// What tells this run from others of the model. It may be empty.
    pub fn setting(&self) -> &str {
        &self.setting
    }

    /// The samples in one inference.
    pub fn batch(&self) -> Option<u64> {
        self.batch
    }
}

/// As in `resnet50 bf8 (batch 16)`.
impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.model)?;
        if !self.setting.is_empty() {
            write!(f, " {}", self.setting)?;
        }
        self.batch
            .map_or(Ok(()), |batch| write!(f, " (batch {batch})"))
    }
}

/// What an end-to-end test times, from which [`Row::end_to_end`] derives the other columns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timings {
    /// Compilation and one inference.
    pub first_run_s: f64,
    /// One inference.
    pub inference_s: f64,
    /// The target for compilation.
    pub expected_compile_s: f64,
    /// The target for one inference.
    pub expected_inference_s: f64,
    /// One inference on the host's processor, if that was timed.
    pub cpu_inference_s: Option<f64>,
}

/// One line of a shard or a report: a key, and at most one measurement of each metric.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub(crate) key: Key,
    pub(crate) measurements: Vec<Measurement>,
    /// Text in place of a number. Each metric is a [`Metric::Other`] that has no measurement.
    pub(crate) remarks: Vec<(Metric, String)>,
}

impl Row {
    /// A row with no measurement yet.
    pub fn new(key: Key) -> Self {
        Self {
            key,
            measurements: Vec::new(),
            remarks: Vec::new(),
        }
    }

    /// The row that an end-to-end test writes.
    pub fn end_to_end(key: Key, timings: Timings) -> Self {
        let batch = key.batch.unwrap_or(1) as f64;
        let (first, second) = (timings.first_run_s, timings.inference_s);
        let mut measurements = vec![
            Measurement::new(Metric::FirstRun, first),
            Measurement::new(Metric::SecondRun, second),
            Measurement::new(Metric::CompileTime, first - second)
                .with_expected(timings.expected_compile_s),
            Measurement::new(Metric::InferenceTime, second)
                .with_expected(timings.expected_inference_s),
            Measurement::new(Metric::Throughput, batch / second),
        ];
        if let Some(cpu) = timings.cpu_inference_s {
            measurements.push(Measurement::new(Metric::CpuInferenceTime, cpu));
            measurements.push(Measurement::new(Metric::CpuThroughput, batch / cpu));
        }
        Self {
            measurements,
            ..Self::new(key)
        }
    }

    /// Adds `measurement` at the end, or in the place of an earlier one of its metric.
    #[must_use]
    pub fn with(mut self, measurement: Measurement) -> Self {
        self.remarks
            .retain(|(metric, _)| metric != measurement.metric());
        let mut earlier = self.measurements.iter_mut();
        match earlier.find(|old| old.metric() == measurement.metric()) {
            Some(old) => *old = measurement,
            None => self.measurements.push(measurement),
        }
        self
    }

    /// What was run.
    pub fn key(&self) -> &Key {
        &self.key
    }

    /// The measurements, in the order in which they were added or read.
    pub fn measurements(&self) -> &[Measurement] {
        &self.measurements
    }

    /// The measurement of `metric`.
    pub fn get(&self, metric: &Metric) -> Option<&Measurement> {
        self.measurements.iter().find(|m| m.metric() == metric)
    }

    /// The measurement that stands for the row when nothing has a target.
    pub(crate) fn headline(&self) -> Option<&Measurement> {
        self.get(&Metric::KERNEL_RATE)
            .or_else(|| self.get(&Metric::InferenceTime))
            .or(self.measurements.first())
    }

    /// The cells that were read as text, each after its column: those that are no number, in a
    /// column that tt-metal does not have and that has no target. They are printed again.
    pub fn remarks(&self) -> impl Iterator<Item = (&Metric, &str)> {
        self.remarks.iter().map(|(metric, text)| (metric, &**text))
    }
}
