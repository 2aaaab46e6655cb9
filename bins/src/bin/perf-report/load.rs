//! Reading files and folders into an intake.

use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use accelkit::input::{self, Decoding};
use accelkit::output;
use accelkit::perf::folder::{self, MAX_REPORT_BYTES, MAX_SHARD_BYTES, Search, ShardBuffer};
use anyhow::{Result, bail};
use perf_report::{Days, Intake, Tool};

/// How much of a file in a folder is looked at to tell whether a tool wrote it.
const GLANCE_BYTES: u64 = 256 << 10;
/// criterion's file for each benchmark and baseline.
const ESTIMATES: &str = "estimates.json";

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
            if path.is_dir() {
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
        let benchmark = path.with_file_name("benchmark.json");
        if path.ends_with(ESTIMATES) && benchmark.is_file() {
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
        others.retain(|file| self.is_a_tools(file, root));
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

    /// Whether a file that was found below `root`, and is no shard, is to be read.
    fn is_a_tools(&self, file: &Path, root: &Path) -> bool {
        let glance = || {
            let mut start = Vec::new();
            let stream = self.decoding.stream(input::open_bytes(file)?);
            stream.take(GLANCE_BYTES).read_to_end(&mut start)?;
            anyhow::Ok(Tool::of(&String::from_utf8_lossy(&start)))
        };
        // To open a named pipe would be to wait for its writer.
        let may_be = self.kinds == Kinds::All && file.is_file() && !is_old_baseline(file, root);
        let doubt = match may_be.then(glance) {
            Some(Ok(Some(_))) => return true,
            Some(Err(error)) => format!("{error:#}"),
            _ if folder::resembles_a_shard(file) => {
                "a shard is a file named [device_]perf_*_YYYY_MM_DD.csv".to_owned()
            }
            _ => return false,
        };
        output::warn(format_args!("passed over {file:?}: {doubt}"));
        false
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
            // A message from the shared readers starts with the name, and so will the fault.
            let message = format!("{error:#}");
            let message = message
                .strip_prefix(&format!("{name}: "))
                .unwrap_or(&message);
            self.intake.fail(&name, message);
        }
    }
}

/// Whether `file` is criterion's copy of a run beside `new`, in a folder that was not itself asked for.
fn is_old_baseline(file: &Path, root: &Path) -> bool {
    let folder = file.parent().filter(|_| file.ends_with(ESTIMATES));
    folder.is_some_and(|folder| {
        let is_asked_for = folder == root || folder.as_os_str().is_empty();
        let newest = folder.with_file_name("new").join(ESTIMATES);
        !is_asked_for && !folder.ends_with("new") && newest.exists()
    })
}
