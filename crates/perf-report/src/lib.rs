#![doc = include_str!("../README.md")]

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
pub mod upstream;

pub use date::{Date, Days};
pub use diff::{Comparison, Diff, Difference, OpDifference, OpsDiff, Samples};
pub use direction::Direction;
pub use error::{Error, ErrorKind};
pub use gate::{Basis, Finding, Gate, Limits, Outcome, Status, Verdict};
pub use history::{Baseline, Change, Changes, CsvColumns, Detector, History, Series};
#[cfg(feature = "html")]
pub use html::Page;
pub use import::Tool;
pub use measurement::Measurement;
pub use metric::{Custom, Group, Metric, Quantity, Statistic};
pub use ops::{CorruptRow, DeviceRule, OpTotal, OpsQuery, Profile, Times};
pub use read::{Reader, Rows};
pub use render::Table;
pub use report::Report;
pub use revision::Revision;
pub use row::{Key, Row, Timings};
pub use run::{Duplicate, Fault, Intake, Origin, Run};
pub use schema::Schema;
pub use shard::{Shard, ShardName};
pub use targets::Targets;
