//! The README and the tools' guides, each typed into a shell in a copy of `bins/samples`.

use std::fs;

use crate::{bash, checkout, run, typing};

fn follow(page: &str) -> usize {
    let folder = tempfile::tempdir().unwrap();
    let mut copy = bash(folder.path(), r#"cp -R "$SAMPLES/." ."#);
    run(copy.env("SAMPLES", checkout("bins/samples"))).exited_with(0);
    typing::follow(page, folder.path())
}

/// Follows every page about `tool`. Its main page must have a command.
fn follow_all(tool: &str) {
    for entry in fs::read_dir(checkout("docs")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        if name.starts_with(tool) {
            let commands = follow(&format!("docs/{name}"));
            assert!(commands > 0 || name != format!("{tool}.md"), "{name}");
        }
    }
}

#[test]
#[ignore = "needs Vela"]
fn the_readme() {
    assert!(follow("README.md") > 0);
}

#[test]
fn conv_cost() {
    follow_all("conv-cost");
}

#[test]
#[ignore = "needs Vela"]
fn npu_config() {
    follow_all("npu-config");
}

#[test]
#[ignore = "needs PyTorch, TensorFlow and the runtimes"]
fn op_test() {
    follow_all("op-test");
}

#[test]
fn perf_report() {
    follow_all("perf-report");
}

#[test]
#[ignore = "needs IREE and lavapipe"]
fn vulkan_target() {
    follow_all("vulkan-target");
}
