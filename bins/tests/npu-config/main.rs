//! The `npu-config` tool, run as users run it.

mod bad_input;
mod commands;
mod with_data;

use std::path::Path;

use serde_json::Value;
use snapbox::cmd::{Command, cargo_bin};

struct Run {
    code: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Run {
    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("{}", self.stderr))
    }
}

/// Runs the tool in `folder`, with `line` split at blanks.
fn run_in(folder: &Path, line: &str) -> Run {
    let command = Command::new(cargo_bin!("npu-config")).current_dir(folder);
    let output = command
        .args(line.split_whitespace())
        .output()
        .expect("the tool starts");
    Run {
        code: output.status.code(),
        stdout: String::from_utf8_lossy(&output.stdout).into(),
        stderr: String::from_utf8_lossy(&output.stderr).into(),
    }
}

/// Runs the tool beside its samples.
fn run(line: &str) -> Run {
    run_in(
        &Path::new(env!("CARGO_MANIFEST_DIR")).join("samples/npu-config"),
        line,
    )
}
