#![doc = include_str!("../README.md")]

mod child;
pub mod installed;

use std::fs::File;
use std::io::{self, Read, Seek};
use std::process::{Command, Output, Stdio};
use std::time::Duration;

use wait_timeout::ChildExt;

pub use child::Child;

/// How much is kept from the start of each stream. A compiler can dump any amount after an error.
const MAX_OUTPUT_BYTES: u64 = 64 << 20;

/// Why there is no exit status. Callers word these for their own tool.
#[derive(Debug)]
pub enum Error {
    /// The program could not be started.
    NotStarted(io::Error),
    /// It ran past this limit, and was stopped.
    TimedOut(Duration),
    /// It could not be waited for, or its output could not be kept in a temporary file.
    Io(io::Error),
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

/// Runs `command` with no input until it ends, or for at most `limit`.
///
/// # Errors
/// See [`Error`]. A failure of the tool itself is in the output's status.
pub fn run(command: &mut Command, limit: Option<Duration>) -> Result<Output, Error> {
    // A file never fills up and blocks the tool, as a pipe would.
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    command
        .stdin(Stdio::null())
        .stdout(stdout.try_clone()?)
        .stderr(stderr.try_clone()?);
    let mut child = Child::spawn(command).map_err(Error::NotStarted)?;
    if let Some(limit) = limit
        && child.wait_timeout(limit)?.is_none()
    {
        return Err(Error::TimedOut(limit));
    }
    Ok(Output {
        status: child.wait()?,
        stdout: contents(stdout)?,
        stderr: contents(stderr)?,
    })
}

fn contents(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}
