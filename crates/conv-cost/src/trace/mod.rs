//! Where the cycles of a simulator trace go, by tile, context and loop.

mod analyzer;
mod context;
mod cursor;
#[cfg(feature = "serde")]
mod json;
mod label;
mod line;
mod nest;
mod report;
mod site;
mod text;
mod tile;

pub use analyzer::{TraceAnalyzer, TraceOptions};
pub use report::{
    Activity, ContextReport, Counters, Dimension, LoopReport, TileReport, TraceReport,
};
