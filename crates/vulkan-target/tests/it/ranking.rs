//! Choosing a device.

use vulkan_target::DeviceType::{Cpu, Discrete, Integrated, Virtual};
use vulkan_target::{
    ApiVersion, BaselineGap, Device, DeviceType, Driver, Feature, NoChoice, Reason, Uuid,
    baseline_gaps, choose,
};

use crate::device;

fn gpu(device_type: DeviceType, gibibytes: u64) -> Device {
    let mut device = Device::default();
    device.device_type = Some(device_type);
    device.api_version = Some(ApiVersion::new(1, 3, 0));
    device.local_heap_bytes = Some(gibibytes << 30);
    device
}

fn with(mut device: Device, change: impl FnOnce(&mut Device)) -> Device {
    change(&mut device);
    device
}

#[test]
fn each_criterion_outweighs_those_after_it() {
    let old = with(gpu(Discrete, 24), |it| {
        it.api_version = Some(ApiVersion::new(1, 2, 999))
    });
    let dozen = with(gpu(Discrete, 24), |it| it.driver = Some(Driver::Dozen));
    let venus = with(gpu(Discrete, 24), |it| {
        it.name = "Virtio-GPU Venus (TITAN V)".into()
    });
    for (winner, loser, reason) in [
        (gpu(Cpu, 1), old, Reason::Baseline),
        (dozen.clone(), gpu(Integrated, 64), Reason::DeviceType),
        (gpu(Integrated, 1), gpu(Virtual, 64), Reason::DeviceType),
        (gpu(Virtual, 1), gpu(Cpu, 64), Reason::DeviceType),
        (gpu(Discrete, 1), dozen, Reason::NativeDriver),
        (gpu(Discrete, 1), venus, Reason::NativeDriver),
        (gpu(Discrete, 24), gpu(Discrete, 8), Reason::Memory),
    ] {
        let mut devices = [winner, loser];
        for index in [0, 1] {
            let choice = choose(&devices, None).unwrap();
            assert_eq!(
                (choice.index, choice.reason),
                (index, reason),
                "{devices:#?}"
            );
            devices.reverse();
        }
    }
}

#[test]
fn a_tie_goes_to_the_first() {
    let choice = choose(&[gpu(Cpu, 8), gpu(Discrete, 8), gpu(Discrete, 8)], None).unwrap();
    assert_eq!((choice.index, choice.reason), (1, Reason::ListOrder));
}

#[test]
fn only_what_is_reported_missing_is_a_gap() {
    let mut device = gpu(Discrete, 8);
    assert_eq!(baseline_gaps(&device), []);
    device.features.insert(Feature::ScalarBlockLayout, false);
    device.features.insert(Feature::ShaderFloat64, false);
    device.compute_queue = Some(false);
    let expected = [
        BaselineGap::Feature(Feature::ScalarBlockLayout),
        BaselineGap::ComputeQueue,
    ];
    assert_eq!(baseline_gaps(&device), expected);
}

#[test]
fn a_selector_narrows_the_field() {
    let devices = [
        device(0x8086, 0x56a0, "Intel(R) Arc(TM) A770 Graphics"),
        with(device(0x10de, 0x2204, "GeForce RTX 3090"), |it| {
            it.uuid = Some(Uuid([0xab; 16]))
        }),
        with(device(0x10de, 0x2684, "GeForce RTX 4090"), |it| {
            it.device_type = Some(Discrete)
        }),
    ];
    let select = |text: &str| choose(&devices, Some(&text.parse().unwrap())).map(|it| it.index);
    for (selector, index) in [
        ("0", 0),
        ("arc a770", 0),
        ("3090", 1),
        ("ABABABAB-ABAB-ABAB-ABAB-ABABABABABAB", 1),
        ("GPU-abababababababababababababababab", 1),
        ("NVIDIA", 2),
    ] {
        assert_eq!(select(selector), Ok(index), "{selector}");
    }
    for selector in ["3", "amd", "5090"] {
        assert!(
            matches!(select(selector), Err(NoChoice::NoMatch { .. })),
            "{selector}"
        );
    }
    assert_eq!(choose(&[], None), Err(NoChoice::NoDevice));
}

#[test]
fn only_a_shared_uuid_makes_two_devices_the_same() {
    let with = |byte: Option<u8>| {
        let mut device = Device::default();
        device.uuid = byte.map(|byte| Uuid([byte; 16]));
        device
    };
    assert!(with(Some(1)).is_same_as(&with(Some(1))));
    for (one, other) in [
        (Some(1), Some(2)),
        (Some(1), None),
        (None, None),
        (Some(0), Some(0)),
    ] {
        assert!(!with(one).is_same_as(&with(other)), "{one:?}, {other:?}");
    }
}
