#![doc = include_str!("../README.md")]
#![no_std]

extern crate alloc;

mod accelerator;
mod board;
mod budget;
mod catalog;
mod caveat;
mod config;
mod difference;
mod emit;
mod error;
mod front_end;
#[cfg(feature = "tflite")]
mod inspect;
#[cfg(feature = "serde")]
mod json;
mod label;
mod lint;
mod memory;
mod misreading;
mod names;
mod options;
mod profile;
mod regor;
mod report;
mod resolve;
mod sections;
mod setup;
mod source;

pub use accelerator::{Accelerator, Family};
pub use board::Board;
pub use budget::{Budget, Excess, Resource, Usage};
pub use catalog::Catalog;
pub use caveat::Caveat;
pub use config::{NpuConfig, NpuConfigs};
pub use difference::Difference;
pub use error::{Error, ErrorKind};
pub use front_end::{FrontEnd, FrontEndMemory, SizeOrigin};
#[cfg(feature = "tflite")]
pub use inspect::{CompiledModel, Firmware, Mismatch, ModelError, Room};
pub use label::SetupNames;
pub use lint::{Change, Code, Finding, Fix, Fixed, Linter, Severity};
pub use memory::{Area, Areas, Layout, Memory, Port};
pub use misreading::{Cause, Misreading};
pub use options::{ConfigFile, Optimise, Options};
pub use profile::Profile;
pub use regor::{Core, CoreMemory};
pub use report::{LayerReport, Summary};
pub use resolve::{Resolution, Verdict, resolve};
pub use sections::{MemoryMode, SystemConfig, Timing};
pub use setup::Setup;
pub use source::Span;
