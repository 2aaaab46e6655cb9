//! Gating against earlier runs.

use fastrand::Rng;
use perf_report::{Basis, Gate, History, Key, Series, Status, Verdict};

use crate::{normal, run_of, series_of};

fn check(series: Series, commit: &str, metric: &str, value: f64) -> Verdict {
    let (mut gate, mut history) = (Gate::default(), History::default());
    history.series.push(series);
    (gate.history, gate.commit) = (Some(history), Some(commit.to_owned()));
    let shard = format!("Model,Setting,Batch,{metric}\nnet,,1,{value}");
    gate.check(&run_of(&[("a", &shard)]))
}

fn judge_at(commit: &str, earlier: &[f64], value: f64) -> (Status, Option<Basis>) {
    let verdict = check(series_of(earlier), commit, "cycles", value);
    (
        verdict.findings[0].status,
        verdict.findings[0].limits.map(|limits| limits.basis),
    )
}

fn judge(earlier: &[f64], value: f64) -> Status {
    judge_at("new", earlier, value).0
}

#[test]
fn exact_counts_have_a_band_of_one_percent() {
    for (value, status) in [
        (1000.0, Status::Pass),
        (1010.0, Status::Pass),
        (1011.0, Status::Regression),
        (989.0, Status::Improvement),
        (f64::INFINITY, Status::Invalid),
    ] {
        assert_eq!(judge(&[1000.0; 3], value), status, "{value}");
    }
    assert_eq!(judge(&[1000.0; 2], 5000.0), Status::Unchecked);
}

#[test]
fn rows_of_one_series_are_each_held_to_what_came_before_their_commit() {
    let (mut gate, mut history) = (Gate::default(), History::default());
    let values = [[2000.0; 5], [1000.0; 5]].concat();
    history.series.push(series_of(&values));
    gate.history = Some(history);
    let report = |commit: &str| {
        let rows = "Model,Setting,Batch,cycles\nnet,,1,1000\nnet,,1,2000";
        format!("branch: main\nhash: {commit}\n{rows}\n")
    };
    let verdict = gate.check(&run_of(&[("a", &report("c5")), ("b", &report("new"))]));
    let findings = verdict.findings.iter();
    let findings = findings.map(|it| format!("{} {}", it.origin.as_ref().unwrap(), it.status));
    let expected = ["b:5 regression", "a:4 improvement", "a:5 pass", "b:4 pass"];
    assert_eq!(findings.collect::<Vec<_>>(), expected);
}

#[test]
fn a_metric_that_earlier_runs_had_is_missing() {
    let verdict = check(series_of(&[5.0; 3]), "new", "bytes", 5.0);
    let finding = &verdict.findings[0];
    let metric = finding.metric.as_ref().unwrap().to_string();
    assert_eq!((finding.status, &*metric), (Status::Missing, "cycles"));
}

#[test]
fn two_populations_are_an_error_and_neither_outliers_nor_a_clock_are() {
    let mut rng = Rng::with_seed(9);
    let mut series = |level: &dyn Fn(usize) -> f64, noise: f64| {
        let values = (0..30).map(|run| level(run) * (1.0 + noise * normal(&mut rng)));
        judge(&values.collect::<Vec<_>>(), level(1))
    };
    let every = |period: usize, odd: f64, usual: f64| {
        move |run| if run % period == 0 { odd } else { usual }
    };
    assert_eq!(series(&every(2, 1500.0, 1000.0), 0.01), Status::Invalid);
    assert_eq!(series(&every(4, 800.0, 1000.0), 0.01), Status::Invalid);
    assert_eq!(series(&every(2, 1500.0, 1000.0), 0.0), Status::Invalid);
    assert_eq!(series(&every(12, 1500.0, 1000.0), 0.01), Status::Pass);
    assert_eq!(series(&every(3, 24.0, 25.0), 0.0), Status::Pass);
}

#[test]
fn a_series_that_is_too_noisy_is_named() {
    let mut rng = Rng::with_seed(4);
    for (noise, is_named) in [(5.0, false), (40.0, true)] {
        let values: Vec<_> = (0..30).map(|_| 1000.0 + noise * normal(&mut rng)).collect();
        let warnings = check(series_of(&values), "new", "cycles", 1000.0).warnings;
        assert_eq!(
            warnings
                .concat()
                .contains("too noisy to show a 5% change: net"),
            is_named
        );
    }
}

#[test]
fn noise_widens_the_band_and_no_more() {
    let mut rng = Rng::with_seed(3);
    let (mut false_alarms, mut caught) = (0, 0);
    for _ in 0..200 {
        let mut values: Vec<_> = (0..41).map(|_| 1000.0 + 20.0 * normal(&mut rng)).collect();
        values[rng.usize(0..40)] *= 1.5;
        false_alarms += u32::from(judge(&values[..40], values[40]) != Status::Pass);
        caught += u32::from(judge(&values[..40], values[40] * 1.15) == Status::Regression);
    }
    assert!(
        false_alarms <= 4 && caught >= 195,
        "{false_alarms} {caught}"
    );
}

#[test]
fn an_improvement_that_has_lasted_is_the_new_baseline() {
    let earlier = [&[1000.0; 17][..], &[800.0; 3]].concat();
    assert_eq!(judge(&earlier, 800.0), Status::Pass);
    assert_eq!(judge(&earlier, 1000.0), Status::Regression);
    assert_eq!(judge(&earlier[..18], 1000.0), Status::Pass);
}

#[test]
fn a_regression_through_noise_never_becomes_the_baseline() {
    let mut rng = Rng::with_seed(6);
    for slow_runs in [3, 30, 3000] {
        let level = |run| if run < 30 { 1000.0 } else { 1050.0 };
        let values = (0..30 + slow_runs).map(|run| level(run) + 10.0 * normal(&mut rng));
        let values: Vec<_> = values.collect();
        assert_eq!(judge(&values, 1055.0), Status::Regression, "{slow_runs}");
        assert_eq!(judge(&values, 1000.0), Status::Pass, "{slow_runs}");
    }
}

#[test]
fn a_young_series_is_not_taken_over_by_its_bad_runs() {
    let busy = [
        1000.0, 1000.0, 1000.0, 1100.0, 1150.0, 1120.0, 1180.0, 1130.0, 1170.0,
    ];
    assert_eq!(judge(&busy, 1160.0), Status::Regression);
    assert_eq!(
        judge(&[100.0, 150.0, 150.1, 150.2], 150.0),
        Status::Regression
    );
    let mixed = [100.0, 150.0, 101.0, 151.0, 99.0, 149.0, 100.5];
    assert_eq!(judge(&mixed, 140.0), Status::Invalid);
    assert_eq!(
        judge(&[100.0, 170.0, 60.0, 130.0], 300.0),
        Status::Regression
    );
}

#[test]
fn one_fast_commit_does_not_last_by_being_run_again() {
    let mut series = series_of(&[1000.0; 3]);
    [500.0, 500.1, 500.2, 500.3]
        .into_iter()
        .for_each(|it| series.push("fast".into(), it));
    assert_eq!(
        check(series, "revert", "cycles", 1000.0).findings[0].status,
        Status::Pass
    );
}

#[test]
fn the_latest_level_starts_where_accepting_lets_the_last_run_pass() {
    let creep = [1000.0, 1000.0, 1000.0, 1000.0, 1008.0, 1016.0];
    let step = [1000.0, 1002.0, 999.0, 1001.0, 1100.0, 1101.0, 1099.0];
    let start = |values: &[f64]| Gate::default().baseline.latest_level(&series_of(values));
    assert_eq!((start(&creep), start(&step)), (Some(5), Some(4)));
}

#[test]
fn a_time_of_zero_is_invalid_and_no_baseline() {
    let metric = "wait (ms)";
    let mut series = Series::new(Key::new("net", "", 1).unwrap(), metric.parse().unwrap());
    (0..8).for_each(|run| series.push(format!("c{run}").into(), if run < 4 { 5.0 } else { 0.0 }));
    let status = |value| check(series.clone(), "new", metric, value).findings[0].status;
    assert_eq!([0.0, 5.0].map(status), [Status::Invalid, Status::Pass]);
}

#[test]
fn a_long_healthy_history_does_not_ratchet_down() {
    let mut rng = Rng::with_seed(8);
    let values: Vec<_> = (0..5000)
        .map(|_| 1000.0 + 10.0 * normal(&mut rng))
        .collect();
    let ends = (100..5000).step_by(50);
    let alarms = ends.filter(|&end| judge(&values[..end], values[end]) == Status::Regression);
    assert!(alarms.count() <= 1);
}

#[test]
fn drift_too_slow_for_the_window_is_caught() {
    let creeping: Vec<_> = (0..81).map(|run| 1000.0 + 0.5 * f64::from(run)).collect();
    assert_eq!(
        judge_at("new", &creeping[..80], creeping[80]),
        (Status::Regression, Some(Basis::Drift))
    );
    assert_eq!(judge(&creeping[..20], creeping[20]), Status::Pass);
}

#[test]
fn drift_is_caught_through_noise() {
    let mut rng = Rng::with_seed(5);
    let caught = (0..50).filter(|_| {
        let values: Vec<_> = (0..61)
            .map(|run| 1000.0 + 1.5 * f64::from(run) + 10.0 * normal(&mut rng))
            .collect();
        judge(&values[..60], values[60]) == Status::Regression
    });
    let caught = caught.count();
    assert!(caught >= 45, "{caught}");
}

#[test]
fn a_recorded_run_is_held_only_to_those_before_it() {
    let recorded = [[1100.0; 4], [1000.0; 4]].concat();
    assert_eq!(judge_at("c3", &recorded, 1100.0).0, Status::Pass);
    assert_eq!(judge_at("c7", &recorded, 1100.0).0, Status::Regression);
}

#[test]
fn running_a_slow_commit_again_does_not_make_it_the_baseline() {
    let mut series = series_of(&[1000.0; 6]);
    for retry in [1500.0, 1501.0, 1502.0] {
        series.push("slow".into(), retry);
    }
    let verdict = check(series, "slow", "cycles", 1503.0);
    assert_eq!(verdict.findings[0].status, Status::Regression);
}

#[test]
fn one_slow_run_alarms_and_leaves_the_band_as_it_was() {
    for runs in [3, 5, 40] {
        let mut earlier: Vec<_> = (0..runs).map(|run| f64::from(1000 + run % 3)).collect();
        assert_eq!(judge(&earlier, 1100.0), Status::Regression);
        earlier.push(1100.0);
        let own = format!("c{runs}");
        assert_eq!(judge_at(&own, &earlier, 1100.0).0, Status::Regression);
        assert_eq!(judge(&earlier, 1100.0), Status::Regression, "{runs}");
        assert_eq!(judge(&earlier, 1001.0), Status::Pass);
    }
}

#[test]
fn a_time_that_falls_to_zero_is_invalid_and_no_improvement() {
    let metric = "AVG DEVICE KERNEL DURATION [ns]";
    for (earlier, status) in [(1000.0, Status::Invalid), (0.0, Status::Pass)] {
        let mut series = Series::new(Key::new("net", "", 1).unwrap(), metric.parse().unwrap());
        (0..3).for_each(|run| series.push(format!("c{run}").into(), earlier));
        assert_eq!(check(series, "new", metric, 0.0).findings[0].status, status);
    }
}

#[test]
fn a_result_that_the_history_cannot_judge_is_named() {
    let warnings = |metric| check(series_of(&[1000.0; 3]), "new", metric, 1000.0).warnings;
    assert_eq!(warnings("cycles"), [""; 0]);
    assert_eq!(
        warnings("bytes"),
        [
            r#"not held to the history, which has fewer than 3 earlier runs of: net (batch 1) "bytes""#
        ]
    );
}

#[test]
fn a_coarse_clock_s_noise_is_not_taken_for_exact_counts() {
    let mut rng = Rng::with_seed(2);
    let mut is_alarm = |ticks: f64| {
        let values = (0..41).map(|_| (40.3 + ticks * normal(&mut rng)).round());
        let values: Vec<_> = values.collect();
        judge(&values[..40], values[40]) != Status::Pass
    };
    let trials = [0.4, 0.6, 0.8, 1.0].repeat(50).into_iter();
    assert!(trials.filter(|&ticks| is_alarm(ticks)).count() <= 3);
}

#[test]
fn reverted_commits_in_exact_counts_are_not_a_coarse_clock() {
    let mut earlier = [1000.0; 30];
    (earlier[8], earlier[15]) = (800.0, 800.0);
    earlier[..4].fill(1003.0);
    assert_eq!(judge(&earlier, 1020.0), Status::Regression);
}
