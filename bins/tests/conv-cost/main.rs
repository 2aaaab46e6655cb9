//! The `conv-cost` tool, run as a process.

#![cfg(test)]

#[cfg(target_os = "linux")]
#[path = "../ethos-u-common/claims.rs"]
mod claims;
mod compare;
mod ethos_u;
mod exporter;
#[cfg(target_os = "linux")]
mod help;
mod ipu;
#[cfg(target_os = "linux")]
mod limits;
#[cfg(unix)]
mod odd_names;
mod trace;
mod with_data;
#[cfg(target_os = "linux")]
#[path = "../ethos-u-common/workbench.rs"]
mod workbench;

use std::path::{Path, PathBuf};

use snapbox::cmd::{Command, cargo_bin};
use test_support::{Run, without_figures};

fn samples() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("samples/conv-cost")
}

/// The tool, to be run in `folder` with the words of `args`.
fn tool(folder: &Path, args: &str) -> Command {
    Command::new(cargo_bin!("conv-cost"))
        .current_dir(folder)
        .args(args.split_whitespace())
}

/// Runs `command`, which must exit with `code`.
fn run(command: Command, code: i32) -> Run {
    Run::from(command.output().expect("the tool starts")).exited_with(code)
}

#[test]
fn there_is_a_version() {
    let version = run(tool(&samples(), "--version"), 0).stdout;
    assert_eq!(
        version.trim(),
        concat!("conv-cost ", env!("CARGO_PKG_VERSION"))
    );
}
