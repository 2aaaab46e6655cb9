//! Types a page of the manual into a shell, as it stands.
//!
//! A block marked `file=NAME` is saved under that name. In a `console` block, each command after
//! `$ ` is run, and must print the lines below it and succeed, unless `echo $?` follows. A line
//! `...` stands for any lines, and the widths of columns do not count. Nor do the numbers in a
//! block marked `console timed`.

use std::fs;
use std::path::Path;

use itertools::Itertools;

use crate::{bash, checkout, run};

/// Whether the page's numbers are the same on every machine.
#[derive(Clone, Copy, PartialEq)]
enum Numbers {
    Exact,
    Timed,
}

/// Gives the number of commands that ran in `folder`.
pub(crate) fn follow(page: &str, folder: &Path) -> usize {
    let text = fs::read_to_string(checkout(page)).unwrap();
    let mut commands = 0;
    for block in text.split("```").skip(1).step_by(2) {
        let (info, body) = block.split_once('\n').unwrap();
        if let Some((_, name)) = info.split_once(" file=") {
            let path = folder.join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, body).unwrap();
        } else if info == "console" {
            commands += type_in(page, body, folder, Numbers::Exact);
        } else if info == "console timed" {
            commands += type_in(page, body, folder, Numbers::Timed);
        }
    }
    commands
}

/// Gives the number of commands.
fn type_in(page: &str, transcript: &str, folder: &Path, numbers: Numbers) -> usize {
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
            "{page}: $ {command}\n{}[exit {}]",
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
