#![doc = include_str!("../README.md")]

#[expect(unsafe_code, reason = "C passes pointers")]
mod functions;
mod graph;
mod model;
mod status;
mod types;

pub use functions::*;
pub use graph::*;
pub use model::ConvCostModel;
pub use status::ConvCostStatus;
pub use types::*;
