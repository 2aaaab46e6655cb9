//! The graph legs, and shrinking.

use std::path::Path;
use std::process::Command;

use serde_json::json;
use test_support::Run;

use super::{Suite, case, verdicts};

fn reproduce(suite: &Suite, name: &str) -> Run {
    let mut python = Command::new(std::env::var_os("OP_TEST_PYTHON").unwrap());
    python
        .arg(suite.path(&format!("reproducers/{name}.py")))
        .output()
        .unwrap()
        .into()
}

#[test]
#[ignore = "needs PyTorch"]
fn a_leg_needs_a_graph_and_the_right_dtype() {
    let suite = Suite::new(&[
        "wide|torch.abs|(5,)|'fp32'",
        "none|torch.Tensor.is_contiguous|(5,)|'fp32'",
    ]);
    let run = suite
        .e2e("-c --plugin FAULTS --compile-backend widens")
        .exited_with(1);
    assert_eq!(
        verdicts(&run),
        ["none SKIP SKIP", "wide PASS OUTPUT_MISMATCH"]
    );
    assert_eq!(case(&run, "none")["legs"][1]["skip"]["reason"], "NO_GRAPH");
}

#[test]
#[ignore = "needs PyTorch"]
fn the_dynamic_leg_runs_further_sizes() {
    let suite = Suite::new(&["abs|torch.abs|(5,)|'fp32'"]);
    let run = suite
        .e2e("-c -d --plugin FAULTS --compile-backend only_five --dump-on-fail")
        .exited_with(1);
    assert_eq!(verdicts(&run), ["abs PASS PASS MISMATCH"]);
    assert_eq!(
        case(&run, "abs")["legs"][2]["further_shapes"],
        json!([[[8]]])
    );
    assert_eq!(
        suite
            .path("dump/abs/input_0_float32.bin")
            .metadata()
            .unwrap()
            .len(),
        32
    );
}

#[test]
#[ignore = "needs PyTorch"]
fn shrinking_finds_the_one_element_that_matters() {
    let suite = Suite::new(&["add|torch.add|((6, 20), (20,))|'fp32'||((0, 1, 7.3), (0, 1))"]);
    let shrink = suite
        .command(
            "shrink",
            "-c --plugin FAULTS --compile-backend clips --seed 1",
        )
        .output();
    Run::from(shrink.unwrap()).exited_with(1);
    let script = suite.read("reproducers/add.py");
    assert!(
        script.contains("torch.tensor([7.0], ") && script.contains("torch.tensor([0.0], "),
        "{script}"
    );
    assert!(
        reproduce(&suite, "add")
            .exited_with(1)
            .stderr
            .contains("found 6.5, expected 7.0")
    );

    std::fs::write(
        suite.path("reproducers/mended.py"),
        script.replace("'clips'", "'eager'"),
    )
    .unwrap();
    reproduce(&suite, "mended").exited_with(0);
}

#[test]
#[ignore = "needs PyTorch 2.13.0"]
fn two_fusion_faults_of_inductor_are_caught() {
    let suite = Suite::of_text(include_str!("../../../samples/op-test/fusion.csv"));
    let run = suite.e2e("-c --seed 1").exited_with(1);
    assert_eq!(
        verdicts(&run),
        ["signed_zero PASS MISMATCH", "uint8_wrap SKIP MISMATCH"]
    );
    for (name, values) in [
        ("signed_zero", "-inf for inf"),
        ("uint8_wrap", "-800 for 224"),
    ] {
        let failure = case(&run, name)["legs"][1]["failure"].to_string();
        assert!(failure.contains(values), "{failure}");
    }
}

#[test]
#[ignore = "needs PyTorch"]
fn a_name_is_neither_an_encoding_nor_a_module_in_a_reproducer() {
    let suite = Suite::new(&[
        "coding: none|torch.abs|(1,)|'fp32'",
        "copy|torch.abs|(1,)|'fp32'",
    ]);
    let options = "-c --plugin FAULTS --compile-backend widens";
    let run = Run::from(suite.command("shrink", options).output().unwrap()).exited_with(1);
    let script = case(&run, "coding: none")["reproducer"].clone();
    let name = Path::new(script.as_str().unwrap()).file_stem().unwrap();
    let shown = reproduce(&suite, name.to_str().unwrap()).exited_with(1);
    assert!(shown.stdout.contains("dtype=torch.float64"), "{shown:?}");
}

#[test]
#[ignore = "needs PyTorch"]
fn cross_check_never_measures_the_cpu_by_itself() {
    // In float16, 2048 + 1 is 2048.
    let suite = Suite::new(&["lost|torch.sub(torch.add(x0, 1), x0)|(4,)|'fp16'||(2048,)"]);
    let run = suite
        .e2e("-c --compile-backend eager --compare cross_check")
        .exited_with(1);
    assert_eq!(verdicts(&run), ["lost MISMATCH PASS"]);
}
