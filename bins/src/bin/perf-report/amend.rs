//! `perf-report accept`, `forget` and `rename`

use std::path::PathBuf;

use accelkit::{Answer, output};
use anyhow::Result;
use perf_workflow::Workflow;

use crate::options::Runs;

/// Take a model's latest recorded level as its baseline
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  perf-report accept --history perf.db resnet50 bert")]
pub(crate) struct Accept {
    /// The models, by their whole names
    #[arg(required = true, value_name = "MODEL")]
    models: Vec<String>,
    /// The store
    #[arg(long, value_name = "DB")]
    history: PathBuf,
    #[command(flatten)]
    runs: Runs,
}

impl Accept {
    pub(crate) fn run(self, workflow: &Workflow) -> Result<Answer> {
        let accepted = workflow.accept(&self.history, &self.models, &self.runs.resolve())?;
        output::print_lines(accepted)?;
        Ok(Answer::Yes)
    }
}

/// Stop requiring a model, until it is recorded again
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  perf-report forget --history perf.db resnet50")]
pub(crate) struct Forget {
    /// The models, by their whole names
    #[arg(required = true, value_name = "MODEL")]
    models: Vec<String>,
    /// The store
    #[arg(long, value_name = "DB")]
    history: PathBuf,
    /// Only on this machine
    #[arg(long, value_name = "NAME")]
    machine: Option<String>,
}

impl Forget {
    pub(crate) fn run(self, workflow: &Workflow) -> Result<Answer> {
        workflow.forget(&self.history, &self.models, self.machine.as_deref())?;
        output::print_lines(self.models.iter().map(|it| format!("{it} is not required")))?;
        Ok(Answer::Yes)
    }
}

/// Carry a model's history over to its new name
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  perf-report rename --history perf.db resnet resnet50")]
pub(crate) struct Rename {
    /// The name in the store
    old: String,
    /// The name from now on
    new: String,
    /// The store
    #[arg(long, value_name = "DB")]
    history: PathBuf,
}

impl Rename {
    pub(crate) fn run(self, workflow: &Workflow) -> Result<Answer> {
        workflow.rename(&self.history, &self.old, &self.new)?;
        output::print_lines([format!("{} is now {}", self.old, self.new)])?;
        Ok(Answer::Yes)
    }
}
