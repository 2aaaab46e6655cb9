#![doc = include_str!("../README.md")]
//!
//! # The API by topic
//!
//! | Topic | Items |
//! |---|---|
//! | Models | [`CostModel`], [`Target`], [`Roofline`], [`Cache`], and the modules [`ipu`] and `ethos_u` |
//! | A layer and its cost | [`Layer`], [`LayerBuilder`], [`Axis`], [`DataType`], [`Pass`], [`Estimate`], [`Part`], [`Timing`] |
//! | A graph's cost | [`NetworkEstimate`], [`LayerEstimate`], [`OperatorTotal, RankedLayer`] |
//! | An IPU plan's stages | [`PlanEstimates`], [`Stage`], [`PerStage`], [`Cost`] |
//! | A profile | [`Profile`], [`Program`], [`ProgramKind`], [`Step`], [`Variable`], [`Rules`], [`Rule`] |
//! | The plan against the profile | [`Comparison`], [`Scope`], [`Breakdown`], [`Row`], [`Quantity`], [`Attribution`], [`Charge`], [`Warning`] |
//! | A simulator trace | [`TraceAnalyzer`], [`TraceOptions`], [`TraceReport`], [`TileReport`], [`ContextReport`], [`LoopReport`], [`Activity`], [`Counters`], [`Dimension`] |
//! | Units and errors | [`Cycles`], [`Bytes`], [`Error`], [`ErrorKind`] |
#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod comparison;
mod cost;
mod cost_model;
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
mod network;
mod pass;
mod profile;
mod reason;
mod roofline;
mod scope;
mod search;
mod stage;
mod table;
mod target;
mod trace;
mod warning;

/// What `std`'s prelude would give each file.
mod prelude {
    pub(crate) use alloc::string::{String, ToString};
    pub(crate) use alloc::{boxed::Box, format, vec, vec::Vec};
}

pub use comparison::{Comparison, Quantity, Row};
pub use cost::{Bytes, Cost, Cycles};
pub use cost_model::{Cache, CostModel};
pub use error::{Error, ErrorKind};
pub use estimate::{Estimate, Part, Timing};
pub use estimates::PlanEstimates;
pub use layer::{Axis, DataType, Layer, LayerBuilder};
pub use network::{LayerEstimate, NetworkEstimate, OperatorTotal, RankedLayer};
pub use nn_graph;
pub use pass::Pass;
pub use profile::{
    Attribution, Charge, Profile, Program, ProgramKind, Rule, Rules, Step, Variable,
};
pub use roofline::Roofline;
pub use scope::Scope;
pub use stage::{Breakdown, PerStage, Stage};
pub use target::Target;
pub use trace::{
    Activity, ContextReport, Counters, Dimension, LoopReport, TileReport, TraceAnalyzer,
    TraceOptions, TraceReport,
};
pub use warning::Warning;
