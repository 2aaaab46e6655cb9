//! `perf-report diff`

use std::io::Read;
use std::path::{Path, PathBuf};

use accelkit::input::{self, Decoding, Source};
use accelkit::perf::folder::MAX_REPORT_BYTES;
use accelkit::{Answer, output};
use anyhow::{Context, Result, bail, ensure};
use perf_report::{Comparison, Days, Intake, OpsDiff, OpsQuery, Profile, Run, Samples, Status};

use crate::load::{self, Results};
use crate::ops::Query;
use crate::{show, values};

/// Compare two reports, two profiler files or two Google Benchmark files
#[derive(clap::Args)]
#[command(after_help = "\
Exits with 1 if something got worse or is missing.

Examples:
  perf-report diff yesterday.csv today.csv
  perf-report diff ops_before.csv ops_after.csv --devices slowest
  perf-report diff before.json after.json")]
pub(crate) struct Diff {
    /// The earlier file, or a folder of shards
    old: PathBuf,
    /// The later one
    new: PathBuf,
    /// The least change that counts, as a share of the old value
    #[arg(long, value_name = "F", value_parser = values::share, default_value_t = Comparison::default().margin)]
    margin: f64,
    /// With repetitions, the p below which a change is believed
    #[arg(long, value_name = "P", value_parser = values::share, default_value_t = Comparison::default().significance)]
    significance: f64,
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
            (Side::Samples(old), Side::Samples(new)) => {
                ensure!(
                    self.query.is_default(),
                    "--devices, --op, --from and --to are for profiler files"
                );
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
        if path.is_dir() {
            return samples(
                &Results {
                    paths: vec![path.to_owned()],
                    date: self.date,
                }
                .read(decoding)?,
            );
        }
        let (start, stream) = load::peek(path, load::stream(path, decoding)?)?;
        if OpsQuery::recognises(&start) {
            return Ok(Side::Ops(self.query.read(path, stream)?));
        }
        let source = whole(path, stream)?;
        if source.text.trim_start().starts_with('{') {
            let samples = Samples::from_google_benchmark(&source.text);
            return Ok(Side::Samples(
                samples.map_err(|error| source.error(&error, error.span()))?,
            ));
        }
        let mut intake = Intake::new(None);
        intake.read(&source.name, &source.text);
        let run = intake.finish()?;
        run.warnings().iter().for_each(output::warn);
        samples(&run)
    }
}

fn samples(run: &Run) -> Result<Side> {
    load::refuse_faults(run, "nothing was compared")?;
    Ok(Side::Samples(run.into()))
}

fn whole(path: &Path, stream: impl Read) -> Result<Source> {
    let (name, mut bytes) = (input::name(path), Vec::new());
    stream
        .take(MAX_REPORT_BYTES + 1)
        .read_to_end(&mut bytes)
        .with_context(|| format!("cannot read {name}"))?;
    ensure!(
        bytes.len() as u64 <= MAX_REPORT_BYTES,
        "{name}: expected at most {MAX_REPORT_BYTES} bytes, found more"
    );
    let text = Decoding::default().decode(path, &bytes)?.into_owned();
    Ok(Source { name, text })
}
