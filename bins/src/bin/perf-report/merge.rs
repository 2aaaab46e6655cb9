//! `perf-report merge`

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use accelkit::{Answer, input, output};
use anyhow::{Result, ensure};
use perf_report::ShardName;
use perf_workflow::Workflow;

use crate::options::{Checkout, Results};
use crate::show;

/// Join shards and reports into one report, with columns matched by name
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  perf-report merge results/ -o report.csv
  perf-report merge job1.csv job2.csv -o all.csv")]
pub(crate) struct Merge {
    #[command(flatten)]
    results: Results,
    /// The report, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    checkout: Checkout,
}

impl Merge {
    pub(crate) fn run(self, workflow: &Workflow) -> Result<Answer> {
        let name = input::name(self.output.file_name().unwrap_or_default().as_ref());
        let clash = "expected a name for the report, found that of a shard";
        ensure!(!ShardName::fits(&name), "{name}: {clash}");
        let run = workflow.gather_to_merge(&self.results.paths, self.results.date)?;
        // The lines that could not be read would be gone.
        let mut inputs = run.faults().iter().map(|it| Path::new(&*it.origin.file));
        if let Err(error) = inputs.try_for_each(|it| output::keep_apart(it, &self.output)) {
            workflow.refuse_faults(&run, &format!("{error}; nothing was written"))?;
        }
        let marked = "the report marks what could not be read, and will not pass a check";
        let read = workflow.refuse_faults(&run, marked);
        // The process ends soon, so no time goes into freeing each row.
        let report = ManuallyDrop::new(run.merge(&workflow.revision(&self.checkout.resolve())));
        show::write(&self.output, &report.to_string())?;
        Ok(read.map(|()| Answer::Yes)?)
    }
}
