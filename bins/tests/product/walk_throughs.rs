//! The walk-throughs in docs/, each typed into a shell in an empty folder.

use std::fs;

use tempfile::TempDir;

use crate::{bash, checkout, run, typing};

/// Gives the folder in which the commands ran.
fn walk(page: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    assert!(typing::follow(&format!("docs/{page}"), folder.path()) > 0);
    folder
}

#[test]
#[ignore = "needs Vela and actionlint"]
fn a_microcontroller_model_goes_from_fit_to_a_cycle_gate() {
    let folder = walk("walk-through-npu.md");
    // With the action in place, actionlint checks the workflow's inputs against it.
    let lint = format!(
        "git init -q && mkdir -p accelkit/.github && cp -r '{}' accelkit/.github && actionlint",
        checkout(".github/actions").display()
    );
    run(&mut bash(folder.path(), &lint)).exited_with(0);
    let misspelt = "sed -i s/targets:/target:/ .github/workflows/*.yml && actionlint";
    run(&mut bash(folder.path(), misspelt)).exited_with(1);
}

#[test]
#[ignore = "needs IREE and lavapipe"]
fn a_gpu_goes_from_flags_through_a_benchmark_to_diff() {
    walk("walk-through-gpu.md");
}

#[test]
#[ignore = "needs PyTorch"]
fn an_operator_suite_goes_from_op_test_to_a_history_page() {
    let folder = walk("walk-through-operators.md");
    let page = fs::read_to_string(folder.path().join("operators.html")).unwrap();
    assert!(page.contains("softmax") && page.contains("<svg"), "{page}");
}
