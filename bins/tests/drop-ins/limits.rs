//! Files past each limit under a cap on memory, and outputs that take nothing.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};

use test_support::{Run, capped, unprivileged};

const TOOL: &str = env!("CARGO_BIN_EXE_merge-perf-results");
const SHARD: &str = "perf_classifier_bf8_2026_03_14.csv";
const REPORT: &str = "Models_Perf_2026_03_14.csv";

fn run(mut tool: Command, folder: &Path, mode: &str, output: impl Into<Stdio>) -> Run {
    tool.arg(mode).current_dir(folder).stdout(output);
    tool.env("PERF_REPORT_DATE", "2026_03_14");
    tool.env("GIT_CEILING_DIRECTORIES", folder.parent().unwrap());
    tool.output().unwrap().into()
}

#[test]
fn a_huge_shard_or_report_is_refused_unread() {
    for (name, mode, limit) in [(SHARD, "REPORT", 16 << 20), (REPORT, "CHECK", 256 << 20)] {
        let folder = tempfile::tempdir().unwrap();
        let file = File::create(folder.path().join(name)).unwrap();
        file.set_len(1 << 36).unwrap();
        let run = run(capped(TOOL, 50), folder.path(), mode, Stdio::null()).exited_with(1);
        let cause = format!("{name}: expected at most {limit} bytes");
        assert!(run.stderr.contains(&cause), "{run:?}");
    }
}

#[test]
fn only_a_closed_pipe_is_no_error() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, samples) = (folder.path(), Path::new(env!("CARGO_MANIFEST_DIR")));
    let sample = samples.join("samples/perf-report").join(SHARD);
    fs::copy(sample, folder.join(SHARD)).unwrap();

    let (_, pipe) = std::io::pipe().unwrap();
    run(Command::new(TOOL), folder, "both", pipe).exited_with(0);
    let full = File::create("/dev/full").unwrap();
    let full = run(Command::new(TOOL), folder, "CHECK", full).exited_with(1);
    assert!(full.stderr.contains("cannot write to standard output"));

    let report = folder.join(REPORT);
    fs::write(&report, "old").unwrap();
    let mut permissions = fs::metadata(&report).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&report, permissions).unwrap();
    run(unprivileged(TOOL), folder, "REPORT", Stdio::null()).exited_with(1);
    assert_eq!(fs::read_to_string(report).unwrap(), "old");
}

#[test]
fn a_folder_that_may_hide_a_shard_is_no_pass() {
    use std::os::unix::fs::PermissionsExt;

    let folder = tempfile::tempdir().unwrap();
    let (folder, samples) = (folder.path(), Path::new(env!("CARGO_MANIFEST_DIR")));
    fs::copy(
        samples.join("samples/perf-report").join(SHARD),
        folder.join(SHARD),
    )
    .unwrap();
    fs::create_dir(folder.join("job")).unwrap();
    for (mode, code) in [(0o000, 1), (0o700, 0)] {
        fs::set_permissions(folder.join("job"), fs::Permissions::from_mode(mode)).unwrap();
        for step in ["both", "CHECK"] {
            run(unprivileged(TOOL), folder, step, Stdio::null()).exited_with(code);
        }
    }
}
