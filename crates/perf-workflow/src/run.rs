//! Gathering the results of one run, and checking them.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use perf_report::{Days, Gate, Intake, Run, Status, Targets, Verdict};

use crate::detect::Kinds;
use crate::error::{Result, unusable};
use crate::{Workflow, today};

/// This leaves room for some 100,000 targets.
const MAX_TARGETS_BYTES: u64 = 16 << 20;

impl Workflow<'_> {
    /// Reads the files at `paths`, and those found in folders there. Shards of other days than `days`
    /// are left out, and without `days` they must all be of one run. What cannot be read is a fault
    /// of the run, and no error.
    pub fn gather(&self, paths: &[PathBuf], days: Option<Days>) -> Result<Run> {
        self.finish(self.load(paths, days, Kinds::All), days)
    }

    /// As [`gather`](Self::gather), but only shards and reports count, and there must be a row.
    pub fn gather_to_merge(&self, paths: &[PathBuf], days: Option<Days>) -> Result<Run> {
        let run = self.finish(self.load(paths, days, Kinds::TtMetal), days)?;
        run.duplicates().iter().for_each(|it| self.warn(it));
        self.refuse_empty(&run, run.rows().len() == 0)?;
        Ok(run)
    }

    /// Reads a targets file, which must ask for something.
    pub fn targets(&self, path: &Path) -> Result<Targets> {
        let source = self.decoding.read(path, MAX_TARGETS_BYTES)?;
        match source.text.parse::<Targets>() {
            Err(error) => Err(source.error(&error, error.span()))?,
            Ok(targets) if targets.is_empty() => {
                Err(source.error("expected a target or a required model, found none", None))?
            }
            Ok(targets) => Ok(targets),
        }
    }

    /// Checks a gathered run, with a diagnostic for each new warning and each invalid result.
    pub fn check(&self, gate: &Gate, run: &Run) -> Verdict {
        self.diagnose(gate.check(run), gate, run)
    }

    /// As [`check`](Self::check), with a second run of some models, which overrules their failures.
    pub fn check_again(&self, gate: &Gate, run: &Run, again: &Run) -> Verdict {
        self.diagnose(gate.check_again(run, again), gate, run)
    }

    fn diagnose(&self, verdict: Verdict, gate: &Gate, run: &Run) -> Verdict {
        let warnings = verdict.warnings.iter().skip(run.warnings().len());
        warnings.for_each(|it| self.warn(it));
        verdict.duplicates.iter().for_each(|it| self.warn(it));
        for finding in (verdict.findings.iter()).filter(|it| it.status == Status::Invalid) {
            let place = finding.origin.iter().map(|it| format!("{it}: ")).join("");
            self.error(format_args!("{place}{}", plain_text::printable(finding)));
        }
        let count = verdict.findings.len();
        let has_limits = !gate.targets.is_empty() || gate.history.is_some();
        if !has_limits && count > 0 && verdict.count(Status::Unchecked) == count {
            self.note("these results have no limits of their own; give --targets or --history");
        }
        verdict
    }

    /// Gives a diagnostic for each fault of `run`. If there is one, `consequence` is the error.
    pub fn refuse_faults(&self, run: &Run, consequence: &str) -> Result<()> {
        run.faults().iter().for_each(|it| self.error(it));
        match run.faults() {
            [] => Ok(()),
            _ => unusable(consequence),
        }
    }

    /// It is an error if `run` `is_empty` of what is to be written.
    pub(crate) fn refuse_empty(&self, run: &Run, is_empty: bool) -> Result<()> {
        const NONE: &str = "expected results, found none; nothing was written";
        match is_empty {
            true => self.refuse_faults(run, NONE).and(unusable(NONE)),
            false => Ok(()),
        }
    }

    /// The days are always named, so that old shards cannot pass for new ones unnoticed.
    pub(crate) fn finish(&self, intake: Intake, days: Option<Days>) -> Result<Run> {
        let advice = "choose with --date DAY or --date FIRST..LAST";
        let run = (intake.finish()).or_else(|error| unusable(format_args!("{error}; {advice}")))?;
        if let Some(fault) = run.faults().last().filter(|_| run.is_cut_short()) {
            return unusable(fault);
        }
        if let Some(last) = run.last_date() {
            let note = format!("read the shards of {}", run.dates().join(" and "));
            match today()?.days_since(last) {
                age @ 2.. if days.is_none() => self.note(format_args!("{note}, {age} days ago")),
                _ => self.note(note),
            }
        }
        run.warnings().iter().for_each(|it| self.warn(it));
        Ok(run)
    }
}
