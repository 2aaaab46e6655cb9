//! The exporter of Poplar profiles, against a stand-in for the SDK's `pva` module.

use std::fs;
use std::path::Path;

use snapbox::cmd::Command;
use tempfile::TempDir;

use crate::{Run, run, samples, tool};

const COMPARE: &str = "compare . --pass fwd --print-vars --format json";

fn sample() -> String {
    fs::read_to_string(samples().join("profile.json")).expect("the sample")
}

/// Exports `report` in a folder that holds the sample's estimates and an older profile.
fn export(report: &str, code: i32) -> (TempDir, Run) {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let estimates = "fwd-plan-estimates.txt";
    fs::copy(samples().join(estimates), folder.path().join(estimates)).expect("the sample");
    for (name, text) in [("profile.pop", report), ("profile.json", "older")] {
        fs::write(folder.path().join(name), text).expect("room to write");
    }
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    let command = Command::new("python3")
        .arg("-B")
        .arg(package.join("../crates/conv-cost/exporter/export_profile.py"))
        .arg(folder.path().join("profile.pop"))
        .env("PYTHONPATH", package.join("tests/conv-cost/stand_in"));
    (folder, run(command, code))
}

#[test]
#[ignore = "needs python3"]
fn compare_reads_what_is_exported() {
    let (folder, printed) = export(&sample(), 0);
    assert_eq!(printed.stderr, "");
    assert_eq!(
        run(tool(folder.path(), COMPARE), 0).stdout,
        run(tool(&samples(), COMPARE), 0).stdout
    );
}

#[test]
#[ignore = "needs python3"]
fn without_always_live_every_variable_is_temporary() {
    let (folder, printed) = export(&sample().replace("alwaysLive", "other"), 0);
    assert!(printed.stderr.starts_with("warning: pva does not say"));
    let found = run(tool(folder.path(), COMPARE), 0).json();
    assert_eq!(
        found["measured"]["exchange"]["memory_bytes"],
        (20_000 + 9600) / 4
    );
}

#[test]
#[ignore = "needs python3"]
fn a_failure_leaves_the_older_profile() {
    let (folder, printed) = export(r#"{"tiles": 4, "programs": [], "steps": []}"#, 2);
    assert!(
        printed
            .stderr
            .contains("profile.pop: expected executed steps")
    );
    assert_eq!(
        fs::read_to_string(folder.path().join("profile.json")).unwrap(),
        "older"
    );
}
