//! `merge-device-perf-results`: a drop-in for tt-metal's `merge_device_perf_results.py`.

use std::ffi::OsString;
use std::process::ExitCode;

use accelkit::argparse;
use accelkit::perf::{DROP_IN_HELP, run_drop_in};
use clap::Parser;
use perf_report::Schema;
use perf_report::upstream::Tolerance;
use perf_workflow::DropIn;

const EXAMPLES: &str = "\
Examples:
  merge-device-perf-results                       Merge today's shards and check them
  merge-device-perf-results Ops_Perf.csv REPORT   Merge them into Ops_Perf.csv
  merge-device-perf-results Ops_Perf.csv CHECK    Check that report";

/// Merge the device_perf_*_DATE.csv shards in this folder, and hold each model's kernel samples a
/// second between its thresholds, as tt-metal's merge_device_perf_results.py does
#[derive(Parser)]
#[command(name = "merge-device-perf-results", after_help = format!("{DROP_IN_HELP}\n\n{EXAMPLES}"))]
struct Cli {
    /// The report [default: Models_Device_Perf_DATE.csv]
    output_filename: Option<OsString>,
    /// REPORT only merges, CHECK only checks, and anything else does both
    mode: Option<OsString>,
}

fn main() -> ExitCode {
    let cli: Cli = argparse::parse();
    run_drop_in(&DropIn {
        schema: Schema::Device,
        report: cli.output_filename.map(Into::into),
        mode: cli.mode.map(Into::into),
        tolerance: Tolerance::default(),
    })
}
