//! The steps of the two stand-ins for tt-metal's merge scripts.

use std::collections::HashSet;
use std::io::{self, ErrorKind::BrokenPipe};
use std::path::{Component, Path, PathBuf};

use input_file::name;
use perf_report::upstream::{Merge, Tolerance, transcript};
use perf_report::{Date, Days, Gate, Intake, Outcome, Run, Schema, ShardName, Status, Verdict};
use plain_text::printable;

use crate::checkout::current_revision;
use crate::error::{Error, Result, unusable};
use crate::folder::{MAX_REPORT_BYTES, Search, read_shard, text_of};
use crate::{Workflow, report_date};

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
    /// Merges the day's shards in the working directory and below it, and checks them.
    pub fn drop_in(&self, job: &DropIn) -> Result<DropInResult> {
        let date = report_date()?;
        let report = match &job.report {
            Some(path) => normalize(path),
            None => job.schema.report_name(date).into(),
        };
        let mode = job.mode.as_deref().map(normalize);
        let only = |step: &str| mode.as_deref() == Some(Path::new(step));
        if let Some(step @ ("REPORT" | "CHECK")) = report.to_str() {
            self.warn(format!(
                "{step} is taken as the report's name, not as the mode"
            ));
        }
        let run = if only("CHECK") {
            let mut intake = Intake::new(None);
            intake.read(
                &name(&report),
                &self.decoding.read(&report, MAX_REPORT_BYTES)?.text,
            );
            intake.finish().or_else(unusable)?
        } else {
            self.merge_shards(job.schema, date, &report)?
        };
        run.warnings().iter().for_each(|it| self.warn(it));
        let mut result = DropInResult {
            stdout: String::new(),
            passed: true,
        };
        if only("REPORT") {
            self.refuse_faults(&run, "the report marks what could not be read")?;
            return Ok(result);
        }
        let mut gate = Gate::default();
        (gate.expected_lower, gate.expected_upper) = (job.tolerance.lower, job.tolerance.upper);
        let verdict = self.check(&gate, &run);
        self.name_failures(&verdict);
        result.passed = verdict.outcome() == Outcome::Passed;
        match result.passed {
            true => self.note(verdict.summary()),
            false => self.error(verdict.summary()),
        }
        if job.schema == Schema::EndToEnd {
            result.stdout = transcript(&run, &verdict, job.tolerance);
        }
        Ok(result)
    }

    /// Writes the report. Without a shard it is empty, so that no old one passes a later check.
    fn merge_shards(&self, schema: Schema, date: Date, report: &Path) -> Result<Run> {
        let target = report.canonicalize().unwrap_or_else(|_| report.to_owned());
        let file_name = |path: &Path| text_of(path.file_name().unwrap_or_default()).into_owned();
        let mut search = Search::of(Path::new("."));
        let is_target = |shard: &PathBuf| {
            shard.is_symlink() && shard.canonicalize().is_ok_and(|it| it == target)
        };
        if ShardName::fits(&file_name(&target)) || search.shards.iter().any(is_target) {
            let report = name(report);
            return unusable(format!(
                "{report}: expected a name for the report, found that of a shard"
            ));
        }
        let revision = current_revision()?;
        search
            .shards
            .retain(|it| file_name(it).starts_with(schema.shard_prefix()));
        // Below this folder, a file with the name of a shard in it is a copy.
        let own: HashSet<_> = search
            .shards
            .iter()
            .filter(|it| it.iter().count() == 1)
            .cloned()
            .collect();
        let is_copy =
            |it: &mut PathBuf| it.iter().count() > 1 && own.contains(Path::new(&file_name(it)));
        for copy in search.shards.extract_if(.., is_copy) {
            self.warn(format_args!("left out {}, as a backup", name(&copy)));
        }
        let day_of = |path: &PathBuf| file_name(path).parse().ok().map(|it: ShardName| it.date);
        let has_shards = search.shards.iter().any(|it| day_of(it) == Some(date));
        let is_near = |it: &PathBuf| {
            has_shards && day_of(it).is_some_and(|day| matches!(date.days_since(day), 0 | 1))
        };
        let (paths, others): (Vec<_>, Vec<_>) = search.shards.into_iter().partition(is_near);
        if let Some(other) = others.iter().max_by_key(|it| day_of(it)) {
            let (count, other) = (others.len(), name(other));
            self.warn(format_args!(
                "left out the shards of other days ({count}), such as {other}"
            ));
        }
        let read = |days| self.read_shards(schema, &paths, &search.unlisted, days);
        // The day before is of this run, unless a test has left a shard on both days.
        let (run, merge) = read(None).or_else(|_| read(Some(date.into())))?;
        match whole_file::write(report, merge.finish(&run, &revision).as_bytes()) {
            Err(it) if it.kind() != BrokenPipe => {
                Err(Error::Io(format!("write {}", name(report)), it))
            }
            _ if has_shards => Ok(run),
            _ => unusable(format_args!(
                "expected shards named {}*_{date}.csv in this folder, found none",
                schema.shard_prefix()
            )),
        }
    }

    fn read_shards(
        &self,
        schema: Schema,
        paths: &[PathBuf],
        unlisted: &[(PathBuf, io::Error)],
        days: Option<Days>,
    ) -> Result<(Run, Merge)> {
        let (mut intake, mut merge, mut buffer) =
            (Intake::new(days), Merge::new(schema), Vec::new());
        for (folder, error) in unlisted {
            intake.fail(&name(folder), error);
        }
        for path in paths {
            let shard = text_of(path.as_os_str());
            if !intake.admits(&shard) {
                continue;
            }
            match read_shard(path, &mut buffer).map(|bytes| self.decoding.decode(path, bytes)) {
                Ok(Ok(text)) => {
                    intake.read(&shard, &text);
                    merge.add(&text);
                }
                Ok(Err(error)) => intake.fail(&name(path), error),
                Err(error) => intake.fail(&name(path), error),
            }
        }
        Ok((intake.finish().or_else(unusable)?, merge))
    }

    fn name_failures(&self, verdict: &Verdict) {
        for finding in &verdict.findings {
            let (Some(key), Some(origin)) = (&finding.key, &finding.origin) else {
                continue;
            };
            let name = format!("{}_{}", key.model(), key.setting());
            let say = |how| format!("{origin}: {name:?} is {how}: {}", printable(finding));
            match finding.status {
                Status::Regression => self.error(say("too slow")),
                Status::Improvement => self.error(say("too fast")),
                Status::Unchecked => self.warn(say("not checked")),
                _ => {}
            }
        }
    }
}

/// An argument as Python's `pathlib` reads it, without `.` parts or a final slash.
fn normalize(path: &Path) -> PathBuf {
    let parts = path.components().filter(|part| *part != Component::CurDir);
    let path: PathBuf = parts.collect();
    match path.to_str() {
        // These are the working directory and a file in it; the scripts never read standard input.
        Some("" | "-") => Path::new(".").join(path),
        _ => path,
    }
}
