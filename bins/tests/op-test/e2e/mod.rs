//! `op-test e2e` and `op-test shrink`.

mod ascend;
mod chains;
mod compiled;
mod files;
mod known;
mod outputs;
mod running;
mod runtimes;
mod shrinking;
mod tables;
mod tensorflow;
mod verdicts;
mod with_data;

use std::collections::HashMap;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use serde_json::Value;
use tempfile::TempDir;
use test_support::Run;

const TOOL: &str = env!("CARGO_BIN_EXE_op-test");
const HEADER: &str =
    "testcase_name|api_name|tensor_view_shapes|tensor_dtypes|attributes|input_data_ranges";
const FAULTS: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/tests/op-test/python/faults.py"
);

/// A working directory with the table `t.csv`.
struct Suite(TempDir);

impl Suite {
    fn new(rows: &[&str]) -> Self {
        Self::of_text(&format!("{HEADER}\n{}\n", rows.join("\n")))
    }

    fn of_text(table: &str) -> Self {
        let suite = Self(TempDir::new().unwrap());
        fs::write(suite.path("t.csv"), table).unwrap();
        suite
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// In `options`, FAULTS stands for the plugin of that name.
    fn command(&self, verb: &str, options: &str) -> Command {
        self.under(Command::new(TOOL), verb, options)
    }

    /// The same, where `command` starts the tool.
    fn under(&self, mut command: Command, verb: &str, options: &str) -> Command {
        command.args([verb, "-i", "t.csv", "--backend", "cpu", "--format", "json"]);
        command.args(
            options
                .split_whitespace()
                .map(|word| word.replace("FAULTS", FAULTS)),
        );
        command.current_dir(self.0.path());
        command
    }

    fn e2e(&self, options: &str) -> Run {
        self.command("e2e", options).output().unwrap().into()
    }

    /// Runs the tool on the Python that the variable `python` names.
    fn in_python(&self, python: &str, verb: &str, options: &str) -> Run {
        let mut command = self.command(verb, options);
        command.env("OP_TEST_PYTHON", env::var_os(python).expect(python));
        command.output().unwrap().into()
    }

    /// Runs the reproducer of the case `name` in such a Python.
    fn script(&self, python: &str, name: &str) -> Run {
        let mut command = Command::new(env::var_os(python).expect(python));
        command.arg(format!("reproducers/{name}.py"));
        command.current_dir(self.0.path()).output().unwrap().into()
    }

    fn results(&self) -> Vec<HashMap<String, String>> {
        let mut reader = csv::Reader::from_path(self.path("t_result.csv")).unwrap();
        reader.deserialize().map(Result::unwrap).collect()
    }
}

fn cases(run: &Run) -> Vec<Value> {
    run.json()["cases"].as_array().unwrap().clone()
}

fn case(run: &Run, name: &str) -> Value {
    cases(run)
        .into_iter()
        .find(|case| case["testcase_name"] == name)
        .unwrap()
}

/// For each case by name, the reason of its first error, or else each leg's reason or status.
fn verdicts(run: &Run) -> Vec<String> {
    let word = |reason: &Value, of: &Value| {
        reason
            .as_str()
            .or(of["status"].as_str())
            .unwrap()
            .to_owned()
    };
    let line = |case: &Value| {
        let legs = case["legs"].as_array().into_iter().flatten();
        let mut words: Vec<_> = legs
            .map(|leg| word(&leg["failure"]["reason"], leg))
            .collect();
        if words.is_empty() {
            words.push(word(&case["errors"][0]["reason"], case));
        }
        format!(
            "{} {}",
            case["testcase_name"].as_str().unwrap(),
            words.join(" ")
        )
    };
    let mut lines: Vec<_> = cases(run).iter().map(line).collect();
    lines.sort();
    lines
}
