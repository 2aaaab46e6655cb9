//! Choosing runs from a history store.

use std::fs;
use std::path::Path;

use accelkit::{input, output};
use anyhow::{Context, Result, ensure};
use perf_history::{Selection, Store};
use perf_report::History;

/// SQLite cannot work on a stream.
pub(crate) fn refuse_stream(path: &Path) -> Result<()> {
    ensure!(
        !input::is_stdin(path),
        "expected a file for the history store, found -"
    );
    Ok(())
}

/// Which runs of a store to read.
#[derive(clap::Args)]
pub(crate) struct Runs {
    /// Read only the store's runs on this branch
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    /// Read only the store's runs from this commit on
    #[arg(long, value_name = "COMMIT")]
    since: Option<String>,
}

impl Runs {
    pub(crate) fn read(&self, path: &Path) -> Result<History> {
        refuse_stream(path)?;
        let mut selection = Selection::default();
        (selection.branch, selection.since) = (self.branch.clone(), self.since.clone());
        fs::metadata(path).with_context(|| format!("cannot read {}", path.display()))?;
        let read =
            Store::open(path).and_then(|store| Ok((store.history(&selection)?, store.branches()?)));
        let (history, branches) = read.with_context(|| path.display().to_string())?;
        if self.branch.is_none() && branches.len() > 1 {
            output::warn(format_args!(
                "the runs of {} branches are read as one history; choose with --branch",
                branches.len()
            ));
        }
        Ok(history)
    }

    /// Refuses any choice, for where there is no store to choose from.
    pub(crate) fn refuse(&self) -> Result<()> {
        ensure!(
            self.branch.is_none() && self.since.is_none(),
            "--branch and --since need a history store"
        );
        Ok(())
    }
}
