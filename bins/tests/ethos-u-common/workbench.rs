//! A folder with the samples of `conv-cost` and `npu-config`, in which either tool can be confined.

#![allow(clippy::unwrap_used, reason = "a failure in a helper fails the test")]

use std::collections::BTreeMap;
use std::fs::{self, File, Permissions};
use std::io::{Write, pipe};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, thread};

use tempfile::TempDir;
use test_support::{Run, capped, on_a_full_disk, unprivileged};

pub(crate) struct Workbench {
    tool: &'static Path,
    folder: TempDir,
}

impl Workbench {
    pub(crate) fn new(tool: &'static Path) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("samples");
        for sample in ["conv-cost", "npu-config"].map(|name| fs::read_dir(samples.join(name))) {
            for file in sample
                .unwrap()
                .map(Result::unwrap)
                .filter(|it| it.path().is_file())
            {
                fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
            }
        }
        let bench = Self { tool, folder };
        bench.write("model.tflite", bench.read("classifier.tflite"));
        bench
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub(crate) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    /// Pads a file with zeros that take no room on the disk.
    pub(crate) fn grow(&self, name: &str, bytes: u64) {
        let file = File::options().append(true).open(self.path(name));
        file.unwrap().set_len(bytes).unwrap();
    }

    fn with_words(&self, mut command: Command, line: &str) -> Command {
        command.current_dir(&self.folder).stdin(Stdio::null());
        command.args(line.split_whitespace());
        command
    }

    fn run(&self, command: Command, line: &str) -> Run {
        self.with_words(command, line).output().unwrap().into()
    }

    /// Runs the tool in so many mebibytes.
    pub(crate) fn within(&self, mebibytes: u32, line: &str) -> Run {
        self.run(capped(self.tool, mebibytes), line)
    }

    /// The same, with `start` and then `filler` for ever on standard input.
    pub(crate) fn flooded(&self, mebibytes: u32, line: &str, start: &[u8], filler: &str) -> Run {
        let (reader, mut writer) = pipe().unwrap();
        let (start, filler) = (start.to_vec(), filler.repeat(1 << 16));
        thread::spawn(move || {
            let mut written = writer.write_all(&start);
            while written.is_ok() {
                written = writer.write_all(filler.as_bytes());
            }
        });
        let mut command = self.with_words(capped(self.tool, mebibytes), line);
        command.stdin(reader).output().unwrap().into()
    }

    /// `line` exits with `code` into a closed pipe, and with an error into a full device.
    pub(crate) fn check_printing(&self, line: &str, code: i32) {
        let into = |stdout: Stdio| {
            let mut command = self.with_words(Command::new(self.tool), line);
            Run::from(command.stdout(stdout).output().unwrap())
        };
        let (_, closed) = pipe().unwrap();
        let run = into(closed.into()).exited_with(code);
        assert!(!run.stderr.contains("pipe"), "{line}: {run:?}");
        let full = File::options().write(true).open("/dev/full").unwrap();
        refused(into(full.into()), "cannot write to standard output");
    }

    /// `line` fails on a full disk and in a read-only folder, and changes no file.
    pub(crate) fn check_writing(&self, line: &str) {
        let files = || {
            let paths = fs::read_dir(&self.folder).unwrap();
            let paths = paths.map(|entry| entry.unwrap().path());
            BTreeMap::from_iter(paths.map(|path| (path.clone(), fs::read(path).ok())))
        };
        let set_mode = |mode| fs::set_permissions(&self.folder, Permissions::from_mode(mode));
        let before = files();
        refused(self.run(on_a_full_disk(self.tool, 0), line), "cannot ");
        set_mode(0o555).unwrap();
        let run = self.run(unprivileged(self.tool), line);
        set_mode(0o755).unwrap();
        refused(run, "cannot write");
        assert!(files() == before, "{line}");
    }

    /// Each command of the examples that end the help of `subcommand`, long and short.
    pub(crate) fn examples(&self, subcommand: &str) -> Vec<String> {
        let [short, long] = ["-h", "--help"].map(|flag| {
            let help = self.run(Command::new(self.tool), &format!("{subcommand} {flag}"));
            let (_, block) = help.stdout.rsplit_once("\nExamples:\n").unwrap();
            Vec::from_iter(block.replace("\\\n", "").lines().map(String::from))
        });
        assert!(!short.is_empty() && short == long, "{subcommand}");
        short
    }

    /// Runs `script` in a shell that finds the tool.
    pub(crate) fn shell(&self, script: &str) -> Run {
        let tools = self.tool.parent().unwrap().display();
        let mut shell = self.with_words(Command::new("sh"), "-c");
        shell.env("PATH", format!("{tools}:{}", env::var("PATH").unwrap()));
        shell.arg(script).output().unwrap().into()
    }
}

/// `run` gave no answer, for `cause`.
#[track_caller]
pub(crate) fn refused(run: Run, cause: &str) {
    let run = run.exited_with(2);
    let mut errors = run.stderr.lines().filter(|it| it.starts_with("error: "));
    assert!(errors.any(|it| it.contains(cause)), "{cause}: {run:?}");
}
