//! Against recorded runs of Vela 5.2.0, and the files that Arm and chip vendors publish.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use test_support::{data, data_jsonl};

use crate::{Run, run_in};

fn replay(record: &Value) -> Run {
    let mut line = String::from("resolve --format json");
    for (option, field) in [
        ("accelerator-config", "accelerator"),
        ("config", "config"),
        ("system-config", "system_config"),
        ("memory-mode", "memory_mode"),
        ("arena-cache-size", "arena_cache_size"),
        ("optimise", "optimise"),
    ] {
        let value = &record[field];
        let values = value
            .as_array()
            .map_or(std::slice::from_ref(value), Vec::as_slice);
        for value in values.iter().filter(|value| !value.is_null()) {
            line += &format!(" --{option} {}", value.to_string().trim_matches('"'));
        }
    }
    run_in(&data("npu-config"), &line)
}

/// `value` with 8 and 8.0 made equal.
fn as_floats(value: &Value) -> Value {
    match value {
        Value::Number(number) => json!(number.as_f64()),
        Value::Object(map) => map
            .iter()
            .map(|(key, value)| (key, as_floats(value)))
            .collect(),
        _ => value.clone(),
    }
}

#[test]
#[ignore = "needs the data folder"]
fn every_recorded_run_gets_velas_verdict_and_values() {
    let records = data_jsonl("npu-config/oracle.jsonl");
    assert_eq!(records.len(), 204);
    for record in &records {
        let id = &record["id"];
        let run = replay(record);
        let ours = run.json();
        let accepted = record["verdict"] == "ok";
        assert_eq!(ours["verdict"], record["verdict"], "{id}");
        assert_eq!(run.code, i32::from(!accepted), "{id}");
        assert_eq!(ours["front_end"], record["front_end"], "{id}");
        if !accepted || !record["core"].is_null() {
            assert_eq!(as_floats(&ours["core"]), as_floats(&record["core"]), "{id}");
        }
        if !record["readers_disagree"].is_null() {
            assert_eq!(ours["readers_disagree"], record["readers_disagree"], "{id}");
        }
    }
}

/// These two compile to the same model as `base`, but for the size in one of them.
#[test]
#[ignore = "needs the data folder"]
fn the_runs_without_recorded_core_values() {
    let records = data_jsonl("npu-config/oracle.jsonl");
    let record = |id| records.iter().find(|record| record["id"] == id).unwrap();
    for (id, accelerator, subject) in [
        ("architecture-section", "ethos-u55-256", "accelerator"),
        ("mode-inherit-last", "ethos-u55-128", "const"),
    ] {
        let ours = replay(record(id)).json();
        assert_eq!(
            as_floats(&ours["core"]),
            as_floats(&record("base")["core"]),
            "{id}"
        );
        assert_eq!(ours["core_accelerator"], accelerator);
        assert_eq!(ours["readers_disagree"], json!([subject]));
    }
}

#[test]
#[ignore = "needs the data folder"]
fn lint_passes_arms_files_and_finds_the_five_vendors_port_width() {
    let lint = |line: &str| run_in(&data("npu-config/ini"), &format!("lint {line}"));
    let arms = "arm-vela-5.2.0.ini kit-22.05.ini kit-24.11.ini mlia.ini mlia-sample.ini \
                nxp-imx-lf-6.6.3.ini nuvoton-m55m1.ini";
    lint(arms).exited_with(0);
    lint(&format!("{arms} --accelerator-config ethos-u55-128")).exited_with(0);
    for vendor in [
        "alif-ensemble",
        "himax-we2",
        "infineon-pse84",
        "renesas-ra8p1",
        "renesas-rzg3e",
    ] {
        let run = lint(&format!("{vendor}.ini")).exited_with(1);
        assert!(run.stdout.contains("[port-width]"), "{run:?}");
    }
}

#[test]
#[ignore = "needs the data folder"]
fn inspect_reads_every_compiled_model_as_recorded() {
    let folder = data("npu-config/compiled");
    let mut table = csv::Reader::from_path(folder.join("expected.csv")).unwrap();
    let rows: Vec<BTreeMap<String, String>> = table.deserialize().map(Result::unwrap).collect();
    assert_eq!(rows.len(), 12);
    for mut row in rows {
        let [file, system, mode] =
            ["file", "system_config", "memory_mode"].map(|column| row.remove(column).unwrap());
        let inspect = |setup: &str| run_in(&folder, &format!("inspect {file} {setup}"));
        let report = inspect("--format json").exited_with(0).json();
        for (column, value) in row.iter().filter(|(_, value)| !value.is_empty()) {
            let ours = report[column].to_string();
            assert_eq!(ours.trim_matches('"'), value, "{file} {column}");
        }
        let setup = match row["accelerator"].as_str() {
            // No setup is recorded for the file from Vela 3.11, but its config word is a U55-256's.
            "" => "--accelerator-config H256 --memory-mode Shared_Sram --arena-cache-size 74464"
                .into(),
            npu => format!(
                "--profile kit --accelerator-config {npu} --system-config {system} --memory-mode {mode}"
            ),
        };
        inspect(&setup).exited_with(0);
        let other = if file.contains("H32") { "H64" } else { "H32" };
        inspect(&format!("--accelerator-config {other}")).exited_with(1);
    }
}
