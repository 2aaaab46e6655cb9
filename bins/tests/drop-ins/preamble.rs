//! The branch and the commit at the top of a report.

use std::fs;

use crate::sandbox::{DEVICE, DEVICE_REPORT, Sandbox, device_shard};

#[track_caller]
fn assert_preamble(sandbox: &Sandbox, branch: &str, commit: &str) {
    sandbox.write("device_perf_m_2026_03_14.csv", device_shard("m", "2, 1, 3"));
    let run = sandbox.run(DEVICE, &[]);
    assert_eq!(run.code, 0, "{run:?}");
    let report = sandbox.read(DEVICE_REPORT);
    let preamble = report.split("Model,").next().unwrap();
    assert_eq!(preamble, format!("branch: {branch} \nhash: {commit} \n"));
}

#[track_caller]
fn assert_refused(sandbox: &Sandbox, cause: &str) {
    sandbox.write(DEVICE_REPORT, "old");
    let run = sandbox.run(DEVICE, &[]);
    assert_eq!(run.code, 1);
    assert!(run.stderr.starts_with("error: cannot read the repository "));
    assert!(run.stderr.contains(cause), "{}", run.stderr);
    assert_eq!(sandbox.read(DEVICE_REPORT), "old");
}

/// A repository on `feature/x`, with variables that it must outrank, and its commit.
fn checkout() -> (Sandbox, String) {
    let mut sandbox = Sandbox::new();
    for variable in ["TT_METAL_TESTED_SHA", "GITHUB_REF_NAME", "GITHUB_SHA"] {
        sandbox.set(variable, "from the environment");
    }
    sandbox.init("feature/x");
    let commit = sandbox.commit();
    (sandbox, commit)
}

#[test]
fn without_a_repository_the_environment_tells() {
    let mut sandbox = Sandbox::new();
    // Neither git nor the scripts take this for a repository.
    sandbox.write("../.git/hooks/pre-commit", "");
    assert_preamble(&sandbox, "unknown", "unknown");
    for (variable, value, branch, commit) in [
        ("GITHUB_REF_NAME", "", "", "unknown"),
        ("GITHUB_SHA", "", "", ""),
        ("GITHUB_REF_NAME", "main", "main", ""),
        ("GITHUB_SHA", "c0ffee", "main", "c0ffee"),
        ("TT_METAL_TESTED_SHA", "", "main", "c0ffee"),
        ("TT_METAL_TESTED_SHA", "beef", "detached HEAD", "beef"),
    ] {
        sandbox.set(variable, value);
        assert_preamble(&sandbox, branch, commit);
    }
}

#[test]
fn a_repository_needs_git() {
    let mut sandbox = Sandbox::new();
    sandbox.write("../.git/HEAD", "ref: refs/heads/main\n");
    sandbox.set("PATH", "no-such-folder");
    assert_refused(&sandbox, "cannot run git");
}

#[test]
#[ignore = "needs git"]
fn a_branch_loose_packed_or_shadowed_by_a_tag_and_then_none() {
    let (sandbox, commit) = checkout();
    assert_preamble(&sandbox, "feature/x", &commit);
    sandbox.git("pack-refs --all");
    assert_preamble(&sandbox, "feature/x", &commit);
    sandbox.git("tag feature/x");
    let commit = sandbox.commit();
    assert_preamble(&sandbox, "feature/x", &commit);
    sandbox.git("checkout --detach");
    assert_preamble(&sandbox, "detached HEAD", &commit);
}

#[test]
#[ignore = "needs git"]
fn a_worktree_has_a_head_of_its_own() {
    let (mut sandbox, _) = checkout();
    sandbox.git("worktree add -b side ../../tree");
    sandbox.work = sandbox.path("tree");
    let commit = sandbox.commit();
    sandbox.git("pack-refs --all");
    assert_preamble(&sandbox, "side", &commit);

    // As when only the worktree is mounted in a container.
    fs::remove_dir_all(sandbox.path("repo")).unwrap();
    assert_refused(&sandbox, "not a git repository");
}

#[test]
#[ignore = "needs git"]
fn a_bare_repository_is_found_or_named() {
    let (mut sandbox, commit) = checkout();
    sandbox.git("clone --bare .. ../../bare");
    sandbox.work = sandbox.path("bare/hooks");
    fs::create_dir_all(&sandbox.work).unwrap();
    assert_preamble(&sandbox, "feature/x", &commit);

    sandbox.work = sandbox.path("elsewhere");
    fs::create_dir(&sandbox.work).unwrap();
    sandbox.set("GIT_DIR", "../bare");
    assert_preamble(&sandbox, "feature/x", &commit);
}

#[test]
#[ignore = "needs git"]
fn another_user_s_checkout_is_read() {
    let (mut sandbox, commit) = checkout();
    // git's own switch for testing this, which needs no second account.
    sandbox.set("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1");
    assert!(
        sandbox
            .run("git", &["status"])
            .stderr
            .contains("safe.directory")
    );
    assert_preamble(&sandbox, "feature/x", &commit);
}

#[test]
#[ignore = "needs git"]
fn a_repository_without_a_commit_or_with_damage_is_an_error() {
    let sandbox = Sandbox::new();
    sandbox.init("main");
    assert_refused(&sandbox, "expected a commit at HEAD, found none");
    sandbox.commit();
    sandbox.write("../.git/HEAD", "rubbish");
    assert_refused(&sandbox, "not a git repository");
    fs::remove_file(sandbox.path("repo/.git/HEAD")).unwrap();
    assert_refused(&sandbox, "not a git repository");
}
