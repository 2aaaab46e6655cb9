//! `perf-report record`

use std::path::PathBuf;

use accelkit::{Answer, output};
use anyhow::Result;
use perf_workflow::Workflow;

use crate::options::{Checkout, Results};

/// Add a run to a history store
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  perf-report record results/ --history perf.db
  perf-report record benchmark.json target/criterion --history perf.db --commit 4f2a9c1")]
pub(crate) struct Record {
    #[command(flatten)]
    results: Results,
    /// The store, which is made if there is none
    #[arg(long, value_name = "DB")]
    history: PathBuf,
    #[command(flatten)]
    checkout: Checkout,
    /// The kind of machine that the results are from. Each has series of its own
    #[arg(long, value_name = "NAME", value_parser = crate::values::name)]
    machine: Option<String>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: output::Format,
}

impl Record {
    pub(crate) fn run(self, workflow: &Workflow) -> Result<Answer> {
        let run = workflow.gather(&self.results.paths, self.results.date)?;
        let checkout = self.checkout.resolve().on(self.machine.unwrap_or_default());
        let recorded = workflow.record(&run, &self.history, &checkout)?;
        match self.format {
            output::Format::Text => output::print_lines([recorded])?,
            output::Format::Json => output::print_json(&recorded)?,
        }
        workflow.refuse_faults(&run, "only what could be read was recorded")?;
        Ok(Answer::Yes)
    }
}
