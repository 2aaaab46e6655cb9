#![doc = include_str!("../README.md")]
//!
//! ## Index by topic
//!
//! | Topic | Start from | With |
//! |---|---|---|
//! | Results and their files | [`Shard`], [`Report`], [`Row`] | [`Key`], [`Measurement`], [`Timings`], [`Schema`], [`ShardName`], [`Revision`], [`Date`], [`Days`], [`Reader`], [`Rows`] |
//! | Metrics | [`Metric`] | [`Direction`], [`Statistic`], [`Group`], [`Quantity`], [`Custom`] |
//! | Gathering a run | [`Intake`], [`Run`] | [`Tool`], [`Fault`], [`Origin`], [`Duplicate`] |
//! | Checking it | [`Gate`], [`Targets`] | [`Verdict`], [`Outcome`], [`Finding`], [`Status`], [`Limits`], [`Basis`] |
//! | Profiler files | [`OpsQuery`] | [`DeviceRule`], [`Profile`], [`OpTotal`], [`Times`], [`CorruptRow`] |
//! | Comparing two runs or profiles | [`Comparison`] | [`Samples`], [`Diff`], [`Difference`], [`OpsDiff`], [`OpDifference`], [`FigureDifference`] |
//! | Histories | [`History`], [`Baseline`], [`Detector`] | [`Series`], [`CsvColumns`], [`Changes`], [`Change`] |
//! | Output and errors | [`Table`], and `Page` with the feature `html` | [`Error`], [`ErrorKind`] |
//! | The output of tt-metal's scripts | [`upstream`] | |

mod column;
mod date;
mod diff;
mod direction;
mod error;
mod gate;
mod history;
#[cfg(feature = "html")]
mod html;
mod import;
mod kinship;
mod limits;
mod measurement;
mod metric;
mod number;
mod ops;
mod print;
mod read;
mod render;
mod report;
mod revision;
mod row;
mod run;
mod schema;
mod shard;
mod statistics;
mod targets;
mod unit;
pub mod upstream;

// Results and their files.
pub use date::{Date, Days};
pub use measurement::Measurement;
pub use read::{Reader, Rows};
pub use report::Report;
pub use revision::Revision;
pub use row::{Key, Row, Timings};
pub use schema::Schema;
pub use shard::{Shard, ShardName};

// Metrics.
pub use direction::Direction;
pub use metric::{Custom, Group, Metric, Quantity, Statistic};

// Gathering a run.
pub use import::Tool;
pub use run::{Duplicate, Fault, Intake, Origin, Run};

// Checking it.
pub use gate::{Basis, Finding, Gate, Limits, Outcome, Status, Verdict};
pub use targets::Targets;

// Profiler files.
pub use ops::{CorruptRow, DeviceRule, OpTotal, OpsQuery, Profile, Times};

// Comparing two runs or profiles.
pub use diff::{Comparison, Diff, Difference, FigureDifference, OpDifference, OpsDiff, Samples};

// Histories.
pub use history::{Baseline, Change, Changes, CsvColumns, Detector, History, Series};

// Output and errors.
pub use error::{Error, ErrorKind};
#[cfg(feature = "html")]
pub use html::Page;
pub use render::Table;
