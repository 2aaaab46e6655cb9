//! The walk-throughs in docs/, typed into a shell as they stand.
//!
//! A block marked `file=NAME` is saved under that name. In a `console` block, each command after
//! `$ ` is run, and must print the lines below it and succeed, unless `echo $?` follows. A line
//! `...` stands for any lines, and the widths of columns do not count.

use std::fs;
use std::path::Path;

use itertools::Itertools;
use tempfile::TempDir;

use crate::{bash, checkout, run};

/// Whether the page's numbers are the same on every machine.
#[derive(Clone, Copy, PartialEq)]
enum Numbers {
    Exact,
    Timed,
}

/// Gives the folder in which the commands ran.
fn follow(page: &str, numbers: Numbers) -> TempDir {
    let text = fs::read_to_string(checkout("docs").join(page)).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let mut commands = 0;
    for block in text.split("```").skip(1).step_by(2) {
        let (info, body) = block.split_once('\n').unwrap();
        if let Some((_, name)) = info.split_once(" file=") {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, body).unwrap();
        } else if info == "console" {
            commands += type_in(body, folder.path(), numbers);
        }
    }
    assert!(commands > 0, "{page} has no commands");
    folder
}

/// Gives the number of commands.
fn type_in(transcript: &str, folder: &Path, numbers: Numbers) -> usize {
    let transcript = format!("\n{}", transcript.replace("\\\n", ""));
    let steps = transcript.split("\n$ ").skip(1);
    let steps = steps
        .map(|step| step.split_once('\n').unwrap_or((step, "")))
        .collect_vec();
    for (index, &(command, shown)) in steps.iter().enumerate() {
        if command == "echo $?" {
            continue;
        }
        let mut shell = bash(folder, &format!("exec 2>&1; set -e; {command}"));
        let ended = run(shell.env("SAMPLES", checkout("bins/samples")));
        let code = match steps.get(index + 1) {
            Some(("echo $?", code)) => code.trim().parse().unwrap(),
            _ => 0,
        };
        let [shown, printed] = [shown, &ended.stdout].map(|text| lines(text, numbers));
        let is_as_shown = ended.code == code && fits(&shown, &printed);
        assert!(
            is_as_shown,
            "$ {command}\n{}[exit {}]",
            ended.stdout, ended.code
        );
    }
    steps.len()
}

fn lines(text: &str, numbers: Numbers) -> Vec<String> {
    let is_timed = |word: &str| {
        let is_number = word
            .trim_start_matches(['(', '+', '-'])
            .starts_with(|c: char| c.is_ascii_digit());
        numbers == Numbers::Timed && is_number
    };
    let plain = |line: &str| {
        line.split_whitespace()
            .map(|word| if is_timed(word) { "#" } else { word })
            .join(" ")
    };
    text.lines()
        .map(plain)
        .filter(|line| !line.is_empty())
        .collect()
}

fn fits(shown: &[String], printed: &[String]) -> bool {
    match shown.split_first() {
        None => printed.is_empty(),
        Some((first, rest)) if first == "..." => {
            (0..=printed.len()).any(|skipped| fits(rest, &printed[skipped..]))
        }
        Some((first, rest)) => printed.first() == Some(first) && fits(rest, &printed[1..]),
    }
}

#[test]
#[ignore = "needs Vela and actionlint"]
fn a_microcontroller_model_goes_from_fit_to_a_cycle_gate() {
    let folder = follow("walk-through-npu.md", Numbers::Exact);
    // With the action in place, actionlint checks the workflow's inputs against it.
    let lint = format!(
        "git init -q && mkdir -p accelkit/.github && cp -r '{}' accelkit/.github && actionlint",
        checkout(".github/actions").display()
    );
    run(&mut bash(folder.path(), &lint)).exited_with(0);
    let misspelt = "sed -i s/targets:/target:/ .github/workflows/*.yml && actionlint";
    run(&mut bash(folder.path(), misspelt)).exited_with(1);
}

#[test]
#[ignore = "needs IREE and lavapipe"]
fn a_gpu_goes_from_flags_through_a_benchmark_to_diff() {
    follow("walk-through-gpu.md", Numbers::Timed);
}

#[test]
#[ignore = "needs PyTorch"]
fn an_operator_suite_goes_from_op_test_to_a_history_page() {
    let folder = follow("walk-through-operators.md", Numbers::Timed);
    let page = fs::read_to_string(folder.path().join("operators.html")).unwrap();
    assert!(page.contains("softmax") && page.contains("<svg"), "{page}");
}
