//! The bytes and the text of tt-metal's merge scripts, for tools that stand in for them.
//!
//! ```
//! use perf_report::upstream::Merge;
//! use perf_report::{Intake, Revision, Schema};
//!
//! let shard = "Model, Setting, Batch, Inference Time (sec), Expected Inference Time (sec)\n\
//!              vit, b8, 8, 0.5000, 0.4000";
//! let (mut intake, mut merge) = (Intake::new(None), Merge::new(Schema::EndToEnd));
//! intake.read("perf_vit_b8_2026_03_14.csv", shard);
//! merge.add(shard);
//!
//! // The shard lacks some columns, so its cells are placed by name.
//! let report = merge.finish(&intake.finish()?, &Revision::new("main", "4f2a9c1"));
//! assert!(report.contains("vit, b8, 8, unknown, unknown, unknown, unknown, 0.5000, 0.4000"));
//! # Ok::<(), perf_report::Error>(())
//! ```

mod merge;
mod transcript;

use crate::error::{Error, excerpt};

pub use merge::Merge;
pub use transcript::{Tolerance, transcript};

/// Reads an argument as Python's `float` does: as Rust would, but also with white space around it,
/// with `_` between digits, and in the digits of any script.
pub fn parse_float(text: &str) -> Result<f64, Error> {
    python_numbers::float(text).ok_or_else(|| Error::expected("a number", excerpt(text)))
}
