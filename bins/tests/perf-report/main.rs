//! `perf-report`, run as users run it.
#![cfg(test)]

mod ancestors;
#[cfg(unix)]
mod browser;
mod cases;
mod check;
mod formats;
#[cfg(unix)]
mod help;
mod history;
#[cfg(target_os = "linux")]
mod limits;
mod profiles;
mod readers;
mod tools;
#[cfg(target_os = "linux")]
mod writing;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::Value;
use tempfile::TempDir;
use test_support::Run;

const TOOL: &str = env!("CARGO_BIN_EXE_perf-report");
const RATE: &str = "AVG DEVICE KERNEL SAMPLES/S";

/// An empty working directory, with no repository and no CI variable.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn command(&self, args: &[&str]) -> Command {
        command(self.0.path(), args)
    }

    fn run_args(&self, args: &[&str]) -> Run {
        self.command(args).output().unwrap().into()
    }

    /// Runs `tool`, which is confined in some way, with `words`.
    fn run_under(&self, mut tool: Command, words: &str) -> Run {
        let tool = tool.args(words.split(' ')).current_dir(self.0.path());
        tool.output().unwrap().into()
    }

    /// Runs the tool with `words`, which are split at spaces.
    fn run(&self, words: &str) -> Run {
        self.run_args(&words.split(' ').collect::<Vec<_>>())
    }
}

fn command(folder: &Path, args: &[&str]) -> Command {
    let mut command = Command::new(TOOL);
    command.args(args).current_dir(folder).env_clear();
    command.env("PATH", env::var_os("PATH").unwrap_or_default());
    command.env("GIT_CEILING_DIRECTORIES", folder.parent().unwrap());
    command
}

fn samples() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("samples/perf-report")
}

/// Runs the tool among the samples.
fn on_samples(words: &str) -> Run {
    command(&samples(), &words.split(' ').collect::<Vec<_>>())
        .output()
        .unwrap()
        .into()
}

fn data(relative: &str) -> String {
    test_support::data(&format!("perf-report/{relative}"))
        .display()
        .to_string()
}

/// A shard whose rate should be from 90 to 110.
fn shard(model: &str, rate: &str) -> String {
    format!(
        "Model, Setting, Batch, {RATE}, Lower Threshold {RATE}, Upper Threshold {RATE}\n{model}, s, 1, {rate}, 90, 110"
    )
}

/// One field of each object in `list`, as text.
fn column<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| item[field].as_str().unwrap_or("null"))
        .collect()
}
