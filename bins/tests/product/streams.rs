//! Standard output as JSON, closed, and full.

use std::io;

use crate::{bash, checkout, run};

/// A command of each tool, and its exit code.
const JOBS: [(&str, i32); 8] = [
    (
        "conv-cost model conv-cost/classifier.tflite --accelerator-config ethos-u55-128",
        0,
    ),
    ("conv-cost trace conv-cost/simulator.trace", 0),
    ("npu-config list", 0),
    (
        "npu-config lint npu-config/board.ini --accelerator-config ethos-u55-128",
        1,
    ),
    (
        "op-test e2e -i op-test/cases.csv --validate --python false",
        0,
    ),
    ("perf-report check perf-report", 1),
    ("perf-report changes perf-report/history.csv", 0),
    (
        "vulkan-target audit ampere --from vulkan-target/phone.json",
        1,
    ),
];

#[test]
fn json_is_one_versioned_document_whatever_the_answer() {
    for (job, code) in JOBS {
        let mut command = bash(&checkout("bins/samples"), &format!("{job} --format json"));
        assert_eq!(
            run(&mut command).exited_with(code).json()["schema_version"],
            1,
            "{job}"
        );
    }
}

#[test]
fn a_closed_pipe_keeps_the_answer() {
    for (job, code) in JOBS.into_iter().chain([
        ("npu-config man", 0),
        ("op-test completions zsh", 0),
        ("conv-cost batch conv-cost/ipu-layers.csv -o /dev/stdout", 0),
    ]) {
        let (_, closed) = io::pipe().unwrap();
        let ended = run(bash(&checkout("bins/samples"), job).stdout(closed)).exited_with(code);
        assert!(!ended.stderr.contains("pipe"), "{job}: {ended:?}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    for (job, _) in JOBS {
        let mut command = bash(&checkout("bins/samples"), &format!("{job} > /dev/full"));
        let stderr = run(&mut command).exited_with(2).stderr;
        assert!(
            stderr.contains("error: cannot write to standard output"),
            "{job}: {stderr}"
        );
    }
}

#[test]
fn a_refused_argument_stays_inert() {
    for tool in crate::TOOLS.into_iter().chain(crate::DROP_INS) {
        let script = format!(r"{tool} $'--a\n::error::b\e]0;c\a'");
        let stderr = run(&mut bash(&checkout("bins"), &script))
            .exited_with(2)
            .stderr;
        let is_active = |line: &str| line.starts_with("::") || line.contains(char::is_control);
        assert!(
            stderr.contains("error::b") && !stderr.lines().any(is_active),
            "{stderr}"
        );
    }
}
