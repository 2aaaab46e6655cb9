//! The JSON of Google Benchmark, which `iree-benchmark-module` also writes.

use serde::Deserialize;

use super::Samples;
use crate::direction::Direction;
use crate::error::{Error, Place};
use crate::metric::Metric;
use crate::row::Key;

#[derive(Deserialize)]
struct File {
    benchmarks: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    name: String,
    run_name: Option<String>,
    /// An entry that has one is no repetition, and `cv` is not even a time.
    aggregate_name: Option<String>,
    #[serde(default)]
    error_occurred: bool,
    #[serde(default)]
    skipped: bool,
    real_time: Option<f64>,
    #[serde(default)]
    time_unit: Unit,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Unit {
    #[default]
    Ns = 1,
    Us = 1_000,
    Ms = 1_000_000,
    S = 1_000_000_000,
}

impl Samples {
    /// The `real_time` of each repetition, in nanoseconds. A benchmark that has only aggregates
    /// gives its median, and one that failed gives a value that is not a number.
    pub fn from_google_benchmark(text: &str) -> Result<Self, Error> {
        let file: File = serde_json::from_str(text).map_err(|error| misread(text, &error))?;
        let metric = Metric::custom("real_time", "ns", Some(Direction::Lower));
        let mut samples = Self::default();
        for aggregate in [None, Some("median")] {
            for entry in file
                .benchmarks
                .iter()
                .filter(|e| !e.skipped && e.aggregate_name.as_deref() == aggregate)
            {
                let id = (
                    Key::with_batch(entry.run_name.as_ref().unwrap_or(&entry.name), "", None)?,
                    metric.clone(),
                );
                if aggregate.is_none() || samples.get(&id).is_empty() {
                    let time = entry
                        .real_time
                        .filter(|_| !entry.error_occurred)
                        .unwrap_or(f64::NAN);
                    samples.push(id.0, id.1, time * f64::from(entry.time_unit as u32));
                }
            }
        }
        if samples.series.is_empty() {
            return Err(Error::expected("a benchmark's time", "none"));
        }
        Ok(samples)
    }
}

fn misread(text: &str, error: &serde_json::Error) -> Error {
    let line = error.line().max(1);
    let at = text
        .split_inclusive('\n')
        .take(line - 1)
        .map(str::len)
        .sum::<usize>()
        + error.column().saturating_sub(1);
    Error::expected("Google Benchmark's JSON", format_args!("a fault: {error}"))
        .at(&Place { line, span: at..at })
}
