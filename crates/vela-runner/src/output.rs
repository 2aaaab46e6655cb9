//! The few lines that matter in all that Vela prints.

use std::process::{ExitStatus, Output};

use crate::Error;

const MAX_MESSAGE_CHARS: usize = 300;

pub(crate) struct VelaOutput {
    status: ExitStatus,
    pub(crate) stdout: String,
    stderr: String,
}

impl From<Output> for VelaOutput {
    fn from(output: Output) -> Self {
        Self {
            status: output.status,
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }
}

impl VelaOutput {
    /// The answer to `--version`, or what came instead.
    pub(crate) fn version(&self) -> Result<String, String> {
        let line = self.stdout.trim().lines().last().unwrap_or_default();
        let is_version = line.starts_with(|c: char| c.is_ascii_digit()) && !line.contains(' ');
        match self.status.success() && is_version {
            true => Ok(one_line(line)),
            false => Err(self.cause()),
        }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        match self.status.success() {
            true => Ok(()),
            // Vela says this and then crashes.
            false if self.stdout.contains("Failed to load TfLite model") => Err(Error::Damaged),
            false if self.stderr.contains("TOSA FB Reader error") => Err(Error::Damaged),
            false => Err(Error::Failed(self.cause())),
        }
    }

    /// The file that `--list-configs` has read.
    pub(crate) fn listed_path(&self) -> Option<&str> {
        let mut lines = self.stdout.lines();
        lines.find_map(|it| {
            it.strip_prefix("Configurations defined in ")?
                .strip_suffix(':')
        })
    }

    /// The first reason that Vela gives for leaving an operator to the CPU.
    pub(crate) fn unsupported(&self) -> Option<String> {
        let mut lines = self.stdout.lines();
        lines
            .find_map(|line| line.trim().strip_prefix("Reason:"))
            .map(one_line)
    }

    /// The exception at the end of the last traceback, or else the last thing said.
    fn cause(&self) -> String {
        let frames = self
            .stderr
            .rsplit_once("Traceback (most recent call last):\n");
        let exception = frames.and_then(|(_, rest)| rest.lines().find(|it| !it.starts_with(' ')));
        let last = || {
            let mut lines = self.stdout.lines().chain(self.stderr.lines());
            lines.rfind(|line| !line.trim().is_empty() && !line.starts_with("Warning"))
        };
        match (exception, last()) {
            (Some(line), _) => one_line(line.trim_start_matches("ethosu.vela.errors.")),
            (None, Some(line)) => format!("{} ({})", one_line(line), self.status),
            (None, None) => format!("no message ({})", self.status),
        }
    }
}

fn one_line(line: &str) -> String {
    let start = String::from_iter(line.trim().chars().take(MAX_MESSAGE_CHARS));
    plain_text::printable(start).to_string()
}
