//! Finding and reading shards by the thousand.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use perf_report::ShardName;

/// A real shard has about 900 bytes.
pub const MAX_SHARD_BYTES: u64 = 16 << 20;
/// Room for a million rows.
pub const MAX_REPORT_BYTES: u64 = 256 << 20;

/// What a search of a folder and all below it found.
#[derive(Debug, Default)]
pub struct Search {
    /// The files that are named as shards. A folder's come in the order of their names.
    pub shards: Vec<PathBuf>,
    /// The other files whose names end as those of tables, JSON or logs do, in the same order.
    pub others: Vec<PathBuf>,
    /// What was passed over and may hold results, as warnings.
    pub doubts: Vec<String>,
    /// The folders that could not be listed.
    pub unlisted: Vec<(PathBuf, io::Error)>,
}

impl Search {
    /// Searches `root`. Links to folders are not followed.
    pub fn of(root: &Path) -> Self {
        let mut search = Self::default();
        let mut folders = vec![root.to_owned()];
        while let Some(folder) = folders.pop() {
            match search.list(&folder) {
                Ok(below) => folders.extend(below.into_iter().rev()),
                Err(error) => search.unlisted.push((folder, error)),
            }
        }
        search.doubts.sort();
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
                self.doubts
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
pub fn text_of(name: &OsStr) -> Cow<'_, str> {
    name.to_str()
        .map_or_else(|| name.to_string_lossy(), Cow::Borrowed)
}

fn may_hold_results(name: &str) -> bool {
    let endings = ["csv", "tsv", "json", "jsonl", "txt", "log"];
    name.rsplit_once('.')
        .is_some_and(|(_, ending)| endings.contains(&&*ending.to_lowercase()))
}

/// Whether `file` was perhaps meant as a shard.
pub fn resembles_a_shard(file: &Path) -> bool {
    let name = text_of(file.file_name().unwrap_or_default()).to_lowercase();
    name.trim_start_matches("device_").starts_with("perf_") && name.ends_with(".csv")
}

/// Reads one small file after another into the same memory, without asking for their sizes.
#[derive(Debug)]
pub struct ShardBuffer(Vec<u8>);

impl Default for ShardBuffer {
    fn default() -> Self {
        Self(Vec::with_capacity(8 << 10))
    }
}

impl ShardBuffer {
    /// The bytes of the file at `path`. An error does not name it.
    pub fn read(&mut self, path: &Path) -> Result<&[u8]> {
        self.0.clear();
        File::open(path)?
            .take(MAX_SHARD_BYTES + 1)
            .read_to_end(&mut self.0)?;
        ensure!(
            self.0.len() as u64 <= MAX_SHARD_BYTES,
            "expected at most {MAX_SHARD_BYTES} bytes, found more"
        );
        Ok(&self.0)
    }
}
