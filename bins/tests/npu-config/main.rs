//! The `npu-config` tool, run as users run it.

mod advise;
mod bad_input;
#[cfg(target_os = "linux")]
#[path = "../ethos-u-common/claims.rs"]
mod claims;
mod commands;
mod compile;
mod fit;
#[cfg(target_os = "linux")]
mod help;
mod inspect;
#[cfg(target_os = "linux")]
mod limits;
mod lint;
#[cfg(unix)]
mod odd_names;
mod pte;
#[cfg(unix)]
mod stamp;
#[cfg(target_os = "linux")]
mod stopping;
mod tflm;
mod verdicts;
mod with_data;
#[cfg(target_os = "linux")]
#[path = "../ethos-u-common/workbench.rs"]
mod workbench;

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
