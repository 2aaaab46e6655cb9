//! The steps of the two stand-ins for tt-metal's merge scripts.

mod files;
mod second_opinion;

use std::io::ErrorKind::BrokenPipe;
use std::path::{Path, PathBuf};

use input_file::{name, read_utf8};
use perf_report::upstream::{Check, Merge, Tolerance, check_device, check_end_to_end};
use perf_report::{Date, Schema, ShardName};
use plain_text::printable;

use crate::checkout::current_revision;
use crate::error::{Error, Result, unusable};
use crate::folder::{MAX_REPORT_BYTES, MAX_SHARD_BYTES};
use crate::{Workflow, report_date};
use second_opinion::{SecondOpinion, Shards};

/// The arguments of a merge script.
#[derive(Clone, Debug)]
pub struct DropIn {
    /// The kind of shard and report.
    pub schema: Schema,
    /// The report, if not the schema's own for the day.
    pub report: Option<PathBuf>,
    /// `REPORT` to merge only, `CHECK` to check only, and anything else for both.
    pub mode: Option<PathBuf>,
    /// What an end-to-end time is held to.
    pub tolerance: Tolerance,
}

/// How a merge script would end.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DropInResult {
    /// What it prints.
    pub stdout: String,
    /// Whether it exits with 0.
    pub passed: bool,
}

impl Workflow<'_> {
    /// Merges the day's shards in the working directory, and checks the report.
    pub fn drop_in(&self, job: &DropIn) -> Result<DropInResult> {
        let date = report_date()?;
        let report = match &job.report {
            Some(path) => files::normalize(path),
            None => job.schema.report_name(date).into(),
        };
        let mode = job.mode.as_deref().map(files::normalize);
        let only = |step: &str| mode.as_deref() == Some(Path::new(step));
        if let Some(step @ ("REPORT" | "CHECK")) = report.to_str() {
            self.warn(format!(
                "{step} is taken as the report's name, not as the mode"
            ));
        }

        let mut opinion = SecondOpinion::new(job.schema, date);
        let (text, shards) = if only("CHECK") {
            let text = read_utf8(&report, MAX_REPORT_BYTES)?;
            opinion.intake.read(&report.to_string_lossy(), &text);
            (text, None)
        } else {
            let (text, shards) = self.merge_lines(job.schema, date, &report, &mut opinion)?;
            opinion.look_beyond(&shards);
            (text, Some(shards))
        };
        let check = match job.schema {
            Schema::EndToEnd => check_end_to_end(&text, job.tolerance),
            _ => check_device(&text),
        };
        if !only("REPORT") {
            self.explain(&check, &name(&report), shards.as_ref());
        }
        // A later CHECK sees only the report, so REPORT gives the warnings too.
        let warnings = opinion.warnings(job.tolerance, &check, shards.as_ref());
        warnings.iter().for_each(|it| self.warn(printable(it)));
        let (passed, stdout) = match only("REPORT") {
            true => (true, String::new()),
            false => (check.passed(), check.stdout),
        };
        Ok(DropInResult { stdout, passed })
    }

    /// Writes the report, and gives its text.
    fn merge_lines(
        &self,
        schema: Schema,
        date: Date,
        report: &Path,
        opinion: &mut SecondOpinion,
    ) -> Result<(String, Shards)> {
        let paths = files::shards(schema, date);
        let paths = paths.map_err(|it| Error::Io("list the working directory".into(), it))?;
        let mut merge = Merge::new(schema, current_revision()?);
        let (first_line, mut shards) = (merge.text().lines().count() + 1, Shards::new());
        if paths.is_empty() {
            let pattern = format!("{}*_{date}.csv", schema.shard_prefix());
            self.warn(format!(
                "expected shards named {pattern} in this folder, found none"
            ));
        }
        for (line, path) in (first_line..).zip(&paths) {
            let shard = shards.entry(line).or_insert(name(path));
            if path == report {
                // The scripts have emptied it by the time they read it.
                merge.add("");
                self.warn(format_args!(
                    "{shard} is named as the report, so it is overwritten and not read as a shard"
                ));
                continue;
            }
            let text = read_utf8(path, MAX_SHARD_BYTES)?;
            if merge.add(&text).is_empty() {
                self.warn(format_args!("{shard}:2: expected a row, found nothing"));
            }
            if ShardName::fits(shard) {
                opinion.intake.read(shard, &text);
            }
            if merge.text().len() as u64 > MAX_REPORT_BYTES {
                return unusable(format_args!(
                    "{}: expected at most {MAX_REPORT_BYTES} bytes, but the shards add up to more",
                    name(report),
                ));
            }
        }
        match whole_file::write(report, merge.text().as_bytes()) {
            Err(it) if it.kind() != BrokenPipe => {
                Err(Error::Io(format!("write {}", name(report)), it))
            }
            _ => Ok((merge.text().to_owned(), shards)),
        }
    }

    /// Says what failed, and where.
    fn explain(&self, check: &Check, report: &str, shards: Option<&Shards>) {
        let complain = |line, message: String| match shards.and_then(|it| it.get(&line)) {
            Some(shard) => self.error(format_args!("{report}:{line}: {message} (from {shard}:2)")),
            None => self.error(format_args!("{report}:{line}: {message}")),
        };
        for failure in &check.failures {
            complain(failure.line, failure.to_string());
        }
        match &check.error {
            Some(error) => complain(error.line().unwrap_or(1), error.to_string()),
            None => self.note(format_args!(
                "{report}: {} checked, {} failed",
                check.lines.len(),
                check.failures.chunk_by(|a, b| a.line == b.line).count()
            )),
        }
    }
}
