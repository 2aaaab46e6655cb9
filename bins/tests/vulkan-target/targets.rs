//! Exact targets, URIs, audits and fleets, from saved reports.

use insta::assert_snapshot;
use serde_json::json;

use crate::{json, run, tool, without_iree};

const SUMMARY: &str = "GPU0:\napiVersion = 1.3.280\nvendorID = 0x1002\ndeviceID = 0x744c\n\
                       deviceName = AMD Radeon RX 7900 XTX\n";

#[test]
fn without_a_mode_the_target_is_exact() {
    let (out, _) = run(
        without_iree("flags --from workstation.txt --no-widening"),
        0,
    );
    assert_snapshot!(out);
    let exact = "flags --from workstation.txt --mode exact --iree 3.14 --no-widening";
    assert_eq!(run(tool(exact), 0).0, out);

    let document = json(
        without_iree("flags --from workstation.txt --no-widening"),
        0,
    );
    assert_eq!(document["mode"], "auto");
    assert_eq!(document["cuda_target"], "sm_86");
    assert_eq!(document["warnings"], json!([]));
}

#[test]
fn a_summary_gets_a_conservative_target_and_nothing_more() {
    let document = json(
        without_iree("flags --from - --no-widening").stdin(SUMMARY),
        0,
    );
    assert_eq!(document["warnings"][0]["code"], "conservative");
    assert_eq!(document["rocm_target"], "gfx1100");
    assert!(
        document["target"]
            .as_str()
            .unwrap()
            .contains("subgroup = none")
    );

    for (command, code) in [("flags --mode exact", 1), ("audit rdna3", 2)] {
        let (out, err) = run(
            without_iree(&format!("{command} --from -")).stdin(SUMMARY),
            code,
        );
        assert!(
            out.is_empty() && err.contains("save plain `vulkaninfo`"),
            "{err}"
        );
    }
}

#[test]
fn a_target_that_gives_wrong_numbers_is_not_printed() {
    let polaris = "GPU0:\napiVersion = 1.3.250\ndeviceName = AMD Radeon RX 560\n";
    for command in ["flags --from -", "common phone.json -"] {
        let with = |options| without_iree(&format!("{command} {options}")).stdin(polaris);
        let (out, err) = run(with(""), 1);
        assert!(out.is_empty() && err.contains("RX 560"), "{err}");
        assert!(err.contains("boolean") && err.contains("bf16"), "{err}");
        assert!(err.contains("with --no-i8 --no-i16 --no-f16"), "{err}");
        assert_eq!(json(with("--no-i8"), 1)["arguments"], json!([]));
        let (out, _) = run(with("--no-i8 --no-i16 --no-f16"), 0);
        assert!(out.starts_with("--iree-hal-target-device="));
    }
    let preset = "flags --from workstation.txt --device llvmpipe --mode preset";
    let (out, err) = run(without_iree(preset), 1);
    assert!(out.is_empty() && err.contains("subgroups of 8"), "{err}");
}

#[test]
#[cfg(unix)]
fn the_compiler_on_path_picks_the_form() {
    use std::{fs, os::unix::fs::symlink};

    // Given `--version`, GNU and BSD `echo` say nothing of IREE.
    let folder = tempfile::tempdir().unwrap();
    let compiler = folder.path().join("iree-compile");
    symlink("/bin/echo", &compiler).unwrap();
    let flags = || tool("flags --from phone.json --no-widening").env("PATH", folder.path());
    let (out, err) = run(flags(), 0);
    assert!(
        out.contains("target_info") && err.contains("assuming 3.14"),
        "{err}"
    );

    fs::remove_file(&compiler).unwrap();
    let script =
        r#"printf '#!/bin/sh\necho IREE compiler version 3.6.0rc1\n' >"$0"; chmod +x "$0""#;
    let write = snapbox::cmd::Command::new("sh").args(["-c", script]);
    write.arg(&compiler).assert().success();
    assert!(run(flags(), 0).0.contains("{iree.gpu.target = "));
    assert!(
        run(flags().args(["--iree", "3.7"]), 0)
            .0
            .contains("target_info")
    );
}

#[test]
fn a_uri_is_in_the_releases_syntax() {
    for (release, expected) in [
        ("3.12", "vulkan://GPU-000000000000000000000000000000b1\n"),
        ("3.11", "vulkan://00000000-0000-0000-0000-0000000000b1\n"),
    ] {
        let command = tool(&format!("uri --from workstation.txt --iree {release}"));
        assert_eq!(run(command, 0).0, expected);
    }
}

#[test]
fn no_uri_comes_with_the_reason() {
    for (file, reason) in [
        (
            "laptop-devsim.json",
            "which lacks Vulkan 1.3 (it has 1.2.155)",
        ),
        ("phone.json", "the UUID of Mali-G715"),
    ] {
        let (out, err) = run(without_iree(&format!("uri --from {file}")), 1);
        assert!(out.is_empty() && err.contains(reason), "{err}");
    }
}

#[test]
fn an_audit_lists_overclaims_and_the_subgroup_rule() {
    assert_snapshot!(run(tool("audit ampere --from phone.json"), 1).0);
    let clean = run(tool("audit valhall4 --from phone.json"), 0).0;
    assert_eq!(clean, "valhall4 claims nothing that Mali-G715 lacks.\n");

    let document = json(tool("audit ampere --from workstation.txt"), 1);
    let expected = json!({"code": "shared_memory", "claimed": "166912", "offered": "49152"});
    assert_eq!(document["overclaims"][0], expected);
    assert_eq!(document["subgroup_rule"], json!(null));
}

#[test]
fn a_fleets_flags_are_on_standard_output_and_its_limits_on_standard_error() {
    let common = || without_iree("common workstation.txt phone.json --no-widening");
    let (out, err) = run(common(), 0);
    assert_snapshot!(format!("{err}\n{out}"));

    let document = json(common(), 0);
    let expected = json!({"code": "fp64", "value": "no", "limited_by": [1]});
    assert_eq!(document["constraints"][0], expected);
    assert_eq!(document["devices"][1]["file"], "phone.json");
}

#[test]
fn saved_devices_give_the_same_answers() {
    let file = tempfile::NamedTempFile::new().unwrap();
    run(tool("save --from workstation.txt -o").arg(file.path()), 0);
    for command in ["devices", "flags --no-widening", "uri"] {
        let from = || without_iree(&format!("{command} --from"));
        assert_eq!(
            json(from().arg(file.path()), 0),
            json(from().arg("workstation.txt"), 0)
        );
    }
    let one = json(tool("save --from workstation.txt --device intel"), 0);
    assert_eq!(one["devices"].as_array().unwrap().len(), 1);
}
