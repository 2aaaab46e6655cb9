//! Reading what other tools write.

#[cfg(feature = "serde")]
pub(crate) mod action;
#[cfg(feature = "serde")]
mod bencher;
mod board;
#[cfg(feature = "serde")]
mod conv_cost;
mod criterion;
mod device_report;
mod dispatch;
pub(crate) mod figures;
#[cfg(feature = "serde")]
mod google_benchmark;
#[cfg(feature = "serde")]
mod json;
mod log;
mod op_test;
mod table;
#[cfg(feature = "serde")]
mod timers;
mod tool;
mod vela;

use std::sync::Arc;

use plain_text::printable;

use crate::date::Date;
use crate::direction::Direction;
use crate::error::Error;
use crate::kinship::VALUE;
use crate::limits::check_name;
use crate::measurement::Measurement;
use crate::metric::Metric;
use crate::revision::Revision;
use crate::row::{Key, Row};

#[cfg(feature = "serde")]
pub(crate) use criterion::saved::named_estimates;
pub use tool::Tool;
pub(crate) use tool::{is_velas_layers, kinds, near_miss};

/// Why a model that takes no cycles has failed.
const ALL_ON_CPU: &str = "expected cycles on the NPU, found none, as if all ran on the CPU";

/// What a reader makes of a file: results, and errors for the parts that it could not read.
pub(crate) type Reading = Vec<Result<Imported, Error>>;

/// One result of a tool.
#[derive(Clone, Debug)]
pub(crate) struct Imported {
    pub(crate) row: Row,
    pub(crate) line: Option<usize>,
    pub(crate) detail: Detail,
}

/// What a tool says of a result beyond its values.
#[derive(Clone, Debug, Default)]
pub(crate) struct Detail {
    /// Why it failed. Its one value is then NaN, which no gate passes and no store keeps.
    pub(crate) failure: Option<String>,
    /// The dispersion of each measurement in turn, as far as it is known.
    pub(crate) dispersion: Vec<Dispersion>,
    pub(crate) warnings: Vec<String>,
    /// The run that it is of, if its file is a whole history.
    pub(crate) past: Option<Arc<PastRun>>,
}

/// One of the runs in a file that is a whole history.
#[derive(Debug)]
#[cfg_attr(not(feature = "serde"), allow(dead_code))]
pub(crate) struct PastRun {
    /// Its branch is empty, as the file names none.
    pub(crate) revision: Revision,
    pub(crate) day: Option<Date>,
    /// Whether it is the last of its suite.
    pub(crate) is_latest: bool,
}

/// How uncertain a value is.
#[derive(Clone, Debug)]
pub(crate) enum Dispersion {
    /// The value is the median of these repetitions.
    #[cfg(feature = "serde")]
    Repetitions(Vec<f64>),
    /// The ends of its confidence interval.
    Interval([f64; 2]),
}

impl Imported {
    fn new(key: Key, line: Option<usize>) -> Self {
        Self {
            row: Row::new(key),
            line,
            detail: Detail::default(),
        }
    }

    fn push(&mut self, metric: Metric, value: f64) {
        self.row.measurements.push(Measurement::new(metric, value));
    }

    fn push_with(&mut self, metric: Metric, value: f64, dispersion: Dispersion) {
        self.push(metric, value);
        self.detail.dispersion.push(dispersion);
    }

    fn failed(mut self, metric: Metric, reason: String) -> Self {
        self.push(metric, f64::NAN);
        self.detail.failure = Some(reason);
        self
    }
}

/// `what`, and the start of the `cause` that the tool gave.
fn failure(what: &str, cause: &str) -> String {
    let cause = cause.lines().next().unwrap_or_default();
    let cause: String = cause.chars().take(200).collect();
    let colon = if cause.is_empty() { "" } else { ": " };
    format!("{what}{colon}{}", printable(&cause))
}

/// The key of a model on an Ethos-U, which is the same from Vela and from conv-cost.
fn ethos_u_key(model: &str, [accelerator, system, memory]: [&str; 3]) -> Result<Key, Error> {
    let accelerator = accelerator.to_lowercase().replace('_', "-");
    Key::with_batch(model, &format!("{accelerator}/{system}/{memory}"), None)
}

/// A benchmark's one figure. Its name has the unit, so that a target says what its value is in.
fn value_in(unit: &str, direction: Option<Direction>) -> Result<Metric, Error> {
    check_name(unit)?;
    let unit = unit
        .trim()
        .split(['\t', '\r', '\n'])
        .next()
        .unwrap_or_default();
    Ok(match unit {
        "" => Metric::custom(VALUE, unit, direction),
        _ => Metric::custom(&format!("{VALUE} ({unit})"), unit, direction),
    })
}

/// The name of `file` without its folders and its ending, for output that names no model.
fn stem(file: &str) -> &str {
    let name = file.rsplit(std::path::is_separator).next().unwrap_or(file);
    let stem = name.rsplit_once('.').map(|it| it.0);
    stem.filter(|it| !it.is_empty()).unwrap_or(name)
}
