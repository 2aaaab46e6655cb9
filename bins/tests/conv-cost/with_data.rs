//! Agreement with the expected figures and with PopLibs' own reports.

use serde_json::{Map, Value, json};
use test_support::{data, data_text};

use crate::{Run, run, tool};

const MODES: [(&str, &str); 4] = [
    ("slowest-tile.per-split", ""),
    ("slowest-tile.all-splits", "--all-splits"),
    ("all-tiles.per-split", "--all-tiles"),
    ("all-tiles.all-splits", "--all-tiles --all-splits"),
];
const PROFILES: [(&str, &str); 3] = [("plain", "fwd"), ("serial3", "wu"), ("awkward", "fwd")];

fn conv_cost(args: &str) -> Run {
    run(tool(&data("conv-cost"), args), 0)
}

fn expected(path: &str) -> Value {
    serde_json::from_str(&data_text(&format!("conv-cost/{path}"))).expect("JSON")
}

fn entries(map: &Value) -> &Map<String, Value> {
    map.as_object().expect("an object")
}

fn items(list: &Value) -> &[Value] {
    list.as_array().expect("a list")
}

/// A report without its closing notes, whose wording is each program's own.
fn tables(report: &str) -> &str {
    report.split("\nNote").next().unwrap_or(report).trim_end()
}

#[test]
#[ignore = "needs the data folder"]
fn compare_gives_the_expected_figures() {
    for ((name, pass), (mode, flags)) in itertools::iproduct!(PROFILES, MODES) {
        let found = conv_cost(&format!(
            "compare profiles/{name} --pass {pass} {flags} --format json"
        ))
        .json();
        let expected = expected(&format!("profiles/{name}/expected.json"));
        for side in ["measured", "estimate"] {
            let pairs = entries(&found[side]).iter();
            let pairs =
                pairs.map(|(row, cost)| (row, json!([cost["cycles"], cost["memory_bytes"]])));
            assert_eq!(
                Value::from_iter(pairs),
                expected[mode][side],
                "{name} {mode} {side}"
            );
        }
    }
}

#[test]
#[ignore = "needs the data folder"]
fn compare_prints_poplibs_tables() {
    let modes = MODES
        .into_iter()
        .chain([("slowest-tile.per-split.verbose", "--verbose")]);
    for ((name, pass), (mode, flags)) in itertools::iproduct!(&PROFILES[..2], modes) {
        let found = conv_cost(&format!("compare profiles/{name} --pass {pass} {flags}")).stdout;
        let poplibs = data_text(&format!("conv-cost/profiles/{name}/upstream.{mode}.txt"));
        assert_eq!(
            tables(&found),
            tables(&poplibs.replace("nan", "n/a")),
            "{name} {mode}"
        );
    }
}

/// A tile of the tool's JSON, in the shape of the expected files.
fn reshape(tile: &Value) -> Value {
    let contexts = items(&tile["contexts"]);
    let counters = contexts.iter().map(|context| {
        let columns = [
            "cycles",
            "stalls",
            "syncs",
            "instructions",
            "bundles",
            "overlap",
        ];
        let columns = columns.map(|column| (column, context[column].clone()));
        (context["context"].to_string(), Value::from_iter(columns))
    });
    let counts = |context: &Value| {
        let inner = items(&context["loops"])[1..].iter();
        Value::from_iter(
            inner.map(|row| (row["name"].as_str().expect("a name"), row["count"].clone())),
        )
    };
    assert!(
        contexts[1..]
            .iter()
            .all(|worker| counts(worker) == counts(&contexts[1]))
    );
    json!({
        "contexts": Value::from_iter(counters),
        "supervisor_loop_counts": counts(&contexts[0]),
        "amp_loop_count_per_worker": counts(&contexts[1])["Loop_start_Amp"],
    })
}

#[test]
#[ignore = "needs the data folder"]
fn trace_gives_the_expected_figures() {
    for name in ["one_tile", "two_tiles_two_splits"] {
        let found = conv_cost(&format!(
            "trace trace/{name}.trace --all-splits --strict --format json"
        ))
        .json();
        let tiles = items(&found["tiles"]).iter();
        let tiles = Value::from_iter(tiles.map(|tile| (tile["tile"].to_string(), reshape(tile))));
        assert_eq!(
            json!({"serial_splits": found["tiles"][0]["serial_splits"], "tiles": tiles}),
            expected(&format!("trace/{name}.expected.json"))
        );
    }
}

#[test]
#[ignore = "needs the data folder"]
fn trace_prints_poplibs_tables_but_for_the_misplaced_instruction() {
    let found = conv_cost("trace trace/one_tile.trace").stdout;
    let poplibs = data_text("conv-cost/trace/one_tile.upstream.txt");
    let (found, poplibs) = (tables(&found).lines(), tables(&poplibs).lines());
    let changed = itertools::zip_eq(found, poplibs).filter(|(ours, theirs)| ours != theirs);
    assert_eq!(
        Vec::from_iter(changed.map(|(ours, _)| ours.replace(' ', ""))),
        [
            "ConvPartialnx1|4|0|0|4|0|0|1|4",
            "ZeroOutChanGroup|9|5|0|4|0|0|2|4"
        ]
    );
}

#[test]
#[ignore = "needs the data folder"]
fn the_real_simulators_lines_are_read() {
    let found = conv_cost("trace trace/real_lines.txt --strict --format json").json();
    let row = &found["tiles"][0]["contexts"][0]["loops"][0];
    assert_eq!(
        json!([row["name"], row["instructions"], row["stalls"]]),
        json!(["ConvPartial1x4SLIC", 1, 1])
    );
}
