//! Finding files as the scripts do.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use perf_report::upstream::shard_filter;
use perf_report::{Date, Schema};

/// The shards of `date` in the working directory, in the order of their names.
pub(super) fn shards(schema: Schema, date: Date) -> io::Result<Vec<PathBuf>> {
    let is_shard = shard_filter(schema, date);
    let mut names = Vec::new();
    for entry in fs::read_dir(".")? {
        let entry = entry?;
        let name = entry.file_name();
        // The listing gives the type for free, so only a link costs a look at the disk.
        let is_file = || entry.file_type().is_ok_and(|t| t.is_file()) || entry.path().is_file();
        if is_shard(&name.to_string_lossy()) && is_file() {
            names.push(name);
        }
    }
    names.sort_unstable();
    Ok(names.into_iter().map(PathBuf::from).collect())
}

/// An argument as Python's `pathlib` reads it, without `.` parts or a final slash.
pub(super) fn normalize(path: &Path) -> PathBuf {
    let parts = path.components().filter(|part| *part != Component::CurDir);
    let path: PathBuf = parts.collect();
    match path.to_str() {
        // These are the working directory and a file in it; the scripts never read standard input.
        Some("" | "-") => Path::new(".").join(path),
        _ => path,
    }
}
