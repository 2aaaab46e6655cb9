//! The `op-test` tool, run as a user runs it.

#![cfg(test)]

mod compare;
mod e2e;
mod explain;
mod help;
mod hunt;
mod limits;
mod model;
mod with_data;

use snapbox::cmd::Command;
use test_support::Run;

fn run<'a>(arguments: impl IntoIterator<Item = &'a str>) -> Run {
    let command = Command::new(env!("CARGO_BIN_EXE_op-test")).args(arguments);
    command.output().unwrap().into()
}
