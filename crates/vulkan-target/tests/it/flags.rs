//! Presets and triples. `real_iree` checks them against the compiler.

use vulkan_target::{
    ApiVersion, Caveat, Device, Flags, NarrowType, NoTarget, Os, Release, legacy_flags,
};

use crate::{any_preset, device, named};

fn release(text: &str) -> Option<Release> {
    Some(text.parse().unwrap())
}

fn target(flags: Result<Flags, NoTarget>) -> String {
    flags.map_or_else(|why| why.to_string(), |flags| flags.target)
}

fn codes(device: &Device, release: Option<Release>) -> Vec<&'static str> {
    let flags = any_preset(device, release)
        .unwrap()
        .for_model_without(NarrowType::ALL);
    flags.caveats.iter().map(Caveat::code).collect()
}

#[test]
fn the_devices_of_sharks_first_script_keep_their_triples() {
    for (device, triple) in [
        (device(0x106b, 0x0d00_03ef, "Apple M1"), "m1-moltenvk-macos"),
        (device(0x106b, 0x0f05_0208, "Apple M2"), "m1-moltenvk-macos"),
        (
            device(0x106b, 0x0d00_03ef, "Apple M1 Ultra"),
            "m1-moltenvk-macos",
        ),
        (
            device(0x10de, 0x20b0, "NVIDIA A100-SXM4-40GB"),
            "ampere-rtx3080-linux",
        ),
        (
            device(0x10de, 0x2204, "NVIDIA GeForce RTX 3090"),
            "ampere-rtx3090-linux",
        ),
    ] {
        let expected = [
            "--iree-hal-target-backends=vulkan-spirv".to_owned(),
            format!("--iree-vulkan-target-triple={triple}"),
        ];
        assert_eq!(legacy_flags(&device, None).unwrap().arguments, expected);
        assert_eq!(
            legacy_flags(&named(&device.name), None).unwrap().arguments,
            expected
        );
    }
}

#[test]
fn other_devices_get_their_own_familys_triple_or_none() {
    for (name, os, expected) in [
        ("Apple M1 Max", Os::MacOs, "m1-moltenvk-macos"),
        ("GeForce RTX 3090 Ti", Os::Windows, "ampere-rtx3090-windows"),
        ("GeForce RTX 4060", Os::Linux, "ampere-rtx4060-linux"),
        ("NVIDIA RTX A4000", Os::Linux, "ampere-unknown-linux"),
        ("Radeon RX 5700 XT", Os::Linux, "rdna1-unknown-linux"),
        ("Adreno (TM) 740", Os::Android, "adreno-a740-android31"),
        (
            "Radeon RX 580",
            Os::Linux,
            "IREE never had a triple for gcn4",
        ),
    ] {
        let mut device = named(name);
        device.os = Some(os);
        assert_eq!(target(legacy_flags(&device, None)), expected);
    }
    let asahi = device(0x1_0005, 0, "Apple M2 (G14G B0)");
    assert_eq!(target(legacy_flags(&asahi, None)), "m1-unknown-linux");
}

#[test]
fn a_triple_is_refused_for_a_release_that_rejects_it() {
    for (name, last, next) in [
        ("Apple M1", "20240410.859", "20240621.931"),
        ("GeForce RTX 3090", "20240724.964", "20240828.999"),
    ] {
        assert!(legacy_flags(&named(name), release(last)).is_ok());
        for newer in [next, "3.14"] {
            let refused = legacy_flags(&named(name), release(newer));
            assert!(
                matches!(refused, Err(NoTarget::ReleaseTooNew { .. })),
                "{refused:?}"
            );
        }
    }
}

#[test]
fn a_preset_is_the_closest_that_the_release_has() {
    for (vendor_id, device_id, iree, expected) in [
        (0x10de, 0x2b85, "3.12", "sm_120"),
        (0x10de, 0x2b85, "3.11.0", "ampere"),
        (0x10de, 0x2330, "3.14", "ampere"),
        (0x1002, 0x7550, "3.3", "gfx1201"),
        (0x1002, 0x7550, "3.2", "rdna3"),
        (0x1002, 0x7480, "3.14", "rdna3"),
        (0x1002, 0x15bf, "3.7.1", "gfx1103"),
        (0x1002, 0x15bf, "3.8.0rc20251010", "rdna3"),
        (0x1002, 0x15bf, "3.9", "gfx1103"),
        (0x13b5, 0xc870_0000, "3.11", "valhall4"),
    ] {
        let flags = any_preset(&device(vendor_id, device_id, ""), release(iree));
        assert_eq!(target(flags), expected, "{device_id:#x} in {iree}");
    }
}

#[test]
fn a_build_from_source_counts_as_its_release() {
    for version in ["3.5.0.dev0+abc123", "3.5.0+rc1", "v3.5.0rc20250609"] {
        assert_eq!(release(version), release("3.5"), "{version}");
    }
}

#[test]
fn no_preset_is_an_error_that_says_why() {
    for (name, iree, expected) in [
        (
            "Acme 9000",
            "3.14",
            "unknown device: cannot tell the architecture of Acme 9000",
        ),
        ("Apple M1", "3.14", "IREE has no preset for apple-m1"),
        (
            "llvmpipe",
            "3.11",
            "IREE 3.11 has no preset for llvmpipe; the first that has is 3.12",
        ),
        (
            "RTX 4090",
            "20240410.859",
            "IREE 20240410.859 has no preset for ada; the first that has is 20240621.931",
        ),
    ] {
        let message = any_preset(&named(name), release(iree))
            .unwrap_err()
            .to_string();
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn the_first_presets_were_values_of_the_triple_flag() {
    let flags = any_preset(&named("RX 6800"), release("20240724.964")).unwrap();
    let expected = [
        "--iree-hal-target-backends=vulkan-spirv",
        "--iree-vulkan-target-triple=rdna2",
    ];
    assert_eq!(flags.arguments, expected);
}

#[test]
fn another_subgroup_size_is_a_caveat() {
    for (min, max, expected) in [
        (8, 8, &["family-target"][..]),
        (4, 4, &["family-target", "subgroup-mismatch"]),
        (16, 16, &["family-target", "subgroup-mismatch"]),
        (8, 16, &["family-target", "subgroup-varies"]),
    ] {
        let mut device = named("llvmpipe");
        (device.subgroup.min_size, device.subgroup.max_size) = (Some(min), Some(max));
        assert_eq!(codes(&device, release("3.14")), expected);
    }
}

#[test]
fn a_subgroup_size_that_could_not_be_checked_is_a_caveat() {
    assert_eq!(
        codes(&named("llvmpipe (LLVM 15.0.6, 128 bits)"), release("3.14")),
        ["family-target", "subgroup-unknown"]
    );
    // This preset uses no subgroup operations.
    assert_eq!(
        codes(&named("V3D 7.1"), release("3.14")),
        [
            "family-target",
            "emulated-i8",
            "emulated-i16",
            "emulated-f16"
        ]
    );
}

#[test]
fn assumptions_about_the_release_are_caveats() {
    let mut device = named("RTX 4090");
    device.subgroup.size = Some(32);
    assert_eq!(codes(&device, None), ["family-target", "needs-newer-iree"]);
    device.api_version = Some(ApiVersion::new(1, 2, 0));
    assert_eq!(
        codes(&device, release("3.14")),
        ["family-target", "baseline"]
    );
    assert_eq!(
        codes(&device, release("3.1")),
        ["family-target", "stand-in"]
    );
}
