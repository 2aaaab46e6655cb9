//! The paths of one run's results, and what is said about them.

use std::path::PathBuf;

use accelkit::input::Decoding;
use accelkit::output;
use accelkit::perf::environment;
use anyhow::{Result, anyhow, bail, ensure};
use itertools::Itertools;
use perf_report::{Days, Run};

use crate::load::{Kinds, Loader};
use crate::values;

/// The results of one run.
#[derive(clap::Args)]
pub(crate) struct Results {
    /// Files of results, folders to search for them, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    pub(crate) paths: Vec<PathBuf>,
    /// Read only the shards of this day: YYYY_MM_DD, FIRST..LAST or today
    #[arg(long, value_name = "DAYS", value_parser = values::days)]
    pub(crate) date: Option<Days>,
}

impl Results {
    pub(crate) fn read(&self, kinds: Kinds, decoding: Decoding) -> Result<Run> {
        let mut loader = Loader::new(self.date, kinds, decoding);
        loader.paths(&self.paths);
        self.finish(loader)
    }

    /// The run that `loader` has read. It says which days that is of.
    pub(crate) fn finish(&self, loader: Loader) -> Result<Run> {
        let run = loader
            .intake
            .finish()
            .map_err(|error| anyhow!("{error}; choose with --date DAY or --date FIRST..LAST"))?;
        if let Some(fault) = run.faults().last().filter(|_| run.is_cut_short()) {
            bail!("{fault}");
        }
        if let Some(last) = run.last_date() {
            let age = environment::today()?.days_since(last);
            let age = if age > 1 && self.date.is_none() {
                format!(", {age} days ago")
            } else {
                String::new()
            };
            output::note(format_args!(
                "read the shards of {}{age}",
                run.dates().join(" and ")
            ));
        }
        run.warnings().iter().for_each(output::warn);
        Ok(run)
    }
}

/// Names each fault of `run`, and is an error if there is one.
pub(crate) fn refuse_faults(run: &Run, consequence: &str) -> Result<()> {
    run.faults().iter().for_each(output::error);
    ensure!(run.faults().is_empty(), "{consequence}");
    Ok(())
}

/// An error if `run` `is_empty` of what is to be written.
pub(crate) fn refuse_empty(run: &Run, is_empty: bool) -> Result<()> {
    const NONE: &str = "expected results, found none; nothing was written";
    if is_empty {
        refuse_faults(run, NONE)?;
        bail!(NONE);
    }
    Ok(())
}
