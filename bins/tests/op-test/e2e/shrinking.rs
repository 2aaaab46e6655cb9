//! What `shrink` keeps of a chain, and the checks that its reproducers make.

use std::process::Command;

use serde_json::Value;
use test_support::Run;

use super::{Suite, case};

const PYTHON: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/op-test/python");
const HEADER: &str = "testcase_name|api_name|tensor_view_shapes|tensor_dtypes|\
                      tensor_storage_shapes|tensor_view_strides";

fn shrink(rows: &[&str], options: &str) -> (Suite, Run) {
    let suite = Suite::of_text(&format!("{HEADER}\n{}", rows.join("\n")));
    let options = format!("-c --compile-backend breaches --seed 1 {options}");
    let mut command = suite.command("shrink", &options);
    let run = command.arg("--plugin").arg(format!("{PYTHON}/breaches.py"));
    let run = Run::from(run.output().unwrap()).exited_with(1);
    (suite, run)
}

/// For each reproducer, how it ends with the fault and without.
fn ends(suite: &Suite) -> Value {
    let mut python = Command::new(std::env::var_os("OP_TEST_PYTHON").unwrap());
    python.arg(format!("{PYTHON}/run_scripts.py"));
    let run = python.arg(suite.path("reproducers")).output().unwrap();
    Run::from(run).exited_with(0).json()
}

/// Each row comes with the reason for which it fails, and with words of its reproducer's error.
fn fail_until_mended(rows: &[(&str, &str, &str)], options: &str) {
    let (suite, run) = shrink(&Vec::from_iter(rows.iter().map(|it| it.0)), options);
    let ends = ends(&suite);
    for (row, reason, words) in rows {
        let name = row.split('|').next().unwrap();
        let failure = &case(&run, name)["legs"][1]["failure"];
        assert_eq!(failure["reason"], *reason, "{name}: {failure}");
        let end = &ends[name];
        let error = end["faulty"].as_str().unwrap_or_default();
        assert!(
            error.contains(words) && end["mended"].is_null(),
            "{name}: {end}"
        );
    }
}

#[test]
#[ignore = "needs PyTorch"]
fn a_reproducer_makes_the_check_that_failed() {
    let rows = [
        ("values|torch.cosh|(3,)|'fp32'", "MISMATCH", "elements miss"),
        (
            "whole|torch.bitwise_not|(2,)|'int64'",
            "MISMATCH",
            "elements miss",
        ),
        (
            "gradient|x0.mul(3).backward|(3,)|'fp32'",
            "MISMATCH",
            "found 3.0",
        ),
        ("hook|torch.ceil|(2,)|'fp32'", "MISMATCH", "unequal"),
        (
            "stale|torch.atan|(2,)|'fp32'",
            "SECOND_DRAW_MISMATCH",
            "elements miss",
        ),
        (
            "trampled|torch.abs|(2,)|'fp32'",
            "INPUT_MISMATCH",
            "leaves alone",
        ),
        (
            "written|x0.mul_(2); x1 + 1|((2,), (2,))|'fp32'",
            "INPUT_MISMATCH",
            "elements miss",
        ),
        (
            "overrun|torch.relu|(2, 2)|'fp32'|(2, 3)|(3, 1)",
            "WRITE_OUTSIDE_VIEW",
            "outside its view",
        ),
        (
            "alias|torch.clone|(2,)|'fp32'",
            "ALIAS_MISMATCH",
            "a view of input 0",
        ),
        (
            "strides|torch.neg|(2, 3)|'fp32'",
            "STRIDE_MISMATCH",
            "the strides",
        ),
        (
            "random|torch.rand_like|(1,)|'fp32'",
            "DISTRIBUTION_MISMATCH",
            "the reference's",
        ),
        ("dtype|torch.sinh|(1,)|'fp32'", "OUTPUT_MISMATCH", "float64"),
        (
            "raises|torch.tan|(1,)|'fp32'",
            "GRAPH_EXEC_FAILURE",
            "no kernel",
        ),
    ];
    fail_until_mended(&rows, "");
    let repeats = (
        "repeats|torch.exp|(2,)|'fp32'",
        "NOT_DETERMINISTIC",
        "different bytes",
    );
    fail_until_mended(&[repeats], "--dl 1");
}

#[test]
#[ignore = "needs PyTorch"]
fn a_reproducer_judges_by_the_method_in_force() {
    let operators = ["sin", "cos", "erf", "tanh", "sigmoid", "floor", "trunc"];
    let rows = operators.map(|it| format!("{it}|torch.{it}|(2,)|'fp32'"));
    let rows = rows
        .each_ref()
        .map(|row| (&**row, "MISMATCH", "AssertionError"));
    fail_until_mended(&rows, "");
}

#[test]
#[ignore = "needs PyTorch"]
fn only_the_operator_at_fault_stays() {
    let (suite, run) = shrink(
        &[
            "padded|y = (x0.square() + 1).sqrt().cosh() + x1; y.add_(1); y / 2, x1.sign()|((4, 8), (8,))|'fp32'",
            "fed|(x0.float() @ x1.float()).cosh().sum()|((2, 3), (3, 2))|'bool'",
            "module|nn.Linear(4, 3)(nn.LayerNorm(4)(x0)).exp2()|(5, 4)|'fp32'",
        ],
        "",
    );
    let ends = ends(&suite);
    for (name, operator, inputs) in [
        ("padded", "torch.Tensor.cosh", "[[1]]"),
        ("fed", "torch.Tensor.cosh", "[[1]]"),
        ("module", "torch.nn.Linear", "[[4], [3, 4], [3]]"),
    ] {
        let note = format!("const still fails with only {operator} and inputs of {inputs}");
        assert_eq!(case(&run, name)["notes"][0], note);
        assert!(
            ends[name]["faulty"].is_string() && ends[name]["mended"].is_null(),
            "{ends}"
        );
    }
    let script = suite.read("reproducers/padded.py");
    assert!(
        script.contains("def call(x0):\n    t0 = x0.cosh()\n    return [t0]\n"),
        "{script}"
    );
}

#[test]
#[ignore = "needs PyTorch"]
fn a_view_that_the_fault_needs_is_cut_as_a_view() {
    let (suite, _) = shrink(&["overrun|torch.relu|(6, 4)|'fp32'|(6, 5)|(5, 1)"], "");
    let script = suite.read("reproducers/overrun.py");
    let view = "torch.tensor([0.0, 0.0], dtype=torch.float32).as_strided([1, 1], [5, 1], 0)";
    assert!(script.contains(view), "{script}");
}
