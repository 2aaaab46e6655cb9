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
    let (to_stdout, stdout) = log()?;
    let (to_stderr, stderr) = log()?;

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

/// Two handles on a file for what the program prints. A pipe would fill up and block it.
fn log() -> Result<(File, File), Error> {
    let handles = tempfile::tempfile().and_then(|file| Ok((file.try_clone()?, file)));
    handles.map_err(Error::io("make a temporary file"))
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
