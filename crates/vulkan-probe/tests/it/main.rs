//! The probe against vulkaninfo, which asks the same loader.

use std::process::Command;

use vulkan_target::{Architecture, Device, classify, read_report};

/// vulkaninfo enables no window system on a machine without one, so it may not show the OS.
fn without_os(mut device: Device) -> Device {
    device.os = None;
    device
}

#[test]
#[ignore = "needs lavapipe and vulkaninfo"]
fn the_probe_agrees_with_vulkaninfo() {
    let output = Command::new("vulkaninfo")
        .output()
        .expect("vulkaninfo is on PATH");
    assert!(output.status.success(), "{output:?}");
    let saved = read_report(&String::from_utf8_lossy(&output.stdout)).unwrap();
    let live = vulkan_probe::probe().unwrap();

    let lavapipe = live
        .iter()
        .find(|device| classify(device).is_ok_and(|it| it.architecture == Architecture::Llvmpipe))
        .expect("lavapipe is installed");
    // Agreement would mean little if both sides had dropped the same fields.
    assert!(lavapipe.features.len() >= 17, "{lavapipe:#?}");
    // It has neither matrices nor a vendor's count of subgroups.
    let unknown = format!("{lavapipe:?}").matches("None").count();
    assert_eq!(unknown, 2, "{lavapipe:#?}");

    assert_eq!(live.len(), saved.len());
    for (live, saved) in live.into_iter().zip(saved) {
        assert_eq!(without_os(live), without_os(saved));
    }
}
