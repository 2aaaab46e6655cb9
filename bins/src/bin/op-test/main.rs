//! `op-test`: operator tests for PyTorch backends, with the switches of `ttk e2e`.

mod compare;
mod explain;

use std::process::ExitCode;

use accelkit::{Answer, exit_code};
use clap::{Parser, Subcommand};

/// Operator tests for PyTorch backends, with the switches of `ttk e2e`
#[derive(Parser)]
#[command(
    name = "op-test",
    version,
    after_help = "\
Examples:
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
    Explain(explain::Explain),
    Compare(compare::Compare),
}

fn main() -> ExitCode {
    exit_code(match Cli::parse().command {
        Command::Explain(arguments) => explain::run(&arguments).map(|()| Answer::Yes),
        Command::Compare(arguments) => compare::run(&arguments),
    })
}
