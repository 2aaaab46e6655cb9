//! What a model that Vela has compiled needs, and whether a firmware has it.

mod commands;
mod error;
mod firmware;
mod mismatch;
mod model;
mod plan;
mod report;
mod totals;

pub use error::ModelError;
pub use firmware::Firmware;
pub use mismatch::{Mismatch, Room};
pub use model::CompiledModel;
pub use report::Inspection;
