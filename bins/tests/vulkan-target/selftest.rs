//! Targets proven by real IREE, on lavapipe at each of its subgroup sizes.

use insta::assert_snapshot;
use snapbox::cmd::Command;

use crate::{json, run, tool, without_iree};

/// The tool on a lavapipe whose subgroups have `size` invocations.
fn on_lavapipe(arguments: &str, size: u32) -> Command {
    tool(&format!("{arguments} --device llvmpipe"))
        .env("LP_NATIVE_VECTOR_WIDTH", (size * 32).to_string())
        // The cache would hand back shaders of another width.
        .env("MESA_SHADER_CACHE_DISABLE", "true")
}

fn results(document: &serde_json::Value) -> Vec<&str> {
    let kernels = document["kernels"].as_array().unwrap().iter();
    kernels.map(|it| it["result"].as_str().unwrap()).collect()
}

#[test]
#[ignore = "needs IREE and lavapipe"]
fn every_kernel_is_right_under_the_flags_at_every_size() {
    for size in [4, 8, 16] {
        let document = json(on_lavapipe("selftest", size), 0);
        let expected = [&["right"; 14][..], &["skipped"; 3]].concat();
        assert_eq!(results(&document), expected, "{document:#}");

        let flags = json(on_lavapipe("flags", size), 0);
        assert_eq!(document["arguments"], flags["arguments"]);
        let target = flags["target"].as_str().unwrap();
        assert!(target.contains(&format!("subgroup_size_choices = [{size}]")));
        assert!(target.contains("subgroup = shuffle|arithmetic"));
    }
}

#[test]
#[ignore = "needs IREE and lavapipe"]
fn the_ampere_preset_is_caught_at_every_size() {
    for size in [4, 8, 16] {
        let command = on_lavapipe("selftest --target ampere --kernel row-sum", size);
        assert_eq!(results(&json(command, 1)), ["wrong"]);
    }
    let command = on_lavapipe("selftest --target ampere --kernel convolution,row-sum", 8);
    assert_snapshot!(run(command, 1).0.split(" for ").next().unwrap());
}

#[test]
#[ignore = "needs IREE and lavapipe"]
fn a_conservative_target_is_right() {
    let summary = "GPU0:\napiVersion = 1.3.230\ndeviceName = llvmpipe\n";
    let document = json(
        on_lavapipe("selftest --from - --run-on llvmpipe", 4).stdin(summary),
        0,
    );
    // It has 16-bit storage but no f16, which IREE then refuses.
    let mut expected = ["right"; 17];
    expected[14..].fill("skipped");
    (expected[1], expected[9]) = ("skipped", "skipped");
    assert_eq!(results(&document), expected);
}

#[test]
#[ignore = "needs IREE and lavapipe"]
fn a_summarys_narrow_types_are_run_and_wrong_just_where_flags_refuses() {
    let kernels = "--kernel matmul-i8,maximum-i8,maximum-i16,maximum-f16";
    let (right, wrong) = ("right", "wrong");
    for (name, code, expected) in [
        ("AMD Radeon RX 560", 1, [wrong; 4]),
        ("Adreno X1-85", 1, [wrong, wrong, right, right]),
        ("Apple M2", 0, [right; 4]),
    ] {
        let version = if code == 0 { "1.2.283" } else { "1.3.250" };
        let summary = format!("GPU0:\napiVersion = {version}\ndeviceName = {name}\n");
        let command = on_host(&format!("selftest --run-on llvmpipe {kernels}"), &summary);
        assert_eq!(results(&json(command, code)), expected, "{name}");
        run(on_host("flags", &summary), code);
    }
    let summary = "GPU0:\napiVersion = 1.3.250\ndeviceName = Adreno X1-85\n";
    let command = on_host(
        "selftest --run-on llvmpipe --no-i8 --kernel matmul-f16,matmul-i8",
        summary,
    );
    assert_eq!(results(&json(command, 0)), [right, "skipped"]);
}

#[test]
#[ignore = "needs IREE and lavapipe"]
fn products_that_widen_are_wrong_just_where_flags_warns() {
    let selftest = "selftest --kernel batch-matmul-i8,matmul-i8-i16,matmul-i16-i32";
    assert_eq!(results(&json(on_lavapipe(selftest, 8), 1)), ["wrong"; 3]);
    let (_, err) = run(on_lavapipe("flags", 8), 0);
    assert!(
        err.contains("widen i8") && err.contains("widen i16"),
        "{err}"
    );

    let apple = "GPU0:\napiVersion = 1.2.283\ndeviceName = Apple M2\n";
    let command = on_host(&format!("{selftest} --run-on llvmpipe"), apple);
    assert_eq!(results(&json(command, 1)), ["right", "right", "wrong"]);
    let (_, err) = run(on_host("flags", apple), 0);
    assert!(
        !err.contains("widen i8") && err.contains("widen i16"),
        "{err}"
    );
}

#[test]
#[ignore = "needs lavapipe"]
fn a_device_that_is_not_here_does_not_pass_on_another() {
    let (out, err) = run(tool("selftest --from phone.json --iree 3.14"), 2);
    assert!(
        out.is_empty() && err.contains("Mali-G715 is not on this machine"),
        "{err}"
    );
}

/// The tool on the target of a device that is not here.
fn on_host(arguments: &str, report: &str) -> Command {
    tool(&format!("{arguments} --from -")).stdin(report.to_owned())
}

#[test]
#[ignore = "needs IREE"]
fn a_crash_and_a_timeout_are_results() {
    for (options, code, result) in [
        ("", 0, "compiled"),
        ("--target rtx3060", 1, "compile-crash"),
        ("--timeout 1ms", 1, "compile-timeout"),
    ] {
        let command =
            format!("selftest --from phone.json --compile-only --kernel softmax {options}");
        assert_eq!(results(&json(tool(&command), code)), [result]);
    }
}

#[test]
fn without_iree_there_is_no_answer() {
    let (out, err) = run(without_iree("selftest --from phone.json --compile-only"), 2);
    assert!(
        out.is_empty() && err.contains("cannot find iree-compile"),
        "{err}"
    );
}
