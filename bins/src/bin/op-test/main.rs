//! `op-test`: operator tests for PyTorch backends, with the switches of `ttk e2e`.

mod compare;
mod e2e;
mod explain;
mod hunt;
mod model;
mod ttk_command;
mod under_test;

use std::process::ExitCode;

use accelkit::Answer;
use clap::{CommandFactory, Parser, Subcommand};

use ttk_command::{E2E, RawArgs, SHRINK};

/// Operator tests for PyTorch backends, with the switches of `ttk e2e`
#[derive(Parser)]
#[command(
    name = "op-test",
    version,
    after_help = "\
Examples:
  op-test e2e -i cases.csv -c -d --backend cpu
  op-test shrink -i cases.csv -c --backend cpu --rerun fail
  op-test hunt --time 10m -o found
  op-test model net.py:build
  op-test explain -- --help
  op-test explain -- -i cases.csv -c -d --backend cpu
  op-test compare actual.npy golden.npy"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    #[command(about = E2E.about, override_help = E2E.help())]
    E2e(RawArgs),
    #[command(about = SHRINK.about, override_help = SHRINK.help())]
    Shrink(RawArgs),
    Hunt(hunt::Hunt),
    Model(model::Model),
    Explain(explain::Explain),
    Compare(compare::Compare),
}

fn main() -> ExitCode {
    let description = [E2E, SHRINK]
        .into_iter()
        .fold(Cli::command(), |tool, command| {
            tool.mut_subcommand(command.name, |_| command.described())
        });
    accelkit::cli::run_described(description, |cli: Cli| match cli.command {
        Command::E2e(args) => e2e::run(&args, &E2E),
        Command::Shrink(args) => e2e::run(&args, &SHRINK),
        Command::Hunt(options) => hunt::run(options),
        Command::Model(arguments) => model::run(&arguments),
        Command::Explain(arguments) => explain::run(&arguments).map(|()| Answer::Yes),
        Command::Compare(arguments) => compare::run(&arguments),
    })
}
