//! Closed pipes, full disks and read-only folders.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;

use test_support::{Run, on_a_full_disk, unprivileged};

use crate::{Folder, TOOL, samples, shard};

/// Each command that writes a file, which is `out/old`.
const WRITERS: [&str; 4] = [
    "merge slow -o out/old",
    "shard ops --model m --batch 1 -o out/old",
    "propose --history out/db -o out/old",
    "html --history out/db -o out/old",
];
const RECORD: &str = "record slow --history out/db --commit new";

fn prepared() -> Folder {
    let folder = Folder::new();
    folder.write("out/old", "precious");
    folder.write("good", shard("net", "100"));
    folder.write("slow", shard("net", "50"));
    fs::copy(samples().join("profiles/before.csv"), folder.path("ops")).unwrap();
    folder
        .run("record good --history out/db --commit old")
        .exited_with(0);
    folder
}

fn content(folder: &Folder) -> Vec<Vec<u8>> {
    let entries = fs::read_dir(folder.path("out")).unwrap();
    let mut files: Vec<_> = entries
        .map(|it| fs::read(it.unwrap().path()).unwrap())
        .collect();
    files.sort();
    files
}

#[test]
fn a_write_that_fails_is_an_error_and_loses_nothing() {
    let folder = prepared();
    let before = content(&folder);
    for (mode, confined) in [
        (0o755, (|| on_a_full_disk(TOOL, 0)) as fn() -> _),
        (0o555, || unprivileged(TOOL)),
    ] {
        fs::set_permissions(folder.path("out"), Permissions::from_mode(mode)).unwrap();
        for words in WRITERS.into_iter().chain([RECORD]) {
            let run = folder.run_under(confined(), words).exited_with(2);
            assert!(run.stderr.contains("error: cannot write out/"), "{run:?}");
            assert!(content(&folder) == before, "{words}");
        }
    }
    folder
        .run_under(unprivileged(TOOL), "changes out/db")
        .exited_with(0);
    fs::set_permissions(folder.path("out"), Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn a_closed_pipe_keeps_the_answer_and_a_full_device_is_an_error() {
    let folder = prepared();
    let writers = WRITERS.map(|words| words.replace("out/old", "-"));
    let others = [
        ("check slow", 1),
        ("diff good slow", 1),
        ("ops ops", 0),
        ("changes out/db", 0),
    ];
    let writers = writers.iter().map(|words| (&**words, 0));
    for (words, code) in writers.chain(others).chain([(RECORD, 0)]) {
        let mut command = folder.command(&words.split(' ').collect::<Vec<_>>());
        let (_, pipe) = std::io::pipe().unwrap();
        Run::from(command.stdout(pipe).output().unwrap()).exited_with(code);
        let full = File::create("/dev/full").unwrap();
        let run = Run::from(command.stdout(full).output().unwrap()).exited_with(2);
        assert!(
            run.stderr.contains("cannot write to standard output"),
            "{run:?}"
        );
    }
}

#[test]
fn a_merge_into_its_own_input_loses_no_line() {
    let folder = prepared();
    folder.run("merge good slow -o good").exited_with(0);
    let damaged = folder.read("good") + "half a row, s\n";
    folder.write("good", &damaged);
    folder.run("merge good slow -o good").exited_with(2);
    assert_eq!(folder.read("good"), damaged);
}

#[test]
fn a_store_is_never_a_file_called_dash() {
    let folder = prepared();
    folder.run("record good --history -").exited_with(2);
    assert!(!folder.path("-").exists());
}
