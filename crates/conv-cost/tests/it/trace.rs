//! Reading a trace's lines, and adding them up by tile and context.

use std::collections::BTreeMap;

use conv_cost::{ErrorKind, Scope, TraceAnalyzer, TraceOptions, TraceReport, Warning};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;

use crate::profiles::{ALL_SPLITS, ALL_TILES};
use crate::traces::{Trace, VERTEX, analyze, columns, strict};

fn cycles_by_tile(report: &TraceReport) -> Vec<(u32, u64)> {
    report
        .tiles
        .iter()
        .map(|tile| (tile.tile, tile.activity.total().cycles))
        .collect()
}

/// Tile 0 runs for 2 cycles and then for 1; tile 5 runs for 3 and then for 2.
fn two_tiles_two_splits() -> Trace {
    let work = |trace: Trace| trace.line(VERTEX, 0x100, 4, "add");
    let first = work(Trace::started()).wait(500).start();
    work(work(work(first.on(5, 0).start())).wait(500).start())
}

fn supervisor_and_worker() -> Trace {
    Trace::started()
        .lines(VERTEX, 0x100, &[(4, "-"), (4, "sync 0x1")])
        .on(0, 3)
        .wait(2)
        .line("worker", 0x300, 0, "ld64 $a0:1, $m0:1+=")
        .wait(-1)
        .line("worker", 0x300, 4, "fnop")
        .on(0, 0)
        .lines(
            VERTEX,
            0x100,
            &[(8, "-"), (8, "-"), (8, "brz $m1 [ 0x1 ], 0x100")],
        )
        .wait(1)
        .line(VERTEX, 0x100, 12, "-")
}

#[test]
fn each_line_goes_to_its_column() {
    let summary = supervisor_and_worker().report(Scope::default()).summary();
    let rows = summary
        .contexts
        .iter()
        .map(|row| (row.context, columns(row.counters)));
    assert_eq!(
        Vec::from_iter(rows),
        [(0, [8, 3, 2, 3, 0, 1]), (3, [3, 0, 0, 1, 1, 1])]
    );
}

#[test]
fn six_stalls_in_a_row_are_a_bubble_unless_they_follow_sync() {
    let bubbles = |instruction, stalls| {
        let trace = Trace::started().line(VERTEX, 0x100, 4, instruction);
        let trace = trace.lines(VERTEX, 0x100, &vec![(8, "-"); stalls]);
        trace.report(Scope::default()).summary().contexts[0].bubbles
    };
    assert_eq!(
        [bubbles("add", 5), bubbles("add", 6), bubbles("sync", 6)],
        [0, 1, 0]
    );
}

#[test]
fn the_summary_is_the_slowest_tile_or_all_of_them() {
    let trace = two_tiles_two_splits();
    let report = trace.report(ALL_SPLITS);
    assert_eq!(cycles_by_tile(&report), [(0, 3), (5, 5)]);
    assert_eq!(
        (
            report.slowest_tile().unwrap().tile,
            report.summary().total().cycles
        ),
        (5, 5)
    );
    insta::assert_snapshot!("all_tiles_first_split", trace.report(ALL_TILES));
}

#[test]
fn the_tile_limit_is_exclusive() {
    let tiles = |limit| {
        let mut options = strict();
        options.tile_limit = Some(limit);
        analyze(two_tiles_two_splits().text, options).map(|report| report.tiles.len())
    };
    assert_eq!((tiles(5), tiles(6)), (Ok(1), Ok(2)));
    assert!(
        tiles(0)
            .unwrap_err()
            .to_string()
            .contains("for a tile below 0")
    );
}

#[test]
fn start_up_code_is_left_out_with_a_warning() {
    let start_up = Trace::default()
        .wait(70)
        .lines("_start", 0, &[(0, "add"), (4, "add")]);
    let report = start_up.report(Scope::default());
    assert_eq!(
        (cycles_by_tile(&report), report.warnings),
        (vec![(0, 2)], vec![Warning::NoVertexRun(1)])
    );
    let report = start_up.start().report(Scope::default());
    assert_eq!(
        (cycles_by_tile(&report), report.warnings),
        (vec![(0, 1)], vec![Warning::StartUpLines(2)])
    );
}

#[test]
fn stalls_on_the_first_instruction_belong_to_the_run_that_it_starts() {
    let run = |trace: Trace, stalls| {
        let entry = trace
            .wait(500)
            .lines(VERTEX, 0x100, &vec![(0, "-"); stalls]);
        entry.start().line(VERTEX, 0x100, 4, "sync 0x1")
    };
    let trace = run(run(Trace::default(), 1), 3);
    let first = trace.report(Scope::default());
    assert_eq!(columns(first.summary().total()), [3, 1, 0, 2, 0, 0]);
    assert_eq!((first.tiles[0].serial_splits, first.warnings), (2, vec![]));
    let all = trace.report(ALL_SPLITS);
    assert_eq!(columns(all.summary().total()), [8, 4, 0, 4, 0, 0]);
}

#[test]
fn spacing_line_ends_and_other_output_change_nothing() {
    let trace = supervisor_and_worker();
    let variants = [
        trace.text.replace('\n', " \r\n\r\n  ").into_bytes(),
        trace.text.replace(' ', "\t").into_bytes(),
        trace.text.trim_end().into(),
        [b"title \xff\n", trace.text.as_bytes(), b"Validation passed"].concat(),
    ];
    for text in variants {
        assert_eq!(analyze(text, strict()), Ok(trace.report(Scope::default())));
    }
}

#[test]
fn code_that_differs_at_one_address_is_told_apart() {
    let trace = Trace::started()
        .line("vertex_KxLoop", 0x200, 0, "add")
        .start();
    let loops = trace.line("vertex_KyLoop", 0x200, 0, "add").loops();
    assert_eq!(loops, ["ConvPartialnx1 2 x2", "KxLoop 1 x1", "KyLoop 1 x1"]);
}

#[test]
fn a_line_with_no_end_is_refused_at_1_mib() {
    let mut analyzer = TraceAnalyzer::new(TraceOptions::default());
    analyzer.feed(b"title\n").unwrap();
    analyzer.feed(&vec![0; 1 << 20]).unwrap();
    assert_eq!(analyzer.feed(b"x").unwrap_err().line(), Some(2));
}

#[test]
fn endless_new_labels_are_refused() {
    let labels = ["a", "b", "c", "d", "e"].map(|letter| letter.repeat(900_000));
    let trace = labels.iter().fold(Trace::started(), |trace, label| {
        trace.line(label, 0, 4, "add")
    });
    let error = analyze(trace.text, TraceOptions::default()).unwrap_err();
    assert!(
        error.to_string().contains("4 MiB of distinct labels"),
        "{error}"
    );
}

#[test]
fn cycles_past_64_bits_are_an_error() {
    let long_run = Trace::started()
        .wait(i64::MAX)
        .line(VERTEX, 0x100, 4, "add");
    let error = analyze(long_run.text.repeat(2), strict()).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::Overflow(_)));
}

#[test]
fn f13_an_empty_trace_is_an_error() {
    for text in ["", "Validation passed\n"] {
        let error = analyze(text, TraceOptions::default()).unwrap_err();
        assert!(
            error
                .to_string()
                .starts_with("expected lines such as `t[0.0]")
        );
    }
}

#[test]
fn f14_a_prefixed_vertex_symbol_starts_a_run() {
    let prefixed = format!("__vertexCode_40_.text.{VERTEX}");
    let run = |trace: Trace| trace.wait(8000).line(&prefixed, 0x100, 0, "add");
    assert_eq!(run(run(Trace::default())).loops(), ["ConvPartialnx1 2 x2"]);
}

#[test]
fn f15_each_tile_stops_at_its_own_second_run() {
    let report = two_tiles_two_splits().report(Scope::default());
    assert_eq!(cycles_by_tile(&report), [(0, 2), (5, 3)]);
    assert_eq!(
        (report.tiles[1].serial_splits, report.tiles[1].activity.runs),
        (2, 1)
    );
}

#[test]
fn f17_unreadable_lines_are_skipped_and_counted_or_fail_when_strict() {
    let good = "t[0.0]: 0x104 (0x0): f + 4: add $m0 m @ 1002";
    let cases = [
        (good.replace("0.0", "0.7"), "a context from 0 to 6"),
        (good.replace("0.0", "65536.0"), "a tile from 0 to 65535"),
        (
            good.replace("add", "brnew"),
            "a branch that ends in its target",
        ),
        (good.replace("add", "rpt"), "`rpt COUNT, SIZE`"),
        (good.replace("1002", "10"), "a cycle no earlier"),
        (good[..12].to_owned(), "0xADDRESS"),
        (good[..24].to_owned(), "LABEL + OFFSET"),
        (good[..35].to_owned(), "@ CYCLE"),
        (good[..22].to_owned() + good, "LABEL + OFFSET"),
        (good[..35].to_owned() + good, "one instruction on a line"),
    ];
    for (bad, expected) in cases {
        let text = format!("{}{bad}\n{bad}\n{good}\n", Trace::started().text);
        let error = analyze(&text, strict()).unwrap_err();
        assert!(error.to_string().contains(expected), "{bad}: {error}");
        assert_eq!(error.line(), Some(2));

        let report = analyze(&text, TraceOptions::default()).unwrap();
        assert_eq!(
            (report.skipped_lines, cycles_by_tile(&report)),
            (2, vec![(0, 2)])
        );
        assert!(
            report.warnings[0]
                .to_string()
                .ends_with(&format!("line 2: {error}"))
        );
    }
}

/// Prints lines given as tile, context, cost and whether it is a stall, and adds their columns up.
fn print(lines: &[(u32, u8, u64, bool)]) -> (String, BTreeMap<(u32, u8), [u64; 6]>) {
    let mut text = String::new();
    let mut expected = BTreeMap::<_, [u64; 6]>::new();
    let mut tiles = BTreeMap::new();
    for &(tile, context, cost, stalled) in lines {
        let cost = if tiles.contains_key(&tile) { cost } else { 1 };
        let (cycle, previous) = tiles.entry(tile).or_insert((77, 0));
        let line = Trace::default()
            .on(tile, context)
            .wait((*cycle + cost - 1) as i64);
        text += &line
            .line("f(int, a + b)", 0x100, 4, if stalled { "-" } else { "add" })
            .text;

        let row = expected.entry((tile, context)).or_default();
        row[0] += cost;
        match (stalled, cost) {
            (true, _) => row[1] += cost,
            (false, 0) => row[4] += 1,
            (false, _) => row[3] += 1,
        }
        row[5] += u64::from(*previous != context);
        (*cycle, *previous) = (*cycle + cost, context);
    }
    (text, expected)
}

proptest! {
    #![proptest_config(test_support::seeded())]

    #[test]
    fn print_then_parse(lines in vec((0..3_u32, 0..7_u8, 0..3_u64, any::<bool>()), 1..40)) {
        let (text, expected) = print(&lines);
        let mut found = BTreeMap::new();
        for tile in analyze(text, strict()).unwrap().tiles {
            for row in tile.activity.contexts {
                found.insert((tile.tile, row.context), columns(row.counters));
            }
        }
        prop_assert_eq!(found, expected);
    }

    #[test]
    fn a_damaged_trace_reads_the_same_in_pieces_of_any_size(
        damage in vec((any::<Index>(), prop::sample::select(b"09x@+:[], -\n\xff")), 0..9),
        size in 1..200_usize,
    ) {
        let mut text = supervisor_and_worker().text.into_bytes();
        for (place, byte) in damage {
            *place.get_mut(&mut text) = byte;
        }
        let mut analyzer = TraceAnalyzer::new(TraceOptions::default());
        let fed = text.chunks(size).try_for_each(|piece| analyzer.feed(piece));
        let whole = analyze(&text, TraceOptions::default());
        prop_assert_eq!(fed.and_then(|()| analyzer.finish()), whole);
    }
}
