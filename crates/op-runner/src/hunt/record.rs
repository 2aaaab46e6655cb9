//! A hunt's folder: its table of findings, their scripts, and the state that it resumes from.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::row::{COLUMNS, Cells, TABLE_STEM};
use super::{Hunt, HuntReport};
use crate::Error;

const FORMAT: &str = "op-hunt/1";
const MAX_BYTES: u64 = 256 << 20;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct State {
    /// The place in the stream of the first program that has not been started.
    pub(super) next: u64,
    /// Those before it that have no verdict.
    pub(super) unfinished: BTreeSet<u64>,
    pub(super) report: HuntReport,
}

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    format: String,
    state: T,
}

/// Each shard has files of its own, so that jobs can share a folder.
pub(super) struct Record {
    pub(super) state: PathBuf,
    pub(super) table: PathBuf,
    /// It is locked for as long as the hunt runs.
    _lock: File,
}

impl Record {
    /// Gives the state of an earlier hunt too, if there is one.
    pub(super) fn open(hunt: &Hunt) -> Result<(Self, Option<State>), Error> {
        let folder = &hunt.folder;
        let part = hunt
            .shard
            .map_or(String::new(), |(k, n)| format!("_{k}of{n}"));
        let lock = fs::create_dir_all(folder)
            .and_then(|()| File::create(folder.join(format!(".hunt{part}.lock"))))
            .map_err(|cause| Error::unwritten(folder, cause))?;
        if let Err(fs::TryLockError::WouldBlock) = lock.try_lock() {
            return Err(Error::file(folder, "another hunt is using this folder"));
        }
        let record = Self {
            state: folder.join(format!("hunt{part}.json")),
            table: folder.join(format!("{TABLE_STEM}{part}.csv")),
            _lock: lock,
        };
        if record.state.exists() {
            return read(&record.state).map(|state| (record, Some(state)));
        }
        if record.table.exists() {
            let message = "expected no such file in the folder of a new hunt; move it, or name another folder";
            return Err(Error::file(&record.table, message));
        }
        Ok((record, None))
    }

    pub(super) fn save(&self, state: &State) -> Result<(), Error> {
        let format = FORMAT.to_owned();
        let text = serde_json::to_vec_pretty(&Stored { format, state });
        let saved = text
            .map_err(Into::into)
            .and_then(|text| whole_file::write(&self.state, &text));
        saved.map_err(|cause| Error::unwritten(&self.state, cause))
    }

    /// Adds `rows` to the table, which is begun if it is not there. Its other rows stay as they are.
    pub(super) fn add_rows(&self, rows: &[Cells]) -> Result<(), Error> {
        let header = format!("{}\n", COLUMNS.join(","));
        let mut text = match self.table.exists() {
            true => input_file::read_bytes(&self.table, MAX_BYTES)?,
            false => header.clone().into_bytes(),
        };
        if text.split(|byte| b"\r\n".contains(byte)).next() != Some(header.trim().as_bytes()) {
            let message = "expected the columns that the hunt wrote, found others; move this file away, and give it as --known";
            return Err(Error::file(&self.table, message));
        }
        text.extend(
            b"\n"
                .iter()
                .filter(|_| !text.ends_with(b"\n"))
                .collect::<Vec<_>>(),
        );
        let mut writer = csv::Writer::from_writer(&mut text);
        let added = rows.iter().try_for_each(|row| writer.write_record(row));
        drop(writer);
        let saved = added
            .map_err(Into::into)
            .and_then(|()| whole_file::write(&self.table, &text));
        saved.map_err(|cause| Error::unwritten(&self.table, cause))
    }
}

fn read(path: &Path) -> Result<State, Error> {
    let bytes = input_file::read_bytes(path, MAX_BYTES)?;
    let damaged = |cause| Error::file(path, format_args!("expected the state of a hunt: {cause}"));
    let stored: Stored<serde_json::Value> = serde_json::from_slice(&bytes).map_err(damaged)?;
    if stored.format != FORMAT {
        let message = format!("expected the format {FORMAT}, found {:?}", stored.format);
        return Err(Error::file(path, message));
    }
    serde_json::from_value(stored.state).map_err(damaged)
}
