//! By default, a wrong compiler fails, a right one passes, and nothing passes untested.

use std::fs;

use itertools::{Itertools, iproduct};
use test_support::{Run, data};

use super::{Suite, case, cases, verdicts};

const COLUMNS: &str = "testcase_name|api_name|tensor_view_shapes|tensor_dtypes|attributes|\
    input_data_ranges|tensor_storage_shapes|tensor_view_strides|golden_api";
const PLUGIN: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/tests/op-test/python/verdicts.py"
);
const SWAPS: &str = "-c --compile-backend swaps";

fn run(rows: &[String], options: &str) -> Run {
    let suite = Suite::of_text(&format!("{COLUMNS}\n{}\n", rows.join("\n")));
    let mut command = suite.command("e2e", &format!("--seed 3 --pc 1 {options}"));
    command.args(["--plugin", PLUGIN]).output().unwrap().into()
}

/// Each row is the reason or status that its last leg must get, and then its cells from `api_name` on.
fn check<S: AsRef<str>>(options: &str, rows: impl IntoIterator<Item = (&'static str, S)>) -> Run {
    let (expected, rows): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
    let named = |(index, row): (usize, &S)| format!("r{index}|{}", row.as_ref());
    let run = run(&rows.iter().enumerate().map(named).collect_vec(), options);
    for (index, expected) in expected.into_iter().enumerate() {
        let case = case(&run, &format!("r{index}"));
        let leg = case["legs"].as_array().unwrap().last().unwrap_or(&case);
        let words = [
            &leg["failure"]["reason"],
            &leg["skip"]["reason"],
            &leg["status"],
        ];
        let found = words.into_iter().find_map(|it| it.as_str());
        assert_eq!(
            found,
            Some(expected),
            "{}: {:.900}",
            rows[index].as_ref(),
            leg.to_string()
        );
        if leg["status"] == "SKIP" {
            assert_eq!(case["status"], "SKIP");
        }
    }
    run
}

#[test]
#[ignore = "needs PyTorch"]
fn wrong_values_fail_and_other_ways_pass_in_every_type() {
    let rows = [
        ("MISMATCH", "torch.exp|(30, 20)|T"),
        ("MISMATCH", "torch.mm|((9, 200), (200, 7))|T"),
        ("MISMATCH", "torch.asinh|(3000,)|T"),
        // The ends of the range are planted, and are whole.
        ("MISMATCH", "torch.ceil|(50,)|T"),
        ("PASS", "torch.sum|(40, 700)|T|{'dim': 1}"),
    ];
    let typed = iproduct!(rows, ["'fp16'", "'bf16'", "'fp32'", "'fp64'"]);
    let typed = typed.map(|((verdict, row), dtype)| (verdict, row.replace('T', dtype)));
    let others = [
        ("MISMATCH", "torch.nansum|(40, 700)|'fp16'|{'dim': 1}"),
        ("PASS", "torch.sum|(50, 4000)|'fp32'|{'dim': 1}|(0, 1)"),
        // A function of integers is computed in float32, though no input or output is.
        ("PASS", "x0.sin() * x1|(50,), (50,)|'int64', 'fp64'"),
        ("MISMATCH", "x0.exp() * x1|(50,), (50,)|'int64', 'fp64'"),
        // The gradient of `sgn` is a zero without memory.
        (
            "PASS",
            "(x0.softmax(0), x0.sgn()).backward|(30,)|'fp32'||(-90, 90)",
        ),
        ("PASS", "torch.linalg.eigh|(20, 12, 12)|'fp32'"),
        // Its default `eps` goes by the type, and is felt among such small squares.
        (
            "PASS",
            "F.rms_norm(x0, (28,))|(7, 28)|'fp32'||(-0.001, 0.001)",
        ),
        (
            "PASS",
            "x0.clamp_min(torch.finfo(x0.dtype).eps).log()|(9,)|'fp32'||(-2, 2, 0)",
        ),
        // The planted ends of the range are ties.
        ("MISMATCH", "x0.softmax(-1).argmax(-1)|(8, 900)|'fp32'"),
        ("MISMATCH", "x0.topk(2)|(8, 900)|'fp32'"),
        ("PASS", "x0.sort()|(30, 40)|'bf16'"),
        // A uniform draw of so few hardly ever comes near enough to 0.
        ("SECOND_DRAW_MISMATCH", "torch.atan|(200,)|'fp32'"),
        // This gradient is a long sum of the upstream one, and depends on no input.
        (
            "PASS",
            "torch.broadcast_to.backward|(40,)|'fp32'|{'size': (700, 40)}",
        ),
        ("MISMATCH", "torch.tan|(8,)|'fp32'"),
        // A sine that is one step off goes over a few of these jumps.
        (
            "PASS",
            "torch.floor(torch.mul(torch.sin(x0), 1e5))|(4000,)|'fp32'",
        ),
        (
            "PASS",
            "torch.gt(torch.sin(x0), 0.0998334)|(400,)|'fp32'||(0.0999999, 0.1000001)",
        ),
        (
            "PASS",
            "torch.argsort|(6,)|'fp32'|{'input': [1, 5, 1, 3, 7, 3]}",
        ),
    ];
    let run = check(
        SWAPS,
        typed.chain(others.map(|(verdict, row)| (verdict, row.to_owned()))),
    );
    let failure = case(&run, "r6")["legs"][1]["failure"].to_string();
    assert!(
        failure.contains(" times the ") && failure.contains("at [8, 6]"),
        "{failure}"
    );
}

#[test]
#[ignore = "needs PyTorch"]
fn each_breach_of_the_contract_has_its_reason() {
    let rows = [
        ("INPUT_MISMATCH", "torch.cos|(3, 5)|'fp32'"),
        (
            "INPUT_MISMATCH",
            "torch.square(torch.Tensor.mul_(x0, 3))|(3, 5)|'fp32'",
        ),
        (
            "PASS",
            "torch.square(torch.Tensor.div_(x0, 3))|(3, 5)|'fp32'",
        ),
        (
            "WRITE_OUTSIDE_VIEW",
            "torch.Tensor.neg_|(3, 2)|'int16'||(1, 9)|((3, 5),)|((5, 1),)",
        ),
        ("ALIAS_MISMATCH", "torch.flatten|(3, 5)|'fp32'"),
        ("ALIAS_MISMATCH", "torch.abs|(3, 5)|'fp32'||(1, 2)"),
        ("ALIAS_MISMATCH", "torch.sqrt|(3, 5)|'fp32'||(1, 2)"),
        (
            "STRIDE_MISMATCH",
            "torch.rsqrt|(3, 5)|'fp32'||(1, 2)|((5, 3),)|((1, 3),)",
        ),
        ("SECOND_DRAW_MISMATCH", "torch.log1p|(3, 5)|'fp32'||(1, 2)"),
        ("MISMATCH", "torch.add.backward|(3, 5)|'fp32'|{'other': 0}"),
    ];
    check(SWAPS, rows);
}

#[test]
#[ignore = "needs PyTorch"]
fn random_operators_are_judged_by_their_numbers_or_their_distribution() {
    let rows = [
        (
            "PASS",
            "torch.nn.functional.dropout|(6, 7)|'fp32'|{'p': 0.3}",
        ),
        ("PASS", "torch.poisson|(6, 7)|'fp32'||(1, 5)"),
        // Each output is right by itself, but the mask is not the one that was applied.
        (
            "DISTRIBUTION_MISMATCH",
            "y, m = torch.native_dropout(x0, 0.5, True); y, m.float()|(20, 20)|'fp32'",
        ),
        ("DISTRIBUTION_MISMATCH", "torch.rand_like|(6, 7)|'fp32'"),
        ("DISTRIBUTION_MISMATCH", "torch.randn_like|(6, 7)|'fp32'"),
        (
            "DISTRIBUTION_MISMATCH",
            "torch.randint_like|(6, 7)|'fp32'|{'high': 2}",
        ),
        ("MISMATCH", "torch.bernoulli|(6, 7)|'fp32'||(0, 1)"),
    ];
    check(SWAPS, rows);
}

#[test]
#[ignore = "needs PyTorch"]
fn nothing_passes_untested() {
    let skipped = [
        ("NO_REFERENCE", "torch.neg|(4,)|'int32'"),
        ("NO_REFERENCE", "torch.exp|(4,)|'fp64'"),
        ("NO_REFERENCE", "torch.ops.verdicts.double|(4,)|'fp32'"),
        ("NO_REFERENCE", "torch.empty_like|(400,)|'fp32'"),
        ("NO_FINITE_VALUE", "torch.log|(4,)|'fp32'||(-2, -1)"),
    ];
    let run = check("", skipped).exited_with(2);
    assert!(run.stderr.contains("nothing was compared"), "{run:?}");
    let compared = [
        (
            "PASS",
            "torch.ops.verdicts.double|(4,)|'fp32'|||||torch.add(x0, x0)",
        ),
        (
            "INPUT_MISMATCH",
            "torch.ops.verdicts.scribble|(4,)|'fp32'|||||torch.neg",
        ),
        ("PASS", "torch.sign|(4,)|'fp32'"),
        ("PASS", "torch.sgn.backward|(4,)|'fp32'"),
    ];
    check("", compared);
    let compiled = [
        (
            "GRAPH_BREAK",
            "torch.bincount(torch.square(x0))|(9,)|'int32'",
        ),
        ("PASS", "torch.square|(9,)|'int32'"),
    ];
    let run = check(SWAPS, compiled).exited_with(0);
    assert_eq!(case(&run, "r1")["status"], "PASS");
}

#[test]
#[ignore = "needs PyTorch 2.13.0"]
fn repeating_the_references_mistake_is_no_pass() {
    // The CPU's vectorised erf has an absolute error of 1e-7, however small its argument.
    let row = [("MISMATCH", "torch.erf|(256,)|'fp32'||(1e-7, 1e-6)")];
    check("--eager=false -c --compile-backend eager", row);
}

#[test]
#[ignore = "needs PyTorch"]
fn ascend_is_not_replaced_by_the_cpu() {
    let suite = Suite::new(&["abs|torch.abs|(3,)|'fp32'"]);
    let run = suite.e2e("--backend npu").exited_with(2);
    assert!(run.stderr.contains("expected an Ascend device"), "{run:?}");
}

#[test]
#[ignore = "needs PyTorch"]
fn saved_gradients_are_replayed_under_any_seed() {
    let suite = Suite::new(&["add|torch.add.backward|(3, 5)|'fp32'|{'other': 0}"]);
    suite
        .e2e("--no-prof --dump in,golden --manual-data-dirs saved --seed 1")
        .exited_with(0);
    let gradient = fs::read(suite.path("saved/add/golden_1_float64.bin")).unwrap();
    assert_eq!(gradient, 1f64.to_le_bytes().repeat(15));
    let replayed = suite.e2e("-c --compile-backend eager --manual-data-dirs saved --seed 2");
    assert_eq!(verdicts(&replayed), ["add PASS PASS"]);
}

#[test]
#[ignore = "needs PyTorch"]
fn a_broken_lowering_fails_after_a_good_run() {
    let suite = Suite::new(&["exp|torch.exp|(8,)|'fp32'"]);
    let plugin = "import torch
from torch._inductor.lowering import lowerings
lowerings[torch.ops.aten.exp.default] = lowerings[torch.ops.aten.exp2.default]";
    fs::write(suite.path("broken.py"), plugin).unwrap();
    for (options, expected) in [
        ("-c", "exp PASS PASS"),
        ("-c --plugin broken.py", "exp PASS MISMATCH"),
    ] {
        let mut command = suite.command("e2e", options);
        command.env("TORCHINDUCTOR_CACHE_DIR", suite.path("cache"));
        assert_eq!(verdicts(&command.output().unwrap().into()), [expected]);
    }
}

fn statuses_of(table: &str, plugin: &str, options: &str) -> Vec<String> {
    let file = |name| data(&format!("verdicts/op-test/{name}"));
    let suite = Suite::of_text(&fs::read_to_string(file(table)).unwrap());
    let mut command = suite.command("e2e", &format!("--seed 1 {options} --plugin"));
    let run = command.arg(file(plugin)).output().unwrap().into();
    let status = |case: serde_json::Value| case["status"].as_str().unwrap().to_owned();
    cases(&run).into_iter().map(status).collect()
}

#[test]
#[ignore = "needs the data folder and PyTorch"]
fn every_planted_fault_fails() {
    let statuses = statuses_of("faults.csv", "faulty.py", "-c --compile-backend faulty");
    assert_eq!(statuses, ["FAIL"; 24]);
}

mod exhaustive {
    #[test]
    #[ignore = "needs the data folder and PyTorch 2.13.0"]
    fn inductor_passes_where_it_is_right_and_fails_where_it_is_not() {
        assert_eq!(
            super::statuses_of("correct.csv", "faulty.py", "-c -d"),
            ["PASS"; 9]
        );
        assert_eq!(
            super::statuses_of("inductor.csv", "faulty.py", "-c"),
            ["FAIL"; 3]
        );
    }
}
