//! `estimate` and `batch` for the IPU, and the roofline.

use std::fs;

use serde_json::Value;
use test_support::Run;

use super::{run, samples, tool, without_figures};

const LAYER: &str = "--field {20,20} --kernel-size 3 --padding 1 --input-channels 96 --output-channels 160 --batch-size 4";

fn estimate(flags: &str, code: i32) -> Run {
    run(
        tool(&samples(), &format!("estimate {LAYER} --target {flags}")),
        code,
    )
}

fn cycles(value: &Value) -> u64 {
    value["cycles"].as_u64().expect("cycles")
}

#[test]
fn the_explanation() {
    // The plan is pinned, so that a new calibration cannot change its lines.
    let plan = r#"{"method":{"type":"AMP"},"inChansPerGroup":16,"partialChansPerGroup":8,"0":{
        "transform":{"swapOperands":false,"expandDims":[],"outChanFlattenDims":[]},
        "partition":{"fieldSplit":{"0":3,"1":1},"kernelSplit":{"0":1,"1":1},"batchSplit":4,
        "inChanSplit":{"parallel":6,"serial":1},"outChanSplit":{"parallel":20,"serial":1}}}}"#;
    let plan = plan.replace([' ', '\n'], "");
    let flags = format!("ipu2 --pass fwd --fwd-plan-constraints {plan}");
    let text = estimate(&flags, 0).stdout;
    insta::assert_snapshot!(without_figures(&text));

    let json = estimate(&format!("{flags} --format json"), 0).json();
    let headline = format!("fwd: {} cycles on {} tiles", cycles(&json), 3 * 4 * 6 * 20);
    assert!(text.contains(&headline), "{text}");
    assert!(text.contains(&format!("({} MACs", 4 * 20 * 20 * 9 * 96 * 160)));
}

#[test]
fn a_table_row_costs_what_its_flags_do() {
    let rows = run(tool(&samples(), "batch ipu-layers.csv --format json"), 0);
    assert_eq!(
        rows.json()["rows"][0]["estimated_cycles"],
        estimate("ipu2 --format json", 0).json()["cycles"]
    );
    assert_eq!(rows.stderr, "");
}

#[test]
fn a_row_that_does_not_fit_hides_no_other() {
    let table = "Target;In Chans;Out Chans\nipu2;65536;65536\n\nIPU1;16.0;16,00\n";
    let done = run(tool(&samples(), "batch - --format json").stdin(table), 0);
    let rows = &done.json()["rows"];
    assert!(
        rows[0]["estimated_cycles"].is_null() && rows[1]["estimated_cycles"].is_u64(),
        "{rows}"
    );
    assert!(
        done.stderr.contains("<stdin>:2: does not fit") && done.stderr.contains("field, kernel"),
        "{done:?}"
    );
}

#[test]
fn a_printed_plan_pins_itself_and_its_estimates_file_is_read_by_compare() {
    let tight = estimate("ipu1 --pass fwd --memory-limit 6K --front --format json", 0).json();
    let pass = &tight["passes"][0];
    assert!(pass["memory_bytes"].as_u64() <= Some(6 << 10));
    assert_eq!(cycles(&pass["front"][0]), cycles(pass));
    assert_eq!(
        pass["stages"]
            .as_object()
            .unwrap()
            .values()
            .map(cycles)
            .sum::<u64>(),
        cycles(pass)
    );

    let folder = tempfile::tempdir().unwrap();
    fs::copy(
        samples().join("profile.json"),
        folder.path().join("profile.json"),
    )
    .unwrap();
    fs::write(folder.path().join("plan.json"), pass["plan"].to_string()).unwrap();
    let pinned = format!(
        "estimate {LAYER} --target ipu1 --inference-only --fwd-plan-constraints-file plan.json --write-estimates ."
    );
    run(tool(folder.path(), &pinned), 0);
    let compared = run(tool(folder.path(), "compare . --pass fwd --format json"), 0).json();
    assert_eq!(cycles(&compared["estimate"]["total"]), cycles(pass));
}

#[test]
fn not_fitting_is_an_answer() {
    let answer = estimate("ipu2 --pass fwd --memory-limit 100 --format json", 1).json();
    assert_eq!(
        (&answer["fits"], &answer["allowed_bytes"]),
        (&false.into(), &100.into())
    );
    estimate(
        &format!("ipu2 --pass fwd --memory-limit {}", answer["needed_bytes"]),
        0,
    );
}

#[test]
fn a_flag_that_would_do_nothing_is_refused() {
    for (flags, named) in [
        ("ipu2 --memory-mode Sram_Only", "\"Setup\""),
        ("ipu2 --position last", "\"Ethos-U\""),
        ("ethos-u55-128 --front", "\"IPU\""),
        ("ipu2 --pass fwd --wu-plan-constraints {}", "not planned"),
        (
            "ipu2 --convolution-options {\"enableFastReduce\":true}",
            "enableFastReduce",
        ),
        ("ipu2 --data-type int8", "not supported"),
        ("ipu2 --padding same", "found both"),
        ("ipu3", "ipu1, ipu2, ipu21"),
        ("roofline", "--macs-per-cycle"),
    ] {
        let stderr = estimate(flags, 2).stderr;
        assert!(stderr.contains(named), "{stderr}");
    }
}

#[test]
fn a_roofline_divides_by_its_rate() {
    let found = estimate(
        "roofline --macs-per-cycle 96 --bytes-per-cycle 64 --format json",
        0,
    )
    .json();
    assert_eq!(cycles(&found), 4 * 20 * 20 * 9 * 160);
}

mod with_data {
    use super::*;

    /// This guards the constants that ship, and says nothing of accuracy, since they were fitted to
    /// these rows. The library's tests judge rows that were held out.
    #[test]
    #[ignore = "needs the data folder"]
    fn the_fitted_rows_are_reproduced_from_their_input_columns() {
        let text = test_support::data_text("conv-cost/ipu_layers_dev.csv");
        let rows = Vec::from_iter(text.lines().map(|line| Vec::from_iter(line.split(','))));
        let column = |name| rows[0].iter().position(|&cell| cell == name).unwrap();
        let inputs = rows
            .iter()
            .map(|row| row[column("op")..=column("options")].join(",") + "\n");
        let found = run(
            tool(&samples(), "batch - --format json").stdin(inputs.collect::<String>()),
            0,
        )
        .json();

        let pairs = rows[1..].iter().zip(found["rows"].as_array().unwrap());
        let mut errors = Vec::from_iter(pairs.map(|(row, found)| {
            let reference: f64 = row[column("cycles")].parse().unwrap();
            (found["estimated_cycles"].as_f64().unwrap() / reference - 1.0).abs()
        }));
        errors.sort_by(f64::total_cmp);
        let (mean, median) = (errors.iter().sum::<f64>() / 240.0, errors[120]);
        assert!(
            errors.len() == 240 && mean <= 0.07 && median <= 0.035,
            "{mean} {median}"
        );
    }
}
