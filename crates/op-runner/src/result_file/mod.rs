//! The result CSV. At every moment it is a whole table.

mod cells;
mod earlier;
mod layout;
mod log;
mod validation;

use std::borrow::Cow;
use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use input_file::is_stdin;
use op_cases::Row;
use plain_text::{inert, printable};

use self::cells::Columns;
pub use self::earlier::{Earlier, MAX_RESULT_BYTES};
use self::layout::{Dialect, PLAIN};
use self::log::Log;
pub use self::validation::validation_csv;
use crate::{Error, Outcome, Settings};

/// A result file that is being written.
pub struct ResultFile {
    path: PathBuf,
    /// There is none for standard output, which gets the whole table at the end.
    log: Option<Log>,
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
    pub fn open(path: &Path, settings: &Settings, table_columns: &[String]) -> Result<Self, Error> {
        let columns = Columns::new(settings, table_columns);
        let header = columns.header();
        let mut results = Self {
            path: path.to_owned(),
            log: None,
            columns,
            places: (0..header.len()).collect(),
            header,
            dialect: PLAIN,
            replaced: None,
            moved_aside: None,
            added: Vec::new(),
        };
        if is_stdin(path) {
            return Ok(results);
        }
        let (appends, reruns) = (settings.append, settings.rerun.as_deref() == Some(path));
        let keeps = (appends || reruns) && fs::metadata(path).is_ok_and(|old| old.len() > 0);
        let earlier = match keeps {
            true => Earlier::if_result(path, read_as_utf8(path)?)?,
            false => None,
        };
        let fitting = earlier.map(|earlier| results.fit(earlier, reruns));

        let log = if let Some((earlier, places)) = fitting.transpose()?.flatten() {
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
        results.log = Some(log.map_err(|cause| Error::unwritten(path, cause))?);
        Ok(results)
    }

    /// `earlier` with the places of our columns in it, if it has them. It gains those of the runtime
    /// if this run needs them, and keeps them if it has them.
    fn fit(
        &mut self,
        mut earlier: Earlier,
        reruns: bool,
    ) -> Result<Option<(Earlier, Vec<usize>)>, Error> {
        let (had, needs) = (
            earlier.has_runtime_columns(),
            self.columns.has_runtime_columns,
        );
        let mut columns = self.columns.clone();
        columns.has_runtime_columns |= had;
        let gains = needs && !had;
        if gains {
            earlier = Earlier::from_text(&self.path, earlier.with_runtime_columns())?;
        }
        let named = earlier
            .columns()
            .iter()
            .filter(|name| !name.is_empty())
            .count();
        let places = layout::places(&columns.header(), earlier.columns());
        let Some(places) = places.filter(|places| reruns || named == places.len()) else {
            return Ok(None);
        };
        if gains {
            write_output(&self.path, &earlier.merged(&[]))?;
        }
        self.columns = columns;
        Ok(Some((earlier, places)))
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
            // A spreadsheet with decimal commas would take `45.460` for thousands.
            let needs_comma =
                self.dialect.has_decimal_commas && layout::has_decimals(&self.header[place]);
            cells[place] = if needs_comma {
                cell.replace('.', ",")
            } else {
                cell
            };
        }
        let line = self.dialect.line(&cells);
        let written = self.with_log(|log| log.add(&line));
        self.added.push((row.name.clone(), line));
        written
    }

    /// Sees that every row is on the disk. After a rerun, each new row then takes the place of the
    /// last earlier one of its name; until then, the file has both.
    ///
    /// # Errors
    /// If a row cannot be written. The rows then go to a temporary file that the error names, or
    /// else into the error itself, and a file that this one replaced is put back.
    pub fn close(mut self) -> Result<(), Error> {
        self.flush()
            .map_err(|cause| rescue(&self.table(), &cause))?;
        let Some(earlier) = &self.replaced else {
            return Ok(());
        };
        write_output(&self.path, &earlier.merged(&self.added))
            .map_err(|cause| Error::File(format!("{cause}; the new rows stand below the old")))
    }

    fn flush(&mut self) -> Result<(), Error> {
        if self.log.is_none() {
            return write_output(&self.path, &self.table());
        }
        let flushed = self.with_log(Log::flush);
        if flushed.is_err() || self.added.is_empty() {
            self.with_log(Log::restore)?;
        }
        flushed
    }

    /// The header and the rows of this run.
    fn table(&self) -> Vec<u8> {
        let mut table = self.dialect.line(&self.header);
        table.extend(self.added.iter().flat_map(|(_, line)| line));
        table
    }

    fn with_log(&mut self, act: impl FnOnce(&mut Log) -> io::Result<()>) -> Result<(), Error> {
        let done = self.log.as_mut().map_or(Ok(()), act);
        done.map_err(|cause| Error::unwritten(&self.path, cause))
    }
}

/// Rows are added in UTF-8, so a file that a spreadsheet saved as UTF-16 is rewritten.
fn read_as_utf8(path: &Path) -> Result<String, Error> {
    let bytes = input_file::read_bytes(path, MAX_RESULT_BYTES)?;
    if let Cow::Owned(text) = input_file::as_text(path, &bytes)? {
        return write_output(path, text.as_bytes()).map(|()| text);
    }
    // A byte-order mark stays, since a spreadsheet needs it to recognise UTF-8.
    String::from_utf8(bytes).map_err(|cause| Error::file(path, cause))
}

/// Keeps the rows that could not be written. The folder for temporary files may be on another disk.
fn rescue(table: &[u8], cause: &Error) -> Error {
    let save = || {
        let mut names = tempfile::Builder::new();
        let mut file = names.prefix("op-test-").suffix(".csv").tempfile()?;
        file.write_all(table)?;
        file.as_file().sync_all()?;
        io::Result::Ok(file.keep()?.1)
    };
    let place = match save() {
        Ok(path) => format!("are in {}", printable(path.display())),
        Err(_) => format!("follow\n{}", String::from_utf8_lossy(table).trim_end()),
    };
    Error::File(format!("{cause}; this run's results {place}"))
}

/// Writes a file whole, or prints it if `path` is `-`. A closed pipe is no error.
pub(crate) fn write_output(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let mut out = io::stdout();
    let written = match is_stdin(path) {
        true if out.is_terminal() => write!(out, "{}", inert(String::from_utf8_lossy(bytes))),
        true => out.write_all(bytes).and_then(|()| out.flush()),
        false => whole_file::write(path, bytes),
    };
    written.or_else(|cause| match cause.kind() {
        io::ErrorKind::BrokenPipe => Ok(()),
        _ if is_stdin(path) => Err(Error::unwritten("to standard output".as_ref(), cause)),
        _ => Err(Error::unwritten(path, cause)),
    })
}
