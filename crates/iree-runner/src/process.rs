//! What it means when one of IREE's tools ends as it did.

use std::io;
use std::process::{Command, ExitStatus};
use std::time::Duration;

use crate::{Error, Failure};

const MAX_MESSAGE_CHARS: usize = 200;

/// Gives what the tool printed on both streams, or how it failed.
pub(crate) fn run(
    command: &mut Command,
    limit: Duration,
) -> Result<Result<String, Failure>, Error> {
    use timed_process::Error::{Io, NotStarted, TimedOut};

    let ended = match timed_process::run(command, Some(limit)) {
        Ok(ended) => ended,
        Err(TimedOut(limit)) => return Ok(Err(Failure::TimedOut(limit))),
        Err(NotStarted(error)) if error.kind() == io::ErrorKind::NotFound => {
            let tool = command.get_program().display().to_string();
            return Err(Error::NotInstalled { tool });
        }
        Err(NotStarted(error) | Io(error)) => return Err(error.into()),
    };
    let output = String::from_utf8_lossy(&[ended.stderr, ended.stdout].concat()).into_owned();
    Ok(if ended.status.success() {
        Ok(output)
    } else if has_crashed(ended.status) {
        Err(Failure::Crashed(message(&output, ended.status)))
    } else {
        Err(Failure::Refused(message(&output, ended.status)))
    })
}

/// A script passes on its child's death by a signal as a code above 128. Windows has negative ones.
fn has_crashed(status: ExitStatus) -> bool {
    status.code().is_none_or(|code| !(0..=128).contains(&code))
}

/// The first error that the tool printed, less its place in a scratch file.
fn message(output: &str, status: ExitStatus) -> String {
    let error = output
        .lines()
        .find_map(|line| Some(line.split_once("error: ")?.1));
    let Some(line) = error.or_else(|| output.lines().find(|line| !line.trim().is_empty())) else {
        return status.to_string();
    };
    let start: String = line.trim().chars().take(MAX_MESSAGE_CHARS).collect();
    plain_text::printable(start).to_string()
}
