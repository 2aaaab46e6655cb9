//! Against Vela's figures in the data folder.

use std::collections::BTreeMap;

use itertools::Itertools;
use test_support::{data, data_text};

use crate::{run, samples, tool};

/// The columns up to `weight_entropy_bits`. The rest are Vela's results.
const INPUT_COLUMNS: usize = 26;

type Row = BTreeMap<String, String>;

fn rows(text: &str) -> Vec<Row> {
    csv::Reader::from_reader(text.as_bytes())
        .deserialize()
        .try_collect()
        .expect("a table")
}

fn error(estimate: f64, reference: &str) -> f64 {
    (estimate / reference.parse::<f64>().expect("a number") - 1.0).abs()
}

fn percentile(errors: &[f64], percent: usize) -> f64 {
    let mut sorted = errors.iter().copied().sorted_by(f64::total_cmp);
    sorted
        .nth(errors.len() * percent / 100)
        .expect("some errors")
}

/// Checks the convolutions of the `tables`, which have `count` of them.
fn check_convolutions(tables: &[&str], count: usize) {
    let (mut older, mut u85) = (Vec::new(), Vec::new());
    for name in tables {
        let table = data_text(&format!("conv-cost-ethos-u/{name}.csv"));
        let inputs = table
            .lines()
            .map(|line| line.split(',').take(INPUT_COLUMNS).join(","))
            .join("\n");
        let printed = run(tool(&samples(), "batch -").stdin(inputs), 0).stdout;
        let pairs = rows(&table).into_iter().zip_eq(rows(&printed));
        for (vela, ours) in pairs.filter(|(vela, _)| vela["op"].ends_with("CONV_2D")) {
            let errors = if vela["accelerator"].contains("u85") {
                &mut u85
            } else {
                &mut older
            };
            errors.push(error(
                ours["estimated_cycles"].parse().unwrap(),
                &vela["op_cycles"],
            ));
        }
    }
    assert_eq!(older.len() + u85.len(), count);
    assert!(percentile(&older, 50) <= 0.02 && percentile(&older, 85) <= 0.1);
    assert!(percentile(&u85, 50) <= 0.06 && percentile(&u85, 65) <= 0.1);
}

#[test]
#[ignore = "needs the data folder"]
fn convolutions_meet_the_limits_from_the_input_columns_alone() {
    check_convolutions(&["single", "chain", "real"], 8304);
}

#[test]
#[ignore = "needs the data folder"]
fn convolutions_in_a_tight_arena_meet_the_limits() {
    check_convolutions(&["real-tight"], 1533);
}

fn is_tight(vela: &Row) -> bool {
    !vela["arena"].is_empty() || vela["optimise"] == "Size"
}

/// Checks the `count` runs in the table at `path` that are `chosen` and whose model is at hand.
fn check_networks(path: &str, chosen: fn(&Row) -> bool, count: usize) {
    let (mut cycles, mut sram) = (Vec::new(), Vec::new());
    for vela in rows(&data_text(path)).into_iter().filter(chosen) {
        let file = format!("{}.tflite", vela["model"]);
        let folders = ["conv-cost-ethos-u/models", "npu-config/models"].map(data);
        let Some(folder) = folders.iter().find(|folder| folder.join(&file).exists()) else {
            continue;
        };
        let options = [
            ("--accelerator-config", "accelerator"),
            ("--system-config", "system_config"),
            ("--memory-mode", "memory_mode"),
            ("--optimise", "optimise"),
            ("--arena-cache-size", "arena"),
        ];
        let setup = options
            .into_iter()
            .filter(|&(_, column)| !vela[column].is_empty())
            .map(|(flag, column)| format!("{flag} {}", vela[column]))
            .join(" ");
        let args = format!("model {file} {setup} --format json");
        let ours = run(tool(folder, &args), 0).json();
        cycles.push(error(
            ours["total_cycles"].as_f64().unwrap(),
            &vela["cycles_total"],
        ));
        sram.push(error(
            ours["sram_bytes"].as_f64().unwrap() / 1024.0,
            &vela["sram_memory_used"],
        ));
    }
    assert_eq!(cycles.len(), count);
    for errors in [cycles, sram] {
        assert!(percentile(&errors, 50) <= 0.05 && percentile(&errors, 90) <= 0.15);
    }
}

#[test]
#[ignore = "needs the data folder"]
fn networks_meet_the_limits_from_their_files_alone() {
    check_networks("conv-cost-ethos-u/networks.csv", |row| !is_tight(row), 253);
}

#[test]
#[ignore = "needs the data folder"]
fn networks_in_a_tight_arena_meet_the_limits() {
    // The tight rows of networks.csv are these same runs.
    check_networks("npu-config/summaries.csv", is_tight, 105);
}

#[test]
#[ignore = "needs the data folder, and Vela's Python on the PATH"]
fn published_models_meet_the_targets() {
    let folder = data("zoo").join("..");
    let table = super::script(
        "published_accuracy.py",
        &["--data", folder.to_str().unwrap()],
    );
    assert_eq!(table.matches("| met |").count(), 3, "{table}");
}

#[test]
#[ignore = "needs the data folder"]
fn attention_and_a_computed_reshape_are_on_the_npu_at_velas_cost() {
    // Vela 5.2.0's cycles. It leaves nothing of either on the CPU.
    for (model, vela) in [("attention", "2213633"), ("dynamic_reshape", "13936")] {
        let args = format!("model {model}.tflite --accelerator-config H128 --format json");
        let done = run(tool(&data("verdicts/npu-config"), &args), 0);
        assert!(
            error(done.json()["total_cycles"].as_f64().unwrap(), vela) < 0.1,
            "{done:?}"
        );
        assert_eq!(done.stderr, "");
    }
}

#[test]
#[ignore = "needs the data folder"]
fn a_compiled_model_is_refused() {
    let command = tool(
        &data("npu-config/compiled"),
        "model kws_ref_model_vela_H128.tflite",
    );
    let error = run(command, 2).stderr;
    assert!(
        error.contains("give the file that Vela was given"),
        "{error}"
    );
}
