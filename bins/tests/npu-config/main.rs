//! The `npu-config` tool, run as users run it.

mod bad_input;
mod commands;
mod compile;
mod fit;
mod inspect;
mod lint;
mod with_data;

use std::path::Path;

use snapbox::cmd::{Command, cargo_bin};
use test_support::Run;

/// Runs the tool in `folder`, with `line` split at blanks.
fn run_in(folder: &Path, line: &str) -> Run {
    pipe_in(folder, line, b"")
}

/// The same, with `input` on standard input.
fn pipe_in(folder: &Path, line: &str, input: &[u8]) -> Run {
    let command = Command::new(cargo_bin!("npu-config")).current_dir(folder);
    let output = command.args(line.split_whitespace()).stdin(input).output();
    output.expect("the tool starts").into()
}

/// Runs the tool beside its samples.
fn run(line: &str) -> Run {
    run_in(
        &Path::new(env!("CARGO_MANIFEST_DIR")).join("samples/npu-config"),
        line,
    )
}
