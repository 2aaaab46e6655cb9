//! What a saved case was made for, and the checksums of its files.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use op_cases::Row;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

const VERSION: u32 = 1;
/// Room for the longest row of a table.
const MAX_BYTES: u64 = 32 << 20;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Manifest {
    version: u32,
    /// Each cell, without its spaces.
    cells: BTreeMap<String, String>,
    sha256: BTreeMap<String, String>,
}

impl Manifest {
    /// It lies outside the case's folder, where `ttk` allows no other file. No case's folder starts
    /// with a dot.
    pub(super) fn path(store: &Path, case: &str) -> PathBuf {
        store.join(".manifests").join(format!("{case}.json"))
    }

    pub(super) fn of(row: &Row, folder: &Path) -> io::Result<Self> {
        let cells = row.defining_cells();
        let cells = cells.map(|(column, text)| (column.clone(), text.replace(' ', "")));
        let mut sha256 = BTreeMap::new();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let name = entry.file_name().display().to_string();
            sha256.insert(name, checksum(&entry.path())?);
        }
        Ok(Self {
            version: VERSION,
            cells: cells.collect(),
            sha256,
        })
    }

    /// Sets from `ttk` have no manifest, and pass.
    pub(super) fn check(path: &Path, row: &Row, folder: &Path) -> io::Result<()> {
        if !path.exists() {
            return Ok(());
        }
        let file = File::open(path)?;
        if file.metadata()?.len() > MAX_BYTES {
            return Err(io::Error::other(format!(
                "expected at most {MAX_BYTES} bytes, found more"
            )));
        }
        let saved: Self = serde_json::from_reader(io::BufReader::new(file.take(MAX_BYTES)))?;
        let found = Self::of(row, folder)?;
        let message = if saved.version != VERSION {
            format!("expected version {VERSION}, found {}", saved.version)
        } else if let Some(column) = first_difference(&saved.cells, &found.cells) {
            format!("the row's {column} has changed since the data was saved")
        } else if let Some(file) = first_difference(&saved.sha256, &found.sha256) {
            format!("{file} has changed since it was saved")
        } else {
            return Ok(());
        };
        Err(io::Error::other(message))
    }
}

fn first_difference<'a>(
    old: &'a BTreeMap<String, String>,
    new: &'a BTreeMap<String, String>,
) -> Option<&'a String> {
    old.keys()
        .chain(new.keys())
        .find(|&key| old.get(key) != new.get(key))
}

fn checksum(path: &Path) -> io::Result<String> {
    let (mut file, mut hasher, mut block) = (File::open(path)?, Sha256::new(), vec![0; 1 << 16]);
    while let read @ 1.. = file.read(&mut block)? {
        hasher.update(&block[..read]);
    }
    Ok(hex::encode(hasher.finalize()))
}
