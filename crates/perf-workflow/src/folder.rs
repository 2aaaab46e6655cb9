//! Finding and reading shards by the thousand.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use perf_report::ShardName;

/// A real shard has about 900 bytes.
pub(crate) const MAX_SHARD_BYTES: u64 = 16 << 20;
/// This leaves room for a million rows.
pub(crate) const MAX_REPORT_BYTES: u64 = 256 << 20;

/// What a search of a folder and all below it found.
#[derive(Debug, Default)]
pub(crate) struct Search {
    /// The files that are named as shards. A folder's come in the order of their names.
    pub(crate) shards: Vec<PathBuf>,
    /// The other files whose names end as those of tables, JSON or logs do, in the same order.
    pub(crate) others: Vec<PathBuf>,
    /// What was passed over and may hold results.
    pub(crate) warnings: Vec<String>,
    /// The folders that could not be listed.
    pub(crate) unlisted: Vec<(PathBuf, io::Error)>,
}

impl Search {
    /// Searches `root`. Links to folders are not followed.
    pub(crate) fn of(root: &Path) -> Self {
        let mut search = Self::default();
        let mut folders = vec![root.to_owned()];
        while let Some(folder) = folders.pop() {
            match search.list(&folder) {
                Ok(below) => folders.extend(below.into_iter().rev()),
                Err(error) => search.unlisted.push((folder, error)),
            }
        }
        search.warnings.sort();
        search
    }

    /// Takes the shards in `folder`, and gives the folders in it.
    fn list(&mut self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let (mut shards, mut others, mut below) = (Vec::new(), Vec::new(), Vec::new());
        let prefix = if folder == Path::new(".") {
            Path::new("")
        } else {
            folder
        };
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            // The listing gives the type for free, so only a link costs a look at the disk.
            let (name, kind) = (entry.file_name(), entry.file_type()?);
            let text = text_of(&name);
            if kind.is_dir() {
                below.extend((name != ".git").then(|| prefix.join(&name)));
            } else if kind.is_symlink() && entry.path().is_dir() {
                let link = entry.path();
                self.warnings
                    .push(format!("passed over {link:?}: it is a link to a folder"));
            } else if ShardName::fits(&text) && (kind.is_file() || kind.is_symlink()) {
                shards.push(name);
            } else if may_hold_results(&text) {
                others.push(prefix.join(name));
            }
        }
        shards.sort_unstable();
        self.shards
            .extend(shards.into_iter().map(|name| prefix.join(name)));
        others.sort_unstable();
        self.others.extend(others);
        below.sort_unstable();
        Ok(below)
    }
}

/// What `to_string_lossy` gives, several times as fast where nothing is lost.
pub(crate) fn text_of(name: &OsStr) -> Cow<'_, str> {
    name.to_str()
        .map_or_else(|| name.to_string_lossy(), Cow::Borrowed)
}

fn may_hold_results(name: &str) -> bool {
    let endings = ["csv", "tsv", "json", "jsonl", "txt", "log"];
    name == "data.js"
        || name
            .rsplit_once('.')
            .is_some_and(|(_, ending)| endings.contains(&&*ending.to_lowercase()))
}

/// Reads a small file into `buffer`, without the system call that asks for its size. An error does
/// not name the file.
pub(crate) fn read_shard<'a>(path: &Path, buffer: &'a mut Vec<u8>) -> io::Result<&'a [u8]> {
    buffer.clear();
    let mut start = File::open(path)?.take(MAX_SHARD_BYTES + 1);
    if start.read_to_end(buffer)? as u64 > MAX_SHARD_BYTES {
        let limit = format!("expected at most {MAX_SHARD_BYTES} bytes, found more");
        return Err(io::Error::other(limit));
    }
    Ok(buffer)
}
