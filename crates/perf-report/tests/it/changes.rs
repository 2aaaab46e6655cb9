//! Finding the commits at which a level moved.

use std::collections::BTreeSet;

use fastrand::Rng;
use perf_report::{CsvColumns, Detector, Status};

use crate::{normal, series_of};

fn starts(values: &[f64]) -> Vec<usize> {
    let changes = Detector::default().changes(&series_of(values));
    changes.iter().map(|change| change.index).collect()
}

/// F1 as van den Burg and Williams define it, for one annotator and a margin of 5.
fn f1(labels: &[usize], found: &[usize]) -> f64 {
    let with_start =
        |indices: &[usize]| indices.iter().copied().chain([0]).collect::<BTreeSet<_>>();
    let (labels, mut unused) = (with_start(labels), with_start(found));
    let (predictions, mut hits) = (unused.len(), 0.0);
    for &label in &labels {
        let near = unused
            .iter()
            .copied()
            .filter(|index| index.abs_diff(label) <= 5);
        if let Some(nearest) = near.min_by_key(|index| index.abs_diff(label)) {
            unused.remove(&nearest);
            hits += 1.0;
        }
    }
    2.0 * hits / (labels.len() + predictions) as f64
}

/// The mean F1, and the share of the flat series that raise an alarm.
fn score(name: &str, all: &[(Vec<f64>, Vec<usize>)]) -> (f64, f64) {
    let (mut total, mut flat, mut alarms) = (0.0, 0, 0);
    for (values, labels) in all {
        let found = starts(values);
        total += f1(labels, &found);
        flat += u32::from(labels.is_empty());
        alarms += u32::from(labels.is_empty() && !found.is_empty());
    }
    let mean = total / all.len() as f64;
    println!(
        "{name}: mean F1 {mean:.3} on {} series; alarms on {alarms} of {flat} flat ones",
        all.len()
    );
    (mean, f64::from(alarms) / f64::from(flat))
}

/// `levels` as a machine would time them.
fn timed(levels: impl Iterator<Item = f64>, noise: f64, rng: &mut Rng) -> Vec<f64> {
    let time = |level: f64| {
        let disturbance = if rng.f64() < 0.02 {
            1.05 + 0.25 * rng.f64()
        } else {
            1.0
        };
        level * (noise * normal(rng)).exp() * disturbance
    };
    levels.map(time).collect()
}

/// Up to six steps of 3% to 50%, some of which are undone by the next commit.
fn generated(rng: &mut Rng) -> (Vec<f64>, Vec<usize>) {
    let mut steps = vec![0.0; rng.usize(40..230)];
    for _ in 0..rng.usize(0..9).saturating_sub(2) {
        let at = rng.usize(1..steps.len() - 1);
        steps[at] = 0.03 * 14_f64.powf(rng.f64()) * if rng.bool() { 1.0 } else { -1.0 };
        if rng.f64() < 0.15 {
            steps[at + 1] = -steps[at];
        }
    }
    let labels = (0..steps.len()).filter(|&at| steps[at] != 0.0).collect();
    let levels = steps.iter().scan(1e5, |level: &mut f64, step| {
        *level *= step.exp();
        Some(*level)
    });
    (timed(levels, 0.003 * 10_f64.powf(rng.f64()), rng), labels)
}

#[test]
fn generated_steps_are_found_through_noise_and_outliers() {
    let mut rng = Rng::with_seed(7);
    let all: Vec<_> = (0..300).map(|_| generated(&mut rng)).collect();
    let (f1, alarms) = score("generated", &all);
    assert!(f1 >= 0.83 && alarms <= 0.1);
}

#[test]
fn a_change_names_its_commits_and_its_levels() {
    let values = [[100.0; 6], [102.0; 6]].concat();
    let [change] = &Detector::default().changes(&series_of(&values))[..] else {
        panic!("expected one change");
    };
    assert_eq!(
        (change.index, &*change.previous_commit, &*change.commit),
        (6, "c5", "c6")
    );
    assert_eq!(
        (change.before, change.after, change.status),
        (100.0, 102.0, Status::Regression)
    );
}

#[test]
fn what_is_no_change_of_level_is_not_reported() {
    let with = |odd: &[usize], value| {
        (0..40)
            .map(|at| if odd.contains(&at) { value } else { 12.0 })
            .collect()
    };
    let cases: [Vec<f64>; 8] = [
        vec![],
        vec![5.0],
        vec![0.0; 9],
        with(&[20], 15.0),
        with(&[20], 120.0),
        with(&[39], 15.0),
        with(&[3, 9, 17, 22, 23, 31], 11.0),
        [[1000.0; 9], [1005.0; 9]].concat(),
    ];
    for values in cases {
        assert_eq!(starts(&values), [0; 0], "{values:?}");
    }
}

#[test]
fn one_run_that_is_far_too_fast_is_no_outlier() {
    assert_eq!(
        starts(&[&[100.0; 20][..], &[70.0], &[100.0; 20]].concat()),
        [20, 21]
    );
}

#[test]
fn every_step_of_exact_counts_is_named_with_values_that_occurred() {
    // A change and its revert, twice; a level of one run; then small steps that add up.
    let levels = [
        (900, 4),
        (901, 1),
        (900, 3),
        (980, 2),
        (900, 4),
        (980, 3),
        (890, 1),
        (1010, 1),
    ];
    let levels = levels.into_iter().chain([(1016, 3), (1022, 3)]);
    let values = levels.flat_map(|(value, runs)| vec![f64::from(value); runs]);
    let changes = Detector::default().changes(&series_of(&values.collect::<Vec<_>>()));
    let found = changes.iter().map(|it| (it.index, it.before, it.after));
    let expected = [
        (8, 900.0, 980.0),
        (10, 980.0, 900.0),
        (14, 900.0, 980.0),
        (17, 980.0, 890.0),
        (18, 890.0, 1010.0),
        (22, 1010.0, 1022.0),
    ];
    assert_eq!(found.collect::<Vec<_>>(), expected);
}

#[test]
fn one_slow_commit_in_exact_counts_is_no_outlier() {
    assert_eq!(
        starts(&[&[4711.0; 9][..], &[5200.0], &[4711.0; 9]].concat()),
        [9, 10]
    );
}

#[test]
fn levels_of_any_sign_and_size_are_told_apart() {
    for (old, new) in [
        (0.0, 5.0),
        (-3.0, 3.0),
        (1e-300, 1e300),
        (f64::MIN, f64::MAX),
    ] {
        assert_eq!(
            starts(&[[old; 8], [new; 8]].concat()),
            [8],
            "{old} to {new}"
        );
    }
}

#[test]
fn a_long_series_has_no_seams() {
    let levels = (0..2000).map(|at| {
        if (256..1023).contains(&at) {
            120.0
        } else {
            100.0
        }
    });
    let mut rng = Rng::with_seed(1);
    let values: Vec<_> = levels.map(|level| level + normal(&mut rng)).collect();
    assert_eq!(starts(&values), [256, 1023]);
}

#[test]
fn a_history_is_read_by_the_names_of_its_columns() {
    let read = |text: &str| CsvColumns::default().read(text.as_bytes());
    let history = read("Value;Series;Commit\n1;a;x\n2;b;x\n;a;y\n3;a;z").unwrap();
    assert_eq!(history.series[0].values(), [1.0, 3.0]);
    assert!(history.series[0].commits().eq(["x", "z"]));
    for bad in ["a,x,fast", "Total,,5", "a,x"] {
        assert_eq!(
            read(&format!("series,commit,value\n{bad}"))
                .unwrap_err()
                .line(),
            Some(2),
            "{bad}"
        );
    }
}

mod with_data {
    use perf_report::{CsvColumns, Detector};
    use serde_json::{Value, from_value};

    /// A lasting step is one of over 5%, which the next run does not take back by half.
    #[test]
    #[ignore = "needs the data folder"]
    fn the_steps_in_poplibs_exact_counts_are_found_where_they_are() {
        let path = test_support::data("perf-report/history/poplibs_history.csv.gz");
        let (mut lasting, mut missed, mut misplaced) = (0, 0, 0);
        for figure in ["cycles", "total_memory", "max_tile_memory"] {
            let mut columns = CsvColumns::default();
            columns.series = ["target", "config", "benchmark"].map(String::from).into();
            columns.value = figure.to_owned();
            let file = flate2::read::GzDecoder::new(std::fs::File::open(&path).unwrap());
            for series in &columns.read(file).unwrap().series {
                let (values, changes) = (series.values(), Detector::default().changes(series));
                for (at, [before, after, next]) in (1..).zip(values.array_windows()) {
                    let step = after - before;
                    if step.abs() > 0.05 * before && (next - before) / step > 0.5 {
                        lasting += 1;
                        missed += usize::from(changes.iter().all(|it| it.index != at));
                    }
                }
                for change in changes {
                    let step = values[change.index] - values[change.index - 1];
                    let occurred =
                        values.contains(&change.before) && values.contains(&change.after);
                    misplaced +=
                        usize::from(step * (change.after - change.before) <= 0.0 || !occurred);
                }
            }
        }
        println!(
            "poplibs_history: {missed} of {lasting} lasting steps missed; {misplaced} misplaced"
        );
        assert!(lasting > 1000 && missed * 100 <= lasting && misplaced == 0);
    }

    #[test]
    #[ignore = "needs the data folder"]
    fn the_steps_in_noisy_poplibs_series_are_found() {
        let records = test_support::data_jsonl("perf-report/changepoints/poplibs_noisy.jsonl");
        let indices = |list: &Value| from_value::<Vec<usize>>(list.clone()).unwrap();
        let labels = |record: &Value| indices(&record["annotations"][0]);
        // The scorer gives Otava's recorded answers their published score.
        let otava = records
            .iter()
            .map(|record| super::f1(&labels(record), &indices(&record["otava_default"])));
        assert!((otava.sum::<f64>() / 120.0 - 0.689).abs() < 0.001);

        let all = records.iter().map(|record| {
            (
                from_value(record["values"].clone()).unwrap(),
                labels(record),
            )
        });
        let (f1, alarms) = super::score("poplibs_noisy", &all.collect::<Vec<_>>());
        assert!(f1 >= 0.83 && alarms <= 0.1);
    }
}
