//! The crate as its users see it.
#![cfg(test)]

mod baseline;
mod changes;
mod diff;
mod gate;
mod laws;
mod ops;
mod printing;
mod profiles;
mod reading;
mod suite;
#[cfg(feature = "serde")]
mod targets;
#[cfg(feature = "serde")]
mod tools;
#[cfg(feature = "serde")]
#[cfg(feature = "serde")]
mod units;
mod upstream;
mod with_data;

use perf_report::{Direction, Intake, Key, Metric, Run, Series, Status, Verdict};

/// The run of these files, each a name and a text.
fn run_of(files: &[(&str, &str)]) -> Run {
    let mut intake = Intake::new(None);
    files
        .iter()
        .for_each(|(name, text)| intake.read(name, text));
    intake.finish().unwrap()
}

fn statuses(verdict: &Verdict) -> Vec<Status> {
    verdict
        .findings
        .iter()
        .map(|finding| finding.status)
        .collect()
}

/// The cycles of the model `net`, at the commits `c0`, `c1` and so on.
fn series_of(values: &[f64]) -> Series {
    let metric = Metric::custom("cycles", "", Some(Direction::Lower));
    let mut series = Series::new(Key::new("net", "", 1).unwrap(), metric);
    for (index, &value) in values.iter().enumerate() {
        series.push(format!("c{index}").into(), value);
    }
    series
}

/// A draw from the standard normal law.
fn normal(rng: &mut fastrand::Rng) -> f64 {
    (-2.0 * (1.0 - rng.f64()).ln()).sqrt() * (std::f64::consts::TAU * rng.f64()).cos()
}
