//! Running Vela, which may never end.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use timed_process::Error::{Io, NotStarted, TimedOut};

use crate::Error;
use crate::output::Printed;

pub(crate) fn run(
    program: &Path,
    arguments: impl IntoIterator<Item = OsString>,
    limit: Option<Duration>,
) -> Result<Printed, Error> {
    match timed_process::run(Command::new(program).args(arguments), limit) {
        Ok(output) => Ok(output.into()),
        Err(NotStarted(reason)) => Err(Error::NotInstalled {
            program: program.display().to_string(),
            reason,
        }),
        Err(TimedOut(limit)) => Err(Error::TimedOut(limit)),
        Err(Io(reason)) => Err(Error::io("keep Vela's output in a temporary file")(reason)),
    }
}
