//! Scaling the estimates, and the percentages.

use conv_cost::{Comparison, Cost, Cycles, ErrorKind, Pass, Quantity, Rules, Scope, Stage};

use crate::profiles::{ALL_SPLITS, ALL_TILES, Run, cost, plan};

#[test]
fn the_two_switches_scale_independently() {
    let both = Scope {
        all_tiles: true,
        all_splits: true,
    };
    let cases = [
        (Scope::default(), cost(10, 100), cost(10, 100)),
        (ALL_TILES, cost(20, 200), cost(20, 200)),
        (ALL_SPLITS, cost(30, 100), cost(10, 100)),
        (both, cost(60, 200), cost(20, 200)),
    ];
    for (scope, in_loop, outside) in cases {
        let estimate = Run::default()
            .compare(&plan(2, 3, cost(10, 100)), scope)
            .estimate;
        assert_eq!(estimate.stages[Stage::Compute], in_loop);
        assert_eq!(
            (estimate.stages[Stage::Broadcast], estimate.total),
            (outside, outside)
        );
        let unknown = Run::default()
            .compare(&plan(2, 3, Cost::default()), scope)
            .estimate;
        assert_eq!(unknown.stages[Stage::Compute], Cost::default());
    }
}

#[test]
fn scaling_past_64_bits_is_an_error() {
    let (profile, plan) = (Run::default().profile(), plan(2, 2, cost(1 << 63, 0)));
    for scope in [ALL_TILES, ALL_SPLITS] {
        let comparison = Comparison::new(&profile, &plan, Pass::Forward, &Rules::default(), scope);
        assert!(matches!(
            comparison.unwrap_err().kind(),
            ErrorKind::Overflow(_)
        ));
    }
}

#[test]
fn impacts_are_shares_of_the_gap_between_the_totals() {
    let run = Run::default()
        .compute("fwd/Convolve", [150, 0], &[])
        .compute("fwd/Cast", [50, 0], &[]);
    let mut plan = plan(2, 1, cost(0, 0));
    plan.stages[Stage::Compute] = cost(100, 0);
    plan.stages[Stage::OutputCast] = cost(60, 0);
    plan.total = cost(160, 0);
    let comparison = run.compare(&plan, Scope::default());
    assert_eq!(comparison.difference_percent(Quantity::Cycles), Some(-20.0));
    let impacts = comparison
        .rows(Quantity::Cycles)
        .map(|row| (row.name, row.impact_percent));
    assert_eq!(
        Vec::from_iter(impacts.filter(|&(_, impact)| impact != Some(0.0))),
        [
            ("compute", Some(-125.0)),
            ("outputCast", Some(25.0)),
            ("unknown", None),
            ("total", Some(-100.0))
        ]
    );
}

#[test]
fn a_table_is_shown_if_its_totals_differ_or_when_verbose() {
    let run = Run::default().compute("fwd/Convolve", [5, 5], &[("x", 20)]);
    let comparison = run.compare(&plan(2, 1, cost(5, 11)), Scope::default());
    let [brief, verbose] = [false, true].map(|verbose| comparison.text(verbose).to_string());
    assert!(!brief.contains("Cycles breakdown") && brief.contains("Memory breakdown"));
    assert!(verbose.contains("Cycles breakdown"));
}

#[test]
fn a_plan_for_more_tiles_than_were_profiled_is_warned_of() {
    let run = Run::default().compute("fwd/Convolve", [5, 5], &[]);
    let warnings = run
        .compare(&plan(3, 1, cost(1, 1)), Scope::default())
        .warnings;
    assert_eq!(
        Vec::from_iter(warnings.iter().map(|warning| warning.code())),
        ["too-few-tiles"]
    );
}

#[test]
fn f3_add_in_place_and_inputs_cast_are_loop_stages_on_both_sides() {
    let run = Run::default()
        .compute("fwd/AddTo", [6, 6], &[])
        .compute("fwd/CastIn", [6, 6], &[]);
    let profile = run.repeat(3).profile();
    let rules = "AddTo=addInPlace\nCastIn=inputsCast".parse().unwrap();
    let plan = plan(2, 3, cost(6, 0));
    for (scope, cycles) in [(Scope::default(), 6), (ALL_SPLITS, 18)] {
        let comparison = Comparison::new(&profile, &plan, Pass::Forward, &rules, scope).unwrap();
        for stage in [Stage::InputsCast, Stage::AddInPlace] {
            assert_eq!(
                comparison.measured.stages[stage].cycles,
                Some(Cycles(cycles))
            );
            assert_eq!(
                comparison.estimate.stages[stage].cycles,
                Some(Cycles(cycles))
            );
        }
    }
}

#[test]
fn f6_a_percentage_with_no_meaning_is_absent() {
    // The cycle totals are equal, the measured memory is 0, and one estimate is unknown.
    let mut plan = plan(2, 1, cost(0, 0));
    plan.stages[Stage::Exchange] = cost(5, 8);
    plan.stages[Stage::Compute] = Cost::default();
    plan.total = cost(5, 8);
    let comparison = Run::default()
        .compute("fwd/Convolve", [5, 5], &[])
        .compare(&plan, Scope::default());
    let impact = |quantity, stage| {
        comparison
            .rows(quantity)
            .nth(stage as usize)
            .unwrap()
            .impact_percent
    };
    assert_eq!(impact(Quantity::Cycles, Stage::Exchange), None);
    assert_eq!(impact(Quantity::Memory, Stage::Compute), None);
    assert_eq!(comparison.difference_percent(Quantity::Memory), None);
    insta::assert_snapshot!(comparison.text(true));
}
