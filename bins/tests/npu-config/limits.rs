//! Inputs past the limits, under a cap on memory, and outputs that cannot be written.

use snapbox::cmd::cargo_bin;

use crate::claims;
use crate::workbench::{Workbench, refused};

const BOARD: &str = include_str!("../../samples/npu-config/board.ini");
const SETUP: &str = "--config a.ini --system-config Board --memory-mode Shared_Sram";

fn bench() -> Workbench {
    Workbench::new(cargo_bin!("npu-config"))
}

#[test]
fn a_huge_or_endless_file_is_refused() {
    let (bench, cause) = (bench(), "at most 1048576 bytes");
    bench.write("a.ini", BOARD);
    bench.grow("a.ini", 1 << 40);
    refused(bench.within(32, "lint a.ini"), cause);
    for command in [
        "resolve",
        "emit vela",
        "fit model.tflite",
        "compile model.tflite",
    ] {
        refused(bench.within(32, &format!("{command} {SETUP}")), cause);
    }
    refused(bench.flooded(32, "lint -", b"", ";\n"), cause);
    refused(bench.flooded(32, "resolve --config -", b"[", "x"), cause);
    let many = format!("resolve{}", " --config board.ini".repeat(17));
    refused(bench.within(32, &many), "at most 16");
}

#[test]
fn a_small_file_that_would_unfold_is_refused() {
    let bench = bench();
    let repeat = |count, line: fn(usize) -> String| String::from_iter((0..count).map(line));
    let levels = repeat(9, |n| {
        format!("k{n}={}\n", format!("%(k{})s", n + 1).repeat(20))
    });
    let bomb = BOARD.replace("400e6", &format!("%(k0)s\n{levels}k9=4"));
    let long = BOARD.replace("400e6", &"4".repeat(5000));
    let modes = repeat(1000, |n| {
        format!("[Memory_Mode.M{n}]\ninherit=Memory_Mode.M{}\n", n + 1)
    });
    let chain = format!("{BOARD}{modes}");
    let resolve = format!("resolve {SETUP}");
    for (text, line, cause) in [
        (&bomb, &*resolve, "at most 4096 bytes"),
        (&long, &resolve, "at most 4096 bytes"),
        (
            &chain,
            &format!("emit vela {}", SETUP.replace("Shared_Sram", "M0")),
            "at most 988 sections",
        ),
        (&chain, "lint a.ini", "at most 256 sections"),
        (
            &chain,
            "fit model.tflite --config a.ini",
            "setups to search",
        ),
        (&";\n".repeat(5001), "lint a.ini", "at most 5000 lines"),
    ] {
        bench.write("a.ini", text);
        refused(bench.within(64, line), cause);
    }
}

#[test]
fn fit_refuses_a_model_that_claims_to_be_huge() {
    claims::check_reading(&bench(), "fit");
    claims::check_costing(&bench(), "fit");
}

#[test]
fn inspect_refuses_a_model_that_claims_to_be_huge() {
    claims::check_reading(&bench(), "inspect");
}

#[test]
fn output_that_cannot_be_written_is_a_clean_error() {
    let bench = bench();
    let fit = "fit model.tflite --board himax-we2";
    for line in [
        "list",
        "show H128",
        "emit vela",
        "resolve --format json",
        fit,
    ] {
        bench.check_printing(line, 0);
    }
    bench.check_printing("lint board.ini", 1);
    bench.write("sram.svg", "old");
    bench.check_writing(&format!("{fit} --svg sram.svg"));
    bench.check_writing("emit ini -o board.ini");
    bench.check_writing("lint board.ini --fix");
}

#[test]
#[ignore = "needs vela"]
fn a_build_that_cannot_be_written_leaves_the_earlier_one() {
    let bench = bench();
    bench.check_printing("compile model.tflite", 0);
    bench.check_printing("inspect model_vela_H256.tflite", 0);
    bench.check_writing("compile model.tflite --optimise Size");
}

#[test]
fn an_output_does_not_replace_an_input() {
    for line in [
        "fit model.tflite --svg ./model.tflite",
        "emit ini --config board.ini --system-config Board -o board.ini",
    ] {
        refused(bench().within(64, line), "not also an input");
    }
}
