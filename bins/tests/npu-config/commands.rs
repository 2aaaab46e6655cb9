//! What each command prints.

use std::fs;

use serde_json::json;

use crate::{run, run_in};

const BOARD: &str = "--accelerator-config ethos-u55-128 --config board.ini \
    --system-config Board --memory-mode Shared_Sram";

fn transcript(lines: &[&str]) -> String {
    let one = |line: &&str| {
        let run = run(line);
        assert_eq!(run.code, 0, "{line}: {}", run.stderr);
        format!("$ npu-config {line}\n{}{}\n", run.stdout, run.stderr)
    };
    lines.iter().map(one).collect()
}

#[test]
fn list_and_show() {
    insta::assert_snapshot!(transcript(&[
        "list",
        "show H128",
        "show ethos-u85-256",
        "show Y512 --profile kit --format json",
    ]));
    assert_eq!(
        run("list --format json").json()["accelerators"][10]["config_id"],
        "Z2048"
    );
}

#[test]
fn emit() {
    let lines = [
        "vela",
        "cmake",
        "zephyr",
        "executorch",
        "ini",
        "zephyr --format json",
    ]
    .map(|target| format!("emit {target} --accelerator-config Z256 --arena-cache-size 256K"));
    insta::assert_snapshot!(transcript(&lines.each_ref().map(String::as_str)));
}

#[test]
fn each_of_zephyrs_parts_can_be_had_alone() {
    let emit = |more: &str| run(&format!("emit zephyr --accelerator-config Y256 {more}"));
    let conf = emit("--part conf").exited_with(0);
    assert_eq!(conf.stdout, "CONFIG_ETHOS_U=y\nCONFIG_ETHOS_U65_256=y\n");
    let cmake = emit("--part cmake --memory-mode Sram_Only").exited_with(0);
    assert!(
        cmake
            .stdout
            .starts_with("# The NPU's ports. Link the model into SRAM and")
    );
    let overlay = emit("--part overlay --cache-address 0X2048_0000 --npu-label npu").exited_with(0);
    assert!(overlay.stdout.contains("reg = <0x20480000 0x60000>;"));
    assert!(overlay.stdout.contains("\n&npu {\n"));
    assert_eq!([conf.stderr, cmake.stderr, overlay.stderr], ["", "", ""]);

    assert!(
        emit("--part overlay")
            .stderr
            .contains("give --cache-address")
    );
    let decimal = emit("--cache-address 20480000").exited_with(2);
    assert!(decimal.stderr.contains("in hexadecimal"), "{decimal:?}");
    let misplaced = run("emit cmake --part cmake").exited_with(2);
    assert!(misplaced.stderr.contains("`emit zephyr`"), "{misplaced:?}");
}

#[test]
fn resolve() {
    let line = format!("resolve {BOARD}");
    insta::assert_snapshot!(transcript(&[&line, &format!("{line} --format json")]));
}

#[test]
fn emit_warns_where_the_readers_differ() {
    let run = run(&format!("emit vela {BOARD}"));
    assert!(run.stdout.lines().all(|line| line.starts_with("--")));
    assert!(
        run.stderr.contains("warning: board.ini:14:1: "),
        "{}",
        run.stderr
    );
}

#[test]
fn emit_warns_of_a_size_that_nobody_asked_for() {
    let run = run(&format!("emit vela --profile kit {BOARD}"));
    assert!(run.stdout.ends_with("--arena-cache-size=2097152\n"));
    assert!(
        run.stderr.contains("warning: the kit's 2 MiB"),
        "{}",
        run.stderr
    );
}

#[test]
fn every_profile_but_vela_needs_a_file_for_the_compiler() {
    let folder = tempfile::tempdir().unwrap();
    let run = |line: String| run_in(folder.path(), &line);
    for profile in ["kit", "executorch", "mlia", "alif"] {
        let ini = run(format!("emit ini --profile {profile}")).stdout;
        fs::write(folder.path().join("own.ini"), ini).unwrap();
        for target in ["vela", "executorch"] {
            let refused = run(format!("emit {target} --profile {profile}"));
            assert_eq!((refused.code, refused.stdout.as_str()), (2, ""));
            let advice = format!("emit ini --profile {profile} > {profile}.ini");
            assert!(refused.stderr.contains(&advice), "{}", refused.stderr);

            let given = run(format!(
                "emit {target} --profile {profile} --config own.ini"
            ));
            assert!(given.stdout.contains("own.ini"), "{}", given.stderr);
        }
        for target in ["cmake", "zephyr"] {
            let firmware = run(format!("emit {target} --profile {profile}"));
            assert_eq!(firmware.code, 0, "{}", firmware.stderr);
        }
    }
}

#[test]
fn a_profiles_file_serves_all_of_its_accelerators() {
    let folder = tempfile::tempdir().unwrap();
    let run = |line: &str| run_in(folder.path(), line);
    fs::create_dir(folder.path().join("cfg")).unwrap();
    fs::write(
        folder.path().join("cfg/kit.ini"),
        run("emit ini --profile kit").stdout,
    )
    .unwrap();
    for name in run("list").stdout.lines() {
        let emit = run(&format!(
            "emit vela --profile kit --config cfg/kit.ini --accelerator-config {name}"
        ));
        let resolved = run(&format!("resolve --format json {}", emit.stdout)).json();
        assert_eq!(resolved["core_accelerator"], name);
        assert_eq!(resolved["readers_disagree"], json!([]));
    }
}

#[test]
fn help_ends_in_examples() {
    for command in ["", "list", "show", "emit", "resolve"] {
        let help = run(&format!("{command} --help")).stdout;
        let (_, examples) = help.split_once("Examples:\n").unwrap();
        assert!(examples.contains(&format!("npu-config {command}")));
    }
    assert_eq!(
        run("--version").stdout,
        format!("npu-config {}\n", env!("CARGO_PKG_VERSION"))
    );
}
