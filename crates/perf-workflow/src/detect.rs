//! Which of the files in a folder another tool wrote.

use std::error::Error;
use std::io::Read;
use std::path::{Path, PathBuf};

use input_file::Decoding;
use perf_report::Tool;
use serde::de::IgnoredAny;

use crate::Workflow;
use crate::folder::text_of;

/// This much of a file's start is looked at.
const START_BYTES: u64 = 256 << 10;
/// criterion's file for each benchmark and baseline.
const ESTIMATES: &str = "estimates.json";
pub(crate) const SHARD_NAMES: &str = "a shard is a file named [device_]perf_*_YYYY_MM_DD.csv";

/// What a search reads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kinds {
    /// Shards and reports.
    TtMetal,
    /// Those, and the output of other tools.
    All,
    /// The same beside shards, where the profiler's report is what their last test left behind.
    BesideShards,
}

impl Workflow<'_> {
    /// Whether `file` is a shard but for its name. It has limits of its own, so to pass it over
    /// would be to lose a check.
    pub(crate) fn is_misnamed_shard(&self, file: &Path) -> bool {
        let is_header = |line: &str| {
            ["model", "setting", "batch"]
                .iter()
                .all(|it| line.contains(it))
        };
        // A report has the same header, but may have any name.
        let has_header = |start: Vec<u8>| {
            let text = String::from_utf8_lossy(&start).to_lowercase();
            !text.starts_with("branch:") && text.split(['\r', '\n']).any(is_header)
        };
        resembles_a_shard(file)
            && file.is_file()
            && start_of(file, self.decoding).is_ok_and(has_header)
    }

    /// Whether to read a file that was found below `root`, and is no shard. A doubt gives a warning.
    pub(crate) fn is_wanted(&self, file: &Path, root: &Path, kinds: Kinds) -> bool {
        // To open a named pipe would be to wait for its writer.
        let may_be = kinds != Kinds::TtMetal && file.is_file() && !is_old_baseline(file, root);
        let doubt = match may_be.then(|| is_tool_output(file, self.decoding, kinds)) {
            Some(Ok(true)) => return true,
            _ if resembles_a_shard(file) => SHARD_NAMES.to_owned(),
            Some(Err(doubt)) => doubt.to_string(),
            _ => return false,
        };
        self.warn(format_args!("passed over {file:?}: {doubt}"));
        false
    }
}

fn resembles_a_shard(file: &Path) -> bool {
    let name = text_of(file.file_name().unwrap_or_default()).to_lowercase();
    name.trim_start_matches("device_").starts_with("perf_") && name.ends_with(".csv")
}

/// The file that names the benchmark, if `file` is criterion's estimates and has one beside it.
pub(crate) fn benchmark_of(file: &Path) -> Option<PathBuf> {
    let benchmark = file.with_file_name("benchmark.json");
    (file.ends_with(ESTIMATES) && benchmark.is_file()).then_some(benchmark)
}

fn start_of(file: &Path, decoding: Decoding) -> Result<Vec<u8>, Box<dyn Error>> {
    let mut start = Vec::new();
    let stream = decoding.stream(input_file::open_bytes(file)?);
    stream.take(START_BYTES).read_to_end(&mut start)?;
    Ok(start)
}

/// An error is a doubt: the file may be what is left of a tool's.
fn is_tool_output(file: &Path, decoding: Decoding, kinds: Kinds) -> Result<bool, Box<dyn Error>> {
    let start = start_of(file, decoding)?;
    let text = String::from_utf8_lossy(&start);
    match Tool::of(&text) {
        Some(Tool::DeviceReport) if kinds == Kinds::BesideShards => return Ok(false),
        Some(tool) if tool.surely_wrote(&text) => return Ok(true),
        Some(tool) => Err(format!(
            "it is only partly like {tool}; give its path to have it read"
        ))?,
        None if benchmark_of(file).is_some() && is_newest(file) => return Ok(true),
        None => {}
    }
    let ends_in = |ending| {
        file.extension()
            .is_some_and(|own| own.eq_ignore_ascii_case(ending))
    };
    let is_cut = || serde_json::from_str::<IgnoredAny>(&text).is_err_and(|error| error.is_eof());
    match (ends_in("json") || ends_in("csv")) && (start.len() as u64) < START_BYTES {
        true if text.trim().is_empty() => Err("it is empty".into()),
        true if ends_in("json") && is_cut() => Err("it is cut short".into()),
        _ => Ok(false),
    }
}

/// Whether `file` is in the folder that criterion gives its latest run.
fn is_newest(file: &Path) -> bool {
    file.parent().is_some_and(|folder| folder.ends_with("new"))
}

/// Whether `file` is criterion's copy of a run beside `new`, in a folder that was not itself asked for.
fn is_old_baseline(file: &Path, root: &Path) -> bool {
    let folder = file.parent().filter(|_| file.ends_with(ESTIMATES));
    folder.is_some_and(|folder| {
        let is_asked_for = folder == root || folder.as_os_str().is_empty();
        let newest = folder.with_file_name("new").join(ESTIMATES);
        !is_asked_for && !is_newest(file) && newest.exists()
    })
}
