//! The GitHub Action's gate, run as a runner would run it.

use std::fs;
use std::path::Path;

use test_support::Run;

use crate::{bash, checkout, run};

const HEADER: &str = "Model, Setting, Batch, Inference Time (sec), Expected Inference Time (sec)";

/// Runs the gate where a shard took `seconds` against an expected 1. Gives the step's outputs and
/// its summary as well.
fn gate(seconds: f64, inputs: &[(&str, &str)]) -> (Run, String, String) {
    let shard = format!("{HEADER}\nvit, base, 8, {seconds}, 1");
    gate_in(
        tempfile::tempdir().unwrap().path(),
        &shard,
        ("push", "a"),
        inputs,
    )
}

/// The same for any `shard`, at an event on the branch `main` and a commit.
fn gate_in(
    folder: &Path,
    shard: &str,
    (event, commit): (&str, &str),
    inputs: &[(&str, &str)],
) -> (Run, String, String) {
    fs::create_dir_all(folder.join("my $(results)")).unwrap();
    fs::write(
        folder.join("my $(results)/perf_vit_base_2026_03_14.csv"),
        shard,
    )
    .unwrap();
    fs::write(folder.join("outputs"), "").unwrap();

    let mut command = bash(folder, r#"bash "$GITHUB_ACTION_PATH/gate.sh""#);
    command.env("GITHUB_ACTION_PATH", checkout(".github/actions/perf-gate"));
    command.envs([
        ("GITHUB_OUTPUT", "outputs"),
        ("GITHUB_STEP_SUMMARY", "summary"),
        ("GITHUB_REF", "refs/heads/main"),
        ("GITHUB_EVENT_NAME", event),
        ("GITHUB_SHA", commit),
    ]);
    // Only what action.yml passes on reaches the script.
    let action = fs::read_to_string(checkout(".github/actions/perf-gate/action.yml")).unwrap();
    let defaults = [
        ("results", "my $(results)/*.csv\n\n"),
        ("allow-improvement", "false"),
        ("branch", "main"),
    ];
    for (variable, input) in action
        .lines()
        .filter_map(|line| line.trim().split_once(": ${{ inputs."))
    {
        let given = inputs
            .iter()
            .chain(&defaults)
            .find(|(name, _)| input == format!("{name} }}}}"));
        command.env(variable, given.map_or("", |(_, value)| value));
    }
    let ended = run(&mut command);
    let read = |name| fs::read_to_string(folder.join(name)).unwrap_or_default();
    (ended, read("outputs"), read("summary"))
}

#[test]
fn a_regression_fails_the_step_with_an_annotation_and_a_summary() {
    let (ended, outputs, summary) = gate(1.25, &[]);
    assert!(ended.exited_with(1).stdout.starts_with("::error "));
    assert_eq!(outputs, "outcome=failed\n");
    assert!(
        summary.contains("| `vit` ") && summary.contains("+25.0%"),
        "{summary}"
    );
}

#[test]
fn each_input_reaches_the_check() {
    for (seconds, input, code, outcome) in [
        (0.9, ("date", ""), 0, "passed"),
        (0.9, ("date", "2026_03_20"), 2, "error"),
        (0.9, ("targets", "none.toml"), 2, "error"),
        (0.9, ("history", "my $(results)"), 2, "error"),
        (0.9, ("results", "my $(results)\nnone/*.csv"), 2, "error"),
        (0.5, ("allow-improvement", "false"), 1, "failed"),
        (0.5, ("allow-improvement", "true"), 0, "passed"),
        (0.5, ("allow-improvement", "yes"), 2, "error"),
    ] {
        let (ended, outputs, _) = gate(seconds, &[input]);
        assert_eq!(
            (ended.code, outputs),
            (code, format!("outcome={outcome}\n")),
            "{input:?} {ended:?}"
        );
    }
}

#[test]
fn a_history_starts_from_nothing_and_grows_on_the_branch_alone() {
    let folder = tempfile::tempdir().unwrap();
    let steps = [
        ("push", "big", "vit=100 bert=9", "no-baseline"),
        ("push", "big", "vit=100 bert=9", "no-baseline"),
        ("pull_request_target", "big", "vit=50 bert=9", "no-baseline"),
        ("push", "big", "vit=100 bert=9", "no-baseline"),
        ("push", "big", "vit=100 bert=9", "passed"),
        ("push", "small", "vit=150", "no-baseline"),
        ("push", "big", "vit=150 bert=9", "failed"),
        ("pull_request", "big", "vit=100", "failed"),
    ];
    for (step, (event, machine, models, outcome)) in steps.into_iter().enumerate() {
        let rows = models.replace('=', ",,1,").replace(' ', "\n");
        let shard = format!("Model,Setting,Batch,cycles\n{rows}");
        let inputs = [("history", "new/perf.db"), ("machine", machine)];
        let (ended, outputs, summary) =
            gate_in(folder.path(), &shard, (event, &step.to_string()), &inputs);
        let expected = (
            i32::from(outcome == "failed"),
            format!("outcome={outcome}\n"),
        );
        assert_eq!((ended.code, outputs), expected, "{step}: {ended:?}");
        let names_it = |line: &str| line.contains("missing") && line.contains("`bert`");
        assert_eq!(summary.lines().any(names_it), step == 7, "{summary}");
    }
}
