//! A child process that cannot outlive its owner.

use std::io;
use std::ops::{Deref, DerefMut};
use std::process::{self, Command};

/// A child process that ends, together with its descendants, when it is dropped or when this process
/// dies, even by SIGKILL. It derefs to [`std::process::Child`].
///
/// The child runs in a process group of its own, so Ctrl-C reaches it only by ending this process.
/// A descendant that leaves the group, as a daemon does, runs on. On systems other than Unix only the
/// child itself is ended, and only on drop.
#[derive(Debug)]
pub struct Child {
    process: process::Child,
    watchdog: Option<Watchdog>,
}

impl Child {
    /// Starts `command`.
    ///
    /// # Errors
    /// If it cannot be started.
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        let watchdog = Watchdog::over(command)?;
        let process = command.spawn()?;
        Ok(Self { process, watchdog })
    }

    /// Ends the child and its descendants now. [`wait`](process::Child::wait) still gives its status.
    pub fn end(&mut self) {
        self.watchdog = None;
        // These fail only if there is nothing left to end.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.end();
    }
}

impl Deref for Child {
    type Target = process::Child;

    fn deref(&self) -> &Self::Target {
        &self.process
    }
}

impl DerefMut for Child {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.process
    }
}

/// A shell that leads the child's process group, and kills the group when its input closes.
///
/// No handler runs on SIGKILL, but the system does close a dead process's pipes. Linux's
/// `PR_SET_PDEATHSIG` would not do: it misses grandchildren, and many tools are wrapper scripts.
#[derive(Debug)]
struct Watchdog(process::Child);

impl Watchdog {
    #[cfg(unix)]
    fn over(command: &mut Command) -> io::Result<Option<Self>> {
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;

        // A wrapper script may signal its whole group as it exits, and the watchdog must survive that.
        let shell = Command::new("/bin/sh")
            .args(["-c", "trap '' HUP INT TERM; read -r _; kill -s KILL 0"])
            .env_clear()
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .map_err(|cause| io::Error::other(format!("cannot start /bin/sh: {cause}")))?;
        command.process_group(shell.id().cast_signed());
        Ok(Some(Self(shell)))
    }

    #[cfg(not(unix))]
    fn over(_: &mut Command) -> io::Result<Option<Self>> {
        Ok(None)
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        // Waiting closes the shell's input first.
        let _ = self.0.wait();
    }
}
