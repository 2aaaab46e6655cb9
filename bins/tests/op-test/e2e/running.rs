//! Workers, faults and plugins.

use std::fs;
use std::process::{Command, Output, Stdio};

use test_support::{Run, count_running, wait_until};

use super::{Suite, case, verdicts};

fn assert_no_process_is_left(suite: &Suite) {
    let ids = suite.read("pids");
    wait_until("all workers have ended", || count_running(&ids) == 0);
}

#[test]
#[ignore = "needs PyTorch"]
fn a_fault_fails_one_case_and_the_run_goes_on() {
    let suite = Suite::new(&[
        "crash|torch.ops.faults.crash|(2,)|'fp32'",
        "killed|torch.ops.faults.killed|(2,)|'fp32'",
        "hang|torch.ops.faults.hang|(2,)|'fp32'",
        "wobble|torch.ops.faults.wobble|(2,)|'fp32'||(1,)",
        "sound|torch.abs|(2,)|'fp32'",
    ]);
    let run = suite
        .e2e("--plugin FAULTS --proc-timeout 10 --dl 1 --pc 2")
        .exited_with(1);
    let expected = [
        "crash PROFILE_CRASH",
        "hang TIMEOUT",
        "killed PROFILE_CRASH",
        "sound PASS",
        "wobble NOT_DETERMINISTIC",
    ];
    assert_eq!(verdicts(&run), expected);
    let cause = |name| case(&run, name)["errors"][0]["message"].to_string();
    assert!(cause("crash").contains("SIGTERM") && cause("crash").contains("about to crash"));
    assert!(cause("killed").contains("out of memory"));
    assert_no_process_is_left(&suite);
}

/// Sends `signal` to a run whose second case hangs, with a child of its own.
fn signalled(signal: &str) -> (Suite, Output) {
    let suite = Suite::new(&[
        "first|torch.abs|(2,)|'fp32'",
        "hang|torch.ops.faults.hang|(2,)|'fp32'",
    ]);
    fs::create_dir(suite.path("tmp")).unwrap();
    let mut command = suite.command("e2e", "--plugin FAULTS --pc 1");
    command.env("TMPDIR", suite.path("tmp"));
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    let child = command.spawn().unwrap();
    wait_until("a case has ended and another runs", || {
        suite.path("pids").exists() && suite.results().len() == 1
    });
    let kill = format!("kill -{signal} {}", child.id());
    Command::new("sh").args(["-c", &kill]).status().unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(suite.results().len(), 1);
    assert_no_process_is_left(&suite);
    (suite, output)
}

fn unpacked_workers(suite: &Suite) -> usize {
    let folders = fs::read_dir(suite.path("tmp")).unwrap().flatten();
    folders
        .filter(|it| it.path().join("op_worker").exists())
        .count()
}

#[test]
#[ignore = "needs PyTorch"]
fn ctrl_c_and_sigterm_leave_a_whole_file_and_nothing_else() {
    for signal in ["INT", "TERM"] {
        let (suite, output) = signalled(signal);
        let run = Run::from(output).exited_with(2);
        assert!(
            run.stderr.contains("interrupted, after 1 of 2 cases"),
            "{run:?}"
        );
        assert_eq!(unpacked_workers(&suite), 0);
    }
}

#[test]
#[ignore = "needs PyTorch"]
fn sigkill_leaves_no_process_and_the_next_run_removes_its_folder() {
    let (suite, _) = signalled("KILL");
    assert_eq!(unpacked_workers(&suite), 1);
    let mut next = suite.command("e2e", "--validate --python ./absent");
    next.env("TMPDIR", suite.path("tmp")).output().unwrap();
    assert_eq!(unpacked_workers(&suite), 0);
}

#[test]
#[ignore = "needs PyTorch"]
fn an_output_past_the_limit_is_never_made() {
    let suite = Suite::new(&[
        "factory|torch.zeros|()||{'size': (10**7, 10**7)}",
        "outer|torch.outer|((2**20,), (2**20,))|'int8'",
        "range|torch.arange|()||{'start': 0, 'end': 1e3, 'step': 1e-10}",
        "step|torch.sum(torch.outer(x0, x0))|(2**20,)|'int8'",
        "small|torch.full|()||{'size': (2,), 'fill_value': 10**12}",
    ]);
    let expected = [
        "factory TENSOR_TOO_LARGE",
        "outer TENSOR_TOO_LARGE",
        "range TENSOR_TOO_LARGE",
        "small SKIP",
        "step TENSOR_TOO_LARGE",
    ];
    assert_eq!(verdicts(&suite.e2e("").exited_with(1)), expected);
}

#[test]
#[ignore = "needs PyTorch"]
fn each_kind_of_hook_is_used() {
    let suite = Suite::new(&[
        "golden|torch.sin|(9,)|'fp32'",
        "tolerance|torch.cos|(9,)|'fp32'",
        "inputs|torch.linalg.cholesky|(6, 6)|'fp32'",
        "shapes|torch.mm|((2, 3), (-1, 4))|'fp32'",
        "compare|torch.tan|(9,)|'fp32'",
        "pair|torch.tanh|(9,)|'fp32'",
        "unhooked|torch.abs|(-1,)|'fp32'",
    ]);
    let run = suite.e2e("--plugin FAULTS --seed 1").exited_with(1);
    let expected = [
        "compare MISMATCH",
        "golden MISMATCH",
        "inputs PASS",
        "pair MISMATCH",
        "shapes PASS",
        "tolerance PASS",
        "unhooked DYN_SHAPE_INVALID",
    ];
    assert_eq!(verdicts(&run), expected);
    assert_eq!(
        case(&run, "compare")["legs"][0]["failure"]["message"],
        "the golden is float64"
    );
}

#[test]
#[ignore = "needs PyTorch"]
fn a_run_that_compared_nothing_says_so() {
    let suite = Suite::of_text(
        "testcase_name|api_name|tensor_view_shapes|tensor_dtypes|golden_api
         alone|torch.abs|(2,)|'fp32'|disable",
    );
    for options in ["", "--golden-mode Disable"] {
        let run = suite.e2e(options).exited_with(2);
        assert_eq!(verdicts(&run), ["alone SKIP"]);
        assert!(run.stderr.contains("nothing was compared"));
    }
}

#[test]
#[ignore = "needs PyTorch"]
fn a_chain_must_write_to_its_output_slots() {
    let suite = Suite::of_text(
        "testcase_name|api_name|tensor_view_shapes|tensor_dtypes|output_tensor_indexes
         unwritten|torch.abs(x0)|((2,), (2,))|'fp32'|(1,)
         written|torch.abs(x0, out=x1)|((2,), (2,))|'fp32'|(1,)",
    );
    let expected = ["unwritten OUTPUT_INDEX_INVALID", "written PASS"];
    assert_eq!(verdicts(&suite.e2e("").exited_with(1)), expected);
}

#[test]
#[ignore = "needs PyTorch"]
fn a_plugin_without_hooks_is_not_passed_over_in_silence() {
    let suite = Suite::new(&["abs|torch.abs|(2,)|'fp32'"]);
    let empty = suite.e2e("--plugin .").exited_with(2);
    assert!(empty.stderr.contains("expected .py files"), "{empty:?}");
    fs::write(suite.path("other.py"), "def golden(x): return x").unwrap();
    let other = suite.e2e("--plugin .").exited_with(0);
    assert!(other.stderr.contains("no hook is used"), "{other:?}");
}
