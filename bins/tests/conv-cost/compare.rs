//! `conv-cost compare`.

use std::fs;

use serde_json::json;
use tempfile::TempDir;

use crate::{run, samples, tool};

const ESTIMATES: &str = "fwd-plan-estimates.txt";

/// A copy of the samples, in which `edit` has changed the text of the file `name`.
fn edited(name: &str, edit: impl Fn(String) -> String) -> TempDir {
    let folder = tempfile::tempdir().expect("a temporary folder");
    for file in [ESTIMATES, "profile.json"] {
        let text = fs::read_to_string(samples().join(file)).expect("a sample");
        let text = if file == name { edit(text) } else { text };
        fs::write(folder.path().join(file), text).expect("room to write");
    }
    folder
}

#[test]
fn the_tables() {
    let printed = run(tool(&samples(), "compare . --pass fwd"), 0);
    assert_eq!(printed.stderr, "");
    insta::assert_snapshot!(printed.stdout);
}

#[test]
fn the_verbose_tables_and_the_variables() {
    let args = "compare . --pass fwd --all-tiles --all-splits --verbose --print-vars";
    insta::assert_snapshot!(run(tool(&samples(), args), 0).stdout);
}

#[test]
fn json_has_both_sides_with_null_for_unknown() {
    let found = run(tool(&samples(), "compare . --pass fwd --format json"), 0).json();
    assert_eq!(
        found["measured"]["exchange"],
        json!({"cycles": 1500, "memory_bytes": 20000 / 4})
    );
    assert_eq!(
        found["estimate"]["exchange"],
        json!({"cycles": 1000, "memory_bytes": null})
    );
    assert_eq!(
        found["impact_percent"]["exchange"],
        json!({"cycles": -50_000.0 / 1080.0, "memory": null})
    );
    assert_eq!(found["worklist_bytes"], 640 / 4);
    assert_eq!(
        (found["estimate"].get("unknown"), found.get("programs")),
        (None, None)
    );

    let found = run(
        tool(
            &samples(),
            "compare . --pass fwd --format json --print-vars",
        ),
        0,
    )
    .json();
    assert_eq!(
        found["programs"][4]["variables"][2],
        json!({"name": "worklists", "bytes": 640, "always_live": true, "counted_as": "worklist"})
    );
}

#[test]
fn rules_from_flags_come_before_those_from_a_file() {
    let folder = edited("profile.json", |text| text.replace("/Cast", "/Narrow"));
    fs::write(folder.path().join("rules"), "Narrow=broadcast\n").unwrap();
    let compare = |rules| {
        run(
            tool(
                folder.path(),
                &format!("compare . --pass fwd --format json {rules}"),
            ),
            0,
        )
    };

    let plain = compare("");
    assert!(
        plain
            .stderr
            .starts_with(r#"warning: no rule matches "fwd/Conv_3x3/Narrow""#)
    );
    assert_eq!(plain.json()["warnings"][0]["code"], "unknown-program");
    assert_eq!(plain.json()["measured"]["unknown"]["cycles"], 160);
    assert_eq!(
        compare("--rules rules").json()["measured"]["broadcast"]["cycles"],
        320 + 160
    );
    let both = compare("--rules rules --rule Narrow=outputCast");
    assert_eq!(both.json()["measured"]["outputCast"]["cycles"], 160);
    assert_eq!(both.stderr, "");
}

#[test]
fn f7_a_missing_or_short_estimates_file_is_named() {
    let missing = run(tool(&samples(), "compare . --pass bwd"), 2).stderr;
    assert!(missing.contains("bwd-plan-estimates.txt"), "{missing}");

    let folder = edited(ESTIMATES, |text| {
        text.split_inclusive('\n').take(9).collect()
    });
    let short = run(tool(folder.path(), "compare . --pass fwd"), 2).stderr;
    assert!(
        short.contains("fwd-plan-estimates.txt:9:11: expected reduction cycles"),
        "{short}"
    );
}

#[test]
fn a_bad_profile_is_named_with_its_line() {
    let folder = edited("profile.json", |text| text.replace("150, 160, ", ""));
    let printed = run(tool(folder.path(), "compare . --pass fwd"), 2);
    let expected = "profile.json:29:5: expected cycles for 4 tiles, found 2";
    assert!(printed.stderr.contains(expected), "{}", printed.stderr);
    assert_eq!(printed.stdout, "");
}

#[test]
fn a_file_is_not_taken_for_the_folder() {
    let error = run(tool(&samples(), "compare profile.json --pass fwd"), 2).stderr;
    assert!(error.contains("expected a folder"), "{error}");
}
