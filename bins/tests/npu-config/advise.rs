//! `advise`

use std::path::Path;

use serde_json::Value;
use snapbox::cmd::{Command, cargo_bin};
use test_support::{Numbers, Run, convolutions, data};

use crate::{pipe_in, run, run_in};

const SAMPLE: &str = "advise ../conv-cost/classifier.tflite";

fn with_code<'a>(report: &'a Value, code: &str) -> Vec<&'a Value> {
    let advice = report["advice"].as_array().expect("a list");
    advice.iter().filter(|it| it["code"] == code).collect()
}

/// What the bench prints, having met its targets.
fn bench(args: &[&str]) -> String {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("../benches/advice_accuracy.py");
    let command = Command::new("python").arg("-B").arg(script).args(args);
    let output = command.arg("--tool").arg(cargo_bin!("npu-config")).output();
    Run::from(output.expect("python starts"))
        .exited_with(0)
        .stdout
}

#[test]
fn the_json_has_the_largest_saving_first() {
    let report = run(&format!("{SAMPLE} --accelerator-config H128 --format json"))
        .exited_with(0)
        .json();
    let advice = report["advice"].as_array().unwrap();
    assert!(advice.is_sorted_by_key(|it| -it["saves_cycles"].as_i64().unwrap()));
    for it in advice {
        assert!(
            it["saves_sram_bytes"].is_i64() && it["layers"].is_array() && it["message"].is_string()
        );
        assert!(it.get("graph").is_none());
    }
    let [on_cpu] = with_code(&report, "cpu-operator")[..] else {
        panic!("{report}");
    };
    assert_eq!(
        (&on_cpu["layers"][0], &on_cpu["saves_cpu_operators"]),
        (&10.into(), &1.into())
    );
    assert_eq!(
        with_code(&report, "next-npu")[0]["setup"]["accelerator"],
        "ethos-u55-256"
    );
}

#[test]
fn a_board_says_which_reading_of_its_ports_counts() {
    let text = run(&format!("{SAMPLE} --board himax-we2"))
        .exited_with(0)
        .stdout;
    assert!(
        text.contains("ports twice as wide") && !text.contains("next-npu"),
        "{text}"
    );
    let text = run(&format!("{SAMPLE} --board nuvoton-m55m1"))
        .exited_with(0)
        .stdout;
    assert!(!text.contains("ports"), "{text}");
}

#[test]
fn a_tosa_file_is_advised_on() {
    let line = "advise ../conv-cost/block.tosa --accelerator-config H128 --format json";
    let report = run(line).exited_with(0).json();
    let message = with_code(&report, "transpose")[0]["message"]
        .as_str()
        .unwrap();
    assert!(
        message.contains("provide 1x32x32x3 in place of 1x3x32x32"),
        "{message}"
    );
}

#[test]
fn a_float_model_is_told_to_quantise() {
    let model = convolutions(Numbers::Float);
    let done = pipe_in(Path::new("."), "advise - --format json", &model).exited_with(0);
    assert!(done.stderr.contains("nothing runs on the NPU"), "{done:?}");
    let report = done.json();
    let advice = with_code(&report, "cpu-operator")[0];
    assert_eq!(advice["saves_cpu_operators"], report["cpu_operators"]);
    assert_eq!(advice["needs"], "quantising");
}

#[test]
fn what_is_no_model_to_advise_on_is_an_error() {
    let whole = convolutions(Numbers::Float);
    for (input, words) in [
        (&whole[..whole.len() / 2], "error: "),
        (b"hello, world", "TensorFlow Lite"),
    ] {
        let done = pipe_in(Path::new("."), "advise -", input).exited_with(2);
        assert!(
            done.stderr.contains(words) && done.stdout.is_empty(),
            "{done:?}"
        );
    }
    run(&format!("{SAMPLE} --show-graphs")).exited_with(2);
}

#[test]
#[ignore = "needs Vela, its Python and the TOSA tools on the PATH"]
fn each_kind_of_change_saves_what_vela_says() {
    let sets = ["--only=faults", "--only=tosa", "--only=networks"];
    let table = bench(&[&sets[..], &["--seed=test", "--rounds=1"]].concat());
    for code in [
        "float-io",
        "integer-io",
        "cpu-operator",
        "pad",
        "transpose",
        "activation",
        "channels",
        "peak-tensor",
        "more-sram",
        "less-sram",
        "memory-mode",
        "next-npu",
    ] {
        assert!(table.contains(&format!("| `{code}` |")), "{code}: {table}");
    }
}

mod with_data {
    use super::*;

    #[test]
    #[ignore = "needs the data folder"]
    fn blazeface_is_told_of_its_pads_first() {
        let line =
            "advise openmv_blazeface_front_128.tflite --accelerator-config H128 --format json";
        let report = run_in(&data("zoo/models"), line).exited_with(0).json();
        assert_eq!(report["advice"][0]["code"], "pad");
        assert_eq!(report["advice"][0]["layers"].as_array().unwrap().len(), 11);
        assert_eq!(with_code(&report, "float-io")[0]["saves_cpu_operators"], 5);
    }

    #[test]
    #[ignore = "needs the data folder"]
    fn a_compiled_model_is_refused() {
        let done = run_in(
            &data("npu-config/compiled"),
            "advise person_detect_vela.tflite",
        )
        .exited_with(2);
        assert!(
            done.stderr.contains("the file that Vela was given"),
            "{done:?}"
        );
    }

    #[test]
    #[ignore = "needs the data folder, and Vela and its Python on the PATH"]
    fn published_models_save_what_vela_says() {
        let paths = ["openmv_blazeface_front_128", "mww_okay_nabu"]
            .map(|it| data(&format!("zoo/models/{it}.tflite")));
        let [first, second] = paths.each_ref().map(|it| it.to_str().unwrap());
        assert!(bench(&["--only=published", "--setups=1", first, second]).contains("| `pad` |"));
    }
}
