#![doc = include_str!("../README.md")]

mod build;
mod compiled;
mod error;
mod job;
mod layers;
mod output;
mod report;
mod vela;

pub use build::Build;
pub use compiled::Compiled;
pub use error::Error;
pub use job::Job;
pub use npu_config;
pub use report::BuildReport;
pub use vela::Vela;
