//! `merge-perf-results`: a drop-in for tt-metal's `merge_perf_results.py`.

use std::ffi::OsString;
use std::process::ExitCode;

use accelkit::argparse;
use accelkit::perf::{DROP_IN_HELP, run_drop_in};
use clap::Parser;
use perf_report::Schema;
use perf_report::upstream::{Tolerance, parse_float};
use perf_workflow::DropIn;

const EXAMPLES: &str = "\
Examples:
  merge-perf-results                               Merge today's shards and check them
  merge-perf-results REPORT                        Only merge them
  merge-perf-results CHECK --upper-threshold 1.1   Check the report, allowing 10% more time";

/// Merge the perf_*_DATE.csv shards in this folder into Models_Perf_DATE.csv, and hold each model's
/// inference time to its expected time, as tt-metal's merge_perf_results.py does
#[derive(Parser)]
#[command(name = "merge-perf-results", after_help = format!("{DROP_IN_HELP}\n\n{EXAMPLES}"))]
struct Cli {
    /// REPORT only merges, CHECK only checks, and anything else does both
    mode: Option<OsString>,
    /// Fail a time above this multiple of the expected time
    #[arg(long, value_name = "F", value_parser = parse_float, default_value_t = Tolerance::default().upper)]
    upper_threshold: f64,
    /// Fail a time below this multiple of the expected time
    #[arg(long, value_name = "F", value_parser = parse_float, default_value_t = Tolerance::default().lower)]
    lower_threshold: f64,
}

fn main() -> ExitCode {
    let cli: Cli = argparse::parse();
    let tolerance = Tolerance {
        lower: cli.lower_threshold,
        upper: cli.upper_threshold,
    };
    run_drop_in(&DropIn {
        schema: Schema::EndToEnd,
        report: None,
        mode: cli.mode.map(Into::into),
        tolerance,
    })
}
