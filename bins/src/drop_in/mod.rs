//! What the two stand-ins for tt-metal's merge scripts share: their steps and their exit codes.

mod arguments;
mod files;
mod second_opinion;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use perf_report::upstream::{Check, Merge, Tolerance, check_device, check_end_to_end};
use perf_report::{Date, Gate, Schema};

use crate::perf::environment;
use crate::perf::folder::{MAX_REPORT_BYTES, MAX_SHARD_BYTES};
use crate::{Answer, input, output};

pub use arguments::parse;
use second_opinion::SecondOpinion;

/// The part of `--help` that is the same for both tools.
pub const HELP: &str = "\
Environment:
  PERF_REPORT_DATE      The date of the shards, as YYYY_MM_DD [default: today]
  TT_METAL_TESTED_SHA   The commit, outside a git repository
  GITHUB_REF_NAME       The branch, failing both
  GITHUB_SHA            The commit, failing both

Exit codes: 0 passed; 1 too slow, too fast or bad input; 2 bad arguments.";

/// One run of a drop-in.
#[derive(Clone, Debug)]
pub struct Job {
    /// The kind of shard and report.
    pub schema: Schema,
    /// The report, if not the schema's own for the day.
    pub report: Option<PathBuf>,
    /// `REPORT` to merge only, `CHECK` to check only, and anything else for both.
    pub mode: Option<PathBuf>,
    /// What an end-to-end time is held to.
    pub tolerance: Tolerance,
}

impl Job {
    /// Merges and checks. As with the scripts, every kind of failure is exit code 1.
    pub fn run(&self) -> ExitCode {
        let passed = self.steps().unwrap_or_else(|error| {
            output::error(format_args!("{error:#}"));
            false
        });
        crate::exit_code(Ok(Answer::from(passed)))
    }

    fn steps(&self) -> Result<bool> {
        let date = environment::date()?;
        let report = match &self.report {
            Some(path) => files::normalize(path),
            None => self.schema.report_name(date).into(),
        };
        let mode = self.mode.as_deref().map(files::normalize);
        let only = |step: &str| mode.as_deref() == Some(Path::new(step));
        if report == Path::new("REPORT") || report == Path::new("CHECK") {
            output::warn(format_args!(
                "{} is taken as the report's name, not as the mode",
                report.display()
            ));
        }

        let mut opinion = SecondOpinion::new(self.schema, date);
        let (text, shards) = if only("CHECK") {
            let text = input::read_utf8(&report, MAX_REPORT_BYTES)?;
            opinion.report(&report.to_string_lossy(), &text);
            (text, None)
        } else {
            let (text, shards) = merge(self.schema, date, &report, &mut opinion)?;
            opinion.look_beyond(&shards);
            (text, Some(shards))
        };
        let check = self.check(&text);
        if !only("REPORT") {
            output::print_raw(&check.stdout)?;
            explain(&check, &report, shards.as_ref());
        }
        // A later CHECK sees only the report, so REPORT gives the warnings too.
        opinion.warn(&self.gate(), &check, shards.as_ref());
        Ok(only("REPORT") || check.passed())
    }

    fn check(&self, report: &str) -> Check {
        match self.schema {
            Schema::EndToEnd => check_end_to_end(report, self.tolerance),
            _ => check_device(report),
        }
    }

    fn gate(&self) -> Gate {
        let mut gate = Gate::default();
        (gate.expected_lower, gate.expected_upper) = (self.tolerance.lower, self.tolerance.upper);
        gate
    }
}

/// The name of the shard behind each line of a report.
type Shards = BTreeMap<usize, String>;

/// Writes the report, and gives its text.
fn merge(
    schema: Schema,
    date: Date,
    report: &Path,
    opinion: &mut SecondOpinion,
) -> Result<(String, Shards)> {
    let paths = files::shards(schema, date)?;
    let mut merge = Merge::new(schema, environment::revision()?);
    let first_line = merge.text().lines().count() + 1;
    if paths.is_empty() {
        let prefix = schema.shard_prefix();
        output::warn(format_args!(
            "expected shards named {prefix}*_{date}.csv in this folder, found none"
        ));
    }
    let names: Vec<_> = paths
        .iter()
        .map(|path| path.to_string_lossy().into_owned())
        .collect();
    for (path, name) in paths.iter().zip(&names) {
        if path == report {
            // The scripts have emptied it by the time they read it.
            merge.add("");
            output::warn(format_args!(
                "{name} is named as the report, so it is overwritten and not read as a shard"
            ));
            continue;
        }
        let text = input::read_utf8(path, MAX_SHARD_BYTES)?;
        if merge.add(&text).is_empty() {
            output::warn(format_args!("{name}:2: expected a row, found nothing"));
        }
        opinion.shard(name, &text);
        anyhow::ensure!(
            merge.text().len() as u64 <= MAX_REPORT_BYTES,
            "{}: expected at most {MAX_REPORT_BYTES} bytes, but the shards add up to more",
            report.display(),
        );
    }
    output::write_file(report, merge.text().as_bytes())?;
    Ok((merge.text().to_owned(), (first_line..).zip(names).collect()))
}

/// Tells standard error what failed, and where.
fn explain(check: &Check, report: &Path, shards: Option<&Shards>) {
    let report = report.display();
    let complain = |line: usize, message: String| match shards.and_then(|shards| shards.get(&line))
    {
        Some(shard) => output::error(format_args!("{report}:{line}: {message} (from {shard}:2)")),
        None => output::error(format_args!("{report}:{line}: {message}")),
    };
    for failure in &check.failures {
        complain(failure.line, failure.to_string());
    }
    match &check.error {
        Some(error) => complain(error.line().unwrap_or(1), error.to_string()),
        None => output::note(format_args!(
            "{report}: {} checked, {} failed",
            check.lines.len(),
            check.failures.chunk_by(|a, b| a.line == b.line).count()
        )),
    }
}
