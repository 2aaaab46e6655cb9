//! `perf-report diff`

use std::io::Read;
use std::path::{Path, PathBuf};

use accelkit::input::{self, Decoding};
use accelkit::perf::folder::MAX_REPORT_BYTES;
use accelkit::{Answer, output};
use anyhow::{Context, Result, bail, ensure};
use perf_report::{Comparison, Days, OpsDiff, OpsQuery, Profile, Run, Samples, Status};

use crate::load::{Kinds, Loader};
use crate::ops::Query;
use crate::results::{self, Results};
use crate::{file, show, values};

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

enum Side {
    Ops(Profile),
    Samples(Samples),
}

impl Diff {
    pub(crate) fn run(self, decoding: Decoding) -> Result<Answer> {
        let mut comparison = Comparison::default();
        (comparison.margin, comparison.significance) = (self.margin, self.significance);
        match (
            self.side(&self.old, decoding)?,
            self.side(&self.new, decoding)?,
        ) {
            (Side::Ops(old), Side::Ops(new)) => {
                let diff = comparison.profiles(&old, &new);
                self.format.print(&diff, OpsDiff::table)?;
                ensure!(
                    diff.status != Status::Invalid,
                    "expected kernel time in both files, found none in one or both"
                );
                Ok(Answer::from(diff.status != Status::Regression))
            }
            (Side::Samples(mut old), Side::Samples(new)) => {
                ensure!(
                    self.query.is_default(),
                    "--devices, --op, --from and --to are for profiler files"
                );
                if let Some(keys) = old.pair_with(&new) {
                    let [old, new] = keys.map(|key| key.to_string());
                    output::warn(format_args!("comparing {old:?} with {new:?}"));
                }
                let diff = comparison.samples(&old, &new);
                self.format.print(&diff, perf_report::Diff::table)?;
                show::answer(
                    diff.outcome(),
                    "expected valid results that both sides have",
                )
            }
            _ => bail!("expected two files of one kind, found only one profiler file"),
        }
    }

    /// Reads a file once, as it may be a pipe, and knows its kind by how it starts.
    fn side(&self, path: &Path, decoding: Decoding) -> Result<Side> {
        let results = Results {
            paths: vec![path.to_owned()],
            date: self.date.filter(|_| input::is_folder(path)),
        };
        if input::is_folder(path) {
            return self.samples(&results.read(Kinds::All, decoding)?);
        }
        let (start, stream) = file::peek(path, file::stream(path, decoding)?)?;
        if OpsQuery::recognises(&start) {
            return Ok(Side::Ops(self.query.read(path, stream)?));
        }
        let mut loader = Loader::new(None, Kinds::All, decoding);
        loader.text(path, &whole(path, stream)?)?;
        self.samples(&results.finish(loader)?)
    }

    fn samples(&self, run: &Run) -> Result<Side> {
        results::refuse_faults(run, "nothing was compared")?;
        run.failures().for_each(output::warn);
        Ok(Side::Samples(match self.all {
            true => Samples::all_of(run),
            false => run.into(),
        }))
    }
}

fn whole(path: &Path, stream: impl Read) -> Result<String> {
    let (name, mut bytes) = (input::name(path), Vec::new());
    stream
        .take(MAX_REPORT_BYTES + 1)
        .read_to_end(&mut bytes)
        .with_context(|| format!("cannot read {name}"))?;
    ensure!(
        bytes.len() as u64 <= MAX_REPORT_BYTES,
        "{name}: expected at most {MAX_REPORT_BYTES} bytes, found more"
    );
    Ok(Decoding::default().decode(path, &bytes)?.into_owned())
}
