//! Which of the files in a folder another tool wrote.

use std::io::Read;
use std::path::{Path, PathBuf};

use accelkit::input::{self, Decoding};
use accelkit::output;
use accelkit::perf::folder;
use anyhow::{Result, bail, ensure};
use perf_report::Tool;

use crate::load::Kinds;

/// How much of a file is looked at.
const GLANCE_BYTES: u64 = 256 << 10;
/// criterion's file for each benchmark and baseline.
const ESTIMATES: &str = "estimates.json";

/// Whether to read a file that was found below `root`, and is no shard. A doubt gives a warning.
pub(crate) fn is_wanted(file: &Path, root: &Path, kinds: Kinds, decoding: Decoding) -> bool {
    // To open a named pipe would be to wait for its writer.
    let may_be = kinds == Kinds::All && file.is_file() && !is_old_baseline(file, root);
    let doubt = match may_be.then(|| is_a_tools(file, decoding)) {
        Some(Ok(true)) => return true,
        _ if folder::resembles_a_shard(file) => {
            "a shard is a file named [device_]perf_*_YYYY_MM_DD.csv".to_owned()
        }
        Some(Err(error)) => format!("{error:#}"),
        _ => return false,
    };
    output::warn(format_args!("passed over {file:?}: {doubt}"));
    false
}

/// The file that names the benchmark, if `file` is criterion's estimates and has one beside it.
pub(crate) fn benchmark_of(file: &Path) -> Option<PathBuf> {
    let benchmark = file.with_file_name("benchmark.json");
    (file.ends_with(ESTIMATES) && benchmark.is_file()).then_some(benchmark)
}

/// An error is a doubt: the file may be what is left of a tool's.
fn is_a_tools(file: &Path, decoding: Decoding) -> Result<bool> {
    let mut start = Vec::new();
    let stream = decoding.stream(input::open_bytes(file)?);
    stream.take(GLANCE_BYTES).read_to_end(&mut start)?;
    let text = String::from_utf8_lossy(&start);
    match Tool::of(&text) {
        Some(tool) if tool.surely_wrote(&text) => return Ok(true),
        Some(tool) => bail!("it is only partly like {tool}; give its path to have it read"),
        None if benchmark_of(file).is_some() && is_newest(file) => return Ok(true),
        None => {}
    }
    let ends_in = |ending| {
        file.extension()
            .is_some_and(|own| own.eq_ignore_ascii_case(ending))
    };
    if (ends_in("json") || ends_in("csv")) && (start.len() as u64) < GLANCE_BYTES {
        ensure!(!text.trim().is_empty(), "it is empty");
        let json = serde_json::from_str::<serde::de::IgnoredAny>(&text);
        let is_cut = ends_in("json") && json.is_err_and(|error| error.is_eof());
        ensure!(!is_cut, "it is cut short");
    }
    Ok(false)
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
