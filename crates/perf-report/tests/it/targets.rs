//! Targets files.

use itertools::Itertools;
use perf_report::{Baseline, Gate, History, Targets};
use proptest::prelude::*;

use crate::{run_of, series_of};

const REPORT: &str = "\
Model, Setting, Batch, cycles, Upper Threshold cycles, Score
conv_small, a, 1, 130, 1, 7
conv_large, a, 1, 10400, 1, unknown
other, a, 8, 5, 9, unknown";

fn check(targets: &str) -> String {
    let mut gate = Gate::default();
    gate.targets = targets.parse().unwrap();
    let findings = gate.check(&run_of(&[("a", REPORT)])).findings;
    findings
        .iter()
        .map(|finding| {
            format!(
                "{} {}",
                finding.status,
                finding.key.as_ref().unwrap().model()
            )
        })
        .join(", ")
}

#[test]
fn a_name_outranks_a_pattern_and_a_floor_a_margin() {
    let targets = r#"
        floor = 30
        target = [
            { model = "conv_small", metric = "Cycles", value = 100 },
            { model = "conv_*", metric = "cycles", value = 10000, margin = 0.05 },
        ]"#;
    assert_eq!(
        check(targets),
        "pass conv_small, pass conv_large, pass other"
    );
    assert_eq!(
        check(&targets.replace("30", "29")),
        "regression conv_small, pass conv_large, pass other"
    );
    assert_eq!(
        check(&targets.replace(", margin = 0.05", "")),
        "regression conv_large, pass conv_small, pass other"
    );
}

#[test]
fn a_target_without_a_value_does_not_hide_one_that_has() {
    let targets = r#"target = [
        { model = "other", metric = "cycles", floor = 2 },
        { model = "o*", metric = "cycles", value = 2 },
    ]"#;
    assert!(check(targets).ends_with("regression other"));
    assert!(check(&targets.replace("floor = 2", "floor = 3")).ends_with("pass other"));
}

#[test]
fn a_target_without_a_value_tunes_the_limits_of_the_row() {
    let status = |top: &str, tuning: &str, cells: &str| {
        let mut gate = Gate::default();
        let targets = format!("{top}\n[[target]]\nmodel = '*'\nmetric = 'cycles'\n{tuning}");
        gate.targets = targets.parse().unwrap();
        let header = "Model,Setting,Batch,cycles,Lower Threshold cycles,Upper Threshold cycles";
        let run = run_of(&[("a", &format!("{header}\nnet,,1,{cells}"))]);
        gate.check(&run).findings[0].status.to_string()
    };
    assert_eq!(status("", "margin = 0.02", "102,90,110"), "pass");
    assert_eq!(status("", "margin = 0.02", "103,90,110"), "regression");
    assert_eq!(status("", "floor = 5", "110,90,110"), "pass");
    assert_eq!(status("", "floor = 20", "120,90,110"), "pass");
    assert_eq!(status("", "floor = 20", "121,90,110"), "regression");
    assert_eq!(status("", "floor = 20", "100,110,90"), "invalid");
    assert_eq!(status("margin = 0.5", "", "111,90,110"), "regression");
}

#[test]
fn what_is_asked_for_and_absent_is_missing() {
    let targets = r#"
        required = ["oth?r", "gone*"]
        target = [
            { model = "conv*", metric = "cycles", value = 1, floor = 1e9 },
            { model = "conv*", metric = "Score", value = 5, direction = "higher" },
            { model = "other", batch = 4, metric = "cycles", value = 1 },
            { model = "spare", metric = "cycles", value = 1, required = false },
        ]"#;
    assert_eq!(
        check(targets),
        "missing gone*, missing conv_large, missing other, improvement conv_small, \
         pass conv_small, pass conv_large, pass other"
    );
}

#[test]
fn a_mistake_is_placed() {
    let target = |line: &str| format!("[[target]]\nmodel = 'a'\nmetric = 'cycles'\n{line}");
    let texts = [
        "version = 2\nnew_key = 1".to_owned(),
        "requird = ['a']".to_owned(),
        "required = [' ']".to_owned(),
        "[[target]]\nmodel = 'a'".to_owned(),
        target("margin = 3"),
        target("value = nan"),
        target("floor = -1"),
        target("direction = 'up'"),
        target("value = 1,5"),
    ];
    let errors = texts
        .iter()
        .map(|text| text.parse::<Targets>().unwrap_err());
    insta::assert_snapshot!(
        errors
            .map(|error| format!("{}: {error}", error.line().unwrap()))
            .join("\n")
    );
}

fn proposed(values: &[f64]) -> String {
    let (series, mut history) = (series_of(values), History::default());
    history.commits = series.commits().map(Into::into).collect();
    history.series.push(series);
    Targets::propose(&history, &Baseline::default()).to_string()
}

#[test]
fn proposed_numbers_are_written_as_people_write_them() {
    assert!(proposed(&[145_048.0]).ends_with("\nvalue = 145048\nmargin = 0.01\n"));
    assert!(proposed(&[0.0]).ends_with("\nvalue = 0\n"));
}

#[test]
fn targets_from_one_or_two_runs_pass_them() {
    for values in [&[0.0][..], &[1000.0, 1200.0], &[0.123_456_7, 0.129]] {
        let mut gate = Gate::default();
        gate.targets = proposed(values).parse().unwrap();
        let status = |value: f64| {
            let shard = format!("Model,Setting,Batch,cycles\nnet,,1,{value}");
            gate.check(&run_of(&[("a", &shard)])).findings[0]
                .status
                .to_string()
        };
        assert!(values.iter().all(|&value| status(value) == "pass"));
        assert_eq!(status(values[0] * 1.3 + 0.01), "regression");
    }
}

proptest! {
    #![proptest_config(test_support::seeded())]

    #[test]
    fn proposed_targets_parse_back_and_pass_their_own_level(level in 1e-6..1e12_f64, runs in 1..30_usize) {
        let series = series_of(&[vec![level * 2.0; 20], vec![level; runs + 2]].concat());
        let mut history = History::default();
        history.commits = series.commits().map(Into::into).collect();
        history.series.push(series);
        let proposed = Targets::propose(&history, &Baseline::default());
        let mut gate = Gate::default();
        gate.targets = proposed.to_string().parse()?;
        prop_assert_eq!(&gate.targets, &proposed);
        for (factor, status) in [(1.0, "pass"), (1.02, "regression")] {
            let run = run_of(&[("a", &format!("Model,Setting,Batch,cycles\nnet,,1,{}", level * factor))]);
            prop_assert_eq!(gate.check(&run).findings[0].status.to_string(), status);
        }
    }
}

#[test]
fn the_file_s_floor_is_in_one_unit() {
    let shard = "Model,Setting,Batch,wait [ns],rate (ops/s)\nnet,,1,2400,350";
    let passing = |head: &str, metrics: &[(&str, u32)]| {
        let target = |(name, value): &(&str, u32)| {
            format!("[[target]]\nmodel='net'\nmetric='{name}'\nvalue={value}\n")
        };
        let mut gate = Gate::default();
        gate.targets = format!("{head}\n{}", metrics.iter().map(target).collect::<String>())
            .parse()
            .unwrap();
        let findings = gate.check(&run_of(&[("a", shard)])).findings.into_iter();
        let passes = findings.filter(|it| it.status == perf_report::Status::Pass);
        passes
            .map(|it| it.metric.unwrap().to_string())
            .collect::<String>()
    };
    let both = [("wait [ns]", 2000), ("rate (ops/s)", 400)];
    assert_eq!(passing("floor = 500", &both), "wait [ns]");
    assert_eq!(
        passing("floor = 60\nfloor_unit = 'ops/s'", &both),
        "rate (ops/s)"
    );
    assert_eq!(passing("floor = 60", &both[1..]), "rate (ops/s)");
    assert_eq!(passing("floor = 500", &both[1..]), "");
}
