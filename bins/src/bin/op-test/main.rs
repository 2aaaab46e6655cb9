//! `op-test`: operator tests for PyTorch backends, with the switches of `ttk e2e`.

mod compare;
mod e2e;
mod explain;
mod npy;

use std::process::ExitCode;

use accelkit::Answer;
use clap::{CommandFactory, Parser, Subcommand};

use e2e::Mode;
use e2e::words::Words;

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
    #[command(about = Mode::Test.about(), override_help = Mode::Test.help())]
    E2e(Words),
    #[command(about = Mode::Shrink.about(), override_help = Mode::Shrink.help())]
    Shrink(Words),
    Explain(explain::Explain),
    Compare(compare::Compare),
}

fn main() -> ExitCode {
    let description = [Mode::Test, Mode::Shrink]
        .into_iter()
        .fold(Cli::command(), |tool, mode| {
            tool.mut_subcommand(mode.name(), |_| mode.described())
        });
    accelkit::cli::run_described(description, |cli: Cli| match cli.command {
        Command::E2e(words) => e2e::run(&words, Mode::Test),
        Command::Shrink(words) => e2e::run(&words, Mode::Shrink),
        Command::Explain(arguments) => explain::run(&arguments).map(|()| Answer::Yes),
        Command::Compare(arguments) => compare::run(&arguments),
    })
}
