//! Reports past each limit, under a cap on memory; and outputs that cannot be written.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use itertools::Itertools;
use tempfile::{NamedTempFile, TempDir};
use test_support::{Run, capped, on_a_full_disk, unprivileged};

const TOOL: &str = env!("CARGO_BIN_EXE_vulkan-target");
const SAMPLE: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/samples/vulkan-target/workstation.txt"
);

#[track_caller]
fn fails(command: &mut Command, cause: &str) {
    let run = Run::from(command.output().unwrap()).exited_with(2);
    assert!(
        run.stderr.contains(cause) && run.stderr.len() < 2000,
        "{run:?}"
    );
}

fn reading(path: &Path) -> Command {
    let mut command = capped(TOOL, 100);
    command.args(["devices", "--from"]).arg(path);
    command
}

#[test]
fn huge_and_endless_reports() {
    let huge = NamedTempFile::new().unwrap();
    huge.as_file().set_len(1 << 40).unwrap();
    let cause = "expected at most 16777216 bytes";
    fails(&mut reading(huge.path()), cause);
    fails(
        reading("-".as_ref()).stdin(File::open("/dev/zero").unwrap()),
        cause,
    );
}

#[test]
fn reports_that_hold_too_much() {
    let saved =
        |devices: &str| format!(r#"{{"vulkan_target_devices": 1, "devices": [{devices}]}}"#);
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    let named = |name: &str| format!(r#"{{"deviceName": {name}}}"#);
    let sets = (0..4097).map(|set| format!(r#""{set}": {{}}"#)).join(",");
    for (report, cause) in [
        (
            (0..257)
                .map(|it| format!("GPU{it}:\ndeviceName = a\n"))
                .join(""),
            "at most 256 devices",
        ),
        (
            saved(&vec![named("\"a\""); 257].join(",")),
            "at most 256 devices",
        ),
        (saved(&named("\"a\"")).repeat(257), "at most 256 devices"),
        (
            format!("GPU0:\ndeviceName = {}", "a".repeat(1 << 20)),
            "at most 256 characters",
        ),
        (format!("GPU{}:\ndeviceName = a", u32::MAX), "expected GPU0"),
        (saved(&named(&nested(125))), "text of at most"),
        (saved(&named(&nested(126))), "at most 128 levels"),
        (saved(&named(&nested(1 << 19))), "at most 128 levels"),
        (
            saved(&named(&format!(r#""\"{}""#, "[".repeat(5000)))),
            "a short array",
        ),
        (
            saved(&format!(r#"{{"unread": ["\\", {}]}}"#, nested(125))),
            "at most 128 levels",
        ),
        (
            format!(r#"{{"a": {}"#, "[".repeat(1 << 20)),
            "the rest of the JSON document",
        ),
        (
            format!(r#"{{"capabilities": {{{sets}}}}}"#),
            "at most 4096 sets",
        ),
    ] {
        let file = NamedTempFile::new().unwrap();
        fs::write(&file, report).unwrap();
        fails(&mut reading(file.path()), cause);
    }
}

#[test]
fn a_save_that_fails_leaves_the_earlier_file() {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("board.json");
    fs::write(&file, "earlier").unwrap();
    let save = |mut command: Command| {
        fails(
            command.args(["save", "--from", SAMPLE, "-o"]).arg(&file),
            "cannot write",
        );
        assert_eq!(fs::read_to_string(&file).unwrap(), "earlier");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    };
    save(on_a_full_disk(TOOL, 1));
    fs::set_permissions(&folder, Permissions::from_mode(0o555)).unwrap();
    save(unprivileged(TOOL));
    fs::set_permissions(&folder, Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn saving_to_a_stream_replaces_no_file_behind_it() {
    for stream in ["/dev/stdout", "/dev/fd/1"] {
        let log = NamedTempFile::new().unwrap();
        fs::write(&log, "earlier\n").unwrap();
        let mut command = Command::new(TOOL);
        command.args(["save", "--from", SAMPLE, "-o", stream]);
        command.stdout(File::options().append(true).open(&log).unwrap());
        Run::from(command.output().unwrap()).exited_with(0);
        assert!(fs::read_to_string(&log).unwrap().starts_with("earlier\n{"));
    }
}

#[test]
fn a_closed_pipe_keeps_the_answer_and_a_full_disk_is_an_error() {
    for (words, code) in [
        ("devices", 0),
        ("classify", 0),
        ("flags --iree 3.14", 0),
        ("uri --iree 3.14", 0),
        ("save", 0),
        ("common --iree 3.14", 0),
        ("audit rdna3", 1),
    ] {
        let mut command = Command::new(TOOL);
        command.args(words.split(' ')).args(["--from", SAMPLE]);
        let closed = command.stdout(std::io::pipe().unwrap().1).output();
        Run::from(closed.unwrap()).exited_with(code);
        fails(
            command.stdout(File::create("/dev/full").unwrap()),
            "cannot write to standard output",
        );
    }
}
