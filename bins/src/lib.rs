//! What the accelkit tools share: reading inputs, writing results and choosing an exit code.
//!
//! This library exists for the binaries of this package and the Python module, and is not a stable
//! interface. Programs should depend on `perf-report`, `npu-config`, `vulkan-target`, `conv-cost`
//! or `e2e-switches`.

pub mod argparse;
pub mod cli;
pub mod fit;
pub mod model;
pub mod output;
pub mod perf;
pub mod report;
pub mod setup;
pub mod units;
pub mod vela;

use std::process::ExitCode;

pub use input_file as input;

/// What a tool found, when it could answer at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// Done, or passed: exit code 0.
    Yes,
    /// The answer is no: exit code 1.
    No,
}

impl From<bool> for Answer {
    fn from(yes: bool) -> Self {
        if yes { Self::Yes } else { Self::No }
    }
}

/// Turns a tool's outcome into its exit code. An error is printed and gives 2.
pub fn exit_code(outcome: anyhow::Result<Answer>) -> ExitCode {
    match outcome {
        Ok(Answer::Yes) => ExitCode::SUCCESS,
        Ok(Answer::No) => ExitCode::from(1),
        Err(error) => {
            output::error(format_args!("{error:#}"));
            ExitCode::from(2)
        }
    }
}
