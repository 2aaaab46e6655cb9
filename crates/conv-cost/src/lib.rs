#![doc = include_str!("../README.md")]
#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod comparison;
mod cost;
mod error;
mod estimates;
mod name;
mod pass;
mod profile;
mod scope;
mod stage;
mod table;
mod trace;
mod warning;

pub use comparison::{Breakdown, Comparison, Quantity, Row};
pub use cost::{Bytes, Cost, Cycles};
pub use error::{Error, ErrorKind};
pub use estimates::PlanEstimates;
pub use pass::Pass;
pub use profile::{
    Attribution, Charge, Profile, Program, ProgramKind, Rule, Rules, Step, Variable,
};
pub use scope::Scope;
pub use stage::{PerStage, Stage};
pub use trace::{
    Activity, ContextReport, Counters, Dimension, LoopReport, TileReport, TraceAnalyzer,
    TraceOptions, TraceReport,
};
pub use warning::Warning;
