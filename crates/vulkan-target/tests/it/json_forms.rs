//! Profiles, gpuinfo reports and the crate's own JSON. `with_data` reads real ones.

use proptest::option::of as maybe;
use proptest::prelude::*;
use serde_json::json;
use vulkan_target::{
    Device, Evidence, Feature, MatrixShape, Os, Uuid, classify, read_report, write_report,
};

use crate::architecture;

fn read(document: &serde_json::Value) -> Device {
    read_report(&format!("{document:#}")).unwrap().remove(0)
}

/// An export of the database, which has no `deviceName` or `deviceID`.
fn profile(name: &str, warps: u32) -> serde_json::Value {
    json!({
        "profiles": {"VP": {
            "label": format!("{name} driver 1.2 on Windows 11"),
            "capabilities": ["device", ["either", "or"]],
        }},
        "capabilities": {
            "device": {
                "features": {"VkPhysicalDeviceCooperativeMatrixFeaturesNV": {"cooperativeMatrix": true}},
                "properties": {
                    "VkPhysicalDeviceProperties": {"vendorID": 4318},
                    "VkPhysicalDeviceShaderSMBuiltinsPropertiesNV": {"shaderWarpsPerSM": warps},
                },
            },
            "either": {"features": {"VkPhysicalDeviceFeatures": {"shaderFloat64": true}}},
        },
    })
}

#[test]
fn a_profile_promises_only_its_certain_sets() {
    let device = read(&profile("RTX 4070", 48));
    assert_eq!(
        (device.name.as_str(), device.os),
        ("RTX 4070", Some(Os::Windows))
    );
    assert!(device.features.is_empty());
}

#[test]
fn capabilities_outrank_the_products_name() {
    for (name, warps, expected) in [
        ("RTX 4070", 48, "ada"),
        ("RTX 4070", 32, "turing"),
        ("GTX 1080", 48, "unknown"),
    ] {
        assert_eq!(architecture(&read(&profile(name, warps))), expected);
    }
    let class = classify(&read(&profile("NVIDIA Graphics Device", 32))).unwrap();
    assert_eq!(class.evidence, Evidence::Capabilities);
}

#[test]
fn a_gpuinfo_report_spells_numbers_in_many_ways() {
    let device = read(&json!({
        "properties": {"deviceName": "a", "limits": {"maxComputeSharedMemorySize": "0x8000"}},
        "features": {"shaderInt16": 1.0},
        "core12": {"features": {"shaderFloat16": true}},
        "extended": {
            "deviceproperties2": [{"extension": "VK_x", "name": "minSubgroupSize", "value": "16"}],
            "devicefeatures2": [
                {"extension": "VK_NV_cooperative_matrix", "name": "cooperativeMatrix", "supported": true},
            ],
        },
    }));
    assert_eq!(device.limits.shared_memory_bytes, Some(32768));
    assert_eq!(device.subgroup.min_size, Some(16));
    let features = [(Feature::ShaderFloat16, true), (Feature::ShaderInt16, true)];
    assert_eq!(device.features, features.into());
}

prop_compose! {
    fn any_device()(
        name in "([!-~é]([ -~é]{0,30}[!-~])?)?",
        numbers in any::<[Option<u32>; 10]>(),
        arrays in any::<[Option<[u32; 3]>; 3]>(),
        constants in [maybe(0..5_u32), maybe(0..30), maybe(0..256), maybe(0..4)],
        uuid in any::<Option<[u8; 16]>>(),
        heap in any::<Option<u64>>(),
        os in maybe(prop::sample::select(&[Os::Linux, Os::MacOs, Os::Android][..])),
        float16 in any::<Option<bool>>(),
    ) -> Device {
        let mut device = crate::named(&name);
        let fields = "vendorID deviceID apiVersion maxComputeSharedMemorySize subgroupSize \
            maxComputeWorkGroupInvocations minSubgroupSize maxSubgroupSize wavefrontsPerSimd \
            shaderWarpsPerSM deviceType driverID supportedOperations queueFlags";
        for (field, number) in fields.split(' ').zip(numbers.into_iter().chain(constants)) {
            number.inspect(|&number| device.record(field, number).unwrap());
        }
        [device.limits.workgroup_size, device.limits.workgroup_count, _] = arrays;
        device.matrix_shapes = arrays[2].map(|sizes| [MatrixShape::new(sizes, 16)].into());
        (device.uuid, device.local_heap_bytes, device.os) = (uuid.map(Uuid), heap, os);
        device.driver_name = Some(name);
        device.features.extend(float16.map(|it| (Feature::ShaderFloat16, it)));
        device
    }
}

proptest! {
    #![proptest_config(test_support::seeded())]

    #[test]
    fn saved_devices_come_back_whole(devices in prop::collection::vec(any_device(), 1..3)) {
        prop_assert_eq!(read_report(&write_report(&devices)).unwrap(), devices);
    }
}

#[test]
fn null_is_what_was_not_reported() {
    let read = |members| {
        vulkan_target::read_report(&format!(
            r#"{{"vulkan_target_devices": 1, "devices": [{{{members}}}]}}"#
        ))
    };
    let devices = read(r#""deviceName": "a", "vendorID": null, "driverName": null"#).unwrap();
    assert_eq!(
        (devices[0].vendor_id, &devices[0].driver_name),
        (None, &None)
    );
    let error = read(r#""deviceName": null"#).unwrap_err().to_string();
    assert!(error.contains("a member deviceName"), "{error}");
}
