//! Reading files and folders into an intake.

use std::collections::HashSet;
use std::error::Error;
use std::path::{Path, PathBuf};

use input_file::{is_folder, name, read_bytes};
use perf_report::{Days, Intake, Tool};

use crate::detect::{Kinds, SHARD_NAMES, benchmark_of};
use crate::folder::{MAX_REPORT_BYTES, MAX_SHARD_BYTES, Search, read_shard, text_of};
use crate::{Workflow, vela};

/// Whatever keeps a file from being read becomes a fault of the run, and hides no other file.
type Fault = Box<dyn Error>;

struct Loader<'a> {
    workflow: &'a Workflow<'a>,
    intake: Intake,
    kinds: Kinds,
    /// The files so far, if there are several paths, which can overlap.
    seen: Option<HashSet<PathBuf>>,
}

impl Workflow<'_> {
    /// Reads everything at `paths` that can be read.
    pub(crate) fn load(&self, paths: &[PathBuf], days: Option<Days>, kinds: Kinds) -> Intake {
        let mut loader = Loader {
            workflow: self,
            intake: Intake::new(days),
            kinds,
            seen: (paths.len() > 1).then(HashSet::new),
        };
        for path in paths {
            match is_folder(path) {
                true => loader.folder(path),
                false => loader.whole(path),
            }
        }
        loader.intake
    }

    /// Reads `text`, which is that of the file at `path`.
    pub(crate) fn load_text(
        &self,
        intake: &mut Intake,
        path: &Path,
        text: &str,
    ) -> Result<(), input_file::Error> {
        if let Some(benchmark) = benchmark_of(path) {
            let benchmark = self.decoding.read(&benchmark, MAX_SHARD_BYTES)?;
            intake.read_criterion(&name(path), text, &benchmark.text);
        } else {
            let completed = vela::completed(path, text);
            intake.read(&name(path), completed.as_deref().unwrap_or(text));
        }
        Ok(())
    }
}

impl Loader<'_> {
    fn folder(&mut self, root: &Path) {
        let (search, workflow) = (Search::of(root), self.workflow);
        search.warnings.iter().for_each(|it| workflow.warn(it));
        let mut others = search.others;
        let kinds = match self.kinds {
            Kinds::All if !search.shards.is_empty() => Kinds::BesideShards,
            kinds => kinds,
        };
        for file in others.extract_if(.., |file| workflow.is_misnamed_shard(file)) {
            let cause = format!("{SHARD_NAMES}; rename or remove this one");
            self.intake.fail(&name(&file), cause);
        }
        others.retain(|file| workflow.is_wanted(file, root, kinds));
        // Alone, it makes an empty run. Beside other paths it may be a job that crashed.
        let is_empty = search.shards.is_empty() && others.is_empty() && search.unlisted.is_empty();
        if is_empty && self.seen.is_some() {
            let cause = "expected results in this folder, found none";
            self.intake.fail(&name(root), cause);
        }
        for (folder, error) in search.unlisted {
            self.intake.fail(&name(&folder), error);
        }
        let mut buffer = Vec::with_capacity(8 << 10);
        for shard in &search.shards {
            self.file(shard, |intake, name| {
                let bytes = read_shard(shard, &mut buffer)?;
                intake.read(name, &workflow.decoding.decode(shard, bytes)?);
                Ok(())
            });
        }
        others.iter().for_each(|file| self.whole(file));
    }

    fn whole(&mut self, path: &Path) {
        let (workflow, only_tt_metal) = (self.workflow, self.kinds == Kinds::TtMetal);
        self.file(path, |intake, _| {
            let bytes = read_bytes(path, MAX_REPORT_BYTES)?;
            let text = workflow.decoding.decode(path, &bytes)?;
            if only_tt_metal && let Some(tool) = Tool::of(&text) {
                Err(format!(
                    "expected a shard or a report, found {tool}, which needs no merging"
                ))?;
            }
            Ok(workflow.load_text(intake, path, &text)?)
        });
    }

    fn file(&mut self, path: &Path, read: impl FnOnce(&mut Intake, &str) -> Result<(), Fault>) {
        let text = text_of(path.as_os_str());
        let absolute = || std::path::absolute(path).unwrap_or_default();
        let is_new = (self.seen.as_mut()).is_none_or(|seen| seen.insert(absolute()));
        if is_new
            && self.intake.admits(&text)
            && let Err(error) = read(&mut self.intake, &text)
        {
            self.intake.fail(&name(path), error);
        }
    }
}
