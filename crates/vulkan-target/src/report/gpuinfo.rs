//! Reports of the Vulkan Hardware Capability Viewer, which vulkan.gpuinfo.org collects.

use super::ReportError;
use super::node::Object;
use crate::device::is_recorded;
use crate::{Device, Os};

pub(super) fn read(top: &Object) -> Result<Device, ReportError> {
    let mut device = Device::default();
    let properties = top.require("properties")?.object()?;
    properties.require("deviceName")?;
    properties.record(&mut device)?;
    properties.record_members(&["limits", "subgroupProperties"], &mut device)?;
    top.record_members(&["features"], &mut device)?;
    for (_, version) in top.members().filter(|(name, _)| name.starts_with("core")) {
        version
            .object()?
            .record_members(&["properties", "features"], &mut device)?;
    }
    if let Some(extended) = top.get("extended") {
        extensions(&extended.object()?, &mut device)?;
    }
    for family in top.array("queues")? {
        family.object()?.record(&mut device)?;
    }
    if let Some(memory) = top.get("memory") {
        memory.object()?.record_heaps(&mut device)?;
    }
    if let Some(environment) = top.get("environment") {
        let name = environment.object()?.get("name");
        device.os = name
            .map(|name| name.value())
            .transpose()?
            .map(|it| os(&it.to_string()));
    }
    Ok(device)
}

/// Extensions' fields are flat lists of `{extension, name, value}`.
fn extensions(extended: &Object, device: &mut Device) -> Result<(), ReportError> {
    for (list, key) in [
        ("deviceproperties2", "value"),
        ("devicefeatures2", "supported"),
    ] {
        for entry in extended.array(list)? {
            let entry = entry.object()?;
            let name = entry.require("name")?.value()?.to_string();
            if !is_recorded(&name) {
                continue;
            }
            // NVIDIA's own matrix extension has a feature of the same name as the standard one.
            let extension = entry.require("extension")?.value()?;
            if extension != "VK_NV_cooperative_matrix".into() {
                entry.require(key)?.record(&name, device)?;
            }
        }
    }
    Ok(())
}

/// Linux goes by the name of its distribution.
fn os(name: &str) -> Os {
    match name {
        "osx" | "ios" => Os::MacOs,
        _ => name.parse().unwrap_or(Os::Linux),
    }
}
