//! The command line.

use std::path::PathBuf;

use accelkit::output::Format;
use clap::{Args, Parser, Subcommand, ValueEnum};
use vulkan_target::{Os, Release, Selector};

/// From a Vulkan device to its architecture and the flags for IREE's compiler
#[derive(Parser)]
#[command(
    name = "vulkan-target",
    version,
    after_help = "\
Exit codes: 0 answered; 1 the device is unknown or has no such target; 2 could not answer.

Examples:
  vulkan-target devices
  iree-compile model.mlir $(vulkan-target flags --mode preset) -o model.vmfb
  vulkan-target flags --from vulkaninfo.txt --device amd --iree 3.11
  vulkan-target classify --name 'GeForce RTX 3090'"
)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,

    /// Read saved vulkaninfo text or DevSim JSON (- is standard input; at most 16 MiB), not this
    /// machine's devices
    #[arg(long, global = true, value_name = "FILE", help_heading = COMMON)]
    pub(crate) from: Option<PathBuf>,

    /// Choose the device by index, UUID, vendor or part of its name
    #[arg(long, global = true, value_name = "WHICH", help_heading = COMMON)]
    pub(crate) device: Option<Selector>,

    /// How to print the result
    #[arg(long, global = true, value_enum, default_value_t, help_heading = COMMON)]
    pub(crate) format: Format,
}

const COMMON: &str = "Common options";

#[derive(Subcommand)]
pub(crate) enum Command {
    /// List the devices, and say which is chosen and why
    #[command(after_help = "\
Examples:
  vulkan-target devices
  ssh lab vulkaninfo | vulkan-target devices --from - --format json")]
    Devices,

    /// Print the architecture of the chosen device, or of one given by ids or name
    #[command(after_help = "\
Examples:
  vulkan-target classify
  vulkan-target classify --vendor-id 0x1002 --device-id 0x744c
  vulkan-target classify --name 'Mali-G715'")]
    Classify(Identity),

    /// Print what iree-compile needs to target the chosen device, one argument a line
    #[command(after_help = "\
Examples:
  iree-compile model.mlir $(vulkan-target flags --mode preset) -o model.vmfb
  vulkan-target flags --iree 3.11 --from vulkaninfo.txt
  vulkan-target flags --mode legacy")]
    Flags(Target),
}

#[derive(Args)]
pub(crate) struct Identity {
    /// Vulkan's vendorID, such as 0x10de
    #[arg(long, value_name = "ID")]
    pub(crate) vendor_id: Option<String>,

    /// Vulkan's deviceID, such as 0x2204
    #[arg(long, value_name = "ID", requires = "vendor_id")]
    pub(crate) device_id: Option<String>,

    /// Vulkan's deviceName
    #[arg(long)]
    pub(crate) name: Option<String>,
}

#[derive(Args)]
pub(crate) struct Target {
    /// The kind of target. Left out, it is the best that this version can give, now a preset; name
    /// one if you depend on the form of the flags
    #[arg(long, value_enum)]
    pub(crate) mode: Option<Mode>,

    /// The release of iree-compile, such as 3.11 or 20240410.859. Left out, presets are for 3.14
    #[arg(long, value_name = "VERSION")]
    pub(crate) iree: Option<Release>,

    /// The system that a legacy triple names, if not the device's own: linux, windows, macos or
    /// android
    #[arg(long)]
    pub(crate) os: Option<Os>,
}

#[derive(Clone, Copy, ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Mode {
    /// IREE's named target for the device's family
    Preset,
    /// The target triple that IREE took until August 2024
    Legacy,
}
