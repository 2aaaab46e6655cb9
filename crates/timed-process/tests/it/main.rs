//! Shell scripts stand in for the tools.
#![cfg(unix)]

use std::process::Command;
use std::time::Duration;

use timed_process::{Error, run};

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
