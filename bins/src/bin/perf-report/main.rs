//! `perf-report`: merge performance results, gate them, and find the commit that changed them.

mod amend;
mod check;
mod diff;
mod merge;
mod ops;
mod options;
mod propose;
mod record;
mod shard;
mod show;
mod trends;
mod values;

use std::process::ExitCode;

use accelkit::cli::Encoding;
use clap::{Parser, Subcommand};

const AFTER_HELP: &str = "\
Results are tt-metal's shards and reports, op-test's result CSV, Vela's summary CSV, the JSON of
`conv-cost model` or Google Benchmark, and criterion's folders or printed output.

Exit codes: 0 done or passed; 1 a regression, a missing model or an improvement on a fixed target;
2 bad input, or nothing to check.

Examples:
  perf-report check results/ --targets targets.toml      Gate a run
  perf-report ops ops_perf_results.csv --devices slowest Add up a profile
  perf-report diff old.csv new.csv                       See what changed
  perf-report record results/ --history perf.db          Keep a run
  perf-report changes perf.db                            Find the commits that moved a level
  perf-report html --history perf.db -o perf.html        Plot every series";

/// Merge performance results, gate them, and find the commit that changed them
#[derive(Parser)]
#[command(name = "perf-report", version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    encoding: Encoding,
}

#[derive(Subcommand)]
enum Command {
    Merge(merge::Merge),
    Check(check::Check),
    Ops(ops::Ops),
    Shard(shard::Shard),
    Diff(diff::Diff),
    Record(record::Record),
    Accept(amend::Accept),
    Forget(amend::Forget),
    Rename(amend::Rename),
    Propose(propose::Propose),
    Changes(trends::Changes),
    Html(trends::Html),
}

fn main() -> ExitCode {
    accelkit::cli::run(|Cli { command, encoding }| {
        let workflow = &accelkit::perf::workflow(encoding.decoding());
        match command {
            Command::Merge(command) => command.run(workflow),
            Command::Check(command) => command.run(workflow),
            Command::Ops(command) => command.run(workflow),
            Command::Shard(command) => command.run(workflow),
            Command::Diff(command) => command.run(workflow),
            Command::Record(command) => command.run(workflow),
            Command::Accept(command) => command.run(workflow),
            Command::Forget(command) => command.run(workflow),
            Command::Rename(command) => command.run(workflow),
            Command::Propose(command) => command.run(workflow),
            Command::Changes(command) => command.run(workflow),
            Command::Html(command) => command.run(workflow),
        }
    })
}
