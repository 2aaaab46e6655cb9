//! The options and rows that need something absent. Each is refused by name before anything runs.

use e2e_switches::{Backend, Leg, Switches, Typed};
use itertools::Itertools;
use op_cases::Row;

use crate::Error;

const SIMULATOR: &str = "the Ascend simulator, which op-test does not drive";
const REMOTE: &str = "remote XPU endpoints, which op-test does not reach";
const FILLS: &str = "on-chip buffer fills, which op-test does not make";
const ABSENT: [(&str, &str); 10] = [
    ("--sim-soc", SIMULATOR),
    ("--sim-cores", SIMULATOR),
    ("--sim-obj", SIMULATOR),
    ("--sim-output", SIMULATOR),
    ("--sim-report", SIMULATOR),
    ("--config", REMOTE),
    ("--provider", REMOTE),
    ("--clear-ub", FILLS),
    ("--clear-l1", FILLS),
    ("--clear-l0", FILLS),
];

/// Fails with a line for each `(applies, what, needs)` that applies.
fn refuse<'a>(all: impl IntoIterator<Item = (bool, &'a str, &'a str)>) -> Result<(), Error> {
    let applying = all.into_iter().filter(|&(applies, ..)| applies);
    let lines = applying
        .map(|(_, what, needs)| format!("{what} needs {needs}"))
        .join("\n");
    if lines.is_empty() {
        Ok(())
    } else {
        Err(Error::Refused(lines))
    }
}

pub(crate) fn of_options(typed: &Typed, switches: &Switches) -> Result<(), Error> {
    let Switches {
        execution,
        selection,
        checking,
        extras,
        ..
    } = switches;
    let is_given = |option: &str| {
        typed
            .args()
            .iter()
            .any(|word| word.split('=').next() == Some(option))
    };
    let has_graph = execution.legs.contains(&Leg::Const) || execution.legs.contains(&Leg::Dynamic);
    let has_own_compiler = execution.compile_backend.is_some();
    let only_eager = execution.legs.iter().all(|&leg| leg == Leg::Eager);
    let runs_legs = !checking.validate_only && !switches.data.prepare_only;
    let torchair = "torchair, which --compile-backend replaces";
    let is_sample_split = extras.shard.is_some() && selection.sample.is_some();
    let others = [
        (
            execution.backend == Backend::Simulator,
            "--backend npusim",
            SIMULATOR,
        ),
        (
            selection.rerun.iter().any(|target| target != "fail"),
            "--rerun",
            "the target `fail`",
        ),
        (
            !selection.rerun.is_empty() && !runs_legs,
            "--rerun",
            "legs to run, which --validate and --no-prof leave out",
        ),
        (
            has_own_compiler && !has_graph,
            "--compile-backend",
            "-c or -d",
        ),
        (
            execution.fullgraph && only_eager,
            "--fullgraph 1",
            "a graph leg",
        ),
        (
            execution.core_limit.is_some() && only_eager,
            "--core-limit",
            "a graph leg",
        ),
        (
            has_own_compiler && execution.core_limit.is_some(),
            "--core-limit",
            torchair,
        ),
        (
            has_own_compiler && execution.super_kernel,
            "--super-kernel",
            torchair,
        ),
        (
            is_sample_split && checking.seed.is_none(),
            "--shard with --tc",
            "--seed, so that every job draws one sample",
        ),
    ];
    refuse(
        ABSENT
            .map(|(option, needs)| (is_given(option), option, needs))
            .into_iter()
            .chain(others),
    )
}

pub(crate) fn without_ascend(switches: &Switches) -> Result<(), Error> {
    let execution = &switches.execution;
    let needs = "an Ascend device and torch_npu";
    refuse([
        (execution.legs.contains(&Leg::Aclgraph), "--aclgraph", needs),
        (execution.super_kernel, "--super-kernel", needs),
        (execution.core_limit.is_some(), "--core-limit", needs),
        (
            !execution.reuse_binaries && !execution.super_kernel,
            "--binary=false",
            needs,
        ),
    ])
}

pub(crate) fn of_row(row: &Row, switches: &Switches) -> Result<(), Error> {
    let has = |column| row.cell(column).is_some();
    let checks_batches = switches.timing.deterministic_level == 3;
    let batches = "level 3's checks across cases, which op-test does not make";
    let framework = "another framework; op-test runs PyTorch, so leave such rows out";
    refuse([
        (
            row.foreign_framework().is_some(),
            row.api.as_str(),
            framework,
        ),
        (has("manual_xpu_binaries"), "manual_xpu_binaries", REMOTE),
        (checks_batches && has("batch_axis"), "batch_axis", batches),
        (
            checks_batches && has("batch_slice_info"),
            "batch_slice_info",
            batches,
        ),
        (checks_batches && has("batch_seed"), "batch_seed", batches),
    ])
    .map_err(|refusal| Error::Refused(format!("{}: {refusal}", row.place)))
}
