#![doc = include_str!("../README.md")]

mod array;
mod choice;
mod dump;
mod error;
mod golden;
mod junit;
mod outcome;
mod pool;
mod process;
mod refusals;
mod replay;
mod reproducer;
mod result_file;
mod runner;
mod shrink;
mod sizes;
mod steps;
mod trial;
mod wire;

pub use {e2e_switches, op_cases};

pub use choice::{Choice, choose};
pub use error::Error;
pub use junit::junit;
pub use outcome::{Failure, Kernel, LegOutcome, Outcome, Output, Status, Timing};
pub use result_file::{Earlier, MAX_RESULT_BYTES, ResultFile, validation_csv};
pub use runner::{Job, Runner, Task};
