//! `npu-config`: Arm Ethos-U setups, and Vela's configuration files as Vela reads them.

mod advise;
mod cli;
mod compile;
mod emit;
mod fit;
mod inspect;
mod lint;
mod shared;
mod tflm;

use std::process::ExitCode;

use accelkit::output::{self, Format};
use accelkit::{Answer, report, setup};
use anyhow::Result;
use npu_config::{Description, Listing, Options};

use cli::{Cli, Command};

fn main() -> ExitCode {
    accelkit::cli::run(run)
}

fn run(Cli { command, format }: Cli) -> Result<Answer> {
    match command {
        Command::List => report::print(&Listing::default(), format)?,
        Command::Show { name, profile } => {
            report::print(&Description::new(name.parse()?, profile)?, format)?
        }
        Command::Emit(args) => emit::run(args, format)?,
        Command::Resolve(setup) => return resolve(&setup.load()?, format),
        Command::Lint(args) => return lint::run(&args, format),
        Command::Fit(args) => return fit::run(args, format),
        Command::Advise(args) => advise::run(args, format)?,
        Command::Inspect(args) => return inspect::run(args, format),
        Command::Compile(args) => return compile::run(args, format),
    }
    Ok(Answer::Yes)
}

fn resolve(options: &Options, format: Format) -> Result<Answer> {
    let resolution = npu_config::resolve(options).map_err(|error| setup::error(&error, options))?;
    report::print(&resolution, format)?;
    setup::warn(&resolution, options);
    if let Err(error) = resolution.accepted() {
        output::error(setup::error(error, options));
    }
    Ok(resolution.accepted().is_ok().into())
}
