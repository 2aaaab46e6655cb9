#![doc = include_str!("../README.md")]

mod candidate;
mod caveat;
mod confirm;
mod doubt;
mod error;
mod estimator;
mod fit;
#[cfg(feature = "svg")]
mod plot;
mod sizes;
mod space;

pub use candidate::{Candidate, Layer};
pub use caveat::Caveat;
pub use doubt::Doubt;
pub use error::{Error, Skipped};
pub use fit::Fit;
pub use {npu_config, tflite_graph};
