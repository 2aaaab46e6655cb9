//! This crate's own JSON for devices: all that a [`Device`] holds, under Vulkan's field names.

use serde_json::{Map, json};

use super::node::Object;
use super::{MAX_DEVICES, ReportError, ReportErrorKind};
use crate::Device;

/// The member that marks the format and holds its version.
pub(super) const MARK: &str = "vulkan_target_devices";
const VERSION: u64 = 1;

/// Writes `devices` as JSON that [`read_report`](crate::read_report) gives back unchanged.
pub fn write_report(devices: &[Device]) -> String {
    let describe = |device: &Device| -> Map<_, _> {
        let fields = device.fields().into_iter();
        fields
            .map(|(name, value)| (name.to_owned(), json!(value)))
            .collect()
    };
    let devices: Vec<_> = devices.iter().map(describe).collect();
    format!("{:#}\n", json!({ MARK: VERSION, "devices": devices }))
}

pub(super) fn read(top: &Object) -> Result<Vec<Device>, ReportError> {
    let version = top.require(MARK)?;
    if version.value()? != VERSION.into() {
        let expected =
            format!("format version {VERSION} (a later one needs a newer vulkan-target)");
        return Err(version.is_not(&expected));
    }
    let list = top.require("devices")?;
    let entries = list.array()?;
    if entries.len() > MAX_DEVICES {
        return Err(list.error(ReportErrorKind::TooManyDevices));
    }
    let mut devices = Vec::new();
    for entry in entries {
        let (entry, mut device) = (entry.object()?, Device::default());
        entry.require("deviceName")?;
        entry.record(&mut device)?;
        devices.push(device);
    }
    Ok(devices)
}
