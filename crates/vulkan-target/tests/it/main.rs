//! The crate through its public interface.

#![cfg(test)]

mod attribute;
mod classify;
mod exact;
mod flags;
mod json_forms;
mod ranking;
mod real_iree;
mod refusal;
mod report;
mod round_trip;
mod with_data;

use vulkan_target::{Common, Device, Flags, Mode, NarrowType, NoTarget, Release};

// These give the target even where it is refused, which is the subject of `refusal`.
fn any_auto(device: &Device, release: Option<Release>) -> Result<Flags, NoTarget> {
    Mode::Auto.flags_to_test(device, release)
}

fn any_exact(device: &Device, release: Option<Release>) -> Result<Flags, NoTarget> {
    Mode::Exact.flags_to_test(device, release)
}

fn any_preset(device: &Device, release: Option<Release>) -> Result<Flags, NoTarget> {
    Mode::Preset.flags_to_test(device, release)
}

fn any_common(fleet: &[Device], release: Option<Release>) -> Result<Common, NoTarget> {
    vulkan_target::common_flags_without(fleet, release, NarrowType::ALL)
}

fn named(name: &str) -> Device {
    let mut device = Device::default();
    device.name = name.to_owned();
    device
}

fn device(vendor_id: u32, device_id: u32, name: &str) -> Device {
    let mut device = named(name);
    (device.vendor_id, device.device_id) = (Some(vendor_id), Some(device_id));
    device
}

/// A device with every feature, and with subgroups from `min` to `max`.
fn capable(vendor_id: u32, device_id: u32, [min, max]: [u32; 2]) -> Device {
    let mut device = device(vendor_id, device_id, "");
    let features = "shaderFloat64 shaderFloat16 shaderInt64 shaderInt16 shaderInt8 \
                    storageBuffer16BitAccess storageBuffer8BitAccess shaderIntegerDotProduct \
                    cooperativeMatrix";
    for feature in features.split(' ') {
        device.record(feature, true).unwrap();
    }
    device.record("apiVersion", "1.3.280").unwrap();
    device.record("supportedOperations", 0xff_u32).unwrap();
    (device.subgroup.min_size, device.subgroup.max_size) = (Some(min), Some(max));
    device.limits.shared_memory_bytes = Some(49152);
    device.limits.workgroup_invocations = Some(1024);
    device.limits.workgroup_size = Some([1024, 1024, 64]);
    device.limits.workgroup_count = Some([u32::MAX, 65535, 65535]);
    device
}

/// The architecture's name, or `unknown`.
fn architecture(device: &Device) -> String {
    let class = vulkan_target::classify(device);
    class.map_or("unknown".to_owned(), |class| class.architecture.to_string())
}

/// The percentages of devices that get their expected architecture, and that get another.
fn score(label: &str, answers: impl Iterator<Item = (Device, String)>) -> (f64, f64) {
    let (mut right, mut wrong, mut unknown) = (0, 0, 0);
    for (device, expected) in answers {
        match architecture(&device) {
            found if found == expected => right += 1,
            found => {
                println!("{device}: {found}, not {expected}");
                *(if found == "unknown" {
                    &mut unknown
                } else {
                    &mut wrong
                }) += 1;
            }
        }
    }
    let percent = |count| f64::from(count) * 100.0 / f64::from(right + wrong + unknown);
    println!("{label}: {right} right, {wrong} wrong, {unknown} unknown");
    (percent(right), percent(wrong))
}
