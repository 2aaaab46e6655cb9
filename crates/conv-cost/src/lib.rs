#![doc = include_str!("../README.md")]
#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod comparison;
mod cost;
mod error;
mod estimate;
mod estimates;
#[cfg(feature = "ethos-u")]
pub mod ethos_u;
mod figure;
pub mod ipu;
#[cfg(feature = "serde")]
mod json;
mod layer;
mod name;
mod network;
mod pass;
mod profile;
mod roofline;
mod scope;
mod stage;
mod table;
mod target;
mod trace;
mod warning;

pub use comparison::{Breakdown, Comparison, Quantity, Row};
pub use cost::{Bytes, Cost, Cycles};
pub use error::{Error, ErrorKind};
pub use estimate::{CostModel, Estimate, Part, Timing};
pub use estimates::PlanEstimates;
pub use layer::{Axis, DataType, Layer, LayerBuilder};
pub use network::{Cache, LayerEstimate, NetworkEstimate, RankedLayer};
pub use nn_graph;
pub use pass::Pass;
pub use profile::{
    Attribution, Charge, Profile, Program, ProgramKind, Rule, Rules, Step, Variable,
};
pub use roofline::Roofline;
pub use scope::Scope;
pub use stage::{PerStage, Stage};
pub use target::Target;
pub use trace::{
    Activity, ContextReport, Counters, Dimension, LoopReport, TileReport, TraceAnalyzer,
    TraceOptions, TraceReport,
};
pub use warning::Warning;
