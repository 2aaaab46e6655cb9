//! Charging a trace's lines to loops.

use conv_cost::Scope;
use proptest::prelude::*;

use crate::profiles::ALL_TILES;
use crate::traces::{Trace, VERTEX, analyze, strict};

/// A loop of two instructions that goes round twice on `branch`, and one instruction after it.
fn two_rounds(branch: &str) -> Trace {
    let branch = &format!("{branch}, 0x00000200");
    let lines = [(0, "add"), (4, branch), (0, "add"), (4, branch), (8, "add")];
    Trace::started().lines("KxLoop", 0x200, &lines)
}

/// Runs loops inside one another, each for so many rounds, with a stall after each branch back.
fn nest(mut trace: Trace, loops: &[(&str, u64)]) -> Trace {
    let Some((&(label, rounds), inner)) = loops.split_first() else {
        return trace;
    };
    let (head, tail) = (
        0x400 - 4 * loops.len() as u64,
        0x400 + 4 * loops.len() as u64,
    );
    for left in (0..rounds).rev() {
        trace = nest(trace.line(label, head, 0, "add"), inner);
        let branch = format!("brnzdec $m1 [ {left:#x} ], {head:#x}");
        trace = trace.line(&format!("{label}_end"), tail, 0, &branch);
        if left > 0 {
            trace = trace.line(label, head, 0, "-");
        }
    }
    trace
}

fn dimensions(trace: &Trace, scope: Scope) -> Vec<(&'static str, Option<f64>, Option<u64>)> {
    let dimensions = trace.report(scope).summary().dimensions().into_iter();
    dimensions
        .map(|each| (each.name, each.size, each.overhead_cycles))
        .collect()
}

#[test]
fn a_stall_belongs_to_a_slow_instruction_or_else_to_the_next() {
    let loops = |instruction| {
        let trace = Trace::started().line(VERTEX, 0x100, 4, instruction);
        trace
            .lines("KxLoop", 0x108, &[(0, "-"), (0, "add")])
            .loops()
    };
    for slow in [
        "sync 0x1",
        "bri 0x108",
        "call $m10, 0x108",
        "put 1, $m0",
        "uput 1, $m0",
        "get $m0, 1",
    ] {
        assert_eq!(
            loops(slow),
            ["ConvPartialnx1 3 x1", "KxLoop 1 x1"],
            "{slow}"
        );
    }
    for other in ["ld32 $m0", "getter $m0"] {
        assert_eq!(
            loops(other),
            ["ConvPartialnx1 2 x1", "KxLoop 2 x1"],
            "{other}"
        );
    }
}

#[test]
fn rpt_counts_its_body_once_and_ends_with_it() {
    for rpt in ["rpt $m3 [ 0x00000003 ], 0x00000008", "rpt 3, 8"] {
        let body = [(0, "ld64"), (8, "st64")].repeat(3);
        let trace = Trace::started()
            .line(VERTEX, 0x100, 4, rpt)
            .lines("Loop_start_Amp", 0x108, &body)
            .line("Loop_start_Amp", 0x108, 16, "add");
        assert_eq!(
            trace.loops(),
            ["ConvPartialnx1 3 x1", "Loop_start_Amp 6 x3"]
        );
    }
}

#[test]
fn rpt_of_nothing_skips_its_body() {
    let trace = Trace::started()
        .line(VERTEX, 0x100, 4, "rpt $m3 [ 0x0 ], 0x0")
        .lines("NextLoop", 0x110, &[(0, "add"), (8, "add")]);
    assert_eq!(trace.loops(), ["ConvPartialnx1 2 x1", "NextLoop 2 x1"]);
}

#[test]
fn a_branch_in_a_bundle_is_judged_after_its_other_half() {
    let round = |trace: Trace| {
        let trace = trace.line("KxLoop", 0x200, 0, "brnzdec $m1 [ 0x0 ], 0x200");
        trace.wait(-1).line("KxLoop", 0x200, 4, "fnop")
    };
    let trace = round(round(Trace::started())).line("KxLoop", 0x200, 8, "add");
    assert_eq!(trace.loops(), ["ConvPartialnx1 2 x1", "KxLoop 2 x2"]);
}

#[test]
fn a_loop_can_be_left_by_jumping_out() {
    let test = (0, "brz $m1 [ 0x0 ], 0x208");
    let trace =
        Trace::started().lines("KxLoop", 0x200, &[test, (4, "bri 0x200"), test, (8, "add")]);
    assert_eq!(trace.loops(), ["ConvPartialnx1 2 x1", "KxLoop 3 x2"]);
}

#[test]
fn a_loop_reaches_to_the_last_of_its_branches_back() {
    let round = [
        (0, "brz $m1 [ 0x1 ], 0x200"),
        (4, "add"),
        (8, "brnzdec $m2 [ 0x0 ], 0x200"),
    ];
    let trace = Trace::started()
        .lines("KxLoop", 0x200, &round.repeat(2))
        .line("KxLoop", 0x200, 12, "add");
    assert_eq!(trace.loops(), ["ConvPartialnx1 2 x1", "KxLoop 6 x2"]);
}

#[test]
fn code_past_the_branch_back_that_rejoins_the_loop_is_part_of_it() {
    let (test, back) = (
        (0, "brz $m1 [ 0x0 ], 0x240"),
        (4, "brnzdec $m2 [ 0x0 ], 0x200"),
    );
    let lines = [
        test,
        back,
        test,
        (0x40, "add"),
        (0x44, "bri 0x204"),
        back,
        (8, "add"),
    ];
    let trace = Trace::started().lines("KxLoop", 0x200, &lines);
    assert_eq!(trace.loops(), ["ConvPartialnx1 2 x1", "KxLoop 6 x2"]);
}

#[test]
fn a_loop_whose_end_is_known_can_be_left_in_its_first_round() {
    let (test, after) = ((0, "brz $m1 [ 0x0 ], 0x208"), (8, "add"));
    let trace = Trace::started()
        .lines("KxLoop", 0x200, &[test, (4, "bri 0x200"), test, after])
        .start()
        .lines("KxLoop", 0x200, &[test, after]);
    assert_eq!(trace.loops(), ["ConvPartialnx1 4 x2", "KxLoop 4 x3"]);
}

#[test]
fn coming_to_a_loop_again_does_not_charge_it_with_the_lines_between() {
    let back = "brnzdec $m1 [ 0x0 ], 0x200";
    let once = Trace::started().lines("KxLoop", 0x200, &[(0, "add"), (4, back), (8, "add")]);
    let again = |trace: Trace| trace.lines("KxLoop", 0x200, &[(0, "add"), (4, back)]);

    let by_a_return = once
        .clone()
        .line("KxLoop", 0x200, 12, "call $m10, 0x1fc")
        .line(VERTEX, 0x100, 0xfc, "call $m10, 0x900")
        .line("helper", 0x900, 0, "br $m10 [ 0x200 ]");
    assert_eq!(
        again(by_a_return).loops(),
        ["ConvPartialnx1 5 x1", "KxLoop 4 x2"]
    );

    let by_its_test = once
        .line("KxLoop", 0x200, 12, "bri 0x1fc")
        .line(VERTEX, 0x100, 0xfc, "bri 0x204")
        .line("KxLoop", 0x200, 4, back);
    assert_eq!(
        again(by_its_test).loops(),
        ["ConvPartialnx1 5 x1", "KxLoop 4 x2"]
    );
}

#[test]
fn a_called_function_is_charged_to_the_loop() {
    let round = |trace: Trace| {
        trace
            .line("KxLoop", 0x200, 0, "call $m10, 0x900")
            .lines(
                "helper",
                0x900,
                &[(0, "bri 0x908"), (8, "br $m10 [ 0x204 ]")],
            )
            .line("KxLoop", 0x200, 4, "brnzdec $m1 [ 0x0 ], 0x200")
    };
    assert_eq!(
        round(round(Trace::started())).loops(),
        ["ConvPartialnx1 1 x1", "KxLoop 8 x2"]
    );
}

#[test]
fn an_exit_or_a_new_run_closes_every_loop() {
    let worker = Trace::default().on(0, 1).line("worker", 0x300, 0, "add");
    let lines = [(0, "exitnz $m1 [ 0x0 ]"), (4, "exitz $m15 [ 0x0 ]")];
    let worker = worker
        .lines("PartitionLoop", 0x304, &lines)
        .line("worker", 0x300, 0, "add");
    assert_eq!(worker.loops(), ["worker 2 x2", "PartitionLoop 2 x1"]);

    let supervisor = Trace::started().line("KxLoop", 0x200, 0, "add").start();
    assert_eq!(supervisor.loops(), ["ConvPartialnx1 2 x2", "KxLoop 1 x1"]);
}

#[test]
fn a_context_has_at_most_256_loops() {
    let loops = |count| {
        (0..count).fold(Trace::started(), |trace, n| {
            trace.line(&format!("Loop{n}"), 0x200 + 4 * n, 0, "add")
        })
    };
    assert_eq!(loops(256).loops().len(), 257);
    assert_eq!(
        analyze(loops(257).text, strict()).unwrap_err().line(),
        Some(258)
    );
}

#[test]
fn f9_a_branch_is_taken_if_the_next_address_is_its_target() {
    for shown in ["0x00000000", "0x00000001"] {
        let trace = two_rounds(&format!("brnzdec $m1 [ {shown} ]"));
        assert_eq!(trace.loops(), ["ConvPartialnx1 2 x1", "KxLoop 4 x2"]);
    }
}

#[test]
fn f10_signed_branches_can_go_either_way() {
    for branch in ["brneg $m1 [ 0xffffffff ]", "brpos $m1 [ 0xffffffff ]"] {
        assert_eq!(
            two_rounds(branch).loops(),
            ["ConvPartialnx1 2 x1", "KxLoop 4 x2"]
        );
    }
}

#[test]
fn f11_the_tail_goes_to_the_vertex_and_not_to_an_earlier_loop() {
    let trace = nest(Trace::started(), &[("ZeroOutChanGroup", 1)]).lines(
        "ConvGroupLoop",
        0x500,
        &[
            (0, "add"),
            (4, "brnzdec $m1 [ 0x0 ], 0x500"),
            (8, "br $m10 [ 0x0 ]"),
        ],
    );
    assert_eq!(
        trace.loops(),
        [
            "ConvPartialnx1 2 x1",
            "ZeroOutChanGroup 2 x1",
            "ConvGroupLoop 2 x1"
        ]
    );
}

#[test]
fn f12_dimensions_are_found_by_name() {
    let trace = nest(
        Trace::started(),
        &[("ConvGroupLoop", 2), ("OtherLoop", 1), ("KxLoop", 3)],
    );
    assert_eq!(
        dimensions(&trace, Scope::default()),
        [("g1", Some(2.0), Some(2)), ("kx", Some(3.0), Some(2))]
    );
    assert_eq!(dimensions(&Trace::started(), Scope::default()), []);
}

#[test]
fn f13_a_count_of_0_has_no_average() {
    let trace = Trace::default()
        .line(VERTEX, 0x100, 4, "add")
        .line("KyLoop", 0x108, 0, "-");
    assert_eq!(dimensions(&trace, Scope::default()), [("ky", None, None)]);
    insta::assert_snapshot!(trace.report(Scope::default()));
}

#[test]
fn f16_all_tiles_adds_counts_too() {
    let first = nest(Trace::started(), &[("ConvGroupLoop", 2)]);
    let both = nest(
        first.on(1, 0).start(),
        &[("ConvGroupLoop", 3), ("KxLoop", 1)],
    );
    let summary = both.report(ALL_TILES).summary();
    let rows = summary.contexts[0]
        .loops
        .iter()
        .map(|row| (row.counters.cycles, row.count));
    assert_eq!(Vec::from_iter(rows), [(2, 2), (13, 5), (6, 3)]);
    assert_eq!(dimensions(&both, ALL_TILES)[0], ("g1", Some(2.5), Some(2)));
}

/// Three nested loops, each with a branch back before the inner loop, after it and at its end: each
/// instruction's depth, and whether it is such a branch.
fn loops_with_three_branches_back(depth: usize) -> Vec<(usize, bool)> {
    if depth == 3 {
        return Vec::new();
    }
    let part = vec![(depth, false), (depth, true)];
    let inner = loops_with_three_branches_back(depth + 1);
    [part.clone(), inner, part.clone(), part].concat()
}

proptest! {
    #![proptest_config(test_support::seeded())]

    #[test]
    fn every_line_goes_to_the_loop_that_holds_its_address(
        taken in prop::collection::vec(prop::bool::weighted(0.3), 0..60),
    ) {
        let labels = ["OutChanLoop", "KyLoop", "KxLoop"];
        let code = loops_with_three_branches_back(0);
        let (mut trace, mut taken) = (Trace::started(), taken.into_iter());
        let (mut next, mut cycles, mut rounds) = (0, [0; 3], [0; 3]);
        while let Some(&(depth, is_branch)) = code.get(next) {
            let head = 2 * depth;
            let (base, offset) = (0x200 + 4 * head as u64, 4 * (next - head) as u64);
            let branch = format!("brnz $m1 [ 0x0 ], {base:#x}");
            trace = trace.line(labels[depth], base, offset, if is_branch { &branch } else { "add" });
            cycles[depth] += 1;
            rounds[depth] += u64::from(next == head);
            next = if is_branch && taken.next() == Some(true) { head } else { next + 1 };
        }
        let found = trace.line(VERTEX, 0x100, 0x400, "add").loops();
        let expected = (0..3).map(|n| format!("{} {} x{}", labels[n], cycles[n], rounds[n]));
        prop_assert_eq!(&found[0], "ConvPartialnx1 2 x1");
        prop_assert_eq!(&found[1..], Vec::from_iter(expected));
    }

    #[test]
    fn any_nest_is_recovered(rounds in prop::array::uniform5(1..4_u64)) {
        let labels = ["ConvGroupLoop", "InChanLoop", "OutChanLoop", "KyLoop", "KxLoop"];
        let loops = Vec::from_iter(labels.into_iter().zip(rounds));
        let trace = nest(Trace::started(), &loops).line(VERTEX, 0x100, 0x400, "add");

        let mut expected = vec!["ConvPartialnx1 2 x1".to_owned()];
        let mut entries = 1;
        for (label, rounds) in loops {
            // Two instructions a round, and a stall in all but the last.
            let cycles = entries * (3 * rounds - 1);
            entries *= rounds;
            expected.push(format!("{label} {cycles} x{entries}"));
        }
        prop_assert_eq!(trace.loops(), expected);
        let sizes = dimensions(&trace, Scope::default()).into_iter().map(|(_, size, _)| size);
        prop_assert_eq!(Vec::from_iter(sizes), rounds.map(|rounds| Some(rounds as f64)));
    }
}
