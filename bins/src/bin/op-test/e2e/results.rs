//! The result file of a run, whose rows outlast a full disk.

use std::borrow::Cow;
use std::io::Write;
use std::path::{Path, PathBuf};

use accelkit::input::{self, Source};
use accelkit::output;
use anyhow::{Result, anyhow};
use e2e_switches::Switches;
use itertools::Itertools;
use op_cases::{Row, Table};
use op_runner::{Earlier, MAX_RESULT_BYTES, Outcome, ResultFile};

use super::outputs;

/// The results that `--rerun` starts from.
pub(super) fn earlier(switches: &Switches) -> Result<Option<Earlier>> {
    if switches.selection.rerun.is_empty() {
        return Ok(None);
    }
    let path = outputs::results_path(switches);
    let text = Source::read(&path, MAX_RESULT_BYTES)?.text;
    Ok(Some(Earlier::from_text(&path, text)?))
}

pub(super) struct Results<'a> {
    path: &'a Path,
    file: ResultFile,
    has_warned: bool,
}

impl<'a> Results<'a> {
    pub(super) fn open(path: &'a Path, switches: &Switches, tables: &[Table]) -> Result<Self> {
        let columns = tables
            .iter()
            .flat_map(Table::columns)
            .cloned()
            .collect_vec();
        let file = if input::is_stdin(path) {
            ResultFile::in_memory(switches, &columns)
        } else {
            if path.is_file() && (switches.files.append || !switches.selection.rerun.is_empty()) {
                rewrite_as_utf8(path)?;
            }
            ResultFile::open(path, switches, &columns)?
        };
        if let Some(old) = file.moved_aside() {
            output::warn(format_args!(
                "--append: the file had other columns, so it was replaced; it is kept as {}",
                old.display()
            ));
        }
        Ok(Self {
            path,
            file,
            has_warned: false,
        })
    }

    pub(super) fn add(&mut self, row: &Row, outcome: &Outcome) {
        if let Err(why) = self.file.add(row, outcome)
            && !std::mem::replace(&mut self.has_warned, true)
        {
            output::warn(format_args!("{why}; the run goes on, and tries again"));
        }
    }

    pub(super) fn finish(mut self) -> Result<()> {
        let table = self.file.table();
        let finished = match input::is_stdin(self.path) {
            true => outputs::write(self.path, &table),
            false => self.file.finish().map_err(Into::into),
        };
        finished.map_err(|why| match rescue(&table) {
            Ok(path) => anyhow!("{why:#}; this run's results are in {}", path.display()),
            Err(_) => anyhow!(
                "{why:#}; this run's results follow\n{}",
                String::from_utf8_lossy(&table).trim_end()
            ),
        })?;
        match self.file.merged()? {
            Some(merged) => output::write_file(self.path, &merged)
                .map_err(|why| anyhow!("{why:#}; the new rows stand below the old")),
            None => Ok(()),
        }
    }
}

/// Rows are added in UTF-8, and a spreadsheet may have saved the file as UTF-16.
fn rewrite_as_utf8(path: &Path) -> Result<()> {
    match input::as_text(path, &input::read_bytes(path, MAX_RESULT_BYTES)?)? {
        Cow::Owned(text) => output::write_file(path, text.as_bytes()),
        Cow::Borrowed(_) => Ok(()),
    }
}

/// The folder for temporary files may be on another disk.
fn rescue(table: &[u8]) -> Result<PathBuf> {
    let mut file = tempfile::Builder::new()
        .prefix("op-test-")
        .suffix(".csv")
        .tempfile()?;
    file.write_all(table)?;
    file.as_file().sync_all()?;
    Ok(file.keep()?.1)
}
