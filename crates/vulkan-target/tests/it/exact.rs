//! Exact targets and fleets. `real_iree` and `with_data` check them against the compiler.

use vulkan_target::{Caveat, Device, Feature, MatrixShape, NoTarget, audit};

use crate::attribute::Attribute;
use crate::{any_auto, any_common, any_exact, capable, named};

fn target(device: &Device) -> String {
    any_exact(device, None).unwrap().target
}

fn ada() -> Device {
    capable(0x10de, 0x2684, [32, 32])
}

#[test]
fn subgroup_operations_need_one_real_size() {
    for (sizes, expected) in [
        ([32, 32], true),
        ([8, 32], false),
        ([1, 1], false),
        ([0, 0], false),
    ] {
        let target = target(&capable(0x8086, 0x56a0, sizes));
        assert_eq!(Attribute(&target).has("arithmetic"), expected, "{sizes:?}");
    }
}

#[test]
fn shuffles_alone_are_of_no_use() {
    let mut device = ada();
    device.subgroup.operations = None;
    device.record("supportedOperations", 0x31_u32).unwrap();
    assert!(target(&device).contains("subgroup = none"));
}

#[test]
fn a_default_size_is_trusted_only_on_hardware_of_one_width() {
    for (mut device, expected) in [(ada(), true), (capable(0x8086, 0x5916, [8, 32]), false)] {
        let subgroup = &mut device.subgroup;
        (subgroup.size, subgroup.min_size, subgroup.max_size) = (Some(32), None, None);
        assert_eq!(Attribute(&target(&device)).has("shuffle"), expected);
    }
}

#[test]
fn matrices_need_the_feature_and_the_shapes() {
    let has_matrices = |device: &Device| Attribute(&target(device)).has("mma");
    let mut device = ada();
    assert!(has_matrices(&device));
    for (side, expected) in [(8, false), (16, true)] {
        device.matrix_shapes = Some(
            [16, 32]
                .map(|bits| MatrixShape::new([side; 3], bits))
                .into(),
        );
        assert_eq!(has_matrices(&device), expected);
    }
    device.features.insert(Feature::CooperativeMatrix, false);
    assert!(!has_matrices(&device));
}

/// Each form is that of the release's own presets.
#[test]
fn each_release_gets_its_own_form() {
    let rdna4 = capable(0x1002, 0x7550, [32, 64]);
    for (device, release, expected) in [
        (
            &ada(),
            "20240410.859",
            "--iree-vulkan-target-env=#vk.target_env<v1.3",
        ),
        (&ada(), "20240828.999", "mma = [<WMMA_F32"),
        (&ada(), "3.1", "mma = [<WMMA_F32"),
        (&ada(), "3.2", "mma = [<NV_WMMA_F32"),
        (&rdna4, "3.2", "mma = [<WMMA_F32"),
        (&rdna4, "3.3", "mma = [<WMMAR4_F32"),
        (&named("?"), "3.6", "dot = none, mma = [], "),
        (&named("?"), "3.7", "subgroup = none, subgroup_size_choices"),
    ] {
        let arguments = any_auto(device, release.parse().ok()).unwrap().arguments;
        assert!(
            arguments.concat().contains(expected),
            "{release}: {arguments:?}"
        );
    }
    let refused = any_auto(&ada(), "20240724.964".parse().ok());
    assert!(matches!(refused, Err(NoTarget::NoExactForm(_))));
}

#[test]
fn an_unknown_device_gets_generic_code() {
    assert!(target(&capable(0xabcd, 1, [32, 32])).contains(r#"arch = "generic""#));
}

#[test]
fn a_size_that_varies_is_a_risk_and_no_overclaim() {
    let audit = audit(
        &"valhall4".parse().unwrap(),
        &capable(0x8086, 0x56a0, [8, 32]),
    )
    .unwrap();
    assert!(audit.overclaims.iter().all(|it| it.code != "subgroup_size"));
    assert!(matches!(
        audit.subgroup_rule,
        Some(Caveat::SubgroupVaries { planned: 16, .. })
    ));
}

#[test]
fn a_fleet_keeps_what_its_members_share() {
    let turing = capable(0x10de, 0x1e04, [32, 32]);
    let common = any_common(&[ada(), turing.clone()], None).unwrap();
    assert_eq!(common.flags.target, target(&turing));
    assert!(common.constraints.iter().all(|it| it.limited_by.is_empty()));
    assert_eq!(any_common(&[], None), Err(NoTarget::EmptyFleet));
}

#[test]
fn a_fleet_names_who_limits_it() {
    let mut fleet = [ada(), capable(0x13b5, 0xb8a2_0000, [16, 16]), ada()];
    fleet[0].features.insert(Feature::ShaderInt8, false);
    fleet[1].limits.workgroup_size = Some([512; 3]);
    fleet[2].limits.shared_memory_bytes = Some(16384);
    let common = any_common(&fleet, None).unwrap();
    let limited = common
        .constraints
        .iter()
        .filter(|it| !it.limited_by.is_empty());
    let limited: Vec<_> = limited
        .map(|it| (it.code, &*it.value, &*it.limited_by))
        .collect();
    let expected: [(_, _, &[usize]); 7] = [
        ("int8", "no", &[0]),
        ("shuffle", "no", &[1]),
        ("arithmetic", "no", &[1]),
        ("dot", "no", &[0]),
        ("mma", "no", &[1]),
        ("shared_memory", "16384", &[2]),
        ("workgroup_size", "512x512x64", &[0, 1, 2]),
    ];
    assert_eq!(limited, expected);
}
