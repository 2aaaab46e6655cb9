//! Tools that misbehave, played by shell scripts. The `vulkan-target` binary's tests run the real
//! ones.

#![cfg(test)]
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use iree_runner::vulkan_target::{Device, Flags, Release};
use iree_runner::{Error, Iree, SelfTest, Verdict};

/// Calls `check` on tools that run these scripts.
fn with_tools<T>(compiler: &str, runtime: &str, check: impl FnOnce(Iree) -> T) -> T {
    // A script cannot start while another thread's child holds it open for writing.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
    let folder = tempfile::tempdir().unwrap();
    for (name, script) in [("iree-compile", compiler), ("iree-run-module", runtime)] {
        let path = folder.path().join(name);
        fs::write(&path, format!("#!/bin/sh\n{script}\n")).unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    }
    check(Iree::in_folder(folder.path()))
}

fn row_sum(iree: Iree) -> Verdict {
    iree.test("row-sum".parse().unwrap(), &[], "vulkan")
        .unwrap()
}

#[test]
fn each_way_to_fail_has_its_verdict() {
    let write =
        |bytes| format!(r#"for last; do :; done; head -c {bytes} /dev/zero >"${{last#*@}}""#);
    for (compiler, runtime, code, details) in [
        (
            "echo 'k.mlir:1: error: no f16' >&2; exit 1",
            "",
            "compile-error",
            "no f16",
        ),
        (
            "echo Unknown target; kill -SEGV $$",
            "",
            "compile-crash",
            "Unknown target",
        ),
        ("exit 245", "", "compile-crash", "exit status: 245"),
        ("", "echo no device; exit 1", "run-error", "no device"),
        ("", "kill -ABRT $$", "run-crash", "signal: 6"),
        ("", "", "run-error", "it wrote no result of 16xf32"),
        ("", &write(60), "run-error", "it wrote no result"),
        (
            "",
            &write(64),
            "wrong",
            "16 of 16 numbers; element 0 is 0, not",
        ),
    ] {
        let verdict = with_tools(compiler, runtime, row_sum);
        assert_eq!(verdict.code(), code);
        assert!(verdict.to_string().starts_with(details), "{verdict}");
        assert!(!verdict.passed());
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_hang_is_stopped_with_its_children() {
    let note = tempfile::NamedTempFile::new().unwrap();
    let hang = format!("sleep 100 & echo $! >{}; wait", note.path().display());
    let hurried = |iree: Iree| row_sum(iree.with_time_limit(Duration::from_secs(1)));
    assert_eq!(with_tools(&hang, "", hurried).code(), "compile-timeout");
    let child = fs::read_to_string(note.path()).unwrap();
    assert_eq!(with_tools("", &hang, hurried).code(), "run-timeout");

    // A dead process has no command line, even before it is reaped.
    let command_line = fs::read(format!("/proc/{}/cmdline", child.trim()));
    assert_eq!(command_line.unwrap_or_default(), b"");
}

#[test]
fn the_release_is_the_compilers_not_llvms() {
    let release = |version| {
        let script = format!("echo ' LLVM version 19.0'; echo ' IREE compiler version {version}'");
        with_tools(&script, "", |iree| iree.release())
    };
    assert_eq!(release("3.1.0rc20250107 @ d2").unwrap().to_string(), "3.1");
    assert_eq!(
        release("20240410.859 @ b4").unwrap().to_string(),
        "20240410.859"
    );
    assert!(matches!(release("(unknown)"), Err(Error::NoRelease { .. })));
}

#[test]
fn a_missing_tool_is_an_error() {
    let error = with_tools("", "", |_| Iree::in_folder("no-such-folder").release());
    assert!(matches!(error, Err(Error::NotInstalled { .. })));
}

#[test]
fn a_self_test_skips_what_the_target_lacks_and_fails_with_any_kernel() {
    let (device, flags) = (
        Device::default(),
        Flags::unchecked("valhall4", Release::NEWEST),
    );
    let mut test = SelfTest::new(&device, &flags, Release::NEWEST);
    let run = |test: &SelfTest| with_tools("! grep -q softmax \"$1\"", "", |it| it.self_test(test));
    assert!(matches!(run(&test), Err(Error::NoUri(_))));

    test.host = None;
    let report = run(&test).unwrap();
    let names = |passed| {
        let kernels = report.kernels.iter();
        let found = kernels.filter(|it| it.verdict.as_ref().map(Verdict::passed) == passed);
        found.map(|it| it.name.as_str()).collect::<Vec<_>>()
    };
    assert_eq!(names(None), ["matmul-f64", "matmul-i64"]);
    assert_eq!(names(Some(false)), ["softmax"]);
    assert!(!report.passed);

    test.kernels = vec!["matmul-f64".parse().unwrap()];
    assert!(matches!(run(&test), Err(Error::NoKernel(_))));
}
