//! `vulkan-target`: from a Vulkan device to a target for IREE that is true for it.

mod cli;
mod commands;
mod load;

use std::process::ExitCode;

use cli::{Cli, Command};

fn main() -> ExitCode {
    accelkit::cli::run(|cli: Cli| match &cli.command {
        Command::Devices => cli.list(),
        Command::Classify(identity) => cli.classify(identity),
        Command::Flags(target) => cli.flags(target),
        Command::Uri(compiler) => cli.uri(compiler),
        Command::Save { output } => cli.save(output.as_deref()),
        Command::Audit { preset } => cli.audit(preset),
        Command::Common(fleet) => cli.common(fleet),
        Command::Selftest(test) => cli.selftest(test),
    })
}
