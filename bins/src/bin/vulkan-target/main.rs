//! `vulkan-target`: from a Vulkan device to its architecture and the flags for IREE's compiler.

mod cli;
mod view;

use std::process::ExitCode;

use accelkit::input::Source;
use accelkit::output::{self, Format};
use accelkit::{Answer, exit_code};
use anyhow::{Result, ensure};
use clap::Parser;
use vulkan_target::{
    Choice, Device, Reason, choose, classify, legacy_flags, parse_ids, preset_flags, read_report,
};

use cli::{Cli, Command, Identity, Mode, Target};

/// A report of several GPUs with all their formats takes a few megabytes as UTF-16.
const MAX_REPORT_BYTES: u64 = 16 << 20;

fn main() -> ExitCode {
    let cli = Cli::parse();
    exit_code(match &cli.command {
        Command::Devices => devices(&cli),
        Command::Classify(identity) => architecture(&cli, identity),
        Command::Flags(target) => flags(&cli, target),
    })
}

fn devices(cli: &Cli) -> Result<Answer> {
    let (devices, choice) = load(cli)?;
    let listing = view::Listing::new(&devices, choice);
    match cli.format {
        Format::Text => output::print(listing)?,
        Format::Json => output::print_json(&listing)?,
    }
    Ok(Answer::Yes)
}

fn architecture(cli: &Cli, identity: &Identity) -> Result<Answer> {
    let device = match described(identity)? {
        Some(device) => {
            ensure!(
                cli.from.is_none() && cli.device.is_none(),
                "expected ids or a name, or else --from or --device, found both"
            );
            device
        }
        None => chosen(cli)?,
    };
    let class = classify(&device).inspect_err(|why| output::error(why)).ok();
    let placement = view::Placement::new(class);
    match cli.format {
        Format::Text => output::print_lines([placement.architecture])?,
        Format::Json => output::print_json(&placement)?,
    }
    Ok(class.is_some().into())
}

fn flags(cli: &Cli, target: &Target) -> Result<Answer> {
    let mut device = chosen(cli)?;
    device.os = target.os.or(device.os);
    let mode = target.mode.unwrap_or(Mode::Preset);
    let flags = match mode {
        Mode::Preset => preset_flags(&device, target.iree),
        Mode::Legacy => legacy_flags(&device, target.iree),
    };
    match &flags {
        Ok(flags) => flags.caveats.iter().for_each(output::warn),
        Err(why) => output::error(why),
    }
    let outcome = view::Outcome::new(&device, mode, &flags);
    match cli.format {
        Format::Text => output::print_lines(outcome.arguments)?,
        Format::Json => output::print_json(&outcome)?,
    }
    Ok(flags.is_ok().into())
}

fn load(cli: &Cli) -> Result<(Vec<Device>, Choice)> {
    let devices = match &cli.from {
        Some(path) => {
            let source = Source::read(path, MAX_REPORT_BYTES)?;
            read_report(&source.text).map_err(|error| source.error(&error, Some(error.span())))?
        }
        None => vulkan_probe::probe()?,
    };
    let choice = choose(&devices, cli.device.as_ref())?;
    Ok((devices, choice))
}

/// The device to answer for. Where the choice was ours, a note names it.
fn chosen(cli: &Cli) -> Result<Device> {
    let (mut devices, choice) = load(cli)?;
    let device = devices.swap_remove(choice.index);
    if !devices.is_empty() && choice.reason != Reason::Selected {
        let Choice { index, reason, .. } = choice;
        output::note(format_args!(
            "chose device {index}, {}, because {reason}",
            device.name
        ));
    }
    Ok(device)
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
