#![doc = include_str!("../README.md")]

use std::fs::File;
use std::io::{self, Read, Seek};
use std::process::{Child, Command, Output, Stdio};
use std::time::Duration;

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};
use wait_timeout::ChildExt;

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
    let mut child = command.spawn().map_err(Error::NotStarted)?;
    if let Some(limit) = limit
        && child.wait_timeout(limit)?.is_none()
    {
        stop(&mut child)?;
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

/// Many tools are scripts whose child does the work, so the whole tree has to go. A process group
/// would do that too, but would hide the tool from the user's Ctrl-C.
fn stop(child: &mut Child) -> io::Result<()> {
    if let Ok(mut system) = System::new() {
        let details = ProcessRefreshKind::nothing().without_tasks();
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, details);
        kill_descendants(&system, Pid::from_u32(child.id()));
    }
    child.kill()?;
    child.wait().map(drop)
}

fn kill_descendants(system: &System, parent: Pid) {
    let processes = system.processes().values();
    for child in processes.filter(|process| process.parent() == Some(parent)) {
        child.kill();
        kill_descendants(system, child.pid());
    }
}
