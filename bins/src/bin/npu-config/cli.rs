//! The command line.

use accelkit::output::Format;
use accelkit::setup::{SetupArgs, one_of};
use clap::{Parser, Subcommand};
use npu_config::Profile;

use crate::advise::AdviseArgs;
use crate::compile::CompileArgs;
use crate::emit::EmitArgs;
use crate::fit::FitArgs;
use crate::inspect::InspectArgs;
use crate::lint::LintArgs;

/// Arm Ethos-U setups: find one that fits, write build settings, check Vela's .ini files, compile
#[derive(Parser)]
#[command(
    name = "npu-config",
    version,
    after_help = "\
Examples:
  npu-config fit model.tflite --sram 256K --flash 1M
  npu-config show H128
  vela model.tflite $(npu-config emit vela --accelerator-config ethos-u85-256)
  npu-config lint board.ini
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
        #[arg(long, ignore_case = true, value_parser = one_of(Profile::ALL))]
        profile: Option<Profile>,
    },

    /// Write the settings of one setup for a compiler or a firmware build
    #[command(after_help = "\
Examples:
  npu-config emit vela --accelerator-config ethos-u85-256 --arena-cache-size 256K
  npu-config emit cmake --accelerator-config ethos-u85-256 --arena-cache-size 256K
  npu-config emit zephyr --accelerator-config Z256 --cache-address 0x31000000 --part overlay
  npu-config emit tflm model_vela_H128.tflite --accelerator-config H128 -o model_settings.h
  npu-config emit ini --profile kit -o kit.ini
  npu-config emit vela --profile kit --config kit.ini --accelerator-config H128")]
    Emit(EmitArgs),

    /// Say whether Vela accepts a setup, what it reports, and what it compiles for
    ///
    /// The options mean exactly what they mean to Vela. Exits 1 if Vela would reject them.
    #[command(after_help = "\
Examples:
  npu-config resolve --accelerator-config ethos-u65-256
  npu-config resolve --config board.ini --system-config Board --memory-mode Shared_Sram")]
    Resolve(SetupArgs),

    /// Find what Vela would reject, drop, or read in two ways in .ini files, and repair it
    ///
    /// Exits 1 if there is a finding, or with --fix if one is left.
    #[command(after_help = "\
Examples:
  npu-config lint board.ini
  npu-config lint board.ini --accelerator-config ethos-u55-128 --fix
  npu-config lint board.ini --fix --accept port-width
  npu-config lint --together Arm/vela.ini board.ini")]
    Lint(LintArgs),

    /// Find the NPU, memory mode and arena size that fit a model into a budget
    ///
    /// With --latency the smallest NPU that meets every budget wins, and without it the fastest
    /// setup that fits. Setup options narrow the search. If Vela is installed, it confirms the
    /// winner. Exits 1 if nothing is sure to fit.
    #[command(after_help = "\
Examples:
  npu-config fit model.tflite --sram 256K --latency 5ms --cpu-time 100us
  npu-config fit model.tflite --sram 64K --board himax-we2 --svg sram.svg --estimate
  npu-config fit model.tflite --sram 64K --config board.ini --accelerator-config H128")]
    Fit(FitArgs),

    /// Say what to change in a model or its setup, and what each change saves
    #[command(after_help = "\
Examples:
  npu-config advise model.tflite --accelerator-config ethos-u55-128
  npu-config advise model.tflite --board himax-we2 --format json")]
    Advise(AdviseArgs),

    /// Say which NPU a compiled model is for and how much memory it needs, and check both
    ///
    /// Reads Vela's .tflite files and ExecuTorch's .pte files. Exits 1 if the model does not match
    /// the setup options or the sizes that are given.
    #[command(after_help = "\
Examples:
  npu-config inspect model_vela_H128.tflite
  npu-config inspect model_vela_H128.tflite --accelerator-config H128 --sram 96K")]
    Inspect(InspectArgs),

    /// Compile a model with Vela if anything has changed, and hold the result to a budget
    ///
    /// Exits 1, and writes nothing, if the model exceeds a budget or its arena size.
    #[command(after_help = "\
Examples:
  npu-config compile model.tflite --accelerator-config ethos-u55-128
  npu-config compile model.tflite --accelerator-config H128 --arena-cache-size 64K --flash 1M
  npu-config compile model.tflite --board himax-we2 --latency 5ms --cpu-time 100us")]
    Compile(CompileArgs),
}
