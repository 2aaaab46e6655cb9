//! `npu-config`: Arm Ethos-U setups, and Vela's configuration files as Vela reads them.

mod board;
mod budget;
mod cli;
mod compile;
mod emit;
mod fit;
mod inspect;
mod lint;
mod resolve;
mod show;
mod vela;

use std::process::ExitCode;

use accelkit::Answer;
use anyhow::Result;

use cli::{Cli, Command};

fn main() -> ExitCode {
    accelkit::cli::run(run)
}

fn run(Cli { command, format }: Cli) -> Result<Answer> {
    match command {
        Command::List => show::list(format)?,
        Command::Show { name, profile } => show::show(name.parse()?, profile, format)?,
        Command::Emit(args) => emit::run(args, format)?,
        Command::Resolve(setup) => return resolve::run(&setup.load()?, format),
        Command::Lint(args) => return lint::run(&args, format),
        Command::Fit(args) => return fit::run(args, format),
        Command::Inspect(args) => return inspect::run(args, format),
        Command::Compile(args) => return compile::run(args, format),
    }
    Ok(Answer::Yes)
}
