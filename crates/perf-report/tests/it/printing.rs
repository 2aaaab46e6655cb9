//! The bytes of shards, reports and their names.

use perf_report::{
    Date, Group, Key, Measurement, Metric, Quantity, Report, Revision, Row, Schema, Shard,
    ShardName, Statistic, Timings,
};

const DURATION: Metric = Metric::Device(Statistic::Avg, Group::Kernel, Quantity::DurationNs);

fn row(model: &str, setting: &str) -> Row {
    Row::new(Key::new(model, setting, 2).unwrap())
}

#[test]
fn a_device_shard_has_the_columns_of_its_row() {
    let row = row("net", "")
        .with(Measurement::new(DURATION, 1.0))
        .with(Measurement::new(Metric::KERNEL_RATE, 2.0 / 3.0))
        .with(Measurement::new("Cores".parse().unwrap(), f64::NAN))
        .with(Measurement::new(DURATION, 2500.0).with_target(2000.0, 0.25));
    assert_eq!(
        Shard::new(Schema::Device, row).to_string(),
        "Model, Setting, Batch, AVG DEVICE KERNEL DURATION [ns], \
         Lower Threshold AVG DEVICE KERNEL DURATION [ns], \
         Upper Threshold AVG DEVICE KERNEL DURATION [ns], AVG DEVICE KERNEL SAMPLES/S, Cores\n\
         net, , 2, 2500, 1500.0000, 2500.0000, 0.6667, nan"
    );
}

#[test]
fn an_end_to_end_row_is_derived_from_its_timings() {
    let mut timings = Timings {
        first_run_s: 10.0,
        inference_s: 0.25,
        expected_compile_s: 12.0,
        expected_inference_s: 0.3,
        cpu_inference_s: None,
    };
    let line = |timings| {
        let row = Row::end_to_end(Key::new("net", "s", 2).unwrap(), timings);
        let shard = Shard::new(Schema::EndToEnd, row).to_string();
        shard.split_once('\n').unwrap().1.to_owned()
    };
    let start = "net, s, 2, 10.00, 0.25, 9.75, 12.00, 0.2500, 0.3000, 8.0000";
    assert_eq!(line(timings), format!("{start}, unknown, unknown"));
    timings.cpu_inference_s = Some(4.0);
    assert_eq!(line(timings), format!("{start}, 4.0000, 0.5000"));
}

#[test]
fn a_report_keeps_every_number_under_its_own_name() {
    let rows = [
        row("a", "x=1,y=2").with(Measurement::new(Metric::KERNEL_RATE, 9.5).with_target(10.0, 0.1)),
        row("\"b\"", "").with(Measurement::new(DURATION, 7.0).with_target(8.0, 0.5)),
    ];
    let report = Report::new(Schema::Device, Revision::new("main", "c0ffee"), rows);
    assert_eq!(report.to_string().parse(), Ok(report.clone()));
    insta::assert_snapshot!(report);
}

#[test]
fn a_report_does_not_round_a_regression_away() {
    let shard = "Model, Setting, Batch, Inference Time (sec), Expected Inference Time (sec)\n\
                 net, s, 2, 0.00004, 0.00001";
    let rows = shard.parse::<Shard>().unwrap().into_rows();
    let report = Report::new(Schema::EndToEnd, Revision::new("main", "c0ffee"), rows);
    assert!(report.to_string().contains(", 0.00004, 0.00001, "));
}

#[test]
fn file_names() {
    let date = Date::new(2026, 3, 4).unwrap();
    let name = Shard::new(Schema::EndToEnd, row("org/net", "")).name(date);
    assert_eq!(name.to_string(), "perf_org_net__2026_03_04.csv");
    assert_eq!(
        Schema::EndToEnd.report_name(date),
        "Models_Perf_2026_03_04.csv"
    );
    for name in [
        "perf_a_2026_03_04.csv.bak",
        "perf_a_2026_02_30.csv",
        "perf_2026_03_04.csv",
        "perf_éééééé.csv",
        "my_perf_a_2026_03_04.csv",
    ] {
        assert!(name.parse::<ShardName>().is_err(), "{name}");
    }
}

#[test]
fn what_could_not_be_read_back_cannot_be_built() {
    assert!(Key::new(" ", "s", 1).is_err());
    assert!(Key::new("m", "two\nlines", 1).is_err());
    for name in ["", "batch", "Expected Cores", "two\rlines"] {
        assert!(name.parse::<Metric>().is_err(), "{name}");
    }
    for date in ["2026_3_4", "2025_02_29", "+026_03_04", "2026_03_04_", ""] {
        assert!(date.parse::<Date>().is_err(), "{date}");
    }
    assert!(Date::new(-1, 1, 1).is_err());
    assert_eq!("2024-02-29".parse(), Date::new(2024, 2, 29));
}
