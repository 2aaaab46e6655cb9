//! Printing and then parsing changes nothing, and no text causes a panic.

use perf_report::{
    Date, Key, Measurement, Metric, Report, Revision, Row, Rows, Schema, Shard, ShardName,
};
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};

fn date() -> impl Strategy<Value = Date> {
    (0..=9999_i16, 1..=12_i8, 1..=31_i8)
        .prop_filter_map("no such day", |(y, m, d)| Date::new(y, m, d).ok())
}

fn key() -> impl Strategy<Value = Key> {
    let name = || "[a-c,;\t\" /_é]{0,6}|Model|Batch|hash: x|unknown";
    (name(), name(), any::<u64>())
        .prop_filter_map("no model", |(m, s, batch)| Key::new(&m, &s, batch).ok())
}

/// One that two decimals hold.
fn number() -> impl Strategy<Value = f64> {
    prop_oneof![
        9 => any::<i32>().prop_map(|hundredths| f64::from(hundredths) / 100.0),
        3 => any::<u32>().prop_map(f64::from),
        1 => Just(f64::INFINITY),
    ]
}

fn measurement(metric: impl Strategy<Value = Metric>) -> impl Strategy<Value = Measurement> {
    let target = || option::weighted(0.3, number());
    (metric, number(), target(), target(), target()).prop_map(|(metric, value, l, u, e)| {
        let measurement = Measurement::new(metric, value);
        let measurement = l.into_iter().fold(measurement, Measurement::with_lower);
        let measurement = u.into_iter().fold(measurement, Measurement::with_upper);
        e.into_iter().fold(measurement, Measurement::with_expected)
    })
}

fn device_metric() -> impl Strategy<Value = Metric> {
    "(AVG|MIN|MAX) DEVICE (FW|((BRISC|NCRISC|TRISC[0-2]|ERISC) )?KERNEL) \
     (SAMPLES/S|DURATION \\[ns\\])|[a-c,\"]{1,3}"
        .prop_map(|name| name.parse().unwrap())
}

fn row(schema: Schema) -> impl Strategy<Value = Row> {
    let end_to_end = vec![
        Metric::FirstRun,
        Metric::SecondRun,
        Metric::CompileTime,
        Metric::InferenceTime,
        Metric::Throughput,
        Metric::CpuInferenceTime,
        Metric::CpuThroughput,
    ];
    let measurements = match schema {
        Schema::Device => vec(measurement(device_metric()), 0..8).boxed(),
        _ => subsequence(end_to_end, 0..=7)
            .prop_flat_map(|metrics| Vec::from_iter(metrics.into_iter().map(Just).map(measurement)))
            .boxed(),
    };
    (key(), measurements).prop_map(|(key, all)| all.into_iter().fold(Row::new(key), Row::with))
}

fn schema() -> impl Strategy<Value = Schema> {
    select(&[Schema::Device, Schema::EndToEnd])
}

fn shard() -> impl Strategy<Value = Shard> {
    schema().prop_flat_map(|schema| row(schema).prop_map(move |row| Shard::new(schema, row)))
}

fn report() -> impl Strategy<Value = Report> {
    let revision = ("[a-c/,;\"]{0,6}", "[0-9a-f]{0,8}").prop_map(|(b, c)| Revision::new(b, c));
    (schema(), revision).prop_flat_map(|(schema, revision)| {
        vec(row(schema), 0..4).prop_map(move |rows| Report::new(schema, revision.clone(), rows))
    })
}

/// A report fixes the order of its columns, so only that may change.
fn in_metric_order(mut report: Report) -> Report {
    for row in &mut report.rows {
        let mut all = row.measurements().to_vec();
        all.sort_by(|a, b| a.metric().cmp(b.metric()));
        *row = all.into_iter().fold(Row::new(row.key().clone()), Row::with);
    }
    report
}

proptest! {
    #![proptest_config(test_support::seeded())]

    #[test]
    fn a_date_is_read_back(date in date()) {
        prop_assert_eq!(date.to_string().parse(), Ok(date));
    }

    #[test]
    fn a_shard_and_its_name_are_read_back(shard in shard(), date in date()) {
        let name = shard.name(date);
        prop_assert_eq!(name.to_string().parse::<ShardName>(), Ok(name));
        prop_assert_eq!(shard.to_string().parse(), Ok(shard));
    }

    #[test]
    fn a_report_is_read_back(report in report()) {
        let read = report.to_string().parse().map(in_metric_order);
        prop_assert_eq!(read, Ok(in_metric_order(report)));
    }

    #[test]
    fn any_number_is_read_back_to_four_decimals(value in any::<f64>()) {
        let row = Row::new(Key::new("m", "", 1)?).with(Measurement::new(Metric::KERNEL_RATE, value));
        let read: Shard = Shard::new(Schema::Device, row).to_string().parse()?;
        prop_assert!((read.rows()[0].measurements()[0].value() - value).abs() < 1e-4);
    }

    #[test]
    fn a_report_keeps_any_number_exactly(value in any::<f64>()) {
        let row = Row::new(Key::new("m", "", 1)?).with(Measurement::new(Metric::KERNEL_RATE, value));
        let report = Report::new(Schema::Device, Revision::new("b", "c"), [row]);
        prop_assert_eq!(report.to_string().parse(), Ok(report));
    }

    #[test]
    fn damage_gives_errors_that_lie_in_the_text(
        report in report(),
        damage in vec((any::<prop::sample::Index>(), "[\",;\r\n é_x\u{feff}]{1,2}"), 1..6),
    ) {
        let mut text = report.to_string();
        for (index, noise) in damage {
            text.insert_str(text.floor_char_boundary(index.index(text.len())), &noise);
        }
        for error in Rows::new(&text).filter_map(Result::err) {
            let span = error.span().unwrap();
            prop_assert!(text.get(span.clone()).is_some());
            let before = text[..span.start].replace("\r\n", "\n");
            prop_assert_eq!(error.line(), Some(before.split(['\r', '\n']).count()));
        }
    }
}
