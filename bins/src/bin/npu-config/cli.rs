//! The command line.

use std::path::Path;

use accelkit::output::Format;
use accelkit::{input, units};
use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};
use npu_config::{ConfigFile, Optimise, Options, Profile};
use serde::Serialize;

/// Real files have a few kilobytes.
const MAX_FILE_BYTES: u64 = 1 << 20;
const MAX_FILES: usize = 16;

/// Arm Ethos-U setups: look them up, write build settings, and see how Vela reads an .ini
#[derive(Parser)]
#[command(
    name = "npu-config",
    version,
    after_help = "\
Examples:
  npu-config show H128
  vela model.tflite $(npu-config emit vela --accelerator-config ethos-u85-256)
  npu-config resolve --config board.ini --system-config Board --memory-mode Shared_Sram"
)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,

    /// How to print the result
    #[arg(long, global = true, value_enum, default_value_t, display_order = 100)]
    pub(crate) format: Format,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Print the accelerators, one a line
    #[command(after_help = "Examples:\n  npu-config list")]
    List,

    /// Describe an accelerator, and each tool's default setup for it
    #[command(after_help = "\
Examples:
  npu-config show ethos-u55-128
  npu-config show Z256 --profile kit --format json")]
    Show {
        /// Vela's name (ethos-u55-128) or the evaluation kit's (H128)
        name: String,

        /// Show this tool's setup only
        #[arg(long, ignore_case = true, value_parser = profile())]
        profile: Option<Profile>,
    },

    /// Write the settings of one setup for a compiler or a firmware build
    #[command(after_help = "\
Examples:
  npu-config emit vela --accelerator-config ethos-u85-256 --arena-cache-size 256K
  npu-config emit cmake --accelerator-config ethos-u85-256 --arena-cache-size 256K
  npu-config emit ini --profile kit > kit.ini
  npu-config emit vela --profile kit --config kit.ini --accelerator-config H128")]
    Emit {
        /// Whom to write for
        target: Target,

        /// Whose defaults fill in what is not given
        ///
        /// With any profile but vela, `emit vela` and `emit executorch` need --config.
        #[arg(long, default_value_t, ignore_case = true, value_parser = profile())]
        profile: Profile,

        #[command(flatten)]
        setup: SetupArgs,
    },

    /// Say whether Vela accepts a setup, what it reports, and what it compiles for
    ///
    /// The options mean exactly what they mean to Vela. Exits 1 if Vela would reject them.
    #[command(after_help = "\
Examples:
  npu-config resolve --accelerator-config ethos-u65-256
  npu-config resolve --config board.ini --system-config Board --memory-mode Shared_Sram")]
    Resolve(SetupArgs),
}

#[derive(Clone, Copy, ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Target {
    /// Vela's arguments, one a line, without the model
    Vela,
    /// CMake arguments for the ML Embedded Evaluation Kit, one a line
    Cmake,
    /// Lines for prj.conf
    Zephyr,
    /// Python that makes an EthosUCompileSpec
    Executorch,
    /// A file for --config; with no setup options, all of the profile's sections
    Ini,
}

#[derive(Args)]
#[command(next_help_heading = "Setup (Vela's own options)")]
pub(crate) struct SetupArgs {
    /// The NPU, such as ethos-u55-128
    #[arg(long, value_name = "NAME")]
    accelerator_config: Option<String>,

    /// An .ini file of at most 1 MiB, up to 16 times; Arm/vela.ini is built in
    #[arg(long, value_name = "FILE")]
    config: Vec<String>,

    /// The name of a System_Config section
    #[arg(long, value_name = "NAME")]
    system_config: Option<String>,

    /// The name of a Memory_Mode section
    #[arg(long, value_name = "NAME")]
    memory_mode: Option<String>,

    /// A cap on a dedicated cache, or a target for a shared arena, such as 393216 or 384K
    #[arg(long, value_name = "SIZE", allow_negative_numbers = true, value_parser = signed_size)]
    arena_cache_size: Option<i128>,

    /// Performance (the default) or Size
    #[arg(long, value_name = "STRATEGY")]
    optimise: Option<Optimise>,
}

impl SetupArgs {
    /// The options, with the files that they name.
    pub(crate) fn load(self) -> Result<Options> {
        let count = self.config.len();
        ensure!(
            count <= MAX_FILES,
            "expected at most {MAX_FILES} --config files, found {count}"
        );
        let files = self.config.iter().map(|path| ConfigFile::load(path, read));
        let mut options = Options::default();
        options.config = files.collect::<Result<_>>()?;
        options.accelerator = self.accelerator_config;
        options.system_config = self.system_config;
        options.memory_mode = self.memory_mode;
        options.arena_cache_size = self.arena_cache_size;
        options.optimise = self.optimise;
        Ok(options)
    }
}

/// A missing file is Vela's to reject, so it is no error here.
fn read(path: &str) -> Result<Option<Vec<u8>>> {
    let path = Path::new(path);
    path.exists()
        .then(|| input::read_bytes(path, MAX_FILE_BYTES))
        .transpose()
}

/// A negative size is Vela's to reject, too.
fn signed_size(text: &str) -> Result<i128, String> {
    text.parse()
        .or_else(|_| units::parse_size(text).map(i128::from))
}

fn profile() -> impl TypedValueParser<Value = Profile> {
    let names = Profile::ALL.iter().map(|profile| profile.name());
    PossibleValuesParser::new(names).try_map(|name| name.parse::<Profile>())
}
