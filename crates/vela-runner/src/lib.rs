#![doc = include_str!("../README.md")]

mod build;
mod compiled;
mod error;
mod output;
mod report;
mod vela;

pub use build::Build;
pub use compiled::Compiled;
pub use error::Error;
pub use npu_config;
pub use report::BuildReport;
pub use vela::{Job, Vela};
