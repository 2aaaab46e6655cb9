//! What tt-metal's scripts do, faults and all, for tools that must stand in for them.
//!
//! They merge lines without reading the headers and then check cells by position. A shard with other
//! columns is therefore judged by the wrong numbers, and an empty report or a `nan` passes. Use this
//! module only to get the same bytes and verdicts; nothing else in the crate depends on it.
//!
//! ```
//! use perf_report::upstream::{Merge, Tolerance, check_end_to_end};
//! use perf_report::{Revision, Schema};
//!
//! let mut merge = Merge::new(Schema::EndToEnd, Revision::new("main", "4f2a9c1"));
//! merge.add("never read\nvit, b8, 8, 9.00, 0.50, 8.50, 10.00, 0.5000, 0.4000");
//! let check = check_end_to_end(merge.text(), Tolerance::default());
//!
//! assert!(!check.passed());
//! assert_eq!(check.failures[0].name, "vit_b8");
//! ```

mod audit;
mod check;
mod device;
mod end_to_end;
mod merge;
mod python;
mod table;

pub use audit::disagreements;
pub use check::{Check, Failure, Miss};
pub use device::check_device;
pub use end_to_end::{Tolerance, check_end_to_end};
pub use merge::{Merge, shard_filter};
pub use python::parse_float;
