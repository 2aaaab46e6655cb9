//! The GitHub Action's gate, run as a runner would run it.

use std::fs;

use test_support::Run;

use crate::{bash, checkout, run};

const HEADER: &str = "Model, Setting, Batch, Inference Time (sec), Expected Inference Time (sec)";

/// Runs the gate where a shard took `seconds` against an expected 1. Gives the step's outputs and
/// its summary as well.
fn gate(seconds: f64, inputs: &[(&str, &str)]) -> (Run, String, String) {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::create_dir(folder.join("my $(results)")).unwrap();
    let shard = folder.join("my $(results)/perf_vit_base_2026_03_14.csv");
    fs::write(shard, format!("{HEADER}\nvit, base, 8, {seconds}, 1")).unwrap();

    let mut command = bash(folder, r#"bash "$GITHUB_ACTION_PATH/gate.sh""#);
    command.env("GITHUB_ACTION_PATH", checkout(".github/actions/perf-gate"));
    command.envs([
        ("GITHUB_OUTPUT", "outputs"),
        ("GITHUB_STEP_SUMMARY", "summary"),
    ]);
    // Only what action.yml passes on reaches the script.
    let action = fs::read_to_string(checkout(".github/actions/perf-gate/action.yml")).unwrap();
    let defaults = [
        ("results", "my $(results)/*.csv\n\n"),
        ("allow-improvement", "false"),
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
