//! `vulkan-target`: from a Vulkan device to a target for IREE that is true for it.

mod audit;
mod classify;
mod cli;
mod common;
mod devices;
mod flags;
mod load;
mod selftest;
mod uri;

use std::fmt::Display;
use std::process::ExitCode;

use accelkit::output::{self, Format};
use anyhow::Result;
use serde::Serialize;

use cli::{Cli, Command};

fn main() -> ExitCode {
    accelkit::cli::run(|cli: Cli| match &cli.command {
        Command::Devices => devices::list(&cli),
        Command::Classify(identity) => classify::run(&cli, identity),
        Command::Flags(target) => flags::run(&cli, target),
        Command::Uri(compiler) => uri::run(&cli, compiler),
        Command::Save { output } => devices::save(&cli, output.as_deref()),
        Command::Audit { preset } => audit::run(&cli, preset),
        Command::Common(fleet) => common::run(&cli, fleet),
        Command::Selftest(test) => selftest::run(&cli, test),
    })
}

/// Prints a command's result. The fields of each result's struct are the JSON interface.
fn print(cli: &Cli, result: &(impl Display + Serialize)) -> Result<()> {
    match cli.format {
        Format::Text => output::print(result),
        Format::Json => output::print_json(result),
    }
}
