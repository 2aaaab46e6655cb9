//! TensorFlow rows, in a Python that has no PyTorch.

use std::collections::BTreeSet;
use std::fs;

use test_support::Run;

use super::{Suite, case, cases, verdicts};

const FAULTS: &str = include_str!("../python/tensorflow_faults.py");
const SAMPLE: &str = include_str!("../../../samples/op-test/tensorflow.csv");
const PYTHON: &str = "TENSORFLOW_PYTHON";

fn e2e(suite: &Suite, options: &str) -> Run {
    suite.in_python(PYTHON, "e2e", &format!("--seed 1 {options}"))
}

fn faulty() -> Suite {
    let suite = Suite::new(&[
        "cancels|tf.math.expm1|(5, 7)|'fp32'",
        "crashes|tf.math.negative|(5, 7)|'fp32'",
        "dtype|tf.math.argmax|(5, 7)|'fp32'",
        "gradient|tf.math.tanh.backward|(5, 7)|'fp32'",
        "half|tf.linalg.matmul|((4, 64), (64, 3))|'fp32'",
        "input|tf.math.square|(5, 7)|'fp32'",
        "scale|tf.math.exp|(5, 7)|'fp32'",
        "size|tf.math.reduce_sum|(5, 7)|'fp32'|{'axis': 1}",
        "variable|tf.compat.v1.assign_add|((5, 7), (5, 7))|'fp32'",
        "xla|tf.math.cos|(5, 7)|'fp32'",
    ]);
    fs::write(suite.path("faults.py"), FAULTS).unwrap();
    suite
}

#[test]
#[ignore = "needs TensorFlow"]
fn over_a_hundred_apis_pass_in_every_leg() {
    let suite = Suite::of_text(SAMPLE);
    for options in ["-c -d", "-c --compile-backend xla"] {
        let run = e2e(&suite, options).exited_with(0);
        let passed = cases(&run).into_iter().filter(|it| it["status"] == "PASS");
        let apis = BTreeSet::from_iter(passed.map(|it| it["api_name"].to_string()));
        assert!(apis.len() >= 120, "{options}: {}", apis.len());
        assert_eq!(case(&run, "math_exp")["golden_source"], "cpu_promoted");
        assert!(run.json()["tensorflow_version"].is_string());
    }
}

#[test]
#[ignore = "needs TensorFlow"]
fn planted_faults_are_caught() {
    let suite = faulty();
    let run = e2e(&suite, "-c -d --plugin faults.py").exited_with(1);
    let wanted = [
        "cancels PASS SECOND_DRAW_MISMATCH SECOND_DRAW_MISMATCH",
        "crashes PASS PROFILE_CRASH NOT_RUN",
        "dtype SKIP OUTPUT_MISMATCH OUTPUT_MISMATCH",
        "gradient PASS MISMATCH MISMATCH",
        "half PASS MISMATCH MISMATCH",
        "input PASS INPUT_MISMATCH INPUT_MISMATCH",
        "scale PASS MISMATCH MISMATCH",
        "size PASS PASS MISMATCH",
        "variable PASS MISMATCH MISMATCH",
        "xla PASS PASS PASS",
    ];
    assert_eq!(verdicts(&run), wanted);
    let run = e2e(
        &suite,
        "-c -d --compile-backend xla -t xla --plugin faults.py",
    );
    assert_eq!(verdicts(&run), ["xla PASS MISMATCH MISMATCH"]);
}

#[test]
#[ignore = "needs TensorFlow"]
fn a_script_fails_for_as_long_as_the_fault_is_there() {
    let (suite, names) = (faulty(), ["gradient", "input", "size", "variable"]);
    let options = format!("-d --seed 1 --plugin faults.py -t {}", names.join(","));
    let run = suite.in_python(PYTHON, "shrink", &options).exited_with(1);
    let note = "dynamic still fails with inputs of [[1]]";
    assert_eq!(case(&run, "gradient")["notes"][0], note);
    for name in names {
        let failed = suite.script(PYTHON, name).exited_with(1);
        assert!(failed.stderr.contains("AssertionError"), "{failed:?}");
    }
    fs::write(suite.path("faults.py"), "").unwrap();
    for name in names {
        suite.script(PYTHON, name).exited_with(0);
    }
}

#[test]
#[ignore = "needs TensorFlow"]
fn what_proves_nothing_is_skipped() {
    let suite = Suite::new(&[
        "no_kernel|tf.linalg.sqrtm|(1, 1)|'fp32'||((1, 2),)",
        "random|tf.nn.dropout|(5, 7)|'fp32'|{'rate': 0.5}",
        "sizes|tf.unstack|(3, 4)|'fp32'",
    ]);
    let run = e2e(&suite, "-d --compile-backend xla").exited_with(2);
    let wanted = ["no_kernel PASS SKIP", "random SKIP SKIP", "sizes PASS SKIP"];
    assert_eq!(verdicts(&run), wanted);
}

#[test]
#[ignore = "needs TensorFlow"]
fn only_operators_can_be_named_and_their_arguments_are_checked() {
    let suite = Suite::new(&[
        "a|tf.io.write_file|()|'fp32'|{'filename': 'written', 'contents': ''}",
        "b|tf.raw_ops.WriteFile|()|'fp32'|{'filename': 'written', 'contents': ''}",
        "c|tf.print|(2,)|'fp32'",
        "d|tf.load_library|()|'fp32'|{'library_location': 'absent.so'}",
        "e|tf.raw_ops.DebugIdentity|(2,)|'fp32'",
        "f|tf.math.abs|(2,)|'fp32'|{'axis': 0}",
        "g|tf.reshape|(2,)|'fp32'",
        "h|tf.math.abs|((2,), (2,))|'fp32'",
        "i|tf.math.abs(x0)|(2,)|'fp32'",
    ]);
    let run = e2e(&suite, "").exited_with(1);
    let reasons = Vec::from_iter(verdicts(&run).iter().map(|it| it[2..].to_owned()));
    assert_eq!(reasons[..5], ["API_PARSE_FAIL"; 5]);
    let wanted = [
        "UNKNOWN_ATTR",
        "MISSING_REQUIRED_ATTR",
        "INPUT_COUNT_EXCEEDED",
        "UNSUPPORTED",
    ];
    assert_eq!(reasons[5..], wanted);
    assert!(!suite.path("written").exists());
}

#[test]
#[ignore = "needs PyTorch and TensorFlow"]
fn a_mixed_table_runs_one_framework_at_a_time() {
    let suite = Suite::new(&["ours|torch.exp|(5,)|'fp32'", "theirs|tf.exp|(5,)|'fp32'"]);
    for (options, named) in [
        ("", "PyTorch at t.csv:2 and TensorFlow at t.csv:3"),
        ("-t theirs", "expected a Python with TensorFlow"),
        (
            "-t theirs --runtime onnxruntime",
            "--runtime needs PyTorch rows",
        ),
        ("-t theirs -c --compile-backend inductor", "other than xla"),
    ] {
        let run = suite.e2e(options).exited_with(2);
        assert!(run.stderr.contains(named), "{run:?}");
    }
    suite.e2e("--framework pytorch").exited_with(0);
    e2e(&suite, "--framework tensorflow -a t_result.csv").exited_with(0);
    let names = Vec::from_iter(
        suite
            .results()
            .iter()
            .map(|row| row["testcase_name"].clone()),
    );
    assert_eq!(names, ["ours", "theirs"]);
}

#[test]
#[ignore = "needs TensorFlow"]
fn views_hooks_and_replay_work_as_for_pytorch() {
    let suite = Suite::of_text(
        "testcase_name|api_name|tensor_view_shapes|tensor_dtypes|golden_api|tensor_storage_shapes|tensor_view_strides|tensor_view_offsets
         hooked|tf.linalg.cholesky|(3, 3)|'fp32'
         judged|tf.math.sin|(3,)|'fp32'
         other|tf.math.cos|(3,)|'fp32'|tf.math.sin
         view|tf.identity|(2, 2)|'bf16'||((9,),)|((1, 3),)|(1,)",
    );
    let hooks = "import numpy as np\n\
        INPUTS = {'tf.linalg.cholesky': lambda x: [x @ x.T + np.eye(3, dtype=x.dtype)]}\n\
        GOLDEN = {'tf.linalg.cholesky': np.linalg.cholesky}\n\
        COMPARE = {'tf.math.sin': lambda outputs, goldens: f'no {outputs[0].dtype}'}\n";
    fs::write(suite.path("hooks.py"), hooks).unwrap();
    let wanted = [
        "hooked PASS PASS",
        "judged MISMATCH MISMATCH",
        "other MISMATCH MISMATCH",
        "view PASS PASS",
    ];
    let run = e2e(&suite, "-c --dl 1 --plugin hooks.py --dump in,out");
    assert_eq!(verdicts(&run), wanted);
    assert_eq!(
        case(&run, "judged")["legs"][0]["failure"]["message"],
        "no float32"
    );
    let dumped =
        |name: &str| fs::read(suite.path(&format!("dump/view/{name}_0_bfloat16.bin"))).unwrap();
    let storage = dumped("input");
    let seen = [1, 4, 2, 5].map(|place| &storage[2 * place..][..2]);
    assert_eq!(dumped("output_graph_cst"), seen.concat());

    let saved = "--plugin hooks.py --manual-data-dirs saved";
    e2e(&suite, &format!("{saved} --no-prof --dump in,golden")).exited_with(0);
    assert_eq!(verdicts(&e2e(&suite, &format!("{saved} -c"))), wanted);
}
