//! Inputs past the limits, under a cap on memory, and outputs that cannot be written.

use snapbox::cmd::cargo_bin;

use crate::claims;
use crate::workbench::{Workbench, refused};

const LAYER: &str = "--field 4 --input-channels 8 --output-channels 8";
const TABLE: &str = "target,in_chans,out_chans\n";
const RUN: &str = "0x0 (0x0): __runCodelet_poplin__ConvPartialnx1 + 0: nop m @ 1\n";

fn bench() -> Workbench {
    Workbench::new(cargo_bin!("conv-cost"))
}

#[test]
fn a_huge_file_is_refused_unread() {
    let constraints = format!("estimate --target ipu2 {LAYER} --fwd-plan-constraints layer.json");
    for (file, limit, line) in [
        ("profile.json", 1 << 30, "compare . --pass fwd"),
        ("fwd-plan-estimates.txt", 1 << 20, "compare . --pass fwd"),
        (
            "layer.json",
            1 << 20,
            "compare . --pass fwd --rules layer.json",
        ),
        ("layer.json", 1 << 20, "estimate --target H128 layer.json"),
        ("layer.json", 1 << 20, &constraints),
        ("ipu-layers.csv", 64 << 20, "batch ipu-layers.csv"),
        (
            "board.ini",
            1 << 20,
            "model model.tflite --config board.ini",
        ),
    ] {
        let bench = bench();
        bench.grow(file, limit + 1);
        let cause = format!("{file}: expected at most {limit} bytes");
        refused(bench.within(32, line), &cause);
    }
}

#[test]
fn endless_input_is_refused() {
    for (line, start, filler, cause) in [
        ("batch -", TABLE, "ipu2,8,8\n", "at most 67108864 bytes"),
        (
            "estimate --target H128 -",
            "{",
            " ",
            "at most 1048576 bytes",
        ),
        (
            "compare . --pass fwd --rules -",
            "",
            "#\n",
            "at most 1048576 bytes",
        ),
        ("trace -", "t[0.0]: ", "x", "a line of at most 1 MiB"),
        ("trace -", "", "\0", "a line of at most 1 MiB"),
    ] {
        refused(bench().flooded(256, line, start.as_bytes(), filler), cause);
    }
}

#[test]
fn a_table_of_many_small_parts_is_refused() {
    let bench = bench();
    for (rows, cause) in [
        (",".repeat(8 << 20), "a row of at most 1048576 bytes"),
        (",\n".repeat(2 << 20), "at most 1048576 lines"),
    ] {
        bench.write("a.csv", format!("{TABLE}{rows}"));
        refused(bench.within(128, "batch a.csv"), cause);
    }
}

#[test]
fn deep_json_takes_no_stack() {
    let bench = bench();
    let deep = format!("{{\"fp8\": {}", "[".repeat(100_000));
    bench.write("profile.json", &deep);
    let options = format!(
        "estimate --target ipu2 {LAYER} --convolution-options {}",
        deep.replace(' ', "")
    );
    for (line, cause) in [
        ("compare . --pass fwd", "EOF while parsing a list"),
        ("estimate --target H128 profile.json", "recursion limit"),
        (&options, "recursion limit"),
    ] {
        refused(bench.within(32, line), cause);
    }
}

#[test]
fn a_claim_of_many_tiles_takes_no_memory() {
    let bench = bench();
    let profile =
        r#"{"format": "conv-profile/1", "tiles": 1000000000000, "programs": [], "steps": []}"#;
    bench.write("profile.json", profile);
    bench
        .within(32, "compare . --pass fwd --all-tiles")
        .exited_with(0);
    bench.write("a.trace", format!("t[65535.0]: {RUN}"));
    bench.within(32, "trace a.trace --strict").exited_with(0);
    bench.write("a.trace", format!("t[4000000000.0]: {RUN}"));
    refused(
        bench.within(32, "trace a.trace --strict"),
        "a.trace:1: expected",
    );
}

#[test]
fn a_model_that_claims_to_be_huge_is_refused() {
    claims::check_reading(&bench(), "model");
    claims::check_costing(&bench(), "model");
}

#[test]
fn a_huge_layer_gets_an_answer_or_runs_out_of_budget() {
    let estimate = |flags| {
        let line = format!("estimate --target ipu2 --output-channels 16 --budget 100000 {flags}");
        bench().within(32, &line)
    };
    let run = estimate("--field 4000000000 --input-channels 1").exited_with(1);
    assert!(run.stdout.contains("does not fit"), "{run:?}");
    let cube = "--field 64,64,64 --kernel-size 31 --input-channels 16 --conv-groups 16";
    refused(estimate(cube), "raise --budget");
    let huge = "--field 4000000000 --input-channels 4000000000";
    refused(estimate(huge), "fewer than 2^52");
}

#[test]
fn output_that_cannot_be_written_is_a_clean_error() {
    let bench = bench();
    for line in [
        "estimate --target H128 layer.json",
        &format!("estimate --target ipu2 {LAYER}"),
        "model model.tflite --format json",
        "batch ethos-u-layers.csv",
        "compare . --pass fwd",
        "trace simulator.trace",
    ] {
        bench.check_printing(line, 0);
    }
    bench.write("layers.svg", "old");
    bench.check_writing("model model.tflite --svg layers.svg");
    bench.check_writing("batch ethos-u-layers.csv -o ethos-u-layers.csv");
    bench.check_writing(&format!(
        "estimate --target ipu2 {LAYER} --write-estimates ."
    ));
}

#[test]
fn an_output_does_not_replace_a_model_or_a_config() {
    for line in [
        "model model.tflite --svg ./model.tflite",
        "batch ethos-u-layers.csv --config board.ini -o board.ini",
    ] {
        refused(bench().within(64, line), "not also an input");
    }
}
