#![doc = include_str!("../README.md")]

mod cells;
mod column;
mod date;
mod error;
mod measurement;
mod metric;
mod number;
mod print;
mod read;
mod report;
mod row;
mod schema;
mod shard;
pub mod upstream;

pub use date::Date;
pub use error::{Error, ErrorKind};
pub use measurement::Measurement;
pub use metric::{Group, Metric, Quantity, Statistic};
pub use read::{Reader, Rows};
pub use report::{Report, Revision};
pub use row::{Key, Row, Timings};
pub use schema::Schema;
pub use shard::{Shard, ShardName};
