#![doc = include_str!("../README.md")]
//!
//! # The API by topic
//!
//! | Topic | Items |
//! |---|---|
//! | Parsing | [`parse`], [`Request`], [`Typed`], [`options`], [`OptionHelp`] |
//! | Resolving | [`Switches`], [`Remote`], [`Explanation`], [`Rejection`], [`Finding`], [`Code`] |
//! | The groups of switches | [`Files`], [`Selection`], [`Execution`], [`Checking`], [`Data`], [`Timing`], [`Machine`], [`Simulator`], [`Extras`] |
//! | Named choices | [`Leg`], [`Backend`], [`Runtime`], [`Framework`], [`CompareMethod`], [`GoldenMode`], [`InputDistribution`], [`DumpItem`], [`DumpFormat`] |
//! | Other values | [`CoreLimit`], [`Devices`], [`Priorities`], [`Fill`], [`FillType`], [`Number`] |
//! | What a leg sets | [`LegSettings`], [`Compile`], [`CompileBackend`], [`BackendOption`], [`Scope`] |

mod command;
mod described;
mod explanation;
mod finding;
mod groups;
#[cfg(feature = "serde")]
mod json;
mod legs;
mod rules;
mod switches;
mod text;
mod typed;
mod values;
mod words;

// Parsing.
pub use described::{OptionHelp, options};
pub use typed::{Request, Typed, parse};

// Resolving.
pub use explanation::Explanation;
pub use finding::{Code, Finding, Rejection};
pub use switches::{Remote, Switches};

// The groups of switches, with their named choices.
pub use groups::checking::{Checking, CompareMethod, GoldenMode, InputDistribution};
pub use groups::data::{Data, DumpFormat, DumpItem};
pub use groups::execution::{Backend, Execution, Leg, Runtime};
pub use groups::extras::{Extras, Framework, shard};
pub use groups::files::Files;
pub use groups::machine::Machine;
pub use groups::selection::Selection;
pub use groups::simulator::Simulator;
pub use groups::timing::Timing;

// Other values.
pub use values::core_limit::CoreLimit;
pub use values::devices::Devices;
pub use values::fill::{Fill, FillType, Number};
pub use values::ranges::Priorities;

// What a leg sets.
pub use legs::{BackendOption, Compile, CompileBackend, LegSettings, Scope};
