//! Watching the processes that a tool under test has started.

use std::fs;
use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

/// Returns as soon as `holds` is true.
///
/// # Panics
/// If that takes over a minute. The message says `what` was waited for.
#[track_caller]
pub fn wait_until(what: &str, holds: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !holds() {
        assert!(Instant::now() < deadline, "waited in vain until {what}");
        sleep(Duration::from_millis(10));
    }
}

/// Sends the `signal`, such as `TERM`, to the process `id`.
///
/// # Panics
/// If there is no such process.
pub fn send_signal(signal: &str, id: u32) {
    let kill = format!("kill -s {signal} {id}");
    let status = Command::new("sh").args(["-c", &kill]).status();
    assert!(status.is_ok_and(|it| it.success()), "{kill}");
}

/// How many of the processes whose `ids` are listed, with white space between them, still run. A
/// zombie has ended, although nobody may ever wait for it.
pub fn count_running(ids: &str) -> usize {
    let status = |id| fs::read_to_string(format!("/proc/{id}/stat"));
    let is_running = |id| status(id).is_ok_and(|it| !it.contains(") Z "));
    ids.split_whitespace().filter(|&id| is_running(id)).count()
}
