//! Running a program that may never end.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::process::{Child, Command, Output, Stdio};
use std::time::Duration;

use wait_timeout::ChildExt;

use crate::Error;
use crate::output::Printed;

pub(crate) fn run(
    program: &Path,
    arguments: impl IntoIterator<Item = OsString>,
    limit: Duration,
) -> Result<Printed, Error> {
    // A file never fills up and blocks the program, as a pipe would.
    let log = || tempfile::tempfile().and_then(|file| Ok((file.try_clone()?, file)));
    let logs = log().and_then(|first| Ok([first, log()?]));
    let [(to_stdout, stdout), (to_stderr, stderr)] =
        logs.map_err(Error::io("make a temporary file"))?;

    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::null());
    let child = command.stdout(to_stdout).stderr(to_stderr).spawn();
    let child = child.map_err(|reason| Error::NotInstalled {
        program: program.display().to_string(),
        reason,
    })?;
    let output = finish(child, stdout, stderr, limit).map_err(Error::io("wait for Vela"))?;
    output.map(Printed::from).ok_or(Error::TimedOut(limit))
}

/// None if `child` had to be stopped. Vela starts no processes of its own.
fn finish(
    mut child: Child,
    stdout: File,
    stderr: File,
    limit: Duration,
) -> io::Result<Option<Output>> {
    let Some(status) = child.wait_timeout(limit)? else {
        child.kill()?;
        return child.wait().map(|_| None);
    };
    Ok(Some(Output {
        status,
        stdout: contents(stdout)?,
        stderr: contents(stderr)?,
    }))
}

fn contents(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}
