//! `explain` against the recorded outcomes of `ttk e2e` command lines.

use itertools::Itertools;
use serde_json::{Value, json};
use test_support::{data_jsonl, data_text};

use crate::run;

/// Lines that `ttk e2e` misreads (F1), with the option and the word that the refusal must name.
const MISTYPED: [(&str, &str, &str); 6] = [
    ("-c=flase", "--const", "`flase`"),
    ("-c=n", "--const", "`n`"),
    ("-cd", "--const", "`d`"),
    ("--const=", "--const", "nothing"),
    ("--devices 5-2", "--devices", "`5-2`"),
    ("--ti=3-1", "--testcase-index", "`3-1`"),
];

/// The recorded outcome, or the right one where that differs on purpose.
fn expected(case: &Value, line: &str) -> Value {
    if let Some((_, option, word)) = MISTYPED.iter().find(|(mistyped, ..)| line == *mistyped) {
        json!({"result": "rejected", "reason": "F1", "names": [option, word]})
    } else if case["reason"] == "R8" {
        let switches = json!({"manual_data_dirs": ["d"], "backend": "cpu"});
        json!({"result": "accepted", "switches": switches, "warnings": []})
    } else {
        case.clone()
    }
}

#[test]
#[ignore = "needs the data folder"]
fn every_command_line_gets_its_outcome() {
    let defaults: Value = data_text("e2e-switches/argv-defaults.json")
        .parse()
        .unwrap();
    let cases = data_jsonl("e2e-switches/argv-cases.jsonl");
    let mut corrected = 0;
    for case in &cases {
        let argv = case["argv"].as_array().unwrap();
        let argv = argv.iter().map(|word| word.as_str().unwrap()).collect_vec();
        let line = argv.join(" ").replace("-i cases.csv ", "");
        let expected = expected(case, &line);
        corrected += usize::from(expected != *case);

        let done = run(["explain", "--format", "json", "--"]
            .into_iter()
            .chain(argv));
        let answer = done.json();
        let code = if expected["result"] == "rejected" {
            2
        } else {
            0
        };
        assert_eq!(done.code, code, "{line}: {}", done.stderr);
        match expected["result"].as_str().unwrap() {
            "accepted" => {
                let mut switches = defaults.as_object().unwrap().clone();
                switches.extend(expected["switches"].as_object().unwrap().clone());
                assert_eq!(answer["switches"], Value::Object(switches), "{line}");
                let warnings = answer["warnings"].as_array().unwrap();
                let codes = warnings
                    .iter()
                    .map(|warning| &warning["code"])
                    .collect_vec();
                assert_eq!(json!(codes), expected["warnings"], "{line}");
            }
            "rejected" => {
                assert_eq!(answer["errors"][0]["code"], expected["reason"], "{line}");
                let named = expected["names"].as_array().into_iter().flatten();
                for name in named.chain([&expected["reason"]]) {
                    assert!(
                        done.stderr.contains(name.as_str().unwrap()),
                        "{}",
                        done.stderr
                    );
                }
            }
            _ => assert!(answer["help"].is_string(), "{line}"),
        }
    }
    assert_eq!((cases.len(), corrected), (146, MISTYPED.len() + 1));
}
