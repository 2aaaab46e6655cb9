//! `inspect`

#![allow(clippy::unwrap_used, reason = "a failure in a helper fails the test")]

use std::fs;
use std::path::Path;

use serde_json::json;
use test_support::{Imitation, Numbers, Run, convolutions, cop1};

use crate::{pipe_in, run_in};

/// For a U55-128, with an arena of 20 KiB.
fn shared() -> Imitation {
    Imitation {
        commands: vec![cop1(0x0000_1807, &[])],
        read_only_bytes: 3000,
        scratch_bytes: 20 * 1024,
        fast_bytes: None,
        output_offset: 0,
    }
}

/// For a U85-256, with the same arena behind a cache of 300 KiB.
fn dedicated() -> Imitation {
    Imitation {
        commands: vec![cop1(0x2000_0118, &[])],
        fast_bytes: Some(300 * 1024),
        ..shared()
    }
}

/// Runs beside the samples, with `model` on standard input, for a firmware that has its custom operator.
fn inspect(model: &Imitation, line: &str) -> Run {
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("samples/npu-config");
    pipe_in(
        &samples,
        &format!("inspect - --own-runtime {line}"),
        &model.file(),
    )
}

#[test]
fn the_report() {
    let runs = [
        (shared(), "--format text", 0),
        (shared(), "--memory-mode Sram_Only --sram 32K", 0),
        (
            dedicated(),
            "--accelerator-config Z512 --memory-mode Dedicated_Sram_256KB",
            1,
        ),
        (
            dedicated(),
            "--accelerator-config H128 --memory-mode Shared_Sram --sram 64K --format json",
            1,
        ),
    ];
    let transcript = runs.map(|(model, line, code)| {
        let run = inspect(&model, line).exited_with(code);
        format!("$ inspect - {line}\n{}{}", run.stdout, run.stderr)
    });
    insta::assert_snapshot!(transcript.join("\n"));
}

#[test]
fn each_option_that_is_given_is_checked() {
    let board = "--config board.ini --system-config Board --memory-mode Shared_Sram";
    let (shared, dedicated) = (&shared(), &dedicated());
    let large = &Imitation {
        commands: vec![cop1(0x1000_3008, &[])],
        fast_bytes: Some(400 * 1024),
        ..dedicated.clone()
    };
    for (model, line, expected) in [
        (shared, "--accelerator-config ethos-u55-128", None),
        (shared, "--accelerator-config H256", Some("accelerator")),
        (shared, "--memory-mode Dedicated_Sram", Some("layout")),
        (shared, board, None),
        (dedicated, "--memory-mode Dedicated_Sram_384KB", None),
        (dedicated, "--arena-cache-size 299K", Some("cache")),
        (shared, "--arena-cache-size 19K", Some("arena")),
        (shared, "--sram 24K --flash 5K --arena 24K", None),
        (shared, "--arena-cache-size 20K", None),
        // TFLite Micro's own records come on top of Vela's plan.
        (shared, "--sram 20K", Some("sram")),
        (shared, "--sram 24K --memory-mode Sram_Only", Some("sram")),
        (shared, "--flash 3000", Some("flash")),
        (dedicated, "--arena 19K", Some("arena")),
        // As for `emit`, a cache without a size has 384 KiB.
        (dedicated, "--memory-mode Dedicated_Sram", None),
        (large, "--memory-mode Dedicated_Sram", Some("cache")),
        (large, "--board nxp-imx93", Some("cache")),
        (
            large,
            "--board nxp-imx93 --arena-cache-size 400K",
            Some("cache"),
        ),
        (large, "--sram 1M", Some("dram_not_offered")),
        (large, "--flash 1M", Some("dram_not_offered")),
        (large, "--sram 1M --dram 1M", None),
        (large, "--sram 1M --dram 20K", Some("dram")),
        (large, "--sram 1M --system-config Ethos_U65_High_End", None),
        (large, "--system-config Ethos_U65_Embedded", Some("no_dram")),
        (
            dedicated,
            "--accelerator-config Z256 --system-config Ethos_U85_SYS_Flash_Low",
            Some("no_dram"),
        ),
        (
            dedicated,
            "--board alif-ensemble-u85 --dram 1M",
            Some("no_dram"),
        ),
        (shared, "--sram 1M --dram 0", None),
        // Its constants are then in DRAM.
        (
            shared,
            "--system-config Ethos_U65_High_End --dram 3000",
            Some("dram"),
        ),
        (
            shared,
            "--system-config Ethos_U65_High_End --memory-mode Sram_Only --dram 0",
            None,
        ),
    ] {
        let run = inspect(model, &format!("{line} --format json"));
        let report = run.exited_with(expected.is_some().into()).json();
        assert_eq!(report["matches"], expected.is_none(), "{line}");
        let mismatches = report["mismatches"].as_array().unwrap().iter();
        let subjects = Vec::from_iter(mismatches.map(|it| it.get("room").unwrap_or(&it["kind"])));
        assert_eq!(json!(subjects), json!(expected.as_slice()), "{line}");
    }
}

#[test]
fn a_custom_operator_is_a_mismatch_for_the_stock_runtime() {
    let ask = |line| pipe_in(Path::new("."), line, &shared().file());
    let report = ask("inspect - --sram 1M --format json")
        .exited_with(1)
        .json();
    assert_eq!(report["mismatches"][0]["kind"], "runtime");
    ask("inspect -").exited_with(0);
}

#[test]
fn what_was_not_checked_is_said() {
    let report = inspect(&shared(), "--format json").exited_with(0).json();
    assert_eq!(report["matches"], json!(null));
    for (model, line, code, expected) in [
        (shared(), "--optimise Size", 2, "something to check"),
        (shared(), "--optimise Size --sram 1M", 0, "not checked"),
        (shared(), "--sram 24K", 0, "with everything in SRAM"),
        (shared(), "--memory-mode Shared", 2, "Shared_Sram"),
    ] {
        let run = inspect(&model, line).exited_with(code);
        assert!(run.stderr.contains(expected), "{run:?}");
    }
}

#[test]
fn a_file_that_is_no_compiled_model_is_told_what_to_do() {
    let folder = tempfile::tempdir().unwrap();
    let archive = [&b"PK\x03\x04"[..], &[0; 26], b"cmd_data.npy"].concat();
    for (bytes, advice) in [
        (&convolutions(Numbers::Int8)[..], "compile it with Vela"),
        (&convolutions(Numbers::Float), "quantise it to int8"),
        (&shared().file()[..2000], "truncated or damaged; copy"),
        (b"", "truncated or damaged; copy"),
        (&archive, "without `--output-format raw`"),
        (b"hello, world", "give the .tflite file that Vela wrote"),
    ] {
        fs::write(folder.path().join("net"), bytes).unwrap();
        let run = run_in(folder.path(), "inspect net --format json").exited_with(2);
        assert_eq!((&*run.stdout, run.stderr.lines().count()), ("", 1));
        assert!(run.stderr.starts_with("error: net: "), "{run:?}");
        assert!(run.stderr.contains(advice), "{run:?}");
    }
}

#[test]
fn a_board_takes_its_own_system_config_and_a_file_needs_both_names() {
    let line = "--board alif-ensemble-he --system-config RTSS_HE_SRAM_MRAM";
    inspect(&shared(), line).exited_with(0);
    let run = inspect(&shared(), "--config board.ini --memory-mode Shared_Sram").exited_with(2);
    assert!(run.stderr.contains("expected --system-config"), "{run:?}");
}

#[test]
#[ignore = "needs vela"]
fn what_compile_writes_matches_the_setup_that_it_was_given() {
    let folder = tempfile::tempdir().unwrap();
    let model = convolutions(Numbers::Int8WithFloatOutput);
    fs::write(folder.path().join("net.tflite"), model).unwrap();
    for setup in [
        "--accelerator-config H64 --memory-mode Sram_Only",
        "--accelerator-config Z1024 --arena-cache-size 100K",
    ] {
        let report = |command: &str| {
            let run = run_in(folder.path(), &format!("{command} {setup} --format json"));
            run.exited_with(0).json()
        };
        let compiled = report("compile net.tflite");
        let found = report(&format!("inspect {}", compiled["output"].as_str().unwrap()));
        assert_eq!(found["matches"], true);
        assert_eq!(found["cpu_operator_counts"], json!({"DEQUANTIZE": 1}));
        assert_eq!(found["sram_bytes"], compiled["sram_bytes"]);
    }
}
