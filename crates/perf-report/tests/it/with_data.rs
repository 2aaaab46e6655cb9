//! The types against files that tt-metal's own functions wrote.

use perf_report::{Date, Key, Measurement, Report, Revision, Row, Schema, Shard};
use serde_json::Value;
use test_support::data_jsonl;

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

#[test]
#[ignore = "needs the data folder"]
fn a_shard_built_from_its_values_has_tt_metal_s_name_and_bytes() {
    let cases = data_jsonl("perf-report/ops/expected_shards.jsonl");
    assert_eq!(cases.len(), 5);
    for case in cases {
        let batch = case["batch"].as_u64().unwrap();
        let key = Key::new(text(&case["model"]), text(&case["setting"]), batch);
        let mut row = Row::new(key.unwrap());
        let read: Shard = text(&case["content"]).parse().unwrap();
        for read in read.rows()[0].measurements() {
            let metric = read.metric();
            let measurement = Measurement::new(metric.clone(), read.value());
            row = row.with(match case["targets"][metric.to_string()].as_f64() {
                Some(target) => measurement.with_target(target, case["margin"].as_f64().unwrap()),
                None => measurement,
            });
        }
        let shard = Shard::new(Schema::Device, row);
        assert_eq!(case["content"], shard.to_string());
        let date: Date = text(&case["date"]).parse().unwrap();
        assert_eq!(case["file"], shard.name(date).to_string());
    }
}

#[test]
#[ignore = "needs the data folder"]
fn every_undamaged_shard_prints_as_it_was_written() {
    let (mut refused, mut changed) = (Vec::new(), Vec::new());
    let cases = data_jsonl("perf-report/compat/cases.jsonl");
    for case in &cases {
        let files = case["files"].as_object().unwrap();
        for (_, content) in files.iter().filter(|(name, _)| name.contains("perf_")) {
            match text(content).parse::<Shard>() {
                Ok(shard) if *content == shard.to_string() => {}
                Ok(_) => changed.push(text(&case["name"])),
                Err(_) => refused.push(text(&case["name"])),
            }
        }
    }
    assert_eq!(changed, ["crlf_and_padding", "bom"]);
    assert_eq!(
        refused,
        [
            "comma_in_setting_slow",
            "comma_in_setting_ok",
            "open_quote_swallows_rows",
            "text_value",
            "underscore_number",
            "header_only_shard",
            "empty_shard_report",
            "truncated_after_bounds",
            "e2e_comma",
        ]
    );
}

#[test]
#[ignore = "needs the data folder"]
fn a_report_of_typed_rows_has_tt_metal_s_bytes() {
    let cases = data_jsonl("perf-report/compat/cases.jsonl");
    for (name, schema) in [
        ("three_pass", Schema::Device),
        ("e2e_pass", Schema::EndToEnd),
    ] {
        let case = cases.iter().find(|case| case["name"] == name).unwrap();
        let mut files: Vec<_> = case["files"].as_object().unwrap().iter().collect();
        files.retain(|(name, _)| name.starts_with(schema.shard_prefix()));
        files.sort_by_key(|(name, _)| *name);
        let shards = files
            .iter()
            .map(|(_, content)| text(content).parse().unwrap());
        let revision = Revision::new("main", text(&case["env"]["GITHUB_SHA"]));
        let report = Report::new(schema, revision, shards.flat_map(Shard::into_rows));

        let written = &case["upstream"]["written"];
        let written = &written[schema.report_name(text(&case["date"]).parse().unwrap())];
        assert_eq!(*written, report.to_string());
        assert_eq!(text(written).parse(), Ok(report));
    }
}
