//! What is settled before any case runs.

use super::{Suite, verdicts};

const ABS: &str = "abs|torch.abs|(2,)|'fp32'";

#[test]
fn without_pytorch_a_table_is_validated_in_part() {
    let suite = Suite::new(&["typo|torch.abs|((2,)|fp32||[", ABS]);
    let run = suite
        .e2e("--validate --python ./absent --format text -o checked")
        .exited_with(1);
    insta::assert_snapshot!(run.stdout, @r"
    t.csv:2: typo: CELL_INVALID: tensor_view_shapes: expected `,` or `)`, found the end of the cell
    t.csv:2: typo: CELL_INVALID: tensor_dtypes: expected a Python literal (text goes in quotes), found `fp32`
    t.csv:2: typo: CELL_INVALID: input_data_ranges: expected a value, found the end of the cell
    1 valid, 1 invalid (without the framework, API signatures were not checked)
    ");
    let start =
        "testcase_name,api_name,status,fail_reason\nabs,torch.abs,VALID,\ntypo,torch.abs,INVALID,";
    assert!(suite.read("checked.csv").starts_with(start));
    suite
        .e2e("--validate --python ./absent -t abs")
        .exited_with(0);
    assert!(
        suite
            .e2e("--python ./absent")
            .exited_with(2)
            .stderr
            .contains("Python with PyTorch")
    );
}

#[test]
fn what_is_absent_is_refused_by_name() {
    let suite = Suite::new(&[ABS]);
    for options in [
        "--backend npusim",
        "--sim-soc x",
        "--sim-cores 1",
        "--sim-obj x",
        "--sim-output x",
        "--sim-report",
        "--config x",
        "--provider x",
        "--xpu-perf",
        "--golden-mode XPU",
        "--clear-ub 0",
        "--clear-l1 0",
        "--clear-l0 0",
        "--rerun all",
        "--compile-backend eager",
        "--fullgraph 1",
        "--shard 3/2",
        "--reproducers x",
    ] {
        let run = suite.e2e(options).exited_with(2);
        assert!(
            run.stderr.contains(options.split(' ').next().unwrap()),
            "{run:?}"
        );
    }
    assert!(
        suite
            .e2e("-o t.csv")
            .exited_with(2)
            .stderr
            .contains("found the case table")
    );
    suite
        .e2e("--validate --python ./absent --tc 0")
        .exited_with(2);
    assert!(!suite.path("t_result.csv").exists());
}

#[test]
#[ignore = "needs PyTorch"]
fn what_this_machine_lacks_is_refused_by_name() {
    let suite = Suite::new(&[ABS, "relu|onnx.Relu|(2,)|'fp32'"]);
    for (options, named) in [
        ("--aclgraph -b=false", "--aclgraph needs an Ascend"),
        ("--dev 0", "--dev"),
        ("--torch-device cuda", "--torch-device"),
        ("", "t.csv:3: onnx.Relu"),
    ] {
        let run = suite.e2e(options).exited_with(2);
        assert!(run.stderr.contains(named), "{run:?}");
    }
    assert!(!suite.path("t_result.csv").exists());
}

#[test]
#[ignore = "needs PyTorch"]
fn only_operators_can_be_named() {
    let others = [
        "torch.get_num_threads",
        "torch.is_tensor",
        "torch.typename",
        "torch.os",
        "torch.os.getcwd",
        "torch.Size",
        "torch.nn.functional.has_torch_function",
        "torch.nn.functional.math",
        "torch.Tensor.tolist",
        "torch.Tensor.__repr__",
        "torch.Tensor.__class__",
        "torch.ops.aten.len",
        "torch.ops.aten.abs.overloads",
        "torch.abs(torch.is_tensor(x0))",
        "math.sqrt",
    ];
    let operators = [
        "torch.ops.aten.abs",
        "torch.ops.aten.abs.default",
        "torch.Tensor.__neg__",
        "torch.Tensor.half",
        "torch.Tensor.unique",
        "torch.linalg.norm",
    ];
    let names = others.iter().chain(&operators);
    let rows: Vec<_> = names
        .map(|api| format!("{api}|{api}|(2,)|'fp32'"))
        .collect();
    let suite = Suite::new(&Vec::from_iter(rows.iter().map(String::as_str)));
    let mut expected = others.map(|api| format!("{api} API_PARSE_FAIL")).to_vec();
    expected.extend(operators.map(|api| format!("{api} VALID")));
    expected.sort();
    assert_eq!(verdicts(&suite.e2e("--validate").exited_with(1)), expected);
}
