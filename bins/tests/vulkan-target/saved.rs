//! The tool on saved reports and on ids and names.

use insta::assert_snapshot;
use serde_json::json;

use crate::{json, run, tool, without_iree};

const UNKNOWN: &str = "GPU0:\nvendorID = 0xabcd\ndeviceID = 0x0001\ndeviceName = Acme 9000\n";

#[test]
fn the_table_marks_and_explains_the_choice() {
    assert_snapshot!(run(tool("devices --from workstation.txt"), 0).0);
    assert_snapshot!(run(tool("devices --from laptop-devsim.json"), 0).0);
}

#[test]
fn devices_as_json() {
    let document = json(tool("devices --from workstation.txt --device intel"), 0);
    assert_eq!(document["schema_version"], 1);
    assert_eq!(document["devices"][1]["chosen"], false);
    let expected = json!({
        "index": 0, "name": "Intel(R) Graphics (RPL-S)", "architecture": "xe-lp", "evidence": "ids",
        "rocm_target": null, "cuda_target": null,
        "chosen": true, "vendor_id": "0x8086", "device_id": "0xa780", "device_type": "integrated",
        "api_version": "1.3.289", "uuid": "00000000-0000-0000-0000-0000000000a0",
        "driver": "Intel open-source Mesa driver", "subgroup_size": 32,
        "shared_memory_bytes": 65536, "local_heap_bytes": 16_u64 << 30, "baseline_gaps": [],
    });
    assert_eq!(document["devices"][0], expected);
}

#[test]
fn classify_prints_the_architecture_alone() {
    for (arguments, expected) in [
        ("--vendor-id 0x1002 --device-id 0x744c", "rdna3\n"),
        ("--name Mali-G715", "valhall4\n"),
        ("--from workstation.txt", "ampere\n"),
        ("--from workstation.txt --device 2", "llvmpipe\n"),
    ] {
        assert_eq!(run(tool(&format!("classify {arguments}")), 0).0, expected);
    }
}

#[test]
fn flags_are_on_standard_output_and_caveats_on_standard_error() {
    let (out, err) = run(
        without_iree("flags --from workstation.txt --mode preset --no-widening"),
        0,
    );
    assert_eq!(
        out,
        "--iree-hal-target-device=vulkan\n--iree-vulkan-target=sm_86\n"
    );
    assert_snapshot!(err, @r"
    note: chose device 1, NVIDIA GeForce RTX 3090, because its type ranks highest (discrete, integrated, virtual, CPU)
    warning: this preset claims what the device lacks: shared_memory 166912 (it has 49152), workgroup_size 1024x1024x1024 (it has 1024x1024x64)
    ");
}

#[test]
fn legacy_flags_name_the_system() {
    for (os, triple) in [
        ("", "ampere-rtx3090-linux"),
        ("--os Windows", "ampere-rtx3090-windows"),
    ] {
        let (out, _) = run(
            tool(&format!("flags --from workstation.txt --mode legacy {os}")),
            0,
        );
        let flag = "--iree-hal-target-backends=vulkan-spirv\n--iree-vulkan-target-triple";
        assert_eq!(out, format!("{flag}={triple}\n"));
    }
}

#[test]
fn flags_as_json() {
    let document = json(
        tool("flags --from workstation.txt --iree 3.14 --mode preset --no-widening"),
        0,
    );
    assert_eq!(document["mode"], "preset");
    assert_eq!(document["target"], "sm_86");
    assert_eq!(document["arguments"][1], "--iree-vulkan-target=sm_86");
    assert_eq!(document["warnings"][0]["code"], "overclaims");

    let document = json(
        without_iree("flags --from workstation.txt --device intel --mode preset"),
        1,
    );
    assert_eq!(
        (&document["target"], &document["arguments"]),
        (&json!(null), &json!([]))
    );
    assert!(
        document["error"]
            .as_str()
            .unwrap()
            .contains("no preset for xe-lp")
    );
}

#[test]
fn unknown_device() {
    let message = "error: unknown device: cannot tell the architecture of Acme 9000 (vendor 0xabcd, device 0x0001)\n";
    for (command, printed) in [
        ("classify", "unknown\n"),
        ("flags --mode preset --iree 3.14", ""),
        ("flags --mode legacy", ""),
    ] {
        let (out, err) = run(tool(&format!("{command} --from -")).stdin(UNKNOWN), 1);
        assert_eq!((out.as_str(), err.as_str()), (printed, message));
    }
    let listing = json(tool("devices --from -").stdin(UNKNOWN), 0);
    assert_eq!(listing["devices"][0]["architecture"], "unknown");
}

#[test]
fn a_report_saved_by_powershell() {
    let report = "\u{feff}GPU0:\r\n\tdeviceName = Radeon™ RX 6600\r\n";
    let bytes: Vec<u8> = report.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(run(tool("classify --from -").stdin(bytes), 0).0, "rdna2\n");
}

#[test]
fn a_bad_value_is_shown_in_its_line() {
    let report = UNKNOWN.replace("0xabcd", "Acme");
    assert_snapshot!(run(tool("devices --from -").stdin(report), 2).1, @r"
    error: <stdin>:2:1: expected a 32-bit whole number for vendorID, found `Acme`
      |
    2 | vendorID = Acme
      | ^^^^^^^^^^^^^^^
    ");
}

#[test]
fn a_report_over_the_limit_is_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len((16 << 20) + 1).unwrap();
    let (_, err) = run(tool("devices --from").arg(file.path()), 2);
    assert!(err.contains("expected at most 16777216 bytes"), "{err}");
}

#[test]
fn bad_arguments_say_what_would_do() {
    for (arguments, expected) in [
        (
            "flags --from workstation.txt --device amd",
            "found `amd`:\n  0  Intel(R) Graphics",
        ),
        (
            "flags --iree latest",
            "expected an IREE release such as 3.14",
        ),
        (
            "flags --os beos",
            "expected one of linux, windows, macos, android",
        ),
        (
            "classify --vendor-id 10de --device-id xyz",
            "expected a device id such as 0x2204",
        ),
        ("audit rtx3060", "expected a preset that IREE has"),
        ("selftest --kernel sum", "expected one of matmul-f32,"),
        ("selftest --timeout 0", "expected a time under a day"),
        ("common phone.json missing.txt", "cannot read missing.txt"),
        ("classify --device-id 0x2204", "--vendor-id"),
        ("classify --name x --from workstation.txt", "found both"),
        ("devices --from missing.txt", "cannot read missing.txt"),
    ] {
        let (out, err) = run(tool(arguments), 2);
        assert!(
            out.is_empty() && err.contains(expected),
            "{arguments}: {err}"
        );
    }
}

#[test]
fn a_name_becomes_no_command_and_no_escape() {
    let folder = tempfile::tempdir().unwrap();
    let mut saved = json(tool("save --from phone.json"), 0);
    saved["devices"][0]["deviceName"] = "::error::a\n::error::b\u{1b}[2J\u{202e}##[error]".into();
    let mut other = saved["devices"][0].clone();
    other["shaderFloat16"] = false.into();
    saved["devices"].as_array_mut().unwrap().insert(0, other);
    let file = folder.path().join("a\n::error::c\u{1b}.json");
    std::fs::write(&file, saved.to_string()).unwrap();
    for words in [
        "devices",
        "devices --device nothing",
        "classify",
        "flags",
        "uri",
        "audit ampere",
        "common phone.json",
        "selftest --compile-only",
    ] {
        let command = crate::without_iree(words).arg("--from").arg(&file);
        let output = command.output().unwrap();
        let all = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(all.contains("::error::a"), "{words}: {all}");
        let is_command = |line: &str| line.trim_start().starts_with("::") || line.contains("##[");
        assert!(!all.lines().any(is_command), "{words}: {all}");
        assert!(!all.contains(['\u{1b}', '\u{202e}']), "{words}: {all}");
    }
}
