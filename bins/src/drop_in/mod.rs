//! What the two stand-ins for tt-metal's merge scripts share: their steps and their exit codes.

mod arguments;
mod environment;
mod files;
mod git;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use perf_report::upstream::{Check, Merge};
use perf_report::{Date, Schema};

use crate::{Answer, input, output};

pub use arguments::parse;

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
}

impl Job {
    /// Merges and checks. As with the scripts, every kind of failure is exit code 1.
    pub fn run(&self, check: impl FnOnce(&str) -> Check) -> ExitCode {
        let passed = self.steps(check).unwrap_or_else(|error| {
            output::error(format_args!("{error:#}"));
            false
        });
        crate::exit_code(Ok(Answer::from(passed)))
    }

    fn steps(&self, check: impl FnOnce(&str) -> Check) -> Result<bool> {
        let date = environment::date()?;
        let report = match &self.report {
            Some(path) => files::normalize(path),
            None => self.schema.report_name(date).into(),
        };
        let mode = self.mode.as_deref().map(files::normalize);
        let only = |step: &str| mode.as_deref() == Some(Path::new(step));

        let mut origins = Origins::default();
        if !only("CHECK") {
            origins = merge(self.schema, date, &report)?;
        }
        if only("REPORT") {
            return Ok(true);
        }
        let check = check(&input::read_utf8(&report, files::MAX_REPORT_BYTES)?);
        output::print(&check.stdout)?;
        explain(&check, &report, &origins);
        Ok(check.passed())
    }
}

/// The shard that each row of a report came from, if this run wrote it.
#[derive(Default)]
struct Origins {
    first_line: usize,
    shards: Vec<PathBuf>,
}

impl Origins {
    fn of(&self, line: usize) -> Option<&PathBuf> {
        self.shards.get(line.checked_sub(self.first_line)?)
    }
}

fn merge(schema: Schema, date: Date, report: &Path) -> Result<Origins> {
    let shards = files::shards(schema, date)?;
    let mut merge = Merge::new(schema, environment::revision()?);
    let first_line = merge.text().lines().count() + 1;
    if shards.is_empty() {
        let prefix = schema.shard_prefix();
        output::warn(format_args!(
            "expected shards named {prefix}*_{date}.csv in this folder, found none"
        ));
    }
    for shard in &shards {
        let name = shard.display();
        if shard == report {
            // The scripts have emptied it by the time they read it.
            merge.add("");
            output::warn(format_args!(
                "{name} is named as the report, so it is overwritten and not read as a shard"
            ));
        } else if merge
            .add(&input::read_utf8(shard, files::MAX_SHARD_BYTES)?)
            .is_empty()
        {
            output::warn(format_args!("{name}:2: expected a row, found nothing"));
        }
        anyhow::ensure!(
            merge.text().len() as u64 <= files::MAX_REPORT_BYTES,
            "{}: expected at most {} bytes, but the shards add up to more",
            report.display(),
            files::MAX_REPORT_BYTES
        );
    }
    output::write_file(report, merge.text().as_bytes())?;
    Ok(Origins { first_line, shards })
}

/// Tells standard error what failed, and where.
fn explain(check: &Check, report: &Path, origins: &Origins) {
    let report = report.display();
    let complain = |line: usize, message: String| match origins.of(line) {
        Some(shard) => output::error(format_args!(
            "{report}:{line}: {message} (from {}:2)",
            shard.display()
        )),
        None => output::error(format_args!("{report}:{line}: {message}")),
    };
    for failure in &check.failures {
        complain(failure.line, failure.to_string());
    }
    match &check.error {
        Some(error) => complain(error.line().unwrap_or(1), error.to_string()),
        None => output::note(format_args!(
            "{report}: {} checked, {} failed",
            check.rows,
            check.failures.chunk_by(|a, b| a.line == b.line).count()
        )),
    }
}
