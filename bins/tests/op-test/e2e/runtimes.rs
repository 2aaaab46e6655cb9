//! `--runtime`.

use std::fs;

use test_support::Run;

use super::{Suite, case, verdicts};

const FAULTS: &str = include_str!("../python/runtime_faults.py");
const PYTHON: &str = "RUNTIMES_PYTHON";
const ABS: &str = "abs|torch.abs|(5,)|'fp32'";

fn on(suite: &Suite, verb: &str, options: &str) -> Run {
    let options = format!("--eager=false --seed 1 --pc 1 --runtime {options}");
    suite.in_python(PYTHON, verb, &options)
}

#[test]
#[ignore = "needs PyTorch, ONNX Runtime, IREE and lavapipe"]
fn every_kind_of_row_runs_or_says_why_not() {
    let suite = Suite::of_text(
        "testcase_name|api_name|tensor_view_shapes|tensor_dtypes|input_data_ranges|tensor_storage_shapes|tensor_view_strides
         bfloat|torch.add|((3,), (3,))|'bf16'
         chain|(x0.T[1:] > x1).sum(0), x0 * 2|((3, 4), ())|'fp32'||((40,), ())|((1, 5), ())
         double|torch.mm|((3, 40), (40, 2))|'fp64'
         gradient|(x0 @ x1).tanh().backward|((3, 4), (4, 2))|'fp32'
         in_place|x0[1:] += 1; x1.mul_(2)|((3, 4), (4,))|'fp32'
         long|torch.add|((3,), (3,))|'int64'|((1e12, 1e13),)
         no_translation|torch.lgamma|(5,)|'fp32'
         random|torch.rand_like|(5,)|'fp32'
         strides|x0.as_strided((2, 2), (1, 2))|(3, 4)|'fp32'||((40,),)|((1, 5),)",
    );
    for runtime in ["onnxruntime", "iree-cpu", "iree-vulkan"] {
        let run = on(&suite, "e2e", runtime).exited_with(0);
        let skip = |name| case(&run, name)["legs"][0]["skip"]["reason"].clone();
        for name in ["chain", "double", "gradient", "in_place", "long"] {
            assert_eq!(case(&run, name)["status"], "PASS", "{runtime} {name}");
        }
        for name in ["no_translation", "random", "strides"] {
            assert_eq!(skip(name), "NOT_EXPORTED", "{runtime} {name}");
        }
        // ONNX Runtime has no such kernel for the CPU.
        assert_eq!(skip("bfloat") == "NOT_IMPORTED", runtime == "onnxruntime");
        let found = &run.json()["runtime"];
        assert_eq!(found["name"], runtime);
        let is_lavapipe = found["device"].as_str().unwrap().starts_with("llvmpipe");
        assert_eq!(is_lavapipe, runtime == "iree-vulkan");
    }
}

#[test]
#[ignore = "needs PyTorch, ONNX Runtime and IREE"]
fn a_fault_is_put_down_to_its_culprit_and_a_crash_fails_one_case() {
    let suite = Suite::new(&[
        "crash|torch.neg|(5,)|'fp32'",
        "floor|torch.floor|(5,)|'fp32'",
        "sin|torch.sin|(5,)|'fp32'",
        "tanh|torch.tanh|(5,)|'fp32'",
    ]);
    fs::write(suite.path("faults.py"), FAULTS).unwrap();
    for (runtime, wrong, crash, floor, tanh) in [
        ("onnxruntime", "tanh", "PROFILE_CRASH", "PASS", "MISMATCH"),
        ("iree-cpu", "floor", "COMPILER_CRASH", "MISMATCH", "PASS"),
    ] {
        let run = on(&suite, "e2e", &format!("{runtime} --plugin faults.py")).exited_with(1);
        let wanted = format!("crash {crash}, floor {floor}, sin MISMATCH, tanh {tanh}");
        assert_eq!(verdicts(&run).join(", "), wanted);
        let culprit = |name| case(&run, name)["legs"][0]["failure"]["culprit"].clone();
        assert_eq!([culprit("sin"), culprit(wrong)], ["exporter", "runtime"]);
    }
}

#[test]
#[ignore = "needs PyTorch, ONNX Runtime, IREE and lavapipe"]
fn a_script_fails_for_as_long_as_the_fault_is_there() {
    for (runtime, operator) in [("onnxruntime", "tanh"), ("iree-vulkan", "floor")] {
        let suite = Suite::new(&[&format!(
            "it|x0.{operator}().abs()|(2,)|'fp32'||((0.1, 0.9),)"
        )]);
        fs::write(suite.path("faults.py"), FAULTS).unwrap();
        let run = on(&suite, "shrink", &format!("{runtime} --plugin faults.py")).exited_with(1);
        let wanted =
            format!("runtime still fails with only torch.Tensor.{operator} and inputs of [[1]]");
        assert_eq!(case(&run, "it")["notes"][0], wanted);
        let failed = suite.script(PYTHON, "it").exited_with(1);
        assert!(failed.stderr.contains("1 of 1 elements miss"), "{failed:?}");
        fs::write(suite.path("faults.py"), "").unwrap();
        suite.script(PYTHON, "it").exited_with(0);
    }
}

#[test]
#[ignore = "needs PyTorch, IREE and lavapipe"]
fn a_type_that_the_device_lacks_is_found_inside_a_graph() {
    let suite = Suite::new(&[
        "inside|(x0.double() * 3).cumsum(0).float()|(4,)|'fp32'",
        "shape|x0.reshape(2, 2).sum(0)|(4,)|'fp32'",
    ]);
    let lacking = "from op_worker.runtimes import finding\n\
        right = finding.runtime_of\n\
        lacks = {'refused': {'float64': 'it lacks that', 'int64': 'it lacks that'}}\n\
        finding.runtime_of = lambda target: right(target | lacks)\n";
    fs::write(suite.path("lacking.py"), lacking).unwrap();
    let run = on(&suite, "e2e", "iree-vulkan --plugin lacking.py");
    assert_eq!(verdicts(&run), ["inside SKIP", "shape PASS"]);
    let skip = &case(&run, "inside")["legs"][0]["skip"];
    assert_eq!(skip["message"], "the graph has float64, and it lacks that");
}

#[test]
#[ignore = "needs PyTorch, IREE and lavapipe"]
fn what_is_missing_is_named() {
    let suite = Suite::new(&[ABS]);
    for (run, named) in [
        (
            suite.e2e("--runtime onnxruntime"),
            "pip install onnx onnxscript onnxruntime`",
        ),
        (
            suite.e2e("--runtime iree-cpu"),
            "iree-base-runtime iree-base-compiler`",
        ),
        (
            on(&suite, "e2e", "iree-vulkan --vulkan-device nvidia"),
            "llvmpipe",
        ),
        (
            on(&suite, "e2e", "iree-cpu --vulkan-device 0"),
            "needs --runtime iree-vulkan",
        ),
    ] {
        assert!(run.exited_with(2).stderr.contains(named), "{named}");
    }
}

#[test]
#[ignore = "needs PyTorch and ONNX Runtime"]
fn a_result_file_gains_the_columns_of_a_runtime_and_keeps_them() {
    let suite = Suite::new(&[ABS, "skipped|torch.lgamma|(5,)|'int32'"]);
    let column = |name| Vec::from_iter(suite.results().iter().map(|row| row[name].clone()));
    suite.e2e("-t abs").exited_with(0);
    assert!(!suite.read("t_result.csv").contains("runtime"));
    on(&suite, "e2e", "onnxruntime -a t_result.csv").exited_with(0);
    suite.e2e("-t abs -a t_result.csv").exited_with(0);
    assert_eq!(
        column("runtime_name"),
        ["", "onnxruntime", "onnxruntime", ""]
    );
    assert_eq!(
        column("runtime_precision"),
        ["", "100.0%", "NOT_EXPORTED", ""]
    );

    let without = suite.e2e("--rerun fail").exited_with(2);
    assert!(without.stderr.contains("found the runtime leg off"));
    let other = on(&suite, "e2e", "iree-cpu --rerun fail").exited_with(2);
    assert!(other.stderr.contains("expected onnxruntime"), "{other:?}");
}
