//! Each leg's backend settings.

use e2e_switches::BackendOption::{
    CloneInput, DebugPerOpMaxCoreNum, GeAicoreNum, GeJitCompileOff, JitCompile,
    StaticKernelCompile, SuperKernelOptimize,
};
use e2e_switches::CompileBackend::{Inductor, NpugraphEx, Torchair};
use e2e_switches::{CompileBackend, Leg, LegSettings, Scope};

use crate::switches;

/// The eager, aclgraph, const and dynamic legs under `line`.
fn all_legs(line: &str) -> [LegSettings; 4] {
    let execution = switches(&format!("-d -c --aclgraph {line}")).execution;
    execution.leg_settings().try_into().unwrap()
}

/// The backend, `dynamic` and `fullgraph`.
fn compile(settings: LegSettings) -> Option<(CompileBackend, bool, bool)> {
    settings
        .compile
        .map(|call| (call.backend, call.dynamic, call.fullgraph))
}

#[test]
fn legs_come_in_running_order() {
    let order = [Leg::Eager, Leg::Aclgraph, Leg::Const, Leg::Dynamic];
    assert_eq!(all_legs("").map(|settings| settings.leg), order);
    assert_eq!(switches("--eager=off -d").execution.leg_settings().len(), 1);
}

#[test]
fn graph_legs_are_compiled() {
    for (line, full) in [("", false), ("--fullgraph 1 --backend npusim", true)] {
        let expected = [
            None,
            Some((NpugraphEx, false, full)),
            Some((Torchair, false, full)),
            Some((Torchair, true, full)),
        ];
        assert_eq!(all_legs(line).map(compile), expected);
    }
}

#[test]
fn reuse_has_another_setting_in_each_leg() {
    assert_eq!(
        all_legs("").map(|settings| settings.options),
        [
            [JitCompile(false)],
            [StaticKernelCompile(false)],
            [GeJitCompileOff],
            [GeJitCompileOff]
        ]
    );
    assert_eq!(
        all_legs("-b=false").map(|settings| settings.options),
        [
            vec![JitCompile(true)],
            vec![StaticKernelCompile(true)],
            vec![],
            vec![]
        ]
    );
}

#[test]
fn a_core_limit_is_an_option_of_ge_and_a_scope_of_aclgraph() {
    let limit = "2,32".parse().unwrap();
    let [eager, aclgraph, graphs @ ..] = all_legs("--core-limit 2,32");
    assert_eq!(eager, all_legs("")[0]);
    assert_eq!(aclgraph.scopes, [Scope::LimitCoreNum(limit)]);
    for graph in graphs {
        assert_eq!(graph.options, [GeJitCompileOff, GeAicoreNum(limit)]);
        assert_eq!(graph.scopes, []);
    }
}

#[test]
fn a_missing_side_of_the_limit_names_the_device_property() {
    let shown = |limit: &str| GeAicoreNum(limit.parse().unwrap()).to_string();
    assert_eq!(shown("2,32"), r#"ge.aicoreNum="2|32""#);
    assert_eq!(shown("2"), r#"ge.aicoreNum="2|{vector_core_num}""#);
    assert_eq!(shown(",32"), r#"ge.aicoreNum="{cube_core_num}|32""#);
}

#[test]
fn super_kernel_wraps_each_graph_leg() {
    let [eager, aclgraph, graphs @ ..] = all_legs("--super-kernel");
    assert_eq!(eager, all_legs("-b=false")[0]);
    assert_eq!(
        aclgraph.options,
        [
            StaticKernelCompile(true),
            SuperKernelOptimize(true),
            CloneInput(false),
            DebugPerOpMaxCoreNum(1)
        ]
    );
    assert_eq!(aclgraph.scopes, [Scope::NpuSuperKernel]);
    for graph in graphs {
        assert_eq!(
            (graph.options, graph.scopes),
            (vec![], vec![Scope::TorchairSuperKernel])
        );
    }
}

#[test]
fn the_cpu_has_no_ascend_settings() {
    let [eager, _, fixed, dynamic] = all_legs("--backend cpu --core-limit 8");
    for settings in [&eager, &fixed, &dynamic] {
        assert_eq!((settings.options.len(), settings.scopes.len()), (0, 0));
    }
    assert_eq!(
        [eager, fixed, dynamic].map(compile),
        [
            None,
            Some((Inductor, false, false)),
            Some((Inductor, true, false))
        ]
    );
}
