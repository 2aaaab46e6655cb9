//! Running a program that may never end.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Output, Stdio};
use std::time::Duration;

use wait_timeout::ChildExt;

use crate::Error;
use crate::output::Printed;

pub(crate) fn run(
    program: &Path,
    arguments: impl IntoIterator<Item = OsString>,
    limit: Option<Duration>,
) -> Result<Printed, Error> {
    // A file never fills up and blocks the program, as a pipe would.
    let log = || tempfile::tempfile().and_then(|file| Ok((file.try_clone()?, file)));
    let logs = log().and_then(|first| Ok([first, log()?]));
    let [(to_stdout, stdout), (to_stderr, stderr)] =
        logs.map_err(Error::io("make a temporary file"))?;

    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::null());
    let child = command.stdout(to_stdout).stderr(to_stderr).spawn();
    let mut child = child.map_err(|reason| Error::NotInstalled {
        program: program.display().to_string(),
        reason,
    })?;
    let status = wait(&mut child, limit)?;
    let read = |file| contents(file).map_err(Error::io("read what Vela printed"));
    Ok(Printed::from(Output {
        status,
        stdout: read(stdout)?,
        stderr: read(stderr)?,
    }))
}

/// Vela starts no processes of its own, so only `child` is stopped at the limit.
fn wait(child: &mut Child, limit: Option<Duration>) -> Result<ExitStatus, Error> {
    let failed = || Error::io("wait for Vela");
    if let Some(limit) = limit
        && child.wait_timeout(limit).map_err(failed())?.is_none()
    {
        child.kill().and_then(|()| child.wait()).map_err(failed())?;
        return Err(Error::TimedOut(limit));
    }
    child.wait().map_err(failed())
}

fn contents(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}
