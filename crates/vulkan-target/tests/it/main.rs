//! The crate through its public interface.

#![cfg(test)]

mod classify;
mod flags;
mod ranking;
mod real_iree;
mod report;
mod round_trip;
mod with_data;

use vulkan_target::Device;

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

/// The architecture's name, or `unknown`.
fn architecture(device: &Device) -> String {
    let class = vulkan_target::classify(device);
    class.map_or("unknown".to_owned(), |class| class.architecture.to_string())
}
