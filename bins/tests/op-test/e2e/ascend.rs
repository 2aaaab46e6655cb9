//! The calls made to `torch_npu`, as a stand-in records them.

use itertools::Itertools;
use test_support::Run;

use super::{Suite, verdicts};

fn on_ascend(suite: &Suite, options: &str) -> Run {
    with_version("7.3", suite, options)
}

fn with_version(torch_npu: &str, suite: &Suite, options: &str) -> Run {
    let mut command = suite.command("e2e", &format!("--backend npu --pc 1 {options}"));
    let stand_in = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/op-test/python/ascend");
    command
        .env("TORCH_NPU", torch_npu)
        .env("PYTHONPATH", stand_in)
        .env("PYTHONDONTWRITEBYTECODE", "1");
    command.output().unwrap().into()
}

fn calls(options: &str) -> Vec<String> {
    let suite = Suite::new(&["abs|torch.abs|(3,)|'fp32'"]);
    on_ascend(&suite, options).exited_with(0);
    suite
        .read("calls.txt")
        .lines()
        .unique()
        .map(str::to_owned)
        .collect()
}

#[test]
#[ignore = "needs PyTorch"]
fn binaries_are_reused_and_cores_limited() {
    assert_eq!(
        calls("-c -d --aclgraph --core-limit 8, --devices 2 --dl 2"),
        [
            "set_device(2)",
            "set_deterministic_level(2)",
            "set_compile_mode(jit_compile=False)",
            "compile('npugraph_ex', dynamic=False, fullgraph=False, options={'static_kernel_compile': False})",
            "limit_core_num(8, 48)",
            "compile('ge.aicoreNum=8|48 ge.jit_compile=0', dynamic=False, fullgraph=False)",
            "compile('ge.aicoreNum=8|48 ge.jit_compile=0', dynamic=True, fullgraph=False)",
        ]
    );
}

#[test]
#[ignore = "needs PyTorch"]
fn a_super_kernel_is_built_in_each_graph_leg() {
    assert_eq!(
        calls("-c --aclgraph --super-kernel --fullgraph 1 --dev 1")[2..],
        [
            "set_compile_mode(jit_compile=True)",
            "compile('npugraph_ex', dynamic=False, fullgraph=True, options={\
             'static_kernel_compile': True, 'super_kernel_optimize': True, 'clone_input': False, \
             'super_kernel_debug_options': {'debug_per_op_max_core_num': 1}})",
            "super_kernel_scope_begin('torch.abs')",
            "super_kernel_scope_end('torch.abs')",
            "compile('ge.aicoreNum=None', dynamic=False, fullgraph=True)",
            "super_kernel('torch.abs', '')",
        ]
    );
}

#[test]
#[ignore = "needs PyTorch"]
fn too_many_cores_and_a_failed_kernel_compiler_are_errors() {
    // The stand-in's kernel compiler fails on `neg`.
    let suite = Suite::new(&["neg|torch.neg|(3,)|'fp32'"]);
    assert!(
        on_ascend(&suite, "-c --core-limit 25")
            .exited_with(2)
            .stderr
            .contains("--core-limit")
    );
    let run = on_ascend(&suite, "--aclgraph --dev 1").exited_with(1);
    assert_eq!(verdicts(&run), ["neg PASS GRAPH_EXEC_FAILURE"]);
}

#[test]
#[ignore = "needs PyTorch"]
fn an_older_torch_npu_has_one_level_of_determinism() {
    let suite = Suite::new(&["abs|torch.abs|(3,)|'fp32'"]);
    let is_switched_on = || {
        suite
            .read("calls.txt")
            .contains("use_deterministic_algorithms(True)")
    };
    with_version("7.2", &suite, "--dev 1").exited_with(0);
    assert!(!is_switched_on());
    with_version("7.2", &suite, "--dev 1 --dl 1").exited_with(0);
    assert!(is_switched_on());
    let refused = with_version("7.2", &suite, "--dev 1 --dl 2").exited_with(2);
    assert!(refused.stderr.contains("torch_npu 7.3"), "{refused:?}");
}
