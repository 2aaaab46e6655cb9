//! From the profiles of a test's iterations to its row.

use std::iter::zip;

use super::{Profile, Times};
use crate::error::Error;
use crate::measurement::Measurement;
use crate::metric::{Group, Metric, Quantity, Statistic};
use crate::row::{Key, Row};
use crate::statistics::extremes;

impl Row {
    /// The row that a device test writes, from one profile for each iteration. It is an error if
    /// there is none, or if one has no kernel time, which would give an infinite rate.
    pub fn device(key: Key, iterations: &[Profile]) -> Result<Self, Error> {
        let is_untimed = |profile: &Profile| profile.times.kernel_ns <= 0.0;
        if iterations.is_empty() || iterations.iter().any(is_untimed) {
            return Err(Error::expected("kernel time in every iteration", "none"));
        }
        let batch = key.batch().unwrap_or(1) as f64;
        // The order of these steps is tt-metal's, and decides the last digit.
        let rate = |ns: f64| 1.0 / (ns * 1e-9) * batch;
        let mut row = Self::new(key);
        for (group, duration) in [
            (Group::Firmware, (|times| times.fw_ns) as fn(Times) -> f64),
            (Group::Kernel, |times| times.kernel_ns),
            (Group::Brisc, |times| times.brisc_ns),
        ] {
            let durations = iterations.iter().map(|profile| duration(profile.times));
            let mean = durations.clone().sum::<f64>() / iterations.len() as f64;
            let (least, most) = extremes(durations);
            for (quantity, values) in [
                (Quantity::SamplesPerSecond, [mean, most, least].map(rate)),
                (Quantity::DurationNs, [mean, least, most]),
            ] {
                let statistics = [Statistic::Avg, Statistic::Min, Statistic::Max];
                for (statistic, value) in zip(statistics, values) {
                    let metric = Metric::Device(statistic, group, quantity);
                    row.measurements.push(Measurement::new(metric, value));
                }
            }
        }
        Ok(row)
    }

    /// Gives the measurement of `metric` thresholds, as [`Measurement::with_target`] does. It is an
    /// error if the row has no such measurement.
    pub fn with_target(self, metric: &Metric, target: f64, margin: f64) -> Result<Self, Error> {
        match self.get(metric).cloned() {
            Some(measurement) => Ok(self.with(measurement.with_target(target, margin))),
            None => Err(Error::expected(
                format_args!("a metric of the row, such as \"{}\"", Metric::KERNEL_RATE),
                format_args!("\"{metric}\""),
            )),
        }
    }
}
