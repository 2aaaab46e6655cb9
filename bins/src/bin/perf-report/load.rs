//! Reading files and folders into an intake.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use accelkit::input::{self, Decoding};
use accelkit::output;
use accelkit::perf::folder::{self, MAX_REPORT_BYTES, MAX_SHARD_BYTES, Search, ShardBuffer};
use anyhow::{Result, bail};
use perf_report::{Days, Intake, Tool};

use crate::found;

/// What a command reads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kinds {
    /// Shards and reports.
    TtMetal,
    /// Those, and the output of other tools.
    All,
}

pub(crate) struct Loader {
    pub(crate) intake: Intake,
    kinds: Kinds,
    decoding: Decoding,
    /// The files so far, if there are several paths, which can overlap.
    seen: Option<HashSet<PathBuf>>,
}

impl Loader {
    pub(crate) fn new(days: Option<Days>, kinds: Kinds, decoding: Decoding) -> Self {
        Self {
            intake: Intake::new(days),
            kinds,
            decoding,
            seen: None,
        }
    }

    /// Reads everything that can be read.
    pub(crate) fn paths(&mut self, paths: &[PathBuf]) {
        self.seen = (paths.len() > 1).then(HashSet::new);
        for path in paths {
            if input::is_folder(path) {
                self.folder(path);
            } else {
                self.whole(path);
            }
        }
    }

    /// Reads `text`, which is that of the file at `path`.
    pub(crate) fn text(&mut self, path: &Path, text: &str) -> Result<()> {
        let name = input::name(path);
        if self.kinds == Kinds::TtMetal
            && let Some(tool) = Tool::of(text)
        {
            bail!("expected a shard or a report, found {tool}, which needs no merging");
        }
        if let Some(benchmark) = found::benchmark_of(path) {
            let benchmark = self.decoding.read(&benchmark, MAX_SHARD_BYTES)?;
            self.intake.read_criterion(&name, text, &benchmark.text);
        } else {
            self.intake.read(&name, text);
        }
        Ok(())
    }

    fn folder(&mut self, root: &Path) {
        let search = Search::of(root);
        search.doubts.iter().for_each(output::warn);
        let mut others = search.others;
        others.retain(|file| found::is_wanted(file, root, self.kinds, self.decoding));
        // Alone, it makes an empty run. Beside other paths it may be a job that crashed.
        let is_empty = search.shards.is_empty() && others.is_empty() && search.unlisted.is_empty();
        if is_empty && self.seen.is_some() {
            let cause = "expected results in this folder, found none";
            self.intake.fail(&input::name(root), cause);
        }
        for (folder, error) in search.unlisted {
            self.intake.fail(&input::name(&folder), error);
        }
        let mut buffer = ShardBuffer::default();
        for shard in &search.shards {
            self.file(shard, |loader, name| {
                let text = loader.decoding.decode(shard, buffer.read(shard)?)?;
                loader.intake.read(name, &text);
                Ok(())
            });
        }
        others.iter().for_each(|file| self.whole(file));
    }

    fn whole(&mut self, path: &Path) {
        self.file(path, |loader, _| {
            let bytes = input::read_bytes(path, MAX_REPORT_BYTES)?;
            loader.text(path, &loader.decoding.decode(path, &bytes)?)
        });
    }

    fn file(&mut self, path: &Path, read: impl FnOnce(&mut Self, &str) -> Result<()>) {
        let name = match input::is_stdin(path) {
            true => input::name(path).into(),
            false => folder::text_of(path.as_os_str()),
        };
        let absolute = || std::path::absolute(path).unwrap_or_default();
        let is_new = (self.seen.as_mut()).is_none_or(|seen| seen.insert(absolute()));
        if is_new
            && self.intake.admits(&name)
            && let Err(error) = read(self, &name)
        {
            self.intake.fail(&name, format_args!("{error:#}"));
        }
    }
}
