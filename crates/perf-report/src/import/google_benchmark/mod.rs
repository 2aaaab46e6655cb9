//! The JSON of Google Benchmark, which `iree-benchmark-module` also writes.

mod entry;

use std::borrow::Cow;

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use serde::Deserialize;

use super::figures::{BYTE_RATE, CPU_TIME, ITEM_RATE, REAL_TIME};
use super::json::{Limited, documents};
use super::{Dispersion, Imported, Reading, Tool, failure};
use crate::error::Error;
use crate::limits::{MAX_COLUMNS, check_name};
use crate::metric::Metric;
use crate::row::Key;
use crate::statistics::median;

use entry::Entry;

#[derive(Deserialize)]
struct File {
    benchmarks: Limited<Entry>,
}

/// A result for each benchmark: the median of its repetitions, with times in nanoseconds.
pub(super) fn read(text: &str) -> Result<Reading, Error> {
    let size = |file: &File| file.benchmarks.0.len();
    let files = documents(Tool::GoogleBenchmark, &strict(text), size)?;
    // Files that were joined with `cat` stay apart, so that a median hides no slow run.
    let benchmarks = files.iter().flat_map(|file| {
        let entries = file.benchmarks.0.iter().filter(|it| !it.is_fit());
        grouped(entries.map(|entry| (&*entry.name, entry)))
    });
    let import = |(name, entries): (&str, Vec<&Entry>)| benchmark(name, &entries);
    Ok(benchmarks.map(import).collect())
}

/// `text` with `null` for the numbers that JSON lacks, such as the `cv` of a counter that is 0.
fn strict(text: &str) -> Cow<'_, str> {
    let mut text = Cow::from(text);
    for word in ["NaN", "-NaN", "Infinity", "-Infinity"] {
        let field = format!("\": {word}");
        if text.contains(&field) {
            // The replacement has the same length, so that errors keep their place.
            let null = format!("\":{:>1$}", "null", word.len() + 1);
            text = text.replace(&field, &null).into();
        }
    }
    text
}

fn benchmark(name: &str, entries: &[&Entry]) -> Result<Imported, Error> {
    let mut result = Imported::new(Key::with_batch(name, "", None)?, None);
    let of_kind = |aggregate: Option<&str>| -> Vec<&Entry> {
        let is_wanted =
            |entry: &&Entry| !entry.is_skipped && entry.aggregate.as_deref() == aggregate;
        entries.iter().copied().filter(is_wanted).collect()
    };
    // Of the aggregates only the median is like a repetition. `cv` is not even a time.
    let mut kinds = [None, Some("median")].into_iter().map(of_kind);
    let runs = kinds.find(|runs| !runs.is_empty()).unwrap_or_default();
    let has_failed = |run: &&&Entry| run.has_failed || run.real_time.is_none();
    if let Some(run) = runs.iter().find(has_failed) {
        let cause = run.error_message.as_deref().unwrap_or_default();
        let reason = failure("expected a time, found an error", cause);
        return Ok(result.failed(REAL_TIME.metric(), reason));
    }
    for (name, values) in grouped(runs.into_iter().flat_map(figures)) {
        check_name(name)?;
        if result.row.measurements().len() == MAX_COLUMNS {
            let limit = format_args!("at most {MAX_COLUMNS} counters");
            return Err(Error::expected(limit, "more"));
        }
        if let Some(metric) = metric(name) {
            result.push_with(metric, median(&values), Dispersion::Repetitions(values));
        }
    }
    Ok(result)
}

fn figures(entry: &Entry) -> impl Iterator<Item = (&str, f64)> {
    let times = [
        (REAL_TIME.name, entry.real_time),
        (CPU_TIME.name, entry.cpu_time),
    ];
    let in_ns = |(name, time): (_, Option<f64>)| Some((name, time? * f64::from(entry.unit as u32)));
    let counters = entry.counters.iter().map(|(name, value)| (&**name, *value));
    times.into_iter().filter_map(in_ns).chain(counters)
}

/// A counter of the benchmark's own is like such a column of a shard. One whose name a targets file
/// would take for something else has no metric.
fn metric(name: &str) -> Option<Metric> {
    let known = [REAL_TIME, CPU_TIME, ITEM_RATE, BYTE_RATE];
    match known.iter().find(|figure| figure.name == name) {
        Some(figure) => Some(figure.metric()),
        None => name
            .parse()
            .ok()
            .filter(|it| matches!(it, Metric::Other(_))),
    }
}

/// The items of each name, with the names in the order in which they first come.
type Groups<'a, T> = IndexMap<&'a str, Vec<T>, RandomState>;

fn grouped<'a, T>(items: impl Iterator<Item = (&'a str, T)>) -> Groups<'a, T> {
    let mut groups = Groups::default();
    for (name, item) in items {
        groups.entry(name).or_default().push(item);
    }
    groups
}
