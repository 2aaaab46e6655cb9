//! criterion's JSON: the files under `target/criterion`, and the messages of cargo-criterion.

use itertools::Itertools;
use serde::Deserialize;

use super::{Estimate, add, in_unit, rate_of, timed};
use crate::error::Error;
use crate::import::json::{Limited, documents};
use crate::import::{Imported, Reading, Tool};
use crate::unit;

/// Stands for the name of a benchmark whose file was taken out of its folder.
const UNNAMED: &str = "benchmark";

/// `estimates.json`, in nanoseconds.
#[derive(Deserialize)]
struct Estimates {
    mean: Statistic,
    slope: Option<Statistic>,
}

#[derive(Deserialize)]
struct Statistic {
    point_estimate: f64,
    confidence_interval: Bounds,
}

#[derive(Deserialize)]
struct Bounds {
    lower_bound: f64,
    upper_bound: f64,
}

/// `benchmark.json`
#[derive(Deserialize)]
struct Benchmark {
    full_id: String,
    throughput: Option<Throughput>,
}

/// What one iteration does.
#[derive(Deserialize)]
enum Throughput {
    Bits(f64),
    Bytes(f64),
    BytesDecimal(f64),
    Elements(f64),
    ElementsAndBytes { elements: f64, bytes: f64 },
}

/// Only a message about a finished benchmark has these fields.
#[derive(Deserialize)]
struct Message {
    id: Option<String>,
    typical: Option<Typical>,
    throughput: Option<Limited<Work>>,
}

#[derive(Deserialize)]
struct Typical {
    estimate: f64,
    lower_bound: f64,
    upper_bound: f64,
    unit: String,
}

#[derive(Deserialize)]
struct Work {
    per_iteration: f64,
    unit: String,
}

/// Reads an `estimates.json` by the `benchmark.json` beside it.
pub(crate) fn named_estimates(estimates: &str, benchmark: &str) -> Result<Imported, Error> {
    let benchmark: Benchmark = only(benchmark)
        .map_err(|_| Error::expected("criterion's benchmark.json beside it", "another file"))?;
    let work = match benchmark.throughput {
        None => vec![],
        Some(Throughput::Bits(bits)) => vec![("bits", bits)],
        Some(Throughput::Bytes(bytes) | Throughput::BytesDecimal(bytes)) => vec![("bytes", bytes)],
        Some(Throughput::Elements(elements)) => vec![("elements", elements)],
        Some(Throughput::ElementsAndBytes { elements, bytes }) => {
            vec![("elements", elements), ("bytes", bytes)]
        }
    };
    with_rates(&benchmark.full_id, typical(estimates)?, work)
}

/// Reads an `estimates.json` that has only its path to name it.
pub(crate) fn lone_estimates(file: &str, text: &str) -> Result<Reading, Error> {
    let parts = file.split(std::path::is_separator).collect_vec();
    let name = match &parts[..] {
        [folders @ .., baseline, "estimates.json"] => {
            match folders.iter().rposition(|&folder| folder == "criterion") {
                Some(root) => folders[root + 1..].join("/"),
                None if ["new", "base"].contains(baseline) => folders.last().iter().join(""),
                None => String::new(),
            }
        }
        _ => String::new(),
    };
    let name = Some(&*name).filter(|name| !matches!(*name, "" | "." | ".."));
    Ok(vec![timed(name.unwrap_or(UNNAMED), None, typical(text)?)])
}

pub(crate) fn messages(text: &str) -> Result<Reading, Error> {
    let messages: Vec<Message> = documents(Tool::Criterion, text, |_| 1)?;
    let import = |message: Message| {
        let (id, typical) = (message.id?, message.typical?);
        let time = [typical.lower_bound, typical.estimate, typical.upper_bound];
        let work = message.throughput.iter().flat_map(|work| &work.0);
        let work = work.map(|work| (&*work.unit, work.per_iteration));
        Some(match unit::time(&typical.unit) {
            Some(unit_ns) => with_rates(&id, time.map(|it| it * unit_ns), work),
            None => in_unit(&id, None, time, &typical.unit),
        })
    };
    Ok(messages.into_iter().filter_map(import).collect())
}

/// The slope if the samples allow one, and otherwise the mean, as criterion prints.
fn typical(estimates: &str) -> Result<Estimate, Error> {
    let Estimates { mean, slope } = only(estimates)?;
    let typical = slope.unwrap_or(mean);
    let (value, bounds) = (typical.point_estimate, typical.confidence_interval);
    Ok([bounds.lower_bound, value, bounds.upper_bound])
}

fn only<T: serde::de::DeserializeOwned>(text: &str) -> Result<T, Error> {
    let documents = documents(Tool::Criterion, text, |_| 1)?.into_iter();
    let count = documents.len();
    let one = documents.exactly_one();
    one.map_err(|_| Error::expected("one JSON document", count))
}

fn with_rates<'a>(
    name: &str,
    time_ns: Estimate,
    work: impl IntoIterator<Item = (&'a str, f64)>,
) -> Result<Imported, Error> {
    let mut result = timed(name, None, time_ns)?;
    let [least, value, most] = time_ns;
    for (things, count) in work {
        if let Some((figure, worth)) = rate_of(things) {
            let rates = [most, value, least].map(|ns| count * worth * 1e9 / ns);
            add(&mut result, &figure, rates);
        }
    }
    Ok(result)
}
