//! Running a tool that may crash or hang.

use std::io::{self, Read, Seek};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};
use wait_timeout::ChildExt;

use crate::{Error, Failure};

/// Only the start of a tool's output is read. A compiler can dump megabytes of IR after an error.
const MAX_OUTPUT_BYTES: u64 = 64 << 10;
const MAX_MESSAGE_CHARS: usize = 200;

/// Gives what the tool printed on both streams, or how it failed.
pub(crate) fn run(
    command: &mut Command,
    limit: Duration,
) -> Result<Result<String, Failure>, Error> {
    // A file never fills up and blocks the tool, as a pipe would.
    let mut log = tempfile::tempfile()?;
    command
        .stdin(Stdio::null())
        .stdout(log.try_clone()?)
        .stderr(log.try_clone()?);
    let mut child = command.spawn().map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => Error::NotInstalled {
            tool: command.get_program().display().to_string(),
        },
        _ => error.into(),
    })?;
    let Some(status) = child.wait_timeout(limit)? else {
        stop(&mut child)?;
        return Ok(Err(Failure::TimedOut(limit)));
    };

    let mut output = Vec::new();
    log.rewind()?;
    log.take(MAX_OUTPUT_BYTES).read_to_end(&mut output)?;
    let output = String::from_utf8_lossy(&output).into_owned();
    Ok(if status.success() {
        Ok(output)
    } else if has_crashed(status) {
        Err(Failure::Crashed(message(&output, status)))
    } else {
        Err(Failure::Refused(message(&output, status)))
    })
}

/// The tools from PyPI are Python scripts whose child does the work, so the whole tree has to go. A
/// process group would do that too, but would hide the tool from the user's Ctrl-C.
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
    let printable = line.trim().chars().filter(|c| !c.is_control());
    printable.take(MAX_MESSAGE_CHARS).collect()
}
