//! A working directory that knows nothing of the machine: no repository, identity or CI variable.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use tempfile::TempDir;
use test_support::Run;

pub(crate) const DEVICE: &str = env!("CARGO_BIN_EXE_merge-device-perf-results");
pub(crate) const END_TO_END: &str = env!("CARGO_BIN_EXE_merge-perf-results");
pub(crate) const DEVICE_REPORT: &str = "Models_Device_Perf_2026_03_14.csv";
pub(crate) const END_TO_END_REPORT: &str = "Models_Perf_2026_03_14.csv";

pub(crate) struct Sandbox {
    root: TempDir,
    /// The working directory, at first `repo/work` below the root.
    pub(crate) work: PathBuf,
    pub(crate) env: BTreeMap<String, String>,
}

impl Sandbox {
    pub(crate) fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        let work = root.path().join("repo/work");
        fs::create_dir_all(&work).unwrap();
        let env = BTreeMap::new();
        let mut sandbox = Self { root, work, env };
        sandbox.set("PERF_REPORT_DATE", "2026_03_14");
        sandbox
    }

    /// With a copy of the samples of the tour.
    pub(crate) fn with_samples() -> Self {
        let sandbox = Self::new();
        let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("samples/perf-report");
        for entry in fs::read_dir(samples).unwrap().map(Result::unwrap) {
            if entry.file_name().to_string_lossy().contains("perf_") {
                fs::copy(entry.path(), sandbox.work.join(entry.file_name())).unwrap();
            }
        }
        sandbox
    }

    pub(crate) fn path(&self, below_root: &str) -> PathBuf {
        self.root.path().join(below_root)
    }

    pub(crate) fn set(&mut self, variable: &str, value: &str) {
        self.env.insert(variable.into(), value.into());
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.work.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.work.join(name)).unwrap()
    }

    /// Every file in the working directory.
    pub(crate) fn files(&self) -> BTreeMap<String, Vec<u8>> {
        let entries = fs::read_dir(&self.work).unwrap().map(Result::unwrap);
        entries
            .filter(|entry| entry.path().is_file())
            .map(|e| {
                (
                    e.file_name().display().to_string(),
                    fs::read(e.path()).unwrap(),
                )
            })
            .collect()
    }

    pub(crate) fn run(&self, program: &str, args: &[&str]) -> Run {
        let mut command = Command::new(program);
        let output = command
            .args(args)
            .current_dir(&self.work)
            .env_clear()
            .env("PATH", env::var_os("PATH").unwrap_or_default())
            .env("GIT_CEILING_DIRECTORIES", self.root.path())
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .envs(&self.env)
            .output()
            .unwrap();
        output.into()
    }

    /// Runs git in the working directory, and gives the line that it prints.
    pub(crate) fn git(&self, words: &str) -> String {
        let words = format!("-c user.name=test -c user.email=test@example.com {words}");
        let git = self.run("git", &words.split(' ').collect::<Vec<_>>());
        assert_eq!(git.code, 0, "{git:?}");
        git.stdout.trim().to_owned()
    }

    /// Makes the parent of the working directory a repository with no commit.
    pub(crate) fn init(&self, branch: &str) {
        self.git(&format!("init -b {branch} .."));
    }

    /// Commits, and gives the id.
    pub(crate) fn commit(&self) -> String {
        self.git("commit --allow-empty -m test");
        self.git("rev-parse HEAD")
    }
}

/// A device shard with a rate and its two thresholds, which are `judged`.
pub(crate) fn device_shard(model: &str, judged: &str) -> String {
    let rate = "AVG DEVICE KERNEL SAMPLES/S";
    let names = format!("{rate}, Lower Threshold {rate}, Upper Threshold {rate}");
    format!("Model, Setting, Batch, {names}\n{model}, s, 1, {judged}")
}

/// An end-to-end shard with a time and its expected value, which are `judged`.
pub(crate) fn end_to_end_shard(model: &str, judged: &str) -> String {
    let names = "Inference Time (sec), Expected Inference Time (sec)";
    format!("Model, Setting, Batch, {names}\n{model}, s, 1, {judged}")
}
