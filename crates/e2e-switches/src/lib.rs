#![doc = include_str!("../README.md")]

mod command;
mod described;
mod finding;
mod groups;
#[cfg(feature = "serde")]
mod json;
mod legs;
mod names;
mod rules;
mod switches;
mod text;
mod typed;
mod values;
mod words;

pub use described::{OptionHelp, options};
pub use finding::{Code, Finding, Rejection};
pub use groups::checking::{Checking, CompareMethod, GoldenMode, InputDistribution};
pub use groups::data::{Data, DumpFormat, DumpItem};
pub use groups::execution::{Backend, Execution, Leg};
pub use groups::extras::Extras;
pub use groups::files::Files;
pub use groups::machine::Machine;
pub use groups::selection::Selection;
pub use groups::simulator::Simulator;
pub use groups::timing::Timing;
pub use legs::{BackendOption, Compile, CompileBackend, LegSettings, Scope};
pub use switches::{Remote, Switches};
pub use typed::{Request, Typed, parse};
pub use values::core_limit::CoreLimit;
pub use values::devices::Devices;
pub use values::fill::{Fill, FillType, Number};
pub use values::ranges::Priorities;
