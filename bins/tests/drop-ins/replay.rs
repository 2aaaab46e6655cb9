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

fn replay(case: &Value) {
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
    cases.iter().for_each(replay);
}

mod with_data {
    #[test]
    #[ignore = "needs the data folder and git"]
    fn every_case_recorded_from_tt_metal_is_matched() {
        let cases = test_support::data_jsonl("perf-report/compat/cases.jsonl");
        assert_eq!(cases.len(), 65);
        cases.iter().for_each(super::replay);
    }
}
