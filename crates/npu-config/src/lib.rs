#![doc = include_str!("../README.md")]
#![no_std]

extern crate alloc;

mod accelerator;
mod board;
mod budget;
mod catalog;
mod cause;
mod caveat;
mod config;
mod config_file;
mod description;
mod difference;
mod emit;
mod error;
mod front_end;
mod ini;
#[cfg(feature = "tflite")]
mod inspect;
mod lint;
mod memory;
mod names;
mod options;
mod parse;
mod profile;
mod regor;
mod report;
mod resolve;
mod sections;
mod setup;
mod setup_names;
mod source;
mod span;

/// What `std`'s prelude would give each file.
mod prelude {
    pub(crate) use alloc::string::{String, ToString};
    pub(crate) use alloc::{boxed::Box, format, vec, vec::Vec};
}

// Hardware
pub use accelerator::{Accelerator, Family};
pub use description::{Description, Listing};
pub use memory::{Area, Areas, Layout, Memory, Port};
pub use sections::{MemoryMode, SystemConfig, Timing};

// Presets
pub use board::Board;
pub use catalog::Catalog;
pub use config::{NpuConfig, NpuConfigs};
pub use profile::Profile;

// A setup and its settings
pub use caveat::Caveat;
pub use config_file::ConfigFile;
pub use emit::{Consumer, Settings, Zephyr, ZephyrPart};
pub use options::{Optimise, Options};
pub use setup::Setup;
pub use setup_names::SetupNames;

// How Vela reads a setup
pub use cause::Cause;
pub use difference::Difference;
pub use front_end::{FrontEnd, FrontEndMemory, SizeOrigin};
pub use regor::{Core, CoreMemory};
pub use resolve::{Misreading, Resolution, Verdict, resolve};

// Checking and repairing files
pub use lint::{Change, Code, Finding, Fix, Fixed, LintReport, Linter, Severity};

// Vela's reports, and budgets
pub use budget::{Budget, Excess, Footprint, Resource, Usage};
pub use report::{LayerReport, Summary};

// Compiled models
#[cfg(feature = "tflite")]
pub use inspect::{
    CompiledModel, Firmware, Inspection, Method, Mismatch, ModelError, Partition, Program, Room,
};

// TFLite Micro
#[cfg(feature = "tflite")]
pub use inspect::{TflmError, TflmHeader};

// Errors
pub use error::{Error, ErrorKind};
pub use span::Span;
