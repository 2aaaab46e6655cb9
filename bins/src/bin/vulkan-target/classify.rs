//! `classify`: a device's architecture.

use std::fmt;

use accelkit::{Answer, output};
use anyhow::{Result, ensure};
use serde::Serialize;
use vulkan_target::{Device, Release, classify, cuda_target, parse_ids, rocm_target};

use crate::cli::{Cli, Identity};
use crate::load;

pub(crate) fn run(cli: &Cli, identity: &Identity) -> Result<Answer> {
    let device = match described(identity)? {
        Some(device) => {
            ensure!(
                cli.from.is_none() && cli.device.is_none(),
                "expected ids or a name, or else --from or --device, found both"
            );
            device
        }
        None => load::device(cli)?,
    };
    let class = classify(&device).inspect_err(|why| output::error(why));
    crate::print(cli, &Placement::new(&device, None))?;
    Ok(class.is_ok().into())
}

/// The device that the command line describes, if it describes one.
fn described(identity: &Identity) -> Result<Option<Device>> {
    let mut device = Device::default();
    if let Some(vendor) = &identity.vendor_id {
        let (vendor_id, device_id) = parse_ids(vendor, identity.device_id.as_deref())?;
        (device.vendor_id, device.device_id) = (Some(vendor_id), device_id);
    }
    if let Some(name) = &identity.name {
        device.record("deviceName", name.as_str())?;
    }
    Ok((identity.vendor_id.is_some() || identity.name.is_some()).then_some(device))
}

/// What a device is. It prints as the architecture alone.
#[derive(Serialize)]
pub(crate) struct Placement {
    pub(crate) architecture: String,
    pub(crate) evidence: Option<String>,
    pub(crate) rocm_target: Option<&'static str>,
    pub(crate) cuda_target: Option<&'static str>,
}

impl Placement {
    pub(crate) fn new(device: &Device, release: Option<Release>) -> Self {
        let class = classify(device).ok();
        Self {
            architecture: class.map_or("unknown".to_owned(), |it| it.architecture.to_string()),
            evidence: class.map(|class| class.evidence.to_string()),
            rocm_target: rocm_target(device, release),
            cuda_target: cuda_target(device, release),
        }
    }
}

impl fmt::Display for Placement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.architecture)
    }
}
