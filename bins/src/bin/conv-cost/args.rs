//! The command line.

use std::path::PathBuf;

use accelkit::output::Format;
use clap::{Args, Parser, Subcommand};
use conv_cost::{Pass, Rule, Scope};

/// Find where a convolution's cycles and memory go on the Graphcore IPU
#[derive(Parser)]
#[command(
    name = "conv-cost",
    version,
    after_help = "\
Examples:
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
    /// Compare the planner's estimates with a profile, stage by stage
    #[command(after_help = "\
Examples:
  conv-cost compare profile-dir --pass fwd
  conv-cost compare profile-dir --pass wu --all-tiles --all-splits --format json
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
