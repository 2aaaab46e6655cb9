//! The command line.

use std::path::PathBuf;

use accelkit::cli::Encoding;
use accelkit::output::Format;
use clap::{Args, Parser, Subcommand};
use conv_cost::{Pass, Rule, Scope};

use crate::estimate::EstimateArgs;
use crate::model::ModelArgs;

/// Find where a convolution's cycles and memory go, on Arm Ethos-U and the Graphcore IPU
#[derive(Parser)]
#[command(
    name = "conv-cost",
    version,
    after_help = "\
Examples:
  conv-cost estimate --target ethos-u55-128 --field 56,56 --input-channels 32 --output-channels 64
  conv-cost model model.tflite --accelerator-config ethos-u85-256
  conv-cost compare profile-dir --pass fwd
  conv-cost trace simulator.trace --all-splits"
)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
    /// How to print the result
    #[arg(long, global = true, value_enum, default_value_t)]
    pub(crate) format: Format,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Estimate one layer, and explain where its cycles go
    #[command(after_help = "\
Examples:
  conv-cost estimate --target ethos-u55-128 --field 56,56 --kernel-size 3 --padding same \\
      --input-channels 32 --output-channels 64
  conv-cost estimate --target ethos-u85-256 --position middle layer.json
  conv-cost estimate --target ipu2 --field 14,14 --input-channels 64 --output-channels 64 \\
      --pass fwd --memory-limit 64K --front
  conv-cost estimate --target roofline --macs-per-cycle 512 --bytes-per-cycle 16 layer.json")]
    Estimate(Box<EstimateArgs>),
    /// Estimate every layer of a .tflite or .tosa model on an Ethos-U, and its peak SRAM
    #[command(after_help = "\
Examples:
  conv-cost model model.tflite --accelerator-config ethos-u55-128
  conv-cost model model.tflite --accelerator-config Z256 --memory-mode Sram_Only --svg layers.svg
  conv-cost model model.tflite --board himax-we2
  conv-cost model block.tosa --arena-cache-size 256K --save-schedule schedule.json")]
    Model(ModelArgs),
    /// Print a table of layers with the column estimated_cycles added
    #[command(after_help = "\
Examples:
  conv-cost batch ipu-layers.csv -o estimated.csv
  conv-cost batch ethos-u-layers.csv --config Arm/vela.ini --config board.ini")]
    Batch(Batch),
    /// Compare the planner's estimates with a profile, stage by stage
    #[command(after_help = "\
Examples:
  conv-cost compare profile-dir --pass fwd
  conv-cost compare profile-dir --pass fwd --all-tiles --all-splits --format json
  conv-cost compare profile-dir --pass fwd --rule AddTo=addInPlace --verbose --print-vars")]
    Compare(Compare),
    /// Break a simulator trace down by context and by loop
    #[command(after_help = "\
Examples:
  conv-cost trace simulator.trace
  conv-cost trace simulator.trace --all-tiles --all-splits --format json
  zcat simulator.trace.gz | conv-cost trace - --tile-limit 4 --strict")]
    Trace(Trace),
}

#[derive(Args)]
pub(crate) struct Batch {
    /// A table of at most 64 MiB, or - for standard input
    #[arg(value_name = "TABLE.csv")]
    pub(crate) file: PathBuf,
    /// Write the table with its estimates to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    pub(crate) output: Option<PathBuf>,
    /// An .ini file with the Ethos-U sections that the table names; Arm's are built in
    #[arg(long, value_name = "FILE")]
    pub(crate) config: Vec<String>,
    #[command(flatten)]
    pub(crate) encoding: Encoding,
}

#[derive(Args)]
pub(crate) struct Compare {
    /// A folder that holds profile.json and <PASS>-plan-estimates.txt
    pub(crate) dir: PathBuf,
    /// The pass to compare: fwd, bwd or wu
    #[arg(long)]
    pub(crate) pass: Pass,
    #[command(flatten)]
    pub(crate) scope: ScopeFlags,
    /// Count programs whose name contains TEXT for STAGE, or for a second stage when outside the
    /// serial loop; repeats, and is tried before other rules
    #[arg(long, value_name = "TEXT=STAGE[,STAGE]")]
    pub(crate) rule: Vec<Rule>,
    /// A file of such rules, one a line, tried before the standard ones
    #[arg(long, value_name = "FILE")]
    pub(crate) rules: Option<PathBuf>,
    /// Show both tables with every row, and the work-lists' bytes
    #[arg(short, long)]
    pub(crate) verbose: bool,
    /// List each program's variables and what they count for
    #[arg(long)]
    pub(crate) print_vars: bool,
}

#[derive(Args)]
pub(crate) struct Trace {
    /// The simulator's output, or - for standard input
    pub(crate) file: PathBuf,
    #[command(flatten)]
    pub(crate) scope: ScopeFlags,
    /// Read only tiles 0 to N - 1
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub(crate) tile_limit: Option<u32>,
    /// Fail on a line that cannot be read, instead of skipping it with a warning
    #[arg(long)]
    pub(crate) strict: bool,
}

#[derive(Args, Clone, Copy)]
pub(crate) struct ScopeFlags {
    /// Add all tiles up, instead of reporting the slowest
    #[arg(long)]
    all_tiles: bool,
    /// Cover all serial splits, instead of one
    #[arg(long)]
    all_splits: bool,
}

impl From<ScopeFlags> for Scope {
    fn from(flags: ScopeFlags) -> Self {
        Self {
            all_tiles: flags.all_tiles,
            all_splits: flags.all_splits,
        }
    }
}
