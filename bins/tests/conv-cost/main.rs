//! The `conv-cost` tool, run as a process.

#![cfg(test)]

mod compare;
mod ethos_u;
mod exporter;
mod ipu;
mod trace;
mod with_data;

use std::path::{Path, PathBuf};

use snapbox::cmd::{Command, cargo_bin};
use test_support::Run;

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
fn help_ends_in_examples_and_there_is_a_version() {
    for args in
        ["", "estimate", "model", "batch", "compare", "trace"].map(|name| format!("{name} --help"))
    {
        let help = run(tool(&samples(), &args), 0).stdout;
        let last = help.trim_end().rsplit("\n\n").next().unwrap();
        assert!(last.starts_with("Examples:"), "{help}");
    }
    let version = run(tool(&samples(), "--version"), 0).stdout;
    assert_eq!(
        version.trim(),
        concat!("conv-cost ", env!("CARGO_PKG_VERSION"))
    );
}
