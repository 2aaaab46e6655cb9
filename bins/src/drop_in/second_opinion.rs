//! Running the sound check beside the scripts', to warn where the two differ.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use perf_report::upstream::{Check, disagreements};
use perf_report::{Date, Gate, Intake, Schema, ShardName};

use crate::input::Source;
use crate::output;
use crate::perf::folder::{MAX_SHARD_BYTES, Search};

const MAX_WARNINGS: usize = 50;

/// What `perf-report check` would read in place of what a drop-in does.
pub(super) struct SecondOpinion {
    schema: Schema,
    intake: Intake,
}

impl SecondOpinion {
    pub(super) fn new(schema: Schema, date: Date) -> Self {
        Self {
            schema,
            intake: Intake::new(Some(date.into())),
        }
    }

    /// Takes a file that the drop-in has merged, if it really is a shard.
    pub(super) fn shard(&mut self, name: &str, text: &str) {
        if ShardName::fits(name) {
            self.intake.read(name, text);
        }
    }

    pub(super) fn report(&mut self, name: &str, text: &str) {
        self.intake.read(name, text);
    }

    /// Takes the shards that the drop-in has left out: those of other days, and in other folders.
    pub(super) fn look_beyond(&mut self, merged: &BTreeMap<usize, String>) {
        let merged: HashSet<_> = merged.values().map(String::as_str).collect();
        for path in Search::of(Path::new(".")).shards {
            let name = path.to_string_lossy();
            let file_name = path.file_name().unwrap_or_default().to_string_lossy();
            if merged.contains(&*name)
                || !file_name.starts_with(self.schema.shard_prefix())
                || !self.intake.admits(&name)
            {
                continue;
            }
            match Source::read(&path, MAX_SHARD_BYTES) {
                Ok(source) => self.intake.read(&name, &source.text),
                Err(error) => self.intake.fail(&name, format_args!("{error:#}")),
            }
        }
    }

    pub(super) fn warn(self, gate: &Gate, check: &Check, merged: Option<&BTreeMap<usize, String>>) {
        let warnings = match self.intake.finish() {
            Ok(run) => disagreements(check, &gate.check(&run), merged),
            Err(error) => vec![error.to_string()],
        };
        warnings.iter().take(MAX_WARNINGS).for_each(output::warn);
        if warnings.len() > MAX_WARNINGS {
            output::warn(format_args!(
                "and {} more; run `perf-report check`",
                warnings.len() - MAX_WARNINGS
            ));
        }
    }
}
