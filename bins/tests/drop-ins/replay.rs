//! Cases whose outcome was recorded elsewhere, replayed through the binaries.

use std::process::Command;

use serde_json::Value;

use crate::sandbox::{DEVICE, END_TO_END, Sandbox};

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn texts(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(text).collect()
}

fn pairs(map: &Value) -> impl Iterator<Item = (&str, &str)> {
    let map = map.as_object().unwrap();
    map.iter().map(|(key, value)| (key.as_str(), text(value)))
}

/// Makes the repository that a case describes, and gives the id of its commit.
fn repository(sandbox: &Sandbox, git: &Value) -> Option<String> {
    let state = git["state"].as_str()?;
    sandbox.init(git["branch"].as_str().unwrap_or("main"));
    let commit = (state != "unborn").then(|| sandbox.commit());
    if state == "detached" {
        sandbox.git("checkout --detach");
    }
    commit
}

/// Gives what the tool printed on standard error.
fn replay(case: &Value) -> String {
    let (name, upstream) = (text(&case["name"]), &case["upstream"]);
    let mut sandbox = Sandbox::new();
    sandbox.set("PERF_REPORT_DATE", text(&case["date"]));
    pairs(&case["env"]).for_each(|(variable, value)| sandbox.set(variable, value));
    pairs(&case["files"]).for_each(|(file, content)| sandbox.write(file, content));
    let commit = repository(&sandbox, &case["git"]);

    let mut files = sandbox.files();
    for (file, content) in pairs(&upstream["written"]) {
        let content = match &commit {
            Some(commit) => content.replace(text(&case["git"]["hash"]), commit),
            None => content.to_owned(),
        };
        files.insert(file.to_owned(), content.into());
    }

    let tool = if case["tool"] == "device" {
        DEVICE
    } else {
        END_TO_END
    };
    let run = sandbox.run(tool, &texts(&case["argv"]));
    assert_eq!(upstream["exit"], run.code, "{name}: {}\n{case}", run.stderr);
    assert_eq!(upstream["stdout"], run.stdout, "{name}: {case}");
    assert_eq!(sandbox.files(), files, "{name}: {case}");
    assert_eq!(run.code != 0, run.stderr.contains("error: "), "{name}");
    for (list, words) in [
        ("too_slow", "\" is too slow"),
        ("too_fast", "\" is too fast"),
    ] {
        if upstream[list].is_array() {
            let named = run.stderr.lines().filter_map(|line| line.split_once(words));
            let named: Vec<_> = named
                .map(|(start, _)| start.split_once('"').unwrap().1)
                .collect();
            assert_eq!(named, texts(&upstream[list]), "{name}: {list}");
        }
    }
    run.stderr
}

#[test]
#[ignore = "needs Python"]
fn odd_input_is_read_as_python_reads_it() {
    let script = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/drop-ins/python_cases.py"
    );
    let python = Command::new("python3")
        .args([script, "1000"])
        .output()
        .unwrap();
    assert!(python.status.success(), "{python:?}");
    let cases: Vec<Value> = serde_json::from_slice(&python.stdout).unwrap();
    for code in 0..=2 {
        let with_code = cases.iter().filter(|case| case["upstream"]["exit"] == code);
        assert!(with_code.count() > 20, "too few cases exit with {code}");
    }
    for case in &cases {
        replay(case);
    }
}

mod with_data {
    /// The cases in which the scripts' verdict on some row or on the whole is not the `right` one.
    const MISJUDGED: &[&str] = &[
        "report_as_first_arg",
        "no_shards",
        "midnight",
        "midnight_partial",
        "backup_suffix",
        "subdirectory",
        "second_row_dropped",
        "duration_thresholds_slow",
        "no_thresholds",
        "fw_thresholds",
        "kernel_columns_only",
        "column_groups_reordered",
        "samples_only_2024_layout",
        "comma_in_setting_slow",
        "comma_in_setting_ok",
        "open_quote_swallows_rows",
        "nan_measured",
        "inf_measured",
        "text_value",
        "underscore_number",
        "swapped_bounds",
        "header_only_shard",
        "empty_shard_report",
        "truncated_after_bounds",
        "duplicate_key",
        "check_hash_only_preamble",
        "check_renamed_column",
        "check_blank_last_line",
        "e2e_compile_time_unchecked",
        "e2e_rounded_to_zero",
        "e2e_at_80_percent",
        "e2e_no_shards",
        "e2e_comma",
    ];

    #[test]
    #[ignore = "needs the data folder and git"]
    fn every_case_recorded_from_tt_metal_is_matched_and_its_faults_warned_of() {
        let cases = test_support::data_jsonl("perf-report/compat/cases.jsonl");
        assert_eq!(cases.len(), 65);
        for case in &cases {
            let (name, stderr) = (super::text(&case["name"]), super::replay(case));
            assert_eq!(
                stderr.contains("warning: "),
                MISJUDGED.contains(&name),
                "{name}: {stderr}"
            );
        }
    }
}
