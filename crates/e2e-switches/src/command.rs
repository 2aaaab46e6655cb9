//! The options as one clap command.

use clap::{Args, Command};

use crate::groups::checking::CheckingOptions;
use crate::groups::data::DataOptions;
use crate::groups::execution::ExecutionOptions;
use crate::groups::extras::ExtraOptions;
use crate::groups::files::FileOptions;
use crate::groups::machine::MachineOptions;
use crate::groups::selection::SelectionOptions;
use crate::groups::simulator::SimulatorOptions;
use crate::groups::timing::TimingOptions;

/// The 54 options of `ttk e2e`. Their names alone decide what an abbreviation means, so an option
/// that `ttk e2e` lacks belongs beside this struct, in [`command`], and never in it.
#[derive(Args, Clone, Debug, PartialEq, Eq)]
pub(crate) struct Options {
    #[command(flatten, next_help_heading = "Files")]
    pub(crate) files: FileOptions,
    #[command(flatten, next_help_heading = "Choosing cases")]
    pub(crate) selection: SelectionOptions,
    #[command(flatten, next_help_heading = "Legs and backend")]
    pub(crate) execution: ExecutionOptions,
    #[command(flatten, next_help_heading = "Checking")]
    pub(crate) checking: CheckingOptions,
    #[command(flatten, next_help_heading = "Dump and replay")]
    pub(crate) data: DataOptions,
    #[command(flatten, next_help_heading = "Timing")]
    pub(crate) timing: TimingOptions,
    #[command(flatten, next_help_heading = "Devices and workers")]
    pub(crate) machine: MachineOptions,
    #[command(flatten, next_help_heading = "Simulator (with --backend npusim)")]
    pub(crate) simulator: SimulatorOptions,
}

const ABOUT: &str = "\
The switches of an operator test run. A run reads a table of API calls, computes a reference (the
golden) for each, makes the call in up to four ways (the legs) and compares the results.";

const NOTES: &str = "\
A BOOL is true, yes, on or 1, or false, no, off or 0, in any letter case; a bare -c means true.
Lists are separated by commas. If an option is repeated, the last one counts. A long name may be
cut short while it fits only one option. Short options cannot be joined: write -c -d, not -cd.

Examples:
  -i cases.csv -c -d --backend cpu
  -i cases.xlsx --sheet conv --ti 0-9 --seed 7 -o conv.csv
  -i cases.csv --eager=false --aclgraph --super-kernel --core-limit 8,16
  -i cases.csv --no-prof --dump in,golden --manual-data-dirs saved";

/// Every option that is accepted.
pub(crate) fn command() -> Command {
    let extras = upstream().next_help_heading("Only in op-test (written in full)");
    let mut command = ExtraOptions::augment_args(extras)
        .about(ABOUT)
        .long_about(None)
        .override_usage("-i FILE [OPTIONS]")
        .after_help(NOTES)
        .term_width(0)
        .no_binary_name(true)
        .args_override_self(true);
    command.build();
    command
}

/// The options of `ttk e2e` alone, not yet built.
pub(crate) fn upstream() -> Command {
    Options::augment_args(Command::new("e2e"))
}
