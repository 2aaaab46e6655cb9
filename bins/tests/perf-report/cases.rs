//! The verdict that a sound tool gives on each case recorded from tt-metal.

mod with_data {
    use serde_json::Value;

    use crate::{Folder, column};

    /// Cases about the drop-ins' own arguments.
    const NOT_OURS: [&str; 3] = ["report_as_first_arg", "lowercase_mode", "three_args"];

    /// What the words of a `right` field come to: the exit code, the statuses other than `pass`,
    /// and something that standard error must say.
    fn meaning(right: &str) -> (i32, &'static [&'static str], &'static str) {
        match right {
            "pass" | "ignore the .bak file" | "pass (decimal 0.08 is on the bound)" => (0, &[], ""),
            "pass, with a warning" => (0, &[], "is read as \"Batch\""),
            "pass; regression if compile time is gated" => (0, &[], "not gated"),
            "unknown hash, with a warning" => (0, &[], ""),
            "duplicate key reported" => (0, &[], "duplicate key"),
            "improvement" => (1, &["improvement"], ""),
            "regression and improvement, both in the summary" => {
                (1, &["regression", "improvement"], "")
            }
            "report the skipped shard; with both dates: regression" => {
                (1, &["regression"], "2026_03_14 and 2026_03_15")
            }
            "error: no results" => (2, &[], "no results"),
            "error: no results; name the shards of the day before" => {
                (2, &[], "yolov4_320_2026_03_14.csv")
            }
            "error naming the shard" => (
                2,
                &["invalid"],
                "error: device_perf_resnet50_batch16_2026_03_14.csv:1",
            ),
            "I/O error" | "error: empty" | "error: short row" | "invalid or pass" => {
                (2, &["invalid"], "")
            }
            _ if right.ends_with("regression of yolov4 still reported") => {
                (2, &["invalid", "regression"], "")
            }
            _ if right.ends_with("or a width error") => {
                (2, &["invalid"], "cells, as in the header")
            }
            _ if right.starts_with("invalid: ") => (2, &["invalid"], ""),
            _ if right.starts_with("unchecked: ") => (2, &["unchecked"], "nothing was checked"),
            _ if right.starts_with("regression") => (1, &["regression"], ""),
            _ => panic!("no meaning for {right:?}"),
        }
    }

    fn replay(case: &Value) {
        let (name, right) = (
            case["name"].as_str().unwrap(),
            case["right"].as_str().unwrap(),
        );
        let folder = Folder::new();
        for (file, content) in case["files"].as_object().unwrap() {
            folder.write(file, content.as_str().unwrap());
        }
        match name {
            "output_dir_missing" => {
                return drop(folder.run("merge . -o no/such/out.csv").exited_with(2));
            }
            "git_no_commit" => {
                folder.write(".git/HEAD", "ref: refs/heads/main\n");
                let run = folder.run("merge . -o -").exited_with(0);
                assert!(
                    run.stdout.contains("hash: unknown")
                        && run.stderr.contains("warning: the commit is unknown")
                );
            }
            "midnight_partial" => {
                let run = folder.run("check . --date 2026_03_15").exited_with(0);
                assert!(run.stderr.contains("yolov4_320_2026_03_14.csv"));
            }
            "e2e_compile_time_unchecked" => {
                drop(folder.run("check . --compile-time").exited_with(1))
            }
            _ if right == "written, not judged" => {
                folder.run("merge . -o out.csv").exited_with(0);
                return drop(folder.run("check out.csv").exited_with(1));
            }
            _ => {}
        }
        let words = match name {
            "midnight" => ". --date 2026_03_15",
            "e2e_upper_flag" => ". --upper-threshold 1.1",
            "e2e_check_missing" => "Models_Perf_2026_03_14.csv",
            _ if name.starts_with("check_") => "r.csv",
            _ => ".",
        };
        let (code, statuses, remark) = meaning(right);
        let run = folder.run(&format!("check {words} --format json"));
        let document = run.json();
        let mut found = column(&document["results"], "status");
        found.retain(|&status| status != "pass");
        assert_eq!((run.code, &found[..]), (code, statuses), "{name}: {run:?}");
        assert!(run.stderr.contains(remark), "{name}: {run:?}");

        // Going through a report changes no verdict.
        folder.run("merge . -o merged.csv");
        if words == "." && folder.path("merged.csv").exists() {
            let merged = folder
                .run("check merged.csv --format json")
                .exited_with(code)
                .json();
            assert_eq!(merged["counts"], document["counts"], "{name}");
        }
    }

    #[test]
    #[ignore = "needs the data folder and git"]
    fn every_case_gets_the_right_verdict() {
        let mut cases = test_support::data_jsonl("perf-report/compat/cases.jsonl");
        cases.retain(|case| !NOT_OURS.contains(&case["name"].as_str().unwrap()));
        assert_eq!(cases.len(), 62);
        cases.iter().for_each(replay);
    }
}
