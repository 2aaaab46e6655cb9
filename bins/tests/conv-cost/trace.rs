//! `conv-cost trace`.

use std::fs;

use serde_json::json;

use crate::{Run, run, samples, tool};

fn sample() -> String {
    fs::read_to_string(samples().join("simulator.trace")).expect("the sample")
}

fn piped(text: String, flags: &str, code: i32) -> Run {
    run(
        tool(&samples(), &format!("trace - {flags}")).stdin(text),
        code,
    )
}

#[test]
fn the_tables() {
    let printed = run(tool(&samples(), "trace simulator.trace --strict"), 0);
    assert_eq!(printed.stderr, "");
    insta::assert_snapshot!(printed.stdout);
}

#[test]
fn json_lists_every_tile_below_the_limit() {
    let text = sample() + &sample().replace("t[0.", "t[3.").repeat(2);
    let found = piped(text.clone(), "--format json --all-splits", 0).json();
    assert_eq!(
        (&found["slowest_tile"], &found["tiles"][1]["serial_splits"]),
        (&json!(3), &json!(2))
    );
    assert_eq!(found["summary"]["contexts"], found["tiles"][1]["contexts"]);
    // Two calls of the worker, each with three rounds of one bundle.
    assert_eq!(
        found["tiles"][0]["contexts"][1]["loops"][1],
        json!({
            "name": "Loop_start_Amp", "cycles": 6, "stalls": 0, "syncs": 0, "instructions": 6,
            "bundles": 6, "overlap": 6, "count": 6, "cycles_per_count": 1,
        })
    );
    let found = piped(text, "--format json --tile-limit 3", 0).json();
    assert_eq!(found["tiles"].as_array().unwrap().len(), 1);
}

#[test]
fn a_bad_line_is_a_warning_unless_strict() {
    let text = sample().replacen("t[0.1]", "t[0.9]", 1);
    let warning = piped(text.clone(), "", 0).stderr;
    assert!(
        warning.starts_with("warning: <stdin>: skipped 1 unreadable line(s), the first at line 6")
    );
    let error = piped(text, "--strict", 2).stderr;
    assert!(
        error.starts_with("error: <stdin>:6: expected `.CONTEXT]:`"),
        "{error}"
    );
}
