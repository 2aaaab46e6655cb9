//! `perf-report merge`

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use accelkit::input::Decoding;
use accelkit::{Answer, output};
use anyhow::{Result, ensure};
use perf_report::ShardName;

use crate::checkout::Checkout;
use crate::load::Kinds;
use crate::results::{self, Results};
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
    pub(crate) fn run(self, decoding: Decoding) -> Result<Answer> {
        let name = self
            .output
            .file_name()
            .unwrap_or_default()
            .to_string_lossy();
        ensure!(
            !ShardName::fits(&name),
            "{name}: expected a name for the report, found that of a shard"
        );
        let run = self.results.read(Kinds::TtMetal, decoding)?;
        run.duplicates().iter().for_each(output::warn);
        results::refuse_empty(&run, run.rows().len() == 0)?;
        // The lines that could not be read would be gone.
        let mut inputs = run.faults().iter().map(|it| Path::new(&*it.origin.file));
        if let Err(error) = inputs.try_for_each(|it| output::keep_apart(it, &self.output)) {
            results::refuse_faults(&run, &format!("{error}; nothing was written"))?;
        }
        let read = results::refuse_faults(
            &run,
            "the report marks what could not be read, and will not pass a check",
        );
        // The process ends soon, so no time goes into freeing each row.
        let report = ManuallyDrop::new(run.merge(&self.checkout.revision()));
        show::write(&self.output, &report.to_string())?;
        read.map(|()| Answer::Yes)
    }
}
