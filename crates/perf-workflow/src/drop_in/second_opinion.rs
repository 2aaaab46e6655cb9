//! Running the sound check beside the scripts', to warn where the two differ.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use input_file::Source;
use perf_report::upstream::{Check, Tolerance, disagreements};
use perf_report::{Date, Gate, Intake, Schema};

use crate::folder::{MAX_SHARD_BYTES, Search};

/// The name of the shard behind each line of a report.
pub(super) type Shards = BTreeMap<usize, String>;

const MAX_WARNINGS: usize = 50;

/// What `perf-report check` would read in place of what a drop-in does.
pub(super) struct SecondOpinion {
    schema: Schema,
    /// It is given the files that the drop-in reads, if they really are shards or a report.
    pub(super) intake: Intake,
}

impl SecondOpinion {
    pub(super) fn new(schema: Schema, date: Date) -> Self {
        Self {
            schema,
            intake: Intake::new(Some(date.into())),
        }
    }

    /// Takes the shards that the drop-in has left out: those of other days, and in other folders.
    pub(super) fn look_beyond(&mut self, merged: &Shards) {
        let merged: HashSet<_> = merged.values().map(String::as_str).collect();
        for path in Search::of(Path::new(".")).shards {
            let name = input_file::name(&path);
            let file_name = path.file_name().unwrap_or_default().to_string_lossy();
            if merged.contains(&*name)
                || !file_name.starts_with(self.schema.shard_prefix())
                || !self.intake.admits(&name)
            {
                continue;
            }
            match Source::read(&path, MAX_SHARD_BYTES) {
                Ok(source) => self.intake.read(&name, &source.text),
                Err(error) => self.intake.fail(&name, error),
            }
        }
    }

    /// The ways in which `perf-report check` would differ from `check`.
    pub(super) fn warnings(
        self,
        tolerance: Tolerance,
        check: &Check,
        merged: Option<&Shards>,
    ) -> Vec<String> {
        let mut gate = Gate::default();
        (gate.expected_lower, gate.expected_upper) = (tolerance.lower, tolerance.upper);
        let mut warnings = match self.intake.finish() {
            Ok(run) => disagreements(check, &gate.check(&run), merged),
            Err(error) => vec![error.to_string()],
        };
        if let more @ 1.. = warnings.len().saturating_sub(MAX_WARNINGS) {
            warnings.truncate(MAX_WARNINGS);
            warnings.push(format!("and {more} more; run `perf-report check`"));
        }
        warnings
    }
}
