//! DevSim JSON: one device a document, with Vulkan's structures at the top level.

use super::ReportError;
use super::node::Object;
use crate::Device;

pub(super) fn read(top: &Object) -> Result<Device, ReportError> {
    let mut device = Device::default();
    let properties = top.require("VkPhysicalDeviceProperties")?;
    properties.object()?.require("deviceName")?;
    top.record_structures(&mut device)?;
    for family in top.array("ArrayOfVkQueueFamilyProperties")? {
        family.object()?.record(&mut device)?;
    }
    if let Some(memory) = top.get("VkPhysicalDeviceMemoryProperties") {
        memory.object()?.record_heaps(&mut device)?;
    }
    Ok(device)
}
