//! Paths that mean something else than they seem to: `-`, and an output that is an input.

use std::fs;

use tempfile::TempDir;
use test_support::Run;

use crate::{bash, checkout, run};

/// Runs `script` in an empty folder, with the samples at `$S`.
fn in_scratch(script: &str) -> (TempDir, Run) {
    let folder = tempfile::tempdir().unwrap();
    let ended = run(bash(folder.path(), script).env("S", checkout("bins/samples")));
    (folder, ended)
}

fn refused(script: &str, cause: &str) -> TempDir {
    let (folder, ended) = in_scratch(script);
    let stderr = ended.exited_with(2).stderr;
    assert!(stderr.contains(cause), "{script}: {stderr}");
    folder
}

#[test]
fn a_dash_is_never_a_folder() {
    let folder = refused("conv-cost man -o -", "expected a folder");
    assert!(!folder.path().join("-").exists());

    let (_folder, ended) = in_scratch(
        r#"mkdir ./- && perf-report merge - -o - < "$S/perf-report/perf_classifier_bf8_2026_03_14.csv""#,
    );
    assert!(ended.exited_with(0).stdout.contains("classifier"));
}

#[test]
fn a_picture_and_json_do_not_share_standard_output() {
    for command in ["conv-cost model", "npu-config fit"] {
        let script = format!(r#"{command} "$S/conv-cost/classifier.tflite" --svg - --format json"#);
        refused(&script, "one thing on standard output");
    }
}

#[test]
fn a_report_is_not_saved_over_itself() {
    let script = r#"cp "$S/vulkan-target/workstation.txt" w; vulkan-target save --from w -o ./w"#;
    let folder = refused(script, "not also an input");
    let sample = checkout("bins/samples/vulkan-target/workstation.txt");
    assert_eq!(
        fs::read(folder.path().join("w")).unwrap(),
        fs::read(sample).unwrap()
    );
}

#[test]
fn the_flag_for_an_encoding_is_named_where_there_is_one() {
    refused(r"printf 'caf\351' | conv-cost batch -", "with --encoding");
    refused(
        r"printf 'caf\351' | vulkan-target devices --from -",
        "as UTF-8\n",
    );
}
