//! Against Vela's figures in the data folder.

use std::collections::BTreeMap;

use itertools::Itertools;
use test_support::{data, data_text};

use crate::{run, samples, tool};

/// The columns up to `weight_entropy_bits`. The rest are Vela's results.
const INPUT_COLUMNS: usize = 26;

fn rows(text: &str) -> Vec<BTreeMap<String, String>> {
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

#[test]
#[ignore = "needs the data folder"]
fn convolutions_meet_the_limits_from_the_input_columns_alone() {
    let (mut older, mut u85) = (Vec::new(), Vec::new());
    for name in ["single", "chain", "real"] {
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
    assert_eq!(older.len() + u85.len(), 8304);
    assert!(percentile(&older, 50) <= 0.02 && percentile(&older, 85) <= 0.1);
    assert!(percentile(&u85, 50) <= 0.06 && percentile(&u85, 65) <= 0.1);
}

#[test]
#[ignore = "needs the data folder"]
fn networks_meet_the_limits_from_their_files_alone() {
    let (mut cycles, mut sram) = (Vec::new(), Vec::new());
    for vela in rows(&data_text("conv-cost-ethos-u/networks.csv")) {
        let file = format!("{}.tflite", vela["model"]);
        let folders = ["conv-cost-ethos-u/models", "npu-config/models"].map(data);
        let folder = folders.iter().find(|folder| folder.join(&file).exists());
        let Some(folder) =
            folder.filter(|_| vela["arena"].is_empty() && vela["optimise"] == "Performance")
        else {
            continue;
        };
        let args = format!(
            "model {file} --accelerator-config {} --system-config {} --memory-mode {} --format json",
            vela["accelerator"], vela["system_config"], vela["memory_mode"]
        );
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
    assert!(cycles.len() > 200);
    for errors in [cycles, sram] {
        assert!(percentile(&errors, 50) <= 0.05 && percentile(&errors, 90) <= 0.15);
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
