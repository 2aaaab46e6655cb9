//! `op-test model`, on the models and the faulty backends in `python/models`.

use std::ffi::OsString;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, thread};

use serde_json::Value;
use tempfile::TempDir;
use test_support::Run;

const MODELS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/op-test/python/models");
const GELU: &str = "torch.nn.functional.gelu";

/// A working directory, with the Python and the variables of what is run there.
struct Bench {
    folder: TempDir,
    python: OsString,
    variables: Vec<(&'static str, &'static str)>,
}

impl Bench {
    fn new() -> Self {
        Self::with("OP_TEST_PYTHON", &[])
    }

    fn with(python: &str, variables: &[(&'static str, &'static str)]) -> Self {
        Self {
            folder: TempDir::new().unwrap(),
            python: env::var_os(python).unwrap(),
            variables: variables.to_vec(),
        }
    }

    fn starting(&self, program: impl Into<OsString>) -> Command {
        let mut command = Command::new(program.into());
        command.current_dir(&self.folder);
        command.envs(self.variables.iter().copied());
        command
    }

    fn command(&self, model: &str, options: &str) -> Command {
        let mut command = self.starting(env!("CARGO_BIN_EXE_op-test"));
        command.args(["model", &format!("{MODELS}/{model}"), "--format", "json"]);
        for plugin in ["planted.py", "spoilt.py"] {
            command.args(["--plugin", &format!("{MODELS}/{plugin}")]);
        }
        command.arg("--python").arg(&self.python);
        command.args(options.split_whitespace());
        command
    }

    fn run(&self, model: &str, options: &str) -> Run {
        self.command(model, options).output().unwrap().into()
    }

    fn passes(&self, model: &str, options: &str) -> Value {
        let report = self.run(model, options).exited_with(0).json();
        assert_eq!(report["verdict"], "PASS");
        assert_eq!(report["first_wrong"], Value::Null);
        assert!(!report["notes"].to_string().contains("judged:"), "{report}");
        report
    }

    /// `wrong` is the operator and its module.
    fn fails(&self, model: &str, options: &str, wrong: [&str; 2]) -> Value {
        let report = self.run(model, options).exited_with(1).json();
        let first = &report["first_wrong"];
        assert_eq!(report["verdict"], "FAIL");
        assert_eq!([&first["op"], &first["module"]], wrong, "{report}");
        assert!(report["reproducer"].is_string(), "{report}");
        report
    }
}

fn on(backend: &str) -> String {
    format!("--compile-backend {backend}")
}

#[test]
fn a_model_is_named_by_its_file_and_function() {
    let error = |model| crate::run(["model", model]).exited_with(2).stderr;
    assert!(error("net.py").contains("expected FILE.py:FUNCTION"));
    assert!(error("absent.py:build").contains("absent.py: expected a Python file"));
}

#[test]
#[ignore = "needs PyTorch"]
fn a_pass_names_untrained_weights_and_takes_no_recompilation_for_eager_work() {
    let report = Bench::new().passes("odd.py:growing", &on("eager"));
    assert_eq!(report["eager_operators"], Value::Array(Vec::new()));
    assert!(
        report["notes"].to_string().contains("norm.weight, of 2"),
        "{report}"
    );
}

#[test]
#[ignore = "needs PyTorch"]
fn healthy_models_pass_whatever_they_return_or_change() {
    for model in ["nested", "writing", "mixed", "training", "stock"] {
        let report = Bench::new().passes(&format!("odd.py:{model}"), &on("aot_eager"));
        let mut notes = report["notes"].as_array().unwrap().iter();
        assert!(
            notes.all(|it| it.to_string().contains("before training")),
            "{report}"
        );
    }
}

#[test]
#[ignore = "needs PyTorch"]
fn rounding_that_builds_up_is_no_fault() {
    for function in ["build", "float16", "bfloat16"] {
        Bench::new().passes(&format!("transformer.py:{function}"), &on("sums_otherwise"));
    }
}

#[test]
#[ignore = "needs PyTorch and a C++ compiler"]
fn the_default_is_inductor() {
    let report = Bench::new().passes("odd.py:tanh", "--torch-device cpu");
    let legs = serde_json::json!(["no compiler on cpu", "inductor on cpu"]);
    assert_eq!(report["legs"], legs);
}

#[test]
#[ignore = "needs PyTorch"]
fn a_fused_pair_is_named_and_its_script_fails_until_it_is_fixed() {
    let bench = Bench::new();
    let wrong = [GELU, "layers.2.mlp"];
    let report = bench.fails("transformer.py:build", &on("linear_gelu"), wrong);
    let (first, others) = (&report["first_wrong"], &report["fused_with"]);
    assert_eq!(first["source"], "return self.down(F.gelu(self.up(x)))");
    let text = std::fs::read_to_string(first["file"].as_str().unwrap()).unwrap();
    let line = text.lines().position(|it| it.contains("F.gelu")).unwrap();
    assert_eq!(first["line"], line + 1);
    assert_eq!(others.as_array().unwrap().len(), 1);
    assert_eq!(others[0]["module"], "layers.2.mlp.up");
    assert!(report["compilations"].as_u64().unwrap() <= 14, "{report}");

    let path = report["reproducer"].as_str().unwrap();
    let script = std::fs::read_to_string(bench.folder.path().join(path)).unwrap();
    assert!(!script.contains("transformer.py") && script.len() < 100_000);
    let mut python = bench.starting(&bench.python);
    let faulty = Run::from(python.arg(path).output().unwrap()).exited_with(1);
    assert!(faulty.stderr.contains("AssertionError: gelu"));
    Run::from(python.env("FIXED", "1").output().unwrap()).exited_with(0);
}

#[test]
#[ignore = "needs PyTorch"]
fn faults_are_placed_whatever_the_backend_matches_on() {
    let softmax = ["torch.Tensor.softmax", "layers.0.attention"];
    Bench::new().fails("transformer.py:bfloat16", &on("aten_softmax"), softmax);
    let relu = ["torch.nn.functional.relu", "layer1.0.relu"];
    let report = Bench::new().fails("resnet.py:build", &on("add_relu"), relu);
    assert_eq!(report["fused_with"][0]["op"], "operator.iadd");
    let report = Bench::new().fails("odd.py:waves", &on("five_in_a_row"), ["torch.cos", ""]);
    assert_eq!(report["fused_with"].as_array().unwrap().len(), 4);
}

#[test]
#[ignore = "needs PyTorch"]
fn a_small_fault_that_the_outputs_hide_is_no_pass() {
    let report = Bench::new().fails("odd.py:only_argmax", &on("tanh_gelu"), [GELU, "mlp"]);
    assert_eq!(report["model_failure"], Value::Null);
}

#[test]
#[ignore = "needs PyTorch"]
fn stale_values_and_wrong_writes_fail() {
    let reason = |model, backend, wrong| {
        Bench::new().fails(model, &on(backend), wrong)["model_failure"]["reason"].clone()
    };
    let (tanh, norm) = (["torch.tanh", ""], ["torch.nn.functional.batch_norm", "1"]);
    assert_eq!(reason("odd.py:tanh", "stale", tanh), "SECOND_DRAW_MISMATCH");
    assert_eq!(
        reason("odd.py:token", "stale", tanh),
        "SECOND_DRAW_MISMATCH"
    );
    assert_eq!(
        reason("odd.py:tanh", "writes_input", tanh),
        "INPUT_MISMATCH"
    );
    let of_buffers = reason("odd.py:training", "keeps_statistics", norm);
    assert_eq!(of_buffers, "INPUT_MISMATCH");
}

#[test]
#[ignore = "needs PyTorch"]
fn other_random_numbers_are_judged_by_their_distribution() {
    let report = Bench::new().passes("odd.py:training", &on("own_dropout"));
    assert!(report["notes"].to_string().contains("by distribution"));
    let dropout = ["torch.nn.functional.dropout", "2"];
    Bench::new().fails("odd.py:training", &on("rare_dropout"), dropout);
}

#[test]
#[ignore = "needs PyTorch"]
fn an_exception_is_placed_across_graph_breaks() {
    let report = Bench::new().fails("odd.py:broken", &on("raises"), [GELU, "2.mlp"]);
    assert_eq!(report["operator_failure"]["reason"], "GRAPH_EXEC_FAILURE");
    let report = Bench::new().passes("odd.py:partly_compiled", &on("eager"));
    assert_eq!(report["eager_operators"][0], "aten::cumsum");
}

#[test]
#[ignore = "needs PyTorch"]
fn a_crash_and_a_hang_are_placed() {
    let hangs = "hangs --timeout 5s";
    for (backend, reason) in [("crashes", "PROFILE_CRASH"), (hangs, "TIMEOUT")] {
        let report = Bench::new().fails("odd.py:tanh", &on(backend), ["torch.tanh", ""]);
        assert_eq!(report["operator_failure"]["reason"], reason);
    }
}

#[test]
#[ignore = "needs PyTorch"]
fn repeating_a_mistake_of_the_cpu_is_no_pass() {
    let bench = Bench::with("OP_TEST_PYTHON", &[("SPOILT", "kernel")]);
    bench.fails("odd.py:tanh", &on("eager"), ["torch.tanh", ""]);
}

#[test]
#[ignore = "needs PyTorch"]
fn what_shows_nothing_is_no_pass() {
    for (function, cause) in [
        ("uncompiled", "NO_GRAPH"),
        ("all_nan", "all of output[1] is NaN"),
        ("argmax_of_nan", "only NaN is torch.Tensor.sqrt"),
        ("no_output", "no value to judge"),
        ("wrong_shapes", "RuntimeError: mat1 and mat2"),
        ("no_inputs", "a module and a tuple of inputs, found Mlp"),
        ("exits", "SystemExit"),
        ("absent", "expected a function `absent`, found of, nested"),
        ("sleeps", "no answer within 20 s"),
    ] {
        let options = on("eager --timeout 20s");
        let run = Bench::new().run(&format!("odd.py:{function}"), &options);
        let run = run.exited_with(2);
        assert!(run.stderr.contains(cause), "{function}: {}", run.stderr);
        assert_eq!(run.stdout, "");
    }
}

#[cfg(unix)]
#[test]
#[ignore = "needs PyTorch"]
fn ctrl_c_ends_the_run() {
    let bench = Bench::new();
    let mut command = bench.command("odd.py:tanh", &on("hangs"));
    let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
    while !bench.folder.path().join("hanging").exists() {
        assert!(child.try_wait().unwrap().is_none());
        thread::sleep(Duration::from_millis(50));
    }
    let interrupt = format!("kill -INT {}", child.id());
    Command::new("sh")
        .args(["-c", &interrupt])
        .status()
        .unwrap();
    let run = Run::from(child.wait_with_output().unwrap()).exited_with(2);
    assert!(run.stderr.contains("interrupted"));
}

#[test]
#[ignore = "needs PyTorch and the runtimes"]
fn a_runtime_passes_or_refuses_a_model() {
    let bench = Bench::with("RUNTIMES_PYTHON", &[]);
    bench.passes("odd.py:writing", "--runtime onnxruntime");
    bench.passes("odd.py:nested", "--runtime onnxruntime");
    bench.passes("odd.py:tanh", "--runtime iree-cpu");
    let refused = bench.run("odd.py:broken", "--runtime onnxruntime");
    assert!(refused.exited_with(2).stderr.contains("NOT_EXPORTED"));
}

#[test]
#[ignore = "needs PyTorch and the runtimes"]
fn the_exporter_is_told_from_the_runtime() {
    for culprit in ["exporter", "runtime"] {
        let bench = Bench::with("RUNTIMES_PYTHON", &[("SPOILT", culprit)]);
        let report = bench.fails("odd.py:tanh", "--runtime onnxruntime", ["torch.tanh", ""]);
        assert_eq!(report["operator_failure"]["culprit"], culprit);
    }
}
