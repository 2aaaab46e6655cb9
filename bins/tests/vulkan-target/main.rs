//! The `vulkan-target` tool, run as a user runs it.

#![cfg(test)]

mod limits;
mod live;
mod saved;
mod selftest;
#[cfg(target_os = "linux")]
mod signals;
mod targets;

use snapbox::cmd::Command;
use test_support::Run;

/// The tool, started in its folder of samples.
fn tool(arguments: &str) -> Command {
    Command::new(env!("CARGO_BIN_EXE_vulkan-target"))
        .current_dir(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/samples/vulkan-target"
        ))
        .args(arguments.split_whitespace())
}

/// The tool on a machine without IREE.
fn without_iree(arguments: &str) -> Command {
    tool(arguments).env("PATH", "/no/such/folder")
}

/// Standard output and standard error of a run that must end with `code`.
#[track_caller]
fn run(command: Command, code: i32) -> (String, String) {
    let done = Run::from(command.output().unwrap()).exited_with(code);
    (done.stdout, done.stderr)
}

#[track_caller]
fn json(command: Command, code: i32) -> serde_json::Value {
    serde_json::from_str(&run(command.args(["--format", "json"]), code).0).unwrap()
}
