//! Reading the files that a command is given.

use std::collections::HashSet;
use std::fs;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use accelkit::input::{self, Decoding};
use accelkit::output;
use accelkit::perf::environment;
use accelkit::perf::folder::{MAX_REPORT_BYTES, Search, ShardBuffer, text_of};
use anyhow::{Context, Result, anyhow, bail, ensure};
use flate2::read::MultiGzDecoder;
use itertools::Itertools;
use perf_report::{Days, Error, Intake, Revision, Run};

use crate::values;

/// Enough to hold the header of any table.
const START_BYTES: u64 = 64 << 10;
const GZIP: [u8; 2] = [0x1f, 0x8b];
/// What tt-metal writes for a branch or a commit that it cannot find.
pub(crate) const UNKNOWN: &str = "unknown";

/// The shards and reports of one run.
#[derive(clap::Args)]
pub(crate) struct Results {
    /// Shards, reports, and folders to search for shards
    #[arg(required = true, value_name = "PATH")]
    pub(crate) paths: Vec<PathBuf>,
    /// Read only the shards of this day: YYYY_MM_DD, FIRST..LAST or today
    #[arg(long, value_name = "DAYS", value_parser = values::days)]
    pub(crate) date: Option<Days>,
}

impl Results {
    /// Reads everything that can be read, and says which days it is of.
    pub(crate) fn read(&self, decoding: Decoding) -> Result<Run> {
        let mut loader = Loader {
            intake: Intake::new(self.date),
            decoding,
            has_several_paths: self.paths.len() > 1,
            seen: HashSet::new(),
        };
        self.paths.iter().for_each(|path| loader.path(path));
        let run = loader
            .intake
            .finish()
            .map_err(|error| anyhow!("{error}; choose with --date DAY or --date FIRST..LAST"))?;
        if let Some(last) = run.last_date() {
            let age = environment::today()?.days_since(last);
            let age = if age > 1 && self.date.is_none() {
                format!(", {age} days ago")
            } else {
                String::new()
            };
            output::note(format_args!(
                "read the shards of {}{age}",
                run.dates().join(" and ")
            ));
        }
        run.warnings().iter().for_each(output::warn);
        Ok(run)
    }
}

/// Names each fault of `run`, and is an error if there is one.
pub(crate) fn refuse_faults(run: &Run, consequence: &str) -> Result<()> {
    run.faults().iter().for_each(output::error);
    ensure!(run.faults().is_empty(), "{consequence}");
    Ok(())
}

/// An error if `run` has no row.
pub(crate) fn refuse_empty(run: &Run) -> Result<()> {
    const NONE: &str = "expected results, found none; nothing was written";
    if run.rows().len() == 0 {
        refuse_faults(run, NONE)?;
        bail!(NONE);
    }
    Ok(())
}

struct Loader {
    intake: Intake,
    decoding: Decoding,
    has_several_paths: bool,
    /// The files so far, if there are several paths, which can overlap.
    seen: HashSet<PathBuf>,
}

impl Loader {
    fn path(&mut self, path: &Path) {
        let mut buffer = ShardBuffer::default();
        if !path.is_dir() {
            return self.file(path, |loader, name| {
                let bytes = input::read_bytes(path, MAX_REPORT_BYTES)?;
                loader
                    .intake
                    .read(name, &loader.decoding.decode(path, &bytes)?);
                Ok(())
            });
        }
        let search = Search::of(path);
        search.doubts.iter().for_each(output::warn);
        // Alone, it makes an empty run. Beside other paths it may be a job that crashed.
        if search.shards.is_empty() && search.unlisted.is_empty() && self.has_several_paths {
            self.intake.fail(
                &input::name(path),
                "expected shards in this folder, found none",
            );
        }
        for (folder, error) in search.unlisted {
            self.intake.fail(&input::name(&folder), error);
        }
        for shard in &search.shards {
            self.file(shard, |loader, name| {
                let text = loader.decoding.decode(shard, buffer.read(shard)?)?;
                loader.intake.read(name, &text);
                Ok(())
            });
        }
    }

    fn file(&mut self, path: &Path, read: impl FnOnce(&mut Self, &str) -> Result<()>) {
        let name = text_of(path.as_os_str());
        let is_new = !self.has_several_paths
            || self
                .seen
                .insert(std::path::absolute(path).unwrap_or_default());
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

/// The revision that shards are of.
#[derive(clap::Args)]
pub(crate) struct Checkout {
    /// The commit that shards are of [default: git's, or else the CI job's]
    #[arg(long, value_name = "ID", value_parser = values::name)]
    pub(crate) commit: Option<String>,
    /// The branch that shards are of [default: git's, or else the CI job's]
    #[arg(long, value_name = "NAME", value_parser = values::name)]
    pub(crate) branch: Option<String>,
}

impl Checkout {
    pub(crate) fn revision(&self) -> Revision {
        let found = environment::revision().unwrap_or_else(|error| {
            if self.commit.is_none() {
                output::warn(format_args!("the commit is {UNKNOWN}: {error:#}"));
            }
            Revision::new(UNKNOWN, UNKNOWN)
        });
        self.overriding(&found)
    }

    pub(crate) fn overriding(&self, found: &Revision) -> Revision {
        Revision::new(
            self.branch.as_ref().unwrap_or(&found.branch),
            self.commit.as_ref().unwrap_or(&found.commit),
        )
    }
}

/// A file too large to hold, as UTF-8, whether or not it is gzipped.
pub(crate) fn stream(path: &Path, decoding: Decoding) -> Result<impl Read + use<>> {
    let (start, file) = peek(path, input::open_bytes(path)?)?;
    let bytes: Box<dyn Read> = if start.starts_with(&GZIP) {
        Box::new(MultiGzDecoder::new(file))
    } else {
        Box::new(file)
    };
    Ok(decoding.stream(bytes))
}

/// The start of a stream, and all of it.
pub(crate) fn peek<R: Read>(path: &Path, mut stream: R) -> Result<(Vec<u8>, impl Read + use<R>)> {
    let mut start = Vec::new();
    let read = stream.by_ref().take(START_BYTES).read_to_end(&mut start);
    read.with_context(|| format!("cannot read {}", input::name(path)))?;
    Ok((start.clone(), Cursor::new(start).chain(stream)))
}

/// An error in the streamed file at `path`.
pub(crate) fn located(path: &Path, error: &Error) -> anyhow::Error {
    let line = error
        .line()
        .map(|line| format!(":{line}"))
        .unwrap_or_default();
    anyhow!("{}{line}: {error}", input::name(path))
}

/// Refuses to write `output` if it is the file at `input`.
pub(crate) fn keep_apart(input: &Path, output: &Path) -> Result<()> {
    let is_same =
        matches!((fs::canonicalize(input), fs::canonicalize(output)), (Ok(a), Ok(b)) if a == b);
    ensure!(
        !is_same,
        "{}: expected an output that is not also an input",
        output.display()
    );
    Ok(())
}
