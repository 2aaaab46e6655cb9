//! What a model that Vela has compiled needs, and whether a firmware has it.

mod cache;
mod commands;
mod error;
mod firmware;
mod mismatch;
mod model;
mod program;
mod pte;
mod report;
mod tflm;
mod totals;

pub use error::ModelError;
pub use firmware::Firmware;
pub use mismatch::{Mismatch, Room};
pub use model::CompiledModel;
pub use program::{Method, Partition, Program};
pub use report::Inspection;
pub use tflm::{TflmError, TflmHeader};
