//! The tool on the live loader.

use std::fs;

use snapbox::cmd::Command;

use crate::{json, run, tool};

#[test]
#[cfg(target_os = "linux")]
fn no_loader() {
    // The dynamic linker stops at the first file of that name, so this hides any real one.
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("libvulkan.so.1"), "").unwrap();
    let (out, err) = run(tool("devices").env("LD_LIBRARY_PATH", folder.path()), 2);
    assert_eq!(out, "");
    assert!(err.starts_with("error: no Vulkan loader: "), "{err}");
}

#[test]
#[ignore = "needs the Vulkan loader"]
fn no_device() {
    let folder = tempfile::tempdir().unwrap();
    let missing = folder.path().join("driver.json");
    let command = tool("flags")
        .env("VK_ICD_FILENAMES", &missing)
        .env("VK_DRIVER_FILES", &missing);
    let (out, err) = run(command, 2);
    assert_eq!(out, "");
    assert!(err.contains("error: no Vulkan device: "), "{err}");
}

#[test]
#[ignore = "needs lavapipe"]
fn the_preset_is_refused_at_the_widths_where_it_gives_wrong_sums() {
    for (bits, wrong) in [("128", true), ("256", false)] {
        let command = tool("flags --mode preset --iree 3.14 --device llvmpipe")
            .env("LP_NATIVE_VECTOR_WIDTH", bits);
        let (out, err) = run(command, wrong.into());
        assert_eq!(out.ends_with("--iree-vulkan-target=llvmpipe\n"), !wrong);
        assert_eq!(err.contains("wrong numbers"), wrong, "{err}");
    }
}

#[test]
#[ignore = "needs lavapipe and vulkaninfo"]
fn piping_vulkaninfo_in_gives_the_live_answer() {
    let report = Command::new("vulkaninfo").output().unwrap().stdout;
    assert_eq!(
        json(tool("devices --from -").stdin(report), 0),
        json(tool("devices"), 0)
    );
    let saved = run(tool("save"), 0).0;
    assert_eq!(
        run(tool("flags --from -").stdin(saved), 0),
        run(tool("flags"), 0)
    );
}
