//! `perf-report propose`

use std::path::PathBuf;

use accelkit::{Answer, input, output};
use anyhow::{Result, ensure};
use perf_report::{Baseline, Targets};
use perf_workflow::Workflow;

use crate::options::Runs;
use crate::{show, values};

/// Write a targets file from the last runs in a history store
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  perf-report propose --history perf.db --last 10 -o targets.toml")]
pub(crate) struct Propose {
    /// The store
    #[arg(long, value_name = "DB")]
    history: PathBuf,
    /// How many of the latest runs to use
    #[arg(long, value_name = "N", value_parser = values::runs, default_value_t = Baseline::default().window)]
    last: usize,
    /// The least margin, for series with little noise
    #[arg(long, value_name = "F", value_parser = values::share, default_value_t = Baseline::default().margin)]
    margin: f64,
    /// The targets file, or - for standard output
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,
    #[command(flatten)]
    runs: Runs,
}

impl Propose {
    pub(crate) fn run(self, workflow: &Workflow) -> Result<Answer> {
        output::keep_apart(&self.history, &self.output)?;
        let mut baseline = Baseline::default();
        (baseline.window, baseline.margin) = (self.last, self.margin);
        let history = workflow.stored_history(&self.history, &self.runs.resolve())?;
        let targets = Targets::propose(&history, &baseline);
        ensure!(
            !targets.is_empty(),
            "{}: expected recorded runs, found none",
            input::name(&self.history)
        );
        show::write(&self.output, &targets.to_string())?;
        Ok(Answer::Yes)
    }
}
