//! One Python process.

use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use itertools::Itertools;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::Failure;
use crate::wire::Reply;

macro_rules! modules {
    ($($name:literal)+) => {
        &[$((concat!($name, ".py"), include_str!(concat!("../op_worker/", $name, ".py")))),+]
    };
}

const MODULES: &[(&str, &str)] = modules!(
    "__init__" "__main__" "ascend" "binding" "case" "limits" "operators" "outputs" "plugins"
    "program" "service" "tensors" "timing" "wire"
);
/// Puts the package's folder on the path, in place of the working directory.
const LAUNCH: &str =
    "import sys; sys.path[:] = [sys.argv[1], *filter(None, sys.path)]; import op_worker.__main__";
pub(crate) const POLL: Duration = Duration::from_millis(50);

/// Writes the worker's source to a folder that lasts as long as the value.
pub(crate) fn unpack_worker() -> io::Result<TempDir> {
    let folder = TempDir::with_prefix("op-test-")?;
    let package = folder.path().join("op_worker");
    fs::create_dir(&package)?;
    for (name, source) in MODULES {
        fs::write(package.join(name), source)?;
    }
    Ok(folder)
}

/// When to stop waiting for a worker.
#[derive(Clone, Copy)]
pub(crate) struct Patience<'a> {
    pub(crate) since: Instant,
    pub(crate) limit: Duration,
    pub(crate) stop: &'a AtomicBool,
}

/// A worker. Dropping it ends it, with every process that it started.
#[derive(Debug)]
pub(crate) struct Process {
    child: Child,
    requests: BufWriter<ChildStdin>,
    replies: Receiver<Reply>,
    /// All that it printed.
    log: File,
    is_alive: bool,
}

impl Process {
    pub(crate) fn spawn(python: &Path, folder: &Path) -> io::Result<Self> {
        let log = tempfile::tempfile()?;
        let mut command = Command::new(python);
        command.args(["-c", LAUNCH]).arg(folder);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(log.try_clone()?);
        // In a group of its own, Ctrl-C does not reach it, and its compilers can be ended with it.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child = command.spawn()?;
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
            is_alive: true,
        })
    }

    pub(crate) fn is_alive(&self) -> bool {
        self.is_alive
    }

    /// Sends a request and waits. An exception that has no reason of its own gets `reason`.
    pub(crate) fn ask(
        &mut self,
        request: Value,
        blobs: Option<&[&[u8]]>,
        reason: &str,
        patience: Patience,
    ) -> Result<Reply, Failure> {
        if !self.is_alive {
            return Err(Failure::new(
                "NOT_RUN",
                "the worker ended in an earlier leg",
            ));
        }
        if self.send(request, blobs).is_err() {
            return Err(self.crash());
        }
        let mut reply = self.wait(patience)?;
        if reply.head["error"].is_null() {
            return Ok(reply);
        }
        if reply.head["error"]["reason"].is_null() {
            reply.head["error"]["reason"] = json!(reason);
        }
        Err(reply.field("error")?)
    }

    fn send(&mut self, mut request: Value, blobs: Option<&[&[u8]]>) -> io::Result<()> {
        if let Some(blobs) = blobs {
            request["blobs"] = blobs.iter().map(|blob| blob.len()).collect();
        }
        writeln!(self.requests, "{request}")?;
        for blob in blobs.unwrap_or_default() {
            self.requests.write_all(blob)?;
        }
        self.requests.flush()
    }

    fn wait(&mut self, patience: Patience) -> Result<Reply, Failure> {
        let failure = loop {
            if patience.stop.load(Ordering::Relaxed) {
                break Failure::new("NOT_RUN", "the run was interrupted");
            }
            match self.replies.recv_timeout(POLL) {
                Ok(reply) => return Ok(reply),
                // A child of its own may keep the pipe open after it has died.
                Err(RecvTimeoutError::Timeout) if matches!(self.child.try_wait(), Ok(None)) => {}
                Err(_) => return Err(self.crash()),
            }
            if patience.since.elapsed() > patience.limit {
                let seconds = patience.limit.as_secs_f64();
                break Failure::new("TIMEOUT", format_args!("no answer within {seconds} s"));
            }
        };
        self.end();
        Err(failure)
    }

    fn crash(&mut self) -> Failure {
        // Its pipe closes a moment before its status can be read.
        let status = (0..100).find_map(|_| {
            thread::sleep(POLL);
            self.child.try_wait().ok().flatten()
        });
        self.end();
        let ending = status.map_or("stopped answering".to_owned(), ending);
        let words = self.last_words().unwrap_or_default();
        Failure::new("PROFILE_CRASH", format_args!("the worker {ending}{words}"))
    }

    fn last_words(&mut self) -> io::Result<String> {
        let length = self.log.metadata()?.len();
        self.log
            .seek(SeekFrom::Start(length.saturating_sub(1000)))?;
        let mut tail = Vec::new();
        self.log.read_to_end(&mut tail)?;
        let tail = String::from_utf8_lossy(&tail);
        let lines = tail.lines().map(str::trim).filter(|line| !line.is_empty());
        Ok(lines
            .tail(1)
            .map(|line| format!("; it last printed: {line}"))
            .collect())
    }

    fn end(&mut self) {
        if !std::mem::take(&mut self.is_alive) {
            return;
        }
        // Each of these fails only if there is nothing left to end.
        #[cfg(unix)]
        {
            use rustix::process::{Pid, Signal, kill_process_group};
            let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        }
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end();
    }
}

fn ending(status: ExitStatus) -> String {
    #[cfg(unix)]
    if std::os::unix::process::ExitStatusExt::signal(&status) == Some(9) {
        return "was killed (SIGKILL), most likely for being out of memory".to_owned();
    }
    format!("ended with {status}")
}
