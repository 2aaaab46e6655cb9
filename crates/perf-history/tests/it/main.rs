//! The store as its users see it.
#![cfg(test)]

use std::path::Path;

use perf_history::{Error, Selection, Store};
use perf_report::{Direction, Key, Measurement, Metric, Revision, Row};
use rusqlite::Connection;

fn read(path: &Path) -> Result<perf_report::History, Error> {
    Store::open(path).and_then(|store| store.history(&Selection::default()))
}

#[test]
fn keys_and_metrics_come_back_as_they_went_in() {
    let folder = tempfile::tempdir().unwrap();
    let mut store = Store::create(&folder.path().join("db")).unwrap();
    let metrics = [
        Metric::KERNEL_RATE,
        Metric::custom("time", "ms", Some(Direction::Lower)),
        Metric::custom("time", "us", Some(Direction::Lower)),
        Metric::custom("'); DROP TABLE points; --", "", None),
    ];
    let keys =
        [None, Some(0), Some(u64::MAX)].map(|batch| Key::with_batch("a'\"b", "é", batch).unwrap());
    let mut expected = Vec::new();
    for (key, metric) in keys
        .iter()
        .flat_map(|key| metrics.iter().map(move |metric| (key, metric)))
    {
        let row = Row::new(key.clone())
            .with(Measurement::new(metric.clone(), 0.1))
            .with(Measurement::new(Metric::FirstRun, f64::NAN));
        let recorded = store.record([(&row, &Revision::new("main", "a"))]).unwrap();
        assert_eq!((recorded.added, recorded.not_finite), (1, 1));
        expected.push((key, metric, &[0.1][..]));
    }
    let history = store.history(&Selection::default()).unwrap();
    assert!(
        history
            .series
            .iter()
            .map(|series| (series.key(), series.metric(), series.values()))
            .eq(expected)
    );
}

#[test]
fn a_result_that_is_recorded_under_two_branches_counts_once() {
    let folder = tempfile::tempdir().unwrap();
    let mut store = Store::create(&folder.path().join("db")).unwrap();
    let row =
        Row::new(Key::new("net", "", 1).unwrap()).with(Measurement::new(Metric::KERNEL_RATE, 5.0));
    for (branch, commit) in [("topic", "a"), ("main", "a"), ("main", "b")] {
        store
            .record([(&row, &Revision::new(branch, commit))])
            .unwrap();
    }
    let mut selection = Selection::default();
    selection.tip = perf_history::Tip::Revision(Revision::new("topic", "c"), None);
    assert!(
        store.history(&selection).unwrap().series[0]
            .commits()
            .eq(["a", "b"])
    );
}

#[test]
fn version_1_opens() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("db");
    Connection::open(&path)
        .unwrap()
        .execute_batch(include_str!("version_1.sql"))
        .unwrap();
    let series = &read(&path).unwrap().series[0];
    assert_eq!(series.name(), "net int8 (batch 4): cycles");
    Store::open(&path).unwrap().record([]).unwrap();
    assert_eq!(read(&path).unwrap().series[0], *series);
    // The point that came late belongs to the first run.
    assert_eq!(
        (series.commits().collect(), series.values()),
        (vec!["a", "b"], &[10.0, 20.0][..])
    );
}

#[test]
fn a_series_that_version_1_took_for_a_cost_carries_on_as_a_rate() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("db");
    let more = "INSERT INTO series VALUES (2, 'm', '', '', 'Score (ops/ms)', 'ops/ms', 'lower'),
        (3, 'm', '', '', 'QPS', '', ''), (4, 'm', '', '', 'free memory', '', 'higher');
        INSERT INTO points VALUES (3, 2, 1, 150.0), (4, 3, 1, 1.0), (5, 4, 1, 1.0);";
    let script = [include_str!("version_1.sql"), more].concat();
    Connection::open(&path)
        .unwrap()
        .execute_batch(&script)
        .unwrap();
    let expect = |values: &[f64]| {
        let series = read(&path).unwrap().series;
        let directions = series[1..].iter().map(|it| it.metric().direction());
        assert_eq!(Vec::from_iter(directions), [Some(Direction::Higher); 3]);
        assert_eq!(series[1].values(), values);
    };
    expect(&[150.0]);
    let score = Measurement::new("Score (ops/ms)".parse().unwrap(), 100.0);
    let row = Row::new(Key::with_batch("m", "", None).unwrap()).with(score);
    let mut store = Store::open(&path).unwrap();
    store.record([(&row, &Revision::new("main", "b"))]).unwrap();
    expect(&[150.0, 100.0]);
}

#[test]
fn other_databases_are_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let later = format!("{} PRAGMA user_version = 3;", include_str!("version_1.sql"));
    for (name, script, kind) in [
        ("other", "CREATE TABLE t (a)", Error::Foreign),
        ("later", &later, Error::Version(3)),
    ] {
        let path = folder.path().join(name);
        Connection::open(&path)
            .unwrap()
            .execute_batch(script)
            .unwrap();
        assert_eq!(Store::create(&path).unwrap().record([]).unwrap_err(), kind);
        assert_eq!(read(&path), Err(kind));
    }
}
