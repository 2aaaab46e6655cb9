#![doc = include_str!("../README.md")]

mod checkout;
mod detect;
mod diff;
mod drop_in;
mod environment;
mod error;
mod folder;
mod git;
mod history;
mod load;
mod profile;
mod run;
mod stream;
mod vela;
mod workflow;

pub use input_file::Decoding;
pub use {perf_history, perf_report};

pub use checkout::Checkout;
pub use diff::{Compared, DiffOptions};
pub use drop_in::{DropIn, DropInResult};
pub use environment::{report_date, today};
pub use error::Error;
pub use workflow::{Diagnostic, Workflow};
