//! One Python process.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom};
use std::path::Path;
use std::process::{ChildStdin, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use timed_process::Child;

use super::protocol::{Reply, Request};
use crate::{Deadline, Failure};

/// Puts the package's folder on the path, in place of the working directory.
const LAUNCH: &str =
    "import sys; sys.path[:] = [sys.argv[1], *filter(None, sys.path)]; import op_worker.__main__";
const KERNEL_CACHE: &str = "TORCHINDUCTOR_CACHE_DIR";
const POLL: Duration = Duration::from_millis(50);

/// A worker's process. It ends, with every process that it started, on drop or when this one dies.
#[derive(Debug)]
pub(super) struct Process {
    child: Child,
    requests: BufWriter<ChildStdin>,
    replies: Receiver<Reply>,
    /// Everything that it has printed.
    log: File,
    is_lost: bool,
}

impl Process {
    /// `service` is the module that answers the requests.
    pub(super) fn spawn(python: &Path, folder: &Path, service: &str) -> io::Result<Self> {
        let log = tempfile::tempfile()?;
        let mut command = Command::new(python);
        command.args(["-c", LAUNCH]).arg(folder).arg(service);
        // Kernels that an earlier run built must not stand in for today's C++ compiler and headers.
        if std::env::var_os(KERNEL_CACHE).is_none() {
            command.env(KERNEL_CACHE, folder.join("kernels"));
        }
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(log.try_clone()?);
        let mut child = Child::spawn(&mut command)?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (stdin, stdout) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        let (sender, replies) = mpsc::channel();
        thread::spawn(move || {
            let mut pipe = BufReader::new(stdout);
            while Reply::read(&mut pipe).is_ok_and(|reply| sender.send(reply).is_ok()) {}
        });
        Ok(Self {
            child,
            requests: BufWriter::new(stdin),
            replies,
            log,
            is_lost: false,
        })
    }

    /// Whether it has crashed or hung, and so can take no further request.
    pub(super) fn is_lost(&self) -> bool {
        self.is_lost
    }

    pub(super) fn ask(&mut self, request: &Request, deadline: &Deadline) -> Result<Reply, Failure> {
        let reply = match request.write(&mut self.requests) {
            Ok(()) => self.wait(deadline),
            Err(_) => Err(self.crash()),
        };
        self.is_lost = reply.is_err();
        reply?.checked(request)
    }

    fn wait(&mut self, deadline: &Deadline) -> Result<Reply, Failure> {
        loop {
            deadline.check()?;
            match self.replies.recv_timeout(POLL) {
                Ok(reply) => return Ok(reply),
                // A child of its own may keep the pipe open after it has died.
                Err(RecvTimeoutError::Timeout) if matches!(self.child.try_wait(), Ok(None)) => {}
                Err(_) => return Err(self.crash()),
            }
        }
    }

    fn crash(&mut self) -> Failure {
        // Its pipe closes a moment before its status can be read.
        let status = (0..100).find_map(|_| {
            thread::sleep(POLL);
            self.child.try_wait().ok().flatten()
        });
        self.child.end();
        let ending = status.map_or("stopped answering".to_owned(), ending);
        let words = self.last_line().unwrap_or_default();
        Failure::new(Failure::CRASH, format_args!("the worker {ending}{words}"))
    }

    fn last_line(&mut self) -> io::Result<String> {
        let length = self.log.metadata()?.len();
        self.log
            .seek(SeekFrom::Start(length.saturating_sub(1000)))?;
        let mut tail = Vec::new();
        self.log.read_to_end(&mut tail)?;
        let tail = String::from_utf8_lossy(&tail);
        let last = tail.lines().map(str::trim).rfind(|line| !line.is_empty());
        Ok(last.map_or(String::new(), |line| format!("; it last printed: {line}")))
    }
}

fn ending(status: ExitStatus) -> String {
    #[cfg(unix)]
    if std::os::unix::process::ExitStatusExt::signal(&status) == Some(9) {
        return "was killed (SIGKILL), most likely for being out of memory".to_owned();
    }
    format!("ended with {status}")
}
