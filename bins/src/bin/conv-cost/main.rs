//! `conv-cost`: where a convolution's cycles and memory go.

mod args;
mod batch;
mod compare;
mod estimate;
mod load;
mod model;
mod trace;

use std::process::ExitCode;

use accelkit::Answer;
use anyhow::Result;

use args::{Cli, Command};

fn main() -> ExitCode {
    accelkit::cli::run(run)
}

fn run(Cli { command, format }: Cli) -> Result<Answer> {
    match command {
        Command::Estimate(args) => return estimate::run(*args, format),
        Command::Model(args) => model::run(args, format)?,
        Command::Batch(args) => batch::run(&args, format)?,
        Command::Compare(args) => compare::run(&args, format)?,
        Command::Trace(args) => trace::run(&args, format)?,
    }
    Ok(Answer::Yes)
}
