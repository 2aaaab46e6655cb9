#![doc = include_str!("../README.md")]

mod candidate;
mod confirm;
mod doubt;
mod error;
mod estimator;
mod fit;
#[cfg(feature = "svg")]
mod plot;
mod report;
mod runtime;
mod space;
mod sweep;
#[cfg(feature = "vela")]
mod vela;
mod warnings;

pub use candidate::{Candidate, Layer};
pub use doubt::Doubt;
pub use error::{Error, Skipped};
pub use fit::Fit;
pub use report::{BuildSettings, FitReport};
pub use {npu_config, tflite_graph};
#[cfg(feature = "vela")]
pub use {vela::Progress, vela_runner};
