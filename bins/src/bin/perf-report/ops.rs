//! `perf-report ops`

use std::path::PathBuf;

use accelkit::Answer;
use anyhow::Result;
use perf_workflow::Workflow;

use crate::options::Query;
use crate::show;

/// Add up the ops in a profiler file
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  perf-report ops ops_perf_results.csv --from start --to stop
  perf-report ops ops_perf_results.csv.gz --devices slowest --format json")]
pub(crate) struct Ops {
    /// An ops_perf_results or cpp_device_perf_report CSV file, plain or gzipped
    file: PathBuf,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: show::Format,
    #[command(flatten)]
    query: Query,
}

impl Ops {
    pub(crate) fn run(self, workflow: &Workflow) -> Result<Answer> {
        let profile = workflow.profile(&self.file, &self.query.resolve())?;
        self.format.print(profile, |it| it.table())?;
        Ok(Answer::Yes)
    }
}
