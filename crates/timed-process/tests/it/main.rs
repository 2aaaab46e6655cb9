//! Shell scripts stand in for the tools.
#![cfg(test)]
#![cfg(unix)]

use std::io::{BufRead, BufReader, Read};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, thread};

use timed_process::{Child, Error, run};

fn script(text: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", text]);
    command
}

#[test]
fn more_output_than_a_pipe_holds_is_kept() {
    let mut tool = script("head -c 200000 /dev/zero; echo oops >&2; exit 3");
    let output = run(&mut tool, Some(Duration::from_secs(600))).unwrap();
    assert_eq!(output.status.code(), Some(3));
    assert_eq!(
        (output.stdout.len(), &*output.stderr),
        (200_000, &b"oops\n"[..])
    );
}

#[test]
fn a_hang_and_a_missing_program_are_told_apart() {
    let hung = run(
        &mut script("sleep 600; true"),
        Some(Duration::from_millis(50)),
    );
    assert!(matches!(hung, Err(Error::TimedOut(_))), "{hung:?}");
    let missing = run(&mut Command::new("no-such-program"), None);
    assert!(matches!(missing, Err(Error::NotStarted(_))), "{missing:?}");
}

/// Starts a child and a grandchild that share `stdout`, and waits for ever.
fn family(stdout: impl Into<Stdio>) -> Child {
    Child::spawn(script("(sleep 600 &); echo started; sleep 600").stdout(stdout)).unwrap()
}

/// The pipe ends only when every process that holds it has.
fn assert_ends_after(pipe: impl Read + Send + 'static, stop: impl FnOnce()) {
    let mut lines = BufReader::new(pipe).lines();
    assert!(lines.any(|line| line.unwrap().ends_with("started")));
    stop();
    let (sender, ended) = mpsc::channel();
    thread::spawn(move || sender.send(lines.count()));
    ended.recv_timeout(Duration::from_secs(120)).unwrap();
}

#[test]
fn descendants_end_on_drop() {
    let mut child = family(Stdio::piped());
    assert_ends_after(child.stdout.take().unwrap(), || drop(child));
}

#[test]
fn descendants_end_when_their_owner_is_killed() {
    const AS_OWNER: &str = "TIMED_PROCESS_OWNER";
    if env::var_os(AS_OWNER).is_some() {
        family(Stdio::inherit()).wait().unwrap();
        return;
    }
    let mut owner = Command::new(env::current_exe().unwrap())
        .args(["--exact", "descendants_end_when_their_owner_is_killed"])
        .env(AS_OWNER, "1")
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    assert_ends_after(owner.stdout.take().unwrap(), || owner.kill().unwrap());
    owner.wait().unwrap();
}
