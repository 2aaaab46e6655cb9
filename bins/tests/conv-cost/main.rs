//! The `conv-cost` tool, run as a process.

mod compare;
mod exporter;
mod trace;
mod with_data;

use std::path::{Path, PathBuf};

use serde_json::Value;
use snapbox::cmd::{Command, cargo_bin};

/// What a run printed.
struct Printed {
    out: String,
    err: String,
}

impl Printed {
    fn json(&self) -> Value {
        serde_json::from_str(&self.out).expect("one JSON document")
    }
}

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
fn run(command: Command, code: i32) -> Printed {
    let finished = command.assert().code(code);
    let output = finished.get_output();
    let [out, err] =
        [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
    Printed { out, err }
}

#[test]
fn help_ends_in_examples_and_there_is_a_version() {
    for args in ["--help", "compare --help", "trace --help"] {
        let help = run(tool(&samples(), args), 0).out;
        let last = help.trim_end().rsplit("\n\n").next().unwrap();
        assert!(last.starts_with("Examples:"), "{help}");
    }
    let version = run(tool(&samples(), "--version"), 0).out;
    assert_eq!(
        version.trim(),
        concat!("conv-cost ", env!("CARGO_PKG_VERSION"))
    );
}
