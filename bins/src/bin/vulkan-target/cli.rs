//! The command line.

use std::path::PathBuf;
use std::time::Duration;

use accelkit::output::Format;
use accelkit::units::parse_time_limit;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};
use iree_runner::Kernel;
use vulkan_target::{Mode, NarrowType, Os, Preset, Release, Selector};

/// From a Vulkan device to a target for IREE that is true for it
#[derive(Parser)]
#[command(
    name = "vulkan-target",
    version,
    after_help = "\
Exit codes: 0 answered or passed; 1 the answer is no (unknown device, no such target, an overclaim,
a failed kernel); 2 could not answer.

Examples:
  vulkan-target devices
  iree-compile model.mlir \"$(vulkan-target flags)\" -o model.vmfb
  iree-run-module --device=$(vulkan-target uri) --module=model.vmfb
  vulkan-target selftest
  vulkan-target flags --from vulkaninfo.txt --device amd --iree 3.11
  vulkan-target classify --name 'GeForce RTX 3090'"
)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,

    /// Read a saved report, not this machine's devices: vulkaninfo's text or JSON, a gpuinfo report
    /// or the output of `save` (- is standard input; at most 16 MiB)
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
  iree-compile model.mlir \"$(vulkan-target flags)\" -o model.vmfb
  vulkan-target flags --iree 3.11 --from vulkaninfo.txt
  vulkan-target flags --mode preset")]
    Flags(Target),

    /// Print the --device value that makes IREE's runtime select the chosen device
    #[command(after_help = "\
Examples:
  iree-run-module --device=$(vulkan-target uri) --module=model.vmfb
  vulkan-target uri --iree 3.11 --device nvidia")]
    Uri(Compiler),

    /// Describe the devices, or the one that --device picks, as JSON that --from reads back
    #[command(after_help = "\
Examples:
  vulkan-target save -o board.json
  adb shell cat /sdcard/vulkaninfo.txt | vulkan-target save --from - -o phone.json")]
    Save {
        /// Write to this file, not to standard output
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },

    /// List what one of IREE's presets claims and the chosen device lacks
    #[command(after_help = "\
Examples:
  vulkan-target audit ampere
  vulkan-target audit valhall4 --from phone.json")]
    Audit {
        /// A value of --iree-vulkan-target
        preset: Preset,
    },

    /// Print flags that are true for the chosen device of every report, and who limits them
    #[command(after_help = "\
Examples:
  iree-compile model.mlir \"$(vulkan-target common phones/*.json)\" -o model.vmfb
  vulkan-target common a.txt b.json --format json")]
    Common(Fleet),

    /// Compile and run small kernels with the installed IREE, and check their numbers
    #[command(after_help = "\
Examples:
  vulkan-target selftest
  vulkan-target selftest --target ampere --kernel row-sum --timeout 10s
  vulkan-target selftest --from phone.json --compile-only")]
    Selftest(Selftest),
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
    /// The kind of target
    #[arg(long, value_parser = modes(), default_value = "auto")]
    pub(crate) mode: Mode,

    #[command(flatten)]
    pub(crate) model: Model,

    #[command(flatten)]
    pub(crate) compiler: Compiler,

    /// The system that a legacy triple names, if not the device's own: linux, windows, macos or
    /// android
    #[arg(long)]
    pub(crate) os: Option<Os>,
}

#[derive(Args)]
pub(crate) struct Model {
    /// The model has no 8-bit integers or boolean tensors, so a target that gets them wrong will do
    #[arg(long)]
    no_i8: bool,
    /// The same for 16-bit integers and bf16
    #[arg(long)]
    no_i16: bool,
    /// The same for f16
    #[arg(long)]
    no_f16: bool,
    /// No matrix product in the model widens signed i8 or i16, other than a plain matmul of i8 into
    /// i32. IREE 3.14 gets those wrong
    #[arg(long)]
    no_widening: bool,
}

impl Model {
    pub(crate) fn unused(&self) -> Vec<NarrowType> {
        use NarrowType::*;
        let said = [
            (self.no_i8, I8),
            (self.no_i16, I16),
            (self.no_f16, F16),
            (self.no_widening, WidenedI8),
            (self.no_widening, WidenedI16),
        ];
        said.iter().filter(|it| it.0).map(|it| it.1).collect()
    }
}

#[derive(Args)]
pub(crate) struct Compiler {
    /// The release of IREE, such as 3.11 or 20240410.859 [default: that of the installed iree-compile,
    /// else 3.14]
    #[arg(long, value_name = "VERSION")]
    pub(crate) iree: Option<Release>,
}

#[derive(Args)]
pub(crate) struct Fleet {
    /// Saved reports, in any form that --from reads
    #[arg(value_name = "FILE", required_unless_present = "from")]
    pub(crate) files: Vec<PathBuf>,

    #[command(flatten)]
    pub(crate) model: Model,

    #[command(flatten)]
    pub(crate) compiler: Compiler,
}

#[derive(Args)]
pub(crate) struct Selftest {
    /// The kind of target to test
    #[arg(long, value_parser = modes(), default_value = "auto")]
    pub(crate) mode: Mode,

    /// Test this preset, triple or #hal.device.target attribute instead
    #[arg(long, visible_alias = "preset", conflicts_with = "mode")]
    pub(crate) target: Option<String>,

    /// Test only these: matmul-TYPE (f16, f32, f64, i8, i16, i32, i64), maximum-TYPE (f16, i8, i16),
    /// convolution, row-sum, row-sum-long, softmax, batch-matmul-i8, matmul-i8-i16, matmul-i16-i32
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub(crate) kernel: Vec<Kernel>,

    /// Only compile, as for a device that is not on this machine
    #[arg(long)]
    pub(crate) compile_only: bool,

    /// Run on this one of the machine's devices, which proves nothing about the target's own
    #[arg(long, value_name = "WHICH", conflicts_with = "compile_only")]
    pub(crate) run_on: Option<Selector>,

    /// How long each compilation and each run may take
    #[arg(long, value_name = "TIME", default_value = "60s", value_parser = parse_time_limit)]
    pub(crate) timeout: Duration,

    #[command(flatten)]
    pub(crate) model: Model,

    #[command(flatten)]
    pub(crate) compiler: Compiler,
}

fn modes() -> impl TypedValueParser<Value = Mode> {
    let auto =
        "Exact if the device's limits are known, else a conservative target for its architecture";
    let modes = [
        ("auto", auto),
        (
            "exact",
            "A target made of the device's own features and limits",
        ),
        ("preset", "IREE's named target for the device's family"),
        (
            "legacy",
            "The target triple that IREE took until August 2024",
        ),
    ];
    PossibleValuesParser::new(modes.map(|(name, help)| PossibleValue::new(name).help(help)))
        .try_map(|name| name.parse::<Mode>())
}
