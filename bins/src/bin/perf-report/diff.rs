//! `perf-report diff`

use std::path::PathBuf;

use accelkit::Answer;
use anyhow::{Result, anyhow};
use perf_report::{Comparison, Days, Status};
use perf_workflow::{Compared, DiffOptions, Workflow};

use crate::options::Query;
use crate::{show, values};

/// Compare two runs, or two profiler files
#[derive(clap::Args)]
#[command(after_help = "\
Exits with 1 if something got worse or is missing.

Examples:
  perf-report diff yesterday.csv today.csv
  perf-report diff ops_before.csv ops_after.csv --devices slowest
  perf-report diff before.json after.json --all")]
pub(crate) struct Diff {
    /// The earlier file, or a folder of results
    old: PathBuf,
    /// The later one
    new: PathBuf,
    /// The least change that counts, as a share of the old value
    #[arg(long, value_name = "F", value_parser = values::share, default_value_t = Comparison::default().margin)]
    margin: f64,
    /// With repetitions, the p below which a change is believed
    #[arg(long, value_name = "P", value_parser = values::share, default_value_t = Comparison::default().significance)]
    significance: f64,
    /// Compare every metric, and not only the main ones
    #[arg(long)]
    all: bool,
    /// In folders, read only the shards of these days: YYYY_MM_DD or FIRST..LAST
    #[arg(long, value_name = "DAYS", value_parser = values::days)]
    date: Option<Days>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: show::Format,
    #[command(flatten)]
    query: Query,
}

impl Diff {
    pub(crate) fn run(self, workflow: &Workflow) -> Result<Answer> {
        let mut options = DiffOptions::default();
        options.comparison.margin = self.margin;
        options.comparison.significance = self.significance;
        (options.all_metrics, options.days) = (self.all, self.date);
        options.query = self.query.resolve();
        match workflow.diff(&self.old, &self.new, &options)? {
            Compared::Runs(diff) => {
                let outcome = diff.outcome();
                self.format.print(diff, |it| it.into_table())?;
                show::answer(outcome, "expected valid results that both sides have")
            }
            Compared::Profiles(diff) => {
                self.format.print(&diff, |it| it.table())?;
                diff.fault().map_or(Ok(()), |fault| Err(anyhow!(fault)))?;
                Ok(Answer::from(diff.status != Status::Regression))
            }
        }
    }
}
