//! What holds for every tool, and for the tools together.

#![cfg(test)]
#![cfg(unix)]

mod action;
mod guides;
mod help;
mod paths;
mod stored;
mod streams;
mod typing;
mod walk_throughs;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, iter};

use test_support::Run;

/// The tools that have commands.
const TOOLS: [&str; 5] = [
    "conv-cost",
    "npu-config",
    "op-test",
    "perf-report",
    "vulkan-target",
];
const DROP_INS: [&str; 2] = ["merge-device-perf-results", "merge-perf-results"];

fn checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// `script` in bash, in `folder`, with every tool on the `PATH`.
fn bash(folder: &Path, script: &str) -> Command {
    let tools = Path::new(env!("CARGO_BIN_EXE_perf-report")).with_file_name("");
    let others = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths(iter::once(tools).chain(env::split_paths(&others))).unwrap();
    let mut command = Command::new("bash");
    command
        .args(["-c", script])
        .current_dir(folder)
        .env("PATH", path);
    command
}

fn run(command: &mut Command) -> Run {
    command.output().expect("bash starts").into()
}

/// What `script` prints in the folder of samples. It must succeed.
#[track_caller]
fn printed(script: &str) -> String {
    run(&mut bash(&checkout("bins/samples"), script))
        .exited_with(0)
        .stdout
}
