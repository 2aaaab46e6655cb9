//! Vulkan Profiles JSON, as `vulkaninfo --json` writes it and the Vulkan Hardware Database exports
//! it. A profile lists named sets of capabilities, and is read as one device.

use std::collections::BTreeMap;

use super::node::Object;
use super::{MAX_DEVICES, ReportError, ReportErrorKind};
use crate::{Device, ParseError};

/// Published profiles have a handful.
const MAX_LISTED: usize = 64;

pub(super) fn read<'a>(
    top: &Object,
    sets: impl Iterator<Item = (String, Object<'a>)>,
) -> Result<Vec<Device>, ReportError> {
    let profiles = top.require("profiles")?;
    let listed = profiles.object()?;
    if listed.members().count() > MAX_DEVICES {
        return Err(profiles.error(ReportErrorKind::TooManyDevices));
    }
    // Profiles may share a set, which is read once.
    let sets: BTreeMap<_, _> = sets
        .map(|(name, set)| Ok((name, capabilities(&set)?)))
        .collect::<Result<_, ReportError>>()?;
    let profiles = listed
        .members()
        .map(|(_, profile)| device(&profile.object()?, &sets));
    profiles.collect()
}

fn device(profile: &Object, sets: &BTreeMap<String, Device>) -> Result<Device, ReportError> {
    let listed = profile.require("capabilities")?;
    let names = listed.array()?;
    if names.len() > MAX_LISTED {
        return Err(listed.is_not(&format!("at most {MAX_LISTED} sets of capabilities")));
    }
    let mut device = Device::default();
    // An inner list is a choice between sets, none of which is certain.
    for name in names.into_iter().filter(|name| !name.is_array()) {
        let wanted = name.value()?.to_string();
        let found = sets.get(&wanted);
        let set = found.ok_or_else(|| name.is_not("the name of a set in `capabilities`"))?;
        for (field, value) in set.fields() {
            device
                .record(field, value)
                .map_err(|error| name.error(error))?;
        }
    }
    if let Some(version) = profile.get("api-version") {
        version.record("apiVersion", &mut device)?;
    }
    if device.name.is_empty() {
        let label = profile.require("label")?;
        name_from_label(&mut device, &label.value()?.to_string())
            .map_err(|error| label.error(error))?;
    }
    Ok(device)
}

/// The database's export has no `deviceName`, but a label such as `Apple M1 driver 26.1 on Macos`.
fn name_from_label(device: &mut Device, label: &str) -> Result<(), ParseError> {
    let (name, rest) = label.rsplit_once(" driver ").unwrap_or((label, ""));
    let system = rest.split(' ').skip_while(|&word| word != "on").nth(1);
    device.os = system.and_then(|system| system.parse().ok());
    device.record("deviceName", name)
}

fn capabilities(set: &Object) -> Result<Device, ReportError> {
    let mut device = Device::default();
    for group in ["properties", "features"]
        .into_iter()
        .filter_map(|name| set.get(name))
    {
        group.object()?.record_structures(&mut device)?;
    }
    for family in set.array("queueFamiliesProperties")? {
        if let Some(properties) = family.object()?.get("VkQueueFamilyProperties") {
            properties.object()?.record(&mut device)?;
        }
    }
    Ok(device)
}
