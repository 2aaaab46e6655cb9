//! The result CSV. At every moment it is a whole table.

mod cells;
mod earlier;
mod layout;
mod log;
mod validation;

use std::path::{Path, PathBuf};
use std::{fs, io};

use e2e_switches::Switches;
use op_cases::Row;

use self::cells::Columns;
pub use self::earlier::{Earlier, MAX_RESULT_BYTES};
use self::layout::{Dialect, PLAIN};
use self::log::Log;
pub use self::validation::validation_csv;
use crate::{Error, Outcome};

/// A result file that is being written.
pub struct ResultFile {
    file: Option<(PathBuf, Log)>,
    columns: Columns,
    /// The file's own names for its columns, and where ours stand among them.
    header: Vec<String>,
    places: Vec<usize>,
    dialect: Dialect,
    /// The rows whose places new ones take.
    replaced: Option<Earlier>,
    moved_aside: Option<PathBuf>,
    /// The name and the line of each row of this run.
    added: Vec<(String, Vec<u8>)>,
}

impl ResultFile {
    /// Starts the file. Under `--append` and `--rerun` its rows stay, and new ones take its separator
    /// and its order of columns. Otherwise an earlier file waits under another name until the end.
    ///
    /// # Errors
    /// If it cannot be written, or if `--rerun` misses columns in it.
    pub fn open(path: &Path, switches: &Switches, table_columns: &[String]) -> Result<Self, Error> {
        let mut results = Self::in_memory(switches, table_columns);
        let (appends, reruns) = (switches.files.append, !switches.selection.rerun.is_empty());
        let keeps = (appends || reruns) && fs::metadata(path).is_ok_and(|old| old.len() > 0);
        let earlier = match keeps {
            true => Earlier::if_result(path, earlier::read_text(path)?)?,
            false => None,
        };
        let fitting = earlier.and_then(|earlier| {
            let places = layout::places(&results.header, earlier.columns())?;
            let named = earlier.columns().iter().filter(|name| !name.is_empty());
            (reruns || named.count() == places.len()).then_some((earlier, places))
        });

        let log = if let Some((earlier, places)) = fitting {
            (results.header, results.places) = (earlier.columns().to_vec(), places);
            results.dialect = earlier.dialect();
            results.replaced = (!appends).then_some(earlier);
            whole_file::check(path).and_then(|()| Log::resume(path))
        } else if keeps && reruns {
            return Err(Error::file(
                path,
                "expected the columns that this table gives, found others; run without --rerun",
            ));
        } else {
            Log::start(path, &results.table()).map(|mut log| {
                results.moved_aside = keeps.then(|| log.keep_earlier()).flatten();
                log
            })
        };
        results.file = Some((
            path.to_owned(),
            log.map_err(|cause| Error::unwritten(path, cause))?,
        ));
        Ok(results)
    }

    /// Gathers rows for [`table`](Self::table) alone.
    pub fn in_memory(switches: &Switches, table_columns: &[String]) -> Self {
        let columns = Columns::new(switches, table_columns);
        let header = columns.header();
        Self {
            file: None,
            columns,
            places: (0..header.len()).collect(),
            header,
            dialect: PLAIN,
            replaced: None,
            moved_aside: None,
            added: Vec::new(),
        }
    }

    /// Where the earlier file is now, if `--append` found other columns in it and so began anew.
    pub fn moved_aside(&self) -> Option<&Path> {
        self.moved_aside.as_deref()
    }

    /// Adds a row. Under `--rerun`, it keeps what the earlier row has in columns that a user added.
    ///
    /// # Errors
    /// If it cannot be written. The run may go on, since it is tried again with the next.
    pub fn add(&mut self, row: &Row, outcome: &Outcome) -> Result<(), Error> {
        let replaced = self.replaced.as_ref();
        let mut cells = replaced.map_or(Vec::new(), |earlier| earlier.cells(&row.name));
        cells.resize(self.header.len(), String::new());
        for (&place, cell) in self.places.iter().zip(self.columns.cells(row, outcome)) {
            cells[place] = cell;
        }
        let line = self.dialect.line(&cells);
        let written = self.with_log(|log| log.add(&line));
        self.added.push((row.name.clone(), line));
        written
    }

    /// Sees that every row is on the disk. If not, or if there is none, a file that this one replaced
    /// is put back.
    ///
    /// # Errors
    /// If a row cannot be written. [`table`](Self::table) still has them all.
    pub fn finish(&mut self) -> Result<(), Error> {
        let flushed = self.with_log(Log::flush);
        if flushed.is_err() || self.added.is_empty() {
            self.with_log(Log::restore)?;
        }
        flushed
    }

    /// The header and the rows of this run.
    pub fn table(&self) -> Vec<u8> {
        let mut table = self.dialect.line(&self.header);
        table.extend(self.added.iter().flat_map(|(_, line)| line));
        table
    }

    /// After `--rerun`, the content that the file should have: each new row in the place of the
    /// last earlier one of its name. Until that is written, the file has both.
    ///
    /// # Errors
    /// As [`finish`](Self::finish), which it calls.
    pub fn merged(mut self) -> Result<Option<Vec<u8>>, Error> {
        self.finish()?;
        Ok(self.replaced.map(|earlier| earlier.merged(&self.added)))
    }

    fn with_log(&mut self, act: impl FnOnce(&mut Log) -> io::Result<()>) -> Result<(), Error> {
        match &mut self.file {
            Some((path, log)) => act(log).map_err(|cause| Error::unwritten(path, cause)),
            None => Ok(()),
        }
    }
}
