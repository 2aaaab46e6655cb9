//! `record`, and the commands that read what it keeps.

use std::process::Stdio;
use std::time::{Duration, Instant};
use std::{fs, thread};

use test_support::Run;

use crate::{Folder, column, on_samples};

/// A report of `count` models at `commit`, each of which took so many cycles.
fn report(commit: &str, model: &str, count: usize, cycles: u32) -> String {
    let rows: String = (0..count)
        .map(|n| format!("{model}{n},,1,{cycles}\n"))
        .collect();
    format!("branch: main\nhash: {commit}\nModel,Setting,Batch,cycles\n{rows}")
}

fn record(folder: &Folder, commit: &str, cycles: u32) {
    folder.write("r.csv", report(commit, "net", 1, cycles));
    folder.run("record r.csv --history db").exited_with(0);
}

fn series_count(folder: &Folder) -> usize {
    folder.run("changes db --format json").exited_with(0).json()["series"]
        .as_array()
        .unwrap()
        .len()
}

#[test]
fn the_samples() {
    insta::assert_snapshot!(on_samples("changes history.csv").exited_with(0).stdout);
}

#[test]
fn from_recorded_runs_to_the_commit_that_slowed_down() {
    let folder = Folder::new();
    (0..5).for_each(|run| record(&folder, &format!("good{run}"), 1000));
    folder
        .run("propose --history db -o targets.toml")
        .exited_with(0);
    insta::assert_snapshot!(folder.read("targets.toml"));
    let gates = [
        "check r.csv --history db",
        "check r.csv --targets targets.toml",
    ];
    gates
        .iter()
        .for_each(|gate| drop(folder.run(gate).exited_with(0)));
    for run in 0..3 {
        record(&folder, &format!("slow{run}"), 1020);
        gates
            .iter()
            .for_each(|gate| drop(folder.run(gate).exited_with(1)));
    }
    let found = folder.run("changes db --format json").json();
    assert_eq!(column(&found["series"][0]["changes"], "commit"), ["slow0"]);
    assert_eq!(
        folder.run("changes db --since slow0 --format json").json()["series"][0]["points"],
        3
    );
    folder.run("changes db --branch other").exited_with(2);
    folder.run("check r.csv --history mistyped").exited_with(2);
    folder.run("html db -o db").exited_with(2);
}

#[test]
fn recording_a_run_twice_changes_nothing() {
    let folder = Folder::new();
    record(&folder, "a", 1000);
    let once = fs::read(folder.path("db")).unwrap();
    record(&folder, "a", 1000);
    assert!(fs::read(folder.path("db")).unwrap() == once);
    record(&folder, "a", 1001);
    assert_eq!(
        folder.run("changes db --format json").json()["series"][0]["points"],
        2
    );
}

#[test]
fn reports_with_no_commit_are_told_apart_by_their_day() {
    let folder = Folder::new();
    for (day, cycles) in [(1, 1000), (2, 800), (3, 800), (4, 800)] {
        folder.write("r.csv", report("unknown", "net", 1, cycles));
        let mut command = folder.command(&["record", "r.csv", "--history", "db"]);
        command.env("PERF_REPORT_DATE", format!("2026_03_0{day}"));
        let run = Run::from(command.output().unwrap()).exited_with(0);
        assert!(run.stdout.starts_with("1 values added") && run.stderr.contains("give --commit"));
    }
    folder.write("r.csv", report("unknown", "net", 1, 1000));
    folder.run("check r.csv --history db").exited_with(1);
}

#[test]
fn parallel_jobs_lose_nothing() {
    let folder = Folder::new();
    let start = |job: usize| {
        let file = format!("job{job}.csv");
        folder.write(&file, report("a", &format!("job{job}_"), 200, 5));
        folder
            .command(&["record", &file, "--history", "db"])
            .stdout(Stdio::null())
            .spawn()
            .unwrap()
    };
    for mut job in (0..8).map(start).collect::<Vec<_>>() {
        assert!(job.wait().unwrap().success());
    }
    assert_eq!(series_count(&folder), 1600);
}

fn kill_while_recording(folder: &Folder) {
    let size = || fs::metadata(folder.path("db")).unwrap().len();
    let (before, deadline) = (size(), Instant::now() + Duration::from_secs(120));
    // More than SQLite's cache holds, so that the file changes long before the commit.
    folder.write("large.csv", report("b", &"m".repeat(200), 50_000, 5));
    let mut job = folder
        .command(&["record", "large.csv", "--history", "db"])
        .spawn()
        .unwrap();
    while size() == before && Instant::now() < deadline {
        thread::sleep(Duration::from_millis(1));
    }
    job.kill().unwrap();
    job.wait().unwrap();
    assert!(size() > before && folder.path("db-journal").exists());
}

#[test]
fn a_kill_in_the_middle_of_a_write_loses_nothing() {
    let folder = Folder::new();
    record(&folder, "a", 1000);
    kill_while_recording(&folder);
    assert_eq!(series_count(&folder), 1);
    record(&folder, "c", 1000);
}

#[test]
fn a_store_of_the_release_is_read_as_it_is_and_migrates_whole_or_not_at_all() {
    let folder = Folder::new();
    folder.write("db", include_bytes!("../stored/version-1/history.db"));
    let bytes = || fs::read(folder.path("db")).unwrap();
    let changes = || folder.run("changes db --format json").exited_with(0).json();
    let (released, before) = (bytes(), changes());
    assert!(bytes() == released);

    kill_while_recording(&folder);
    assert!(changes() == before && bytes() == released);
    record(&folder, "later", 1000);
    let mut after = changes();
    after["series"].as_array_mut().unwrap().pop();
    // The header of an SQLite file has `user_version` in these bytes.
    assert_eq!((after, &bytes()[60..64]), (before, &[0, 0, 0, 2][..]));
}
