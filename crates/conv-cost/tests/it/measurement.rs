//! Attributing a profile's cycles and memory to stages.

use conv_cost::{
    Bytes, Charge, Comparison, Pass, Profile, Program, ProgramKind, Rules, Scope, Stage, Step,
    Warning,
};

use crate::profiles::{ALL_SPLITS, ALL_TILES, Run, cost, plan};

#[test]
fn a_step_costs_its_slowest_tile_or_all_of_them() {
    let run = Run::default().compute("fwd/Convolve", [30, 50], &[("partials", 101)]);
    assert_eq!(run.measure().measured.total, cost(50, 50));
    assert_eq!(
        run.compare(&plan(2, 1, cost(1, 1)), ALL_TILES)
            .measured
            .total,
        cost(80, 101)
    );
}

#[test]
fn memory_is_shared_among_active_tiles_only() {
    let run = Run::default().compute("fwd/Reduce0", [0, 7], &[("in", 100)]);
    assert_eq!(
        run.measure().measured.stages[Stage::Reduction],
        cost(7, 100)
    );
}

#[test]
fn other_passes_weight_updates_and_loop_counters_are_left_out() {
    let run = Run::default()
        .compute("bwd/Convolve", [1, 1], &[])
        .compute("fwd/UpdateWeights/Convolve", [2, 2], &[])
        .compute("fwd/loopIncrement/Cast", [4, 4], &[])
        .compute("fwd/Convolve", [8, 8], &[]);
    assert_eq!(run.measure().measured.total, cost(8, 0));
}

#[test]
fn loop_stages_are_divided_after_the_total_is_formed() {
    let run = Run::default()
        .compute("fwd/Convolve", [10, 10], &[])
        .repeat(3)
        .compute("fwd/Convolve/tail", [2, 2], &[])
        .compute("fwd/Cast", [5, 5], &[])
        .compute("fwd/Odd", [7, 7], &[]);
    let plan = plan(2, 3, cost(1, 1));
    for (scope, compute) in [(Scope::default(), 10), (ALL_SPLITS, 32)] {
        let measured = run.compare(&plan, scope).measured;
        assert_eq!(measured.stages[Stage::Compute], cost(compute, 0));
        assert_eq!(measured.stages[Stage::OutputCast], cost(5, 0));
        assert_eq!(
            (measured.unknown, measured.total),
            (cost(7, 0), cost(44, 0))
        );
    }
}

#[test]
fn memory_peaks_inside_the_loop_and_adds_up_outside() {
    let run = Run::default()
        .compute("fwd/Convolve/a", [1, 1], &[("x", 200), ("worklists!", 20)])
        .compute("fwd/Convolve/b", [1, 1], &[("y", 600), ("worklists!", 10)]);
    let outside = run.measure();
    assert_eq!(
        (outside.measured.total, outside.worklists),
        (cost(2, 400), Bytes(15))
    );
    let inside = run.repeat(2).measure();
    assert_eq!(
        (inside.measured.total, inside.worklists),
        (cost(4, 300), Bytes(10))
    );
}

#[test]
fn an_exchange_sorts_its_variables() {
    let variables = [
        ("partialReduceOut", 2),
        ("mergedVars/message", 4),
        ("zeroPadding#1!", 8),
        ("message#0!", 16),
        ("temporary", 32),
        ("weights!", 64),
    ];
    let run = Run::default()
        .exchange("fwd/Convolve/ExchangePre", [1, 1], &variables)
        .exchange("fwd/tileLevelActs/ExchangePre", [2, 2], &variables);
    let stages = run.measure().measured.stages;
    assert_eq!(stages[Stage::Transform], cost(0, 3));
    assert_eq!(stages[Stage::TileLevelTransform], cost(0, 4));
    assert_eq!(stages[Stage::Exchange], cost(1, 24));
    assert_eq!(stages[Stage::Broadcast], cost(2, 24));
}

#[test]
fn a_compute_step_lists_what_each_variable_counts_for() {
    let names = [
        "worklist",
        "tileLevelActs",
        "zeroPadding#",
        "mergedVars",
        "partialReduceOut",
        "w!",
    ];
    let comparison = Run::default()
        .compute("fwd/Convolve", [1, 1], &names.map(|name| (name, 10)))
        .measure();
    let charges = comparison.programs[0]
        .variables
        .iter()
        .map(|&(_, charge)| charge);
    let mut expected = [Charge::Nothing; 6];
    (expected[0], expected[5]) = (Charge::WorkList, Charge::Stage(Stage::Compute));
    assert_eq!(Vec::from_iter(charges), expected);
    assert_eq!(comparison.measured.total, cost(1, 5));
}

#[test]
fn other_kinds_of_step_have_cycles_and_no_memory() {
    let run = Run::default().step(ProgramKind::Other, "fwd/Convolve", [3, 3], &[("x", 10)]);
    let comparison = run.measure();
    assert_eq!(comparison.measured.total, cost(3, 0));
    assert_eq!(
        comparison.warnings,
        [Warning::UnmeasuredMemory("fwd/Convolve".into())]
    );
}

#[test]
fn total_memory_is_what_is_held_plus_the_largest_stage() {
    let run = Run::default()
        .compute("fwd/PreArrange", [1, 1], &[("a", 2)])
        .compute("fwd/weightsRearranged", [1, 1], &[("b", 20)])
        .exchange(
            "fwd/ExchangePre",
            [1, 1],
            &[("zeroPadding#", 200), ("c", 2000)],
        )
        .compute("fwd/Convolve", [1, 1], &[("d", 4000)])
        .compute("fwd/Cast", [1, 1], &[("e", 80_000)]);
    assert_eq!(run.measure().measured.total, cost(5, 2111));
    let run = run.compute("fwd/Odd", [1, 1], &[("f", 6000)]);
    assert_eq!(run.measure().measured.total, cost(6, 3111));
}

#[test]
fn an_unmatched_name_is_warned_of_once() {
    let run = Run::default()
        .compute("fwd/Odd", [1, 1], &[])
        .compute("fwd/Odd", [1, 1], &[]);
    assert_eq!(
        run.repeat(3).measure().warnings,
        [Warning::UnknownProgram("fwd/Odd".into())]
    );
}

#[test]
fn a_sum_past_64_bits_is_an_error() {
    let profile = Run::default()
        .compute("fwd/Convolve", [u64::MAX, 1], &[])
        .profile();
    let plan = plan(2, 1, cost(1, 1));
    let error = Comparison::new(&profile, &plan, Pass::Forward, &Rules::default(), ALL_TILES);
    assert!(
        error
            .unwrap_err()
            .to_string()
            .contains("measured compute cycles")
    );
}

#[test]
fn f1_text_at_the_end_of_a_name_is_found() {
    let variables = [("message!", 10), ("mergedVars", 100)];
    let stages = Run::default()
        .exchange("ExchangePre/fwd", [3, 3], &variables)
        .measure()
        .measured
        .stages;
    assert_eq!(stages[Stage::Exchange], cost(3, 5));
    assert_eq!(stages[Stage::Transform], cost(0, 50));
}

#[test]
fn f2_the_pass_is_a_whole_component_of_the_name() {
    let run = Run::default()
        .compute("notfwdx/Convolve", [1, 1], &[])
        .compute("layer1/fwd/Convolve", [2, 2], &[]);
    assert_eq!(run.measure().measured.total, cost(2, 0));
}

#[test]
fn f4_a_step_with_no_active_tile_contributes_nothing() {
    let run = Run::default().compute("fwd/Reduce1", [0, 0], &[("idle", 576)]);
    assert_eq!(run.measure().measured.total, cost(0, 0));
}

#[test]
fn f5_every_descendant_of_a_repeat_is_inside() {
    const DEPTH: u64 = 100_000;
    let mut programs = Vec::from_iter((0..DEPTH).map(|id| {
        let mut sequence = Program::new(id, ProgramKind::Other, "other");
        // The last child leads back to the top, which must not trap the search.
        sequence.children = vec![DEPTH + 1, id + 1, 0];
        sequence
    }));
    programs[0].kind = ProgramKind::Repeat;
    programs.push(Program::new(DEPTH, ProgramKind::Compute, "fwd/Transpose"));
    programs.push(Program::new(DEPTH + 1, ProgramKind::Compute, "bias/Add"));
    let profile = Profile::new(1, programs, &[Step::new(DEPTH, [9])]).unwrap();
    let plan = plan(1, 1, cost(1, 1));
    let comparison = Comparison::new(
        &profile,
        &plan,
        Pass::Forward,
        &Rules::default(),
        ALL_SPLITS,
    );
    assert_eq!(
        comparison.unwrap().measured.stages[Stage::Transform],
        cost(9, 0)
    );
}

#[test]
fn f8_a_pass_with_no_steps_is_warned_of() {
    let profile = Run::default()
        .compute("fwd/Convolve", [1, 1], &[])
        .profile();
    let plan = plan(2, 1, cost(1, 1));
    let comparison = Comparison::new(
        &profile,
        &plan,
        Pass::Backward,
        &Rules::default(),
        ALL_SPLITS,
    );
    let warnings = comparison.unwrap().warnings;
    assert_eq!(warnings, [Warning::NoSteps(Pass::Backward)]);
    assert!(warnings[0].to_string().contains("both runs are named fwd"));
}
