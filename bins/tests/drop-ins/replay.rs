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

/// The case's folder and tool.
fn set_up(case: &Value) -> (Sandbox, &'static str, Option<String>) {
    let mut sandbox = Sandbox::new();
    sandbox.set("PERF_REPORT_DATE", text(&case["date"]));
    pairs(&case["env"]).for_each(|(variable, value)| sandbox.set(variable, value));
    pairs(&case["files"]).for_each(|(file, content)| sandbox.write(file, content));
    let commit = repository(&sandbox, &case["git"]);
    let is_device = case["tool"] == "device";
    (sandbox, if is_device { DEVICE } else { END_TO_END }, commit)
}

fn replay(case: &Value) {
    let (name, upstream) = (text(&case["name"]), &case["upstream"]);
    let (sandbox, tool, commit) = set_up(case);
    let mut files = sandbox.files();
    for (file, content) in pairs(&upstream["written"]) {
        let content = match &commit {
            Some(commit) => content.replace(text(&case["git"]["hash"]), commit),
            None => content.to_owned(),
        };
        files.insert(file.to_owned(), content.into());
    }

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
}

#[test]
#[ignore = "needs Python"]
fn odd_arguments_are_read_as_python_reads_them() {
    let script = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/drop-ins/python_cases.py"
    );
    let python = Command::new("python3")
        .args([script, "400"])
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
    use super::{replay, set_up, text, texts};

    /// The cases in which the scripts' bytes, text or verdict are wrong, each with the exit code that
    /// follows from its `right` answer.
    const WRONG: &[(&str, i32)] = &[
        ("no_shards", 1),
        ("midnight", 1),
        ("midnight_partial", 1),
        ("backup_suffix", 0),
        ("subdirectory", 1),
        ("second_row_dropped", 1),
        ("duration_thresholds_slow", 1),
        ("duration_thresholds_ok", 0),
        ("no_thresholds", 1),
        ("fw_thresholds", 0),
        ("kernel_columns_only", 0),
        ("column_groups_reordered", 1),
        ("samples_only_2024_layout", 0),
        ("comma_in_setting_slow", 1),
        ("comma_in_setting_ok", 1),
        ("open_quote_swallows_rows", 1),
        ("nan_measured", 1),
        ("inf_measured", 1),
        ("text_value", 1),
        ("underscore_number", 1),
        ("swapped_bounds", 1),
        ("header_only_shard", 1),
        ("empty_shard_report", 1),
        ("truncated_after_bounds", 1),
        ("check_hash_only_preamble", 0),
        ("check_renamed_column", 0),
        ("check_blank_last_line", 0),
        ("e2e_rounded_to_zero", 1),
        ("e2e_expected_zero", 1),
        ("e2e_at_80_percent", 0),
        ("e2e_no_shards", 1),
        ("e2e_comma", 1),
    ];

    #[test]
    #[ignore = "needs the data folder and git"]
    fn every_case_recorded_from_tt_metal_is_matched_where_that_is_right() {
        let cases = test_support::data_jsonl("perf-report/compat/cases.jsonl");
        assert_eq!(cases.len(), 65);
        for case in &cases {
            let Some(&(name, code)) = WRONG.iter().find(|it| it.0 == text(&case["name"])) else {
                replay(case);
                continue;
            };
            let (sandbox, tool, _) = set_up(case);
            let mut argv = texts(&case["argv"]);
            let run = sandbox.run(tool, &argv);
            assert_eq!(run.code, code, "{name}: {run:?}");
            if let Some(report) = case["upstream"]["written"]
                .as_object()
                .unwrap()
                .keys()
                .next()
            {
                argv = Vec::from_iter((case["tool"] == "device").then_some(&**report));
                argv.push("CHECK");
                assert_eq!(sandbox.run(tool, &argv).code, code, "{name}: CHECK");
            }
        }
    }
}
