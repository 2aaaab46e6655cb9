//! What is left when the tool is stopped during a self-test. Shell scripts play IREE.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Stdio};

use test_support::{count_running, send_signal, wait_until};

fn self_test(folder: &Path, compiler: &str) -> Command {
    // A script cannot start while another thread's child holds it open for writing, so a process of
    // its own writes it.
    let (path, write) = (
        folder.join("iree-compile"),
        r#"printf '#!/bin/sh\n%s\n' "$1" >"$0""#,
    );
    let written = Command::new("sh")
        .args(["-c", write])
        .arg(&path)
        .arg(compiler)
        .status();
    assert!(written.unwrap().success());
    fs::set_permissions(path, Permissions::from_mode(0o755)).unwrap();

    let report = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/samples/vulkan-target/phone.json"
    );
    let mut tool = Command::new(env!("CARGO_BIN_EXE_vulkan-target"));
    tool.args([
        "selftest",
        "--compile-only",
        "--iree",
        "3.14",
        "--from",
        report,
    ]);
    tool.env("PATH", format!("{}:/usr/bin:/bin", folder.display()));
    tool.env("TMPDIR", folder.join("tmp")).current_dir(folder);
    tool.stdout(Stdio::null()).stderr(Stdio::null());
    tool
}

#[test]
fn iree_and_its_descendants_end_with_the_tool() {
    for signal in ["TERM", "KILL"] {
        let folder = tempfile::tempdir().unwrap();
        let (folder, scratch) = (folder.path(), folder.path().join("tmp"));
        fs::create_dir(&scratch).unwrap();
        let hang = "trap '' TERM; sleep 100 & echo $$ $! >part; mv part ids; wait";
        let mut tool = self_test(folder, hang).spawn().unwrap();
        wait_until("the compiler starts", || folder.join("ids").exists());
        let ids = fs::read_to_string(folder.join("ids")).unwrap();
        let running = || count_running(&ids);
        wait_until("the compiler has a child", || running() == 2);

        send_signal(signal, tool.id());
        assert!(!tool.wait().unwrap().success());
        wait_until(&format!("both end after SIG{signal}"), || running() == 0);

        // The next run removes the scratch folder that this one left.
        assert_eq!(fs::read_dir(&scratch).unwrap().count(), 1);
        assert!(self_test(folder, "").status().unwrap().success());
        assert_eq!(fs::read_dir(&scratch).unwrap().count(), 0);
    }
}
