//! Getting what the commands work on: devices, and the release of IREE.

use std::path::Path;

use accelkit::input::Source;
use accelkit::output;
use anyhow::{Context, Result, ensure};
use iree_runner::Iree;
use vulkan_target::{Choice, Device, Reason, Release, Selector, choose, parse_ids, read_report};

use crate::cli::{Cli, Compiler, Identity, Selftest};

/// A report of several GPUs with all their formats takes a few megabytes as UTF-16.
const MAX_REPORT_BYTES: u64 = 16 << 20;

pub(crate) fn report(path: &Path) -> Result<Vec<Device>> {
    let source = Source::read(path, MAX_REPORT_BYTES)?;
    read_report(&source.text).map_err(|error| source.error(&error, Some(error.span())).into())
}

pub(crate) fn devices(cli: &Cli) -> Result<Vec<Device>> {
    match &cli.from {
        Some(path) => report(path),
        None => Ok(vulkan_probe::probe()?),
    }
}

/// The device to answer for.
pub(crate) fn device(cli: &Cli) -> Result<Device> {
    pick(devices(cli)?, cli.device.as_ref())
}

/// The device that `identity` describes, or else the one to answer for.
pub(crate) fn identified(cli: &Cli, identity: &Identity) -> Result<Device> {
    if identity.vendor_id.is_none() && identity.name.is_none() {
        return device(cli);
    }
    let mut device = Device::default();
    if let Some(vendor) = &identity.vendor_id {
        let (vendor_id, device_id) = parse_ids(vendor, identity.device_id.as_deref())?;
        (device.vendor_id, device.device_id) = (Some(vendor_id), device_id);
    }
    if let Some(name) = &identity.name {
        device.record("deviceName", name.as_str())?;
    }
    let clash = "expected ids or a name, or else --from or --device, found both";
    ensure!(cli.from.is_none() && cli.device.is_none(), clash);
    Ok(device)
}

/// The device to run on. A saved report's own may be on another machine.
pub(crate) fn host(cli: &Cli, options: &Selftest, device: &Device) -> Result<Device> {
    if options.run_on.is_some() {
        return pick(vulkan_probe::probe()?, options.run_on.as_ref());
    } else if cli.from.is_none() {
        return Ok(device.clone());
    }
    let mut live = vulkan_probe::probe()?.into_iter();
    live.find(|it| it.is_same_as(device)).with_context(|| {
        format!(
            "{} is not on this machine; use --compile-only, or name another device with --run-on",
            device.name
        )
    })
}

/// Takes the best of `devices`. Where the choice was ours, a note names it.
pub(crate) fn pick(mut devices: Vec<Device>, selector: Option<&Selector>) -> Result<Device> {
    let Choice { index, reason, .. } = choose(&devices, selector)?;
    let device = devices.swap_remove(index);
    if !devices.is_empty() && reason != Reason::Selected {
        let name = &device.name;
        output::note(format_args!(
            "chose device {index}, {name}, because {reason}"
        ));
    }
    Ok(device)
}

/// The release that was named, or else the installed one, if there is one that says.
pub(crate) fn release(compiler: &Compiler) -> Option<Release> {
    compiler.iree.or_else(|| match Iree::installed().release() {
        Ok(release) => Some(release),
        Err(iree_runner::Error::NotInstalled { .. }) => None,
        Err(why) => {
            let newest = Release::NEWEST;
            output::warn(format_args!(
                "{why}; assuming {newest} (--iree names another)"
            ));
            None
        }
    })
}
