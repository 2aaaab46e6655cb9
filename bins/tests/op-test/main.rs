//! The `op-test` tool, run as a user runs it.

#![cfg(test)]

mod explain;
mod with_data;

use snapbox::cmd::Command;

/// How a run ended.
struct Run {
    code: i32,
    out: String,
    err: String,
}

impl Run {
    fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.out).unwrap()
    }
}

fn run<'a>(arguments: impl IntoIterator<Item = &'a str>) -> Run {
    let command = Command::new(env!("CARGO_BIN_EXE_op-test")).args(arguments);
    let done = command.output().unwrap();
    Run {
        code: done.status.code().unwrap(),
        out: String::from_utf8(done.stdout).unwrap(),
        err: String::from_utf8(done.stderr).unwrap(),
    }
}
