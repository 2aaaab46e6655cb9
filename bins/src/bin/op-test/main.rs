//! `op-test`: operator tests for PyTorch backends, with the switches of `ttk e2e`.

mod compare;
mod e2e;
mod explain;

use std::process::ExitCode;

use accelkit::Answer;
use clap::{Parser, Subcommand};

/// Operator tests for PyTorch backends, with the switches of `ttk e2e`
#[derive(Parser)]
#[command(
    name = "op-test",
    version,
    after_help = "\
Examples:
  op-test e2e -i cases.csv -c -d --backend cpu
  op-test shrink -i cases.csv -c --backend cpu --rerun fail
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
    /// Run a table of operator tests, eager and compiled
    E2e(e2e::Words),
    /// Run them, and cut each that fails down to a small Python script
    Shrink(e2e::Words),
    Explain(explain::Explain),
    Compare(compare::Compare),
}

fn main() -> ExitCode {
    accelkit::cli::run(|cli: Cli| match cli.command {
        Command::E2e(words) => e2e::run(&words, e2e::Mode::Test),
        Command::Shrink(words) => e2e::run(&words, e2e::Mode::Shrink),
        Command::Explain(arguments) => explain::run(&arguments).map(|()| Answer::Yes),
        Command::Compare(arguments) => compare::run(&arguments),
    })
}
