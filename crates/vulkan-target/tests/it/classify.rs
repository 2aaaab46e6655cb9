//! Expected architectures come from pci.ids and from vendors' product lists.

use vulkan_target::{Driver, Evidence, classify, parse_ids};

use crate::{architecture, device, named, score};

#[test]
fn ids_place_a_device_without_a_name() {
    for (vendor_id, device_id, expected) in [
        (0x10de, 0x2204, "ampere"),
        (0x10de, 0x2184, "turing"),
        (0x10de, 0x2330, "hopper"),
        (0x10de, 0x2d04, "blackwell"),
        (0x10de, 0x97ba_03d7, "ampere"),
        (0x1002, 0x73ff, "rdna2"),
        (0x1002, 0x73f0, "rdna3"),
        (0x1002, 0x7590, "rdna4"),
        (0x1002, 0x9874, "gcn3"),
        (0x8086, 0x9a49, "xe-lp"),
        (0x8086, 0xb080, "xe3"),
        (0x13b5, 0x9202_0010, "valhall2"),
        (0x5143, 0x4305_1401, "adreno7xx"),
        (0x8086, 0x5a85, "gen9"),
        // TeraScale, Sandy Bridge and Cannon Lake, which border on known ranges.
        (0x1002, 0x6718, "unknown"),
        (0x8086, 0x0126, "unknown"),
        (0x8086, 0x5a52, "unknown"),
        // llvmpipe or an Apple GPU.
        (0x1_0005, 0, "unknown"),
    ] {
        let device = device(vendor_id, device_id, "");
        assert_eq!(architecture(&device), expected, "{device}");
    }
}

#[test]
fn a_name_places_a_device_without_ids() {
    for (name, expected) in [
        ("NVIDIA GeForce RTX 3090 Ti", "ampere"),
        ("rtx4090", "ada"),
        ("NVIDIA RTX A6000", "ampere"),
        ("NVIDIA RTX 6000 Ada Generation", "ada"),
        ("Quadro RTX 6000", "turing"),
        (
            "NVIDIA RTX PRO 6000 Blackwell Workstation Edition",
            "blackwell",
        ),
        ("NVIDIA GeForce RTX 2050", "ampere"),
        ("NVIDIA H100 80GB HBM3", "hopper"),
        ("A100-SXM4-40GB", "ampere"),
        ("NVIDIA A10", "ampere"),
        ("NVIDIA H100L-94C", "hopper"),
        ("GRID RTX6000P-6Q", "turing"),
        ("Tesla M60", "maxwell"),
        ("Tesla M2090", "fermi"),
        ("GeForce GT 635M", "fermi"),
        ("Radeon 8065S Graphics", "rdna3"),
        ("Adreno740", "adreno7xx"),
        ("Apple A10 GPU", "apple-a10"),
        ("Apple M5 Pro", "apple-m5"),
        ("GeForce GTX 780M", "kepler"),
        ("AMD Radeon 780M", "rdna3"),
        ("AMD Radeon RX 7600", "rdna3"),
        ("AMD Radeon RX 580", "gcn4"),
        ("AMD Radeon RX 5500 XT", "rdna1"),
        ("AMD Radeon PRO W7900", "rdna3"),
        ("AMD FirePro W7100", "gcn3"),
        ("ROG STRIX Radeon RX 6800", "rdna2"),
        ("AMD Radeon Graphics (RADV GFX1103_R1)", "rdna3"),
        (
            "Microsoft Direct3D12 (Intel(R) Arc(TM) A380 Graphics)",
            "xe-hpg",
        ),
        ("Intel(R) Arc(TM) B570 Graphics", "xe2"),
        ("Immortalis-G925", "arm5gen"),
        ("Mali-G310", "valhall3"),
        ("Adreno (TM) 840", "adreno8xx"),
        ("V3D 7.1.10.2", "videocore7"),
        (
            "Virtio-GPU Venus (llvmpipe (LLVM 15.0.6, 256 bits))",
            "llvmpipe",
        ),
        ("AMD Radeon Graphics", "unknown"),
        ("Intel(R) UHD Graphics", "unknown"),
        ("Intel(R) Core(TM) Ultra", "unknown"),
        ("Acme A100", "unknown"),
        ("", "unknown"),
    ] {
        assert_eq!(architecture(&named(name)), expected, "{name}");
    }
}

#[test]
fn names_as_drivers_report_them_are_placed_or_unknown() {
    let lines = include_str!("driver-names.txt").lines();
    let answers = lines.filter(|line| !line.starts_with('#')).map(|line| {
        let (expected, name) = line.split_once(' ').unwrap();
        (named(name), expected.to_owned())
    });
    let (right, wrong) = score("drivers' names", answers);
    assert!(
        right >= 85.0 && wrong <= 2.5,
        "{right}% right, {wrong}% wrong"
    );
}

#[test]
fn laptop_and_workstation_series_are_placed() {
    for (name, expected) in [
        ("AMD Radeon (TM) R5 M430", "gcn1"),
        ("AMD Radeon R9 M265X", "gcn1"),
        ("AMD Radeon R5 M315", "gcn3"),
        ("AMD FirePro M4000", "gcn1"),
        ("AMD FirePro M6100", "gcn2"),
        ("NVS 810", "maxwell"),
        ("Mali-LODX", "valhall3"),
        // It was sold with two chips.
        ("AMD Radeon R7 M260", "unknown"),
    ] {
        assert_eq!(architecture(&named(name)), expected, "{name}");
    }
}

#[test]
fn a_revision_is_not_taken_for_an_ampere_model() {
    for (name, expected) in [
        ("NVIDIA Corporation Device 2882 (rev a1)", "unknown"),
        ("GeForce GTX 1080 (rev a1)", "pascal"),
        ("GeForce GTX 750 Ti (rev a2)", "maxwell"),
        ("NVIDIA A2", "ampere"),
    ] {
        assert_eq!(architecture(&named(name)), expected, "{name}");
    }
}

#[test]
fn a_snapdragon_whose_id_is_text_is_placed_by_its_processor() {
    let name = "Snapdragon(R) X Plus - X1P42100 - Qualcomm(R) Adreno(TM) GPU";
    let id = u32::from_le_bytes(*b"0C36");
    assert_eq!(architecture(&device(0x5143, id, name)), "adreno7xx");
}

#[test]
fn evidence_counts_in_order() {
    let mut lavapipe = device(0x1_0005, 0, "renamed");
    lavapipe.driver = Some(Driver::Llvmpipe);
    for (device, expected, evidence) in [
        (
            device(0x1002, 0x67df, "Adreno (TM) 640"),
            "gcn4",
            Evidence::Ids,
        ),
        (lavapipe, "llvmpipe", Evidence::Driver),
        (
            device(0x1002, 1, "Radeon RX 580 (RADV NAVI21)"),
            "rdna2",
            Evidence::ChipName,
        ),
        (
            device(0x1_0005, 0, "Apple M1 (G13G B1)"),
            "apple-m1",
            Evidence::ProductName,
        ),
    ] {
        let class = classify(&device).unwrap();
        assert_eq!(class.architecture.to_string(), expected);
        assert_eq!(class.evidence, evidence, "{device}");
    }
}

#[test]
fn a_name_cannot_overrule_the_vendor() {
    for name in ["GeForce RTX 3090", "GA102", "Apple M1", "llvmpipe"] {
        assert_eq!(architecture(&device(0x1002, 1, name)), "unknown", "{name}");
        assert_eq!(architecture(&device(0x14e4, 1, name)), "unknown", "{name}");
    }
}

#[test]
fn digits_alone_are_hexadecimal_unless_the_vendor_is_decimal() {
    assert_eq!(parse_ids("1002", Some("7480")), Ok((0x1002, Some(0x7480))));
    assert_eq!(parse_ids("4098", Some("29824")), Ok((0x1002, Some(0x7480))));
    let error = parse_ids("nvidia", None).unwrap_err().to_string();
    assert_eq!(error, "expected a vendor id such as 0x10de, found `nvidia`");
}
