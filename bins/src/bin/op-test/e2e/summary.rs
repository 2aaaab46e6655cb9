//! What is printed at the end.

use std::path::Path;

use accelkit::{input, output};
use anyhow::Result;
use e2e_switches::{GoldenMode, Switches};
use itertools::Itertools;
use op_runner::{Outcome, Runner, Status};
use serde::Serialize;
use serde_json::json;

use super::outputs::Outputs;

#[derive(Serialize)]
struct Document<'a> {
    torch_version: &'a str,
    device: &'a str,
    complete: bool,
    passed: usize,
    failed: usize,
    skipped: usize,
    cases: &'a [Outcome],
}

fn count(outcomes: &[Outcome], status: Status) -> usize {
    outcomes
        .iter()
        .filter(|outcome| outcome.status == status)
        .count()
}

/// A table's text must not steer the terminal.
fn print(outputs: &Outputs, lines: impl IntoIterator<Item = String>) -> Result<()> {
    let harmless = |line: String| line.replace(char::is_control, " ") + "\n";
    outputs.say(&String::from_iter(lines.into_iter().map(harmless)))
}

/// A case is skipped only where its table disables the golden, so as in `ttk` that is no failure.
fn warn_if_nothing_was_compared(switches: &Switches, outcomes: &[Outcome]) {
    let is_asked =
        switches.data.prepare_only || switches.checking.golden_mode == GoldenMode::Disable;
    let is_skipped = |outcome: &Outcome| outcome.status == Status::Skip;
    if !is_asked && !outcomes.is_empty() && outcomes.iter().all(is_skipped) {
        output::warn("nothing was compared: every case that ran has its golden disabled");
    }
}

pub(super) fn run(
    switches: &Switches,
    outputs: &Outputs,
    runner: &Runner,
    outcomes: &[Outcome],
    results: Option<&Path>,
    complete: bool,
) -> Result<()> {
    warn_if_nothing_was_compared(switches, outcomes);
    let [passed, failed, skipped] =
        [Status::Pass, Status::Fail, Status::Skip].map(|status| count(outcomes, status));
    let (torch_version, device) = (runner.torch_version(), runner.device());
    if switches.extras.json {
        return output::print_json(&Document {
            torch_version,
            device,
            complete,
            passed,
            failed,
            skipped,
            cases: outcomes,
        });
    }
    let mut lines = Vec::new();
    for outcome in outcomes
        .iter()
        .filter(|outcome| outcome.status == Status::Fail)
    {
        lines.push(format!(
            "FAIL {} ({})",
            outcome.testcase_name, outcome.place
        ));
        let script = outcome
            .reproducer
            .iter()
            .map(|path| format!("reproducer: {}", path.display()));
        let details = outcome
            .failures()
            .into_iter()
            .chain(outcome.notes.clone())
            .chain(script);
        lines.extend(details.map(|detail| format!("  {detail}")));
    }
    let legs = switches.execution.legs.iter().join(", ");
    lines.push(if switches.data.prepare_only {
        format!("{skipped} saved for replay, {failed} failed")
    } else if outcomes.is_empty() && complete {
        "Nothing to rerun: every chosen case in the result file passed".to_owned()
    } else {
        format!("{passed} passed, {failed} failed, {skipped} not compared ({legs} on {device}, PyTorch {torch_version})")
    });
    lines.extend(
        outcomes
            .iter()
            .map(|outcome| outcome.seed)
            .all_equal_value()
            .map(|seed| format!("Seed: {seed}")),
    );
    let results = results.filter(|path| !input::is_stdin(path));
    lines.extend(results.map(|path| format!("Results: {}", path.display())));
    print(outputs, lines)
}

pub(super) fn validation(
    switches: &Switches,
    outputs: &Outputs,
    outcomes: &[Outcome],
    signatures_checked: bool,
) -> Result<()> {
    let invalid = count(outcomes, Status::Fail);
    let valid = outcomes.len() - invalid;
    if switches.extras.json {
        let cases = outcomes.iter().map(|outcome| {
            let Outcome { testcase_name, api_name, place, errors, .. } = outcome;
            let status = if errors.is_empty() { "VALID" } else { "INVALID" };
            json!({ "testcase_name": testcase_name, "api_name": api_name, "place": place, "status": status, "errors": errors })
        });
        let cases = cases.collect_vec();
        return output::print_json(
            &json!({ "signatures_checked": signatures_checked, "valid": valid, "invalid": invalid, "cases": cases }),
        );
    }
    let errors = outcomes.iter().flat_map(|outcome| {
        let line = |error| format!("{}: {}: {error}", outcome.place, outcome.testcase_name);
        outcome.errors.iter().map(line)
    });
    let caveat = if signatures_checked {
        ""
    } else {
        " (without PyTorch, API signatures were not checked)"
    };
    print(
        outputs,
        errors.chain([format!("{valid} valid, {invalid} invalid{caveat}")]),
    )
}
