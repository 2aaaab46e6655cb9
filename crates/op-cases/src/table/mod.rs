//! Tables as text cells, whatever they were saved as.

mod archive;
mod delimited;
mod workbook;

use std::fmt::Display;

use itertools::Itertools;

use crate::read::known_column;

/// The most bytes in a table, packed or unpacked.
pub const MAX_TABLE_BYTES: u64 = 64 << 20;
/// The column that marks a row as the header.
const KEY: &str = "api_name";
const MAX_COLUMNS: usize = 256;
const MAX_ROWS: usize = 1 << 18;
/// A small file can have many cells, and each [`Row`](crate::Row) repeats the names of its table and
/// columns. So the size once read has a limit of its own.
const MAX_READ_BYTES: usize = 256 << 20;
/// What a cell counts towards that, besides its text.
const CELL_BYTES: usize = 64;

/// A row as text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Record {
    /// Its line, from 1.
    pub(crate) line: u64,
    /// Its cells, up to the last that holds anything.
    pub(crate) cells: Vec<String>,
}

/// A table whose header is sound. Its cells are trimmed, and not yet read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    pub(crate) name: String,
    pub(crate) columns: Vec<String>,
    pub(crate) records: Vec<Record>,
}

/// Why a whole table cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{place}: {message}")]
#[non_exhaustive]
pub struct TableError {
    /// The table's name, with a line if one is at fault.
    pub place: String,
    /// What was expected, and what was found.
    pub message: String,
}

fn error(place: impl Display, message: impl Display) -> TableError {
    TableError {
        place: place.to_string(),
        message: message.to_string(),
    }
}

fn too_many(place: impl Display, limit: impl Display, what: &str) -> TableError {
    let message = format_args!("expected at most {limit} {what}, found more");
    error(place, message)
}

fn no_header(name: &str) -> TableError {
    let message = "expected a header with the column api_name, found none";
    error(name, message)
}

/// What the tables of one file have used of the limits.
#[derive(Default)]
struct Used {
    rows: usize,
    bytes: usize,
}

impl Table {
    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The header. The names of known columns are in lower case.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// Whether any row is for TensorFlow, which takes no reading of the rows to tell.
    pub fn has_tensorflow_rows(&self) -> bool {
        let column = self.columns.iter().position(|name| name == KEY);
        let mut apis = self.records.iter().filter_map(|row| row.cells.get(column?));
        apis.any(|api| crate::api::foreign_framework(api) == Some("tf"))
    }

    /// The columns that have a name and no meaning.
    pub fn unknown_columns(&self) -> impl Iterator<Item = &str> {
        let names = self.columns.iter().map(String::as_str);
        names.filter(|name| !name.is_empty() && known_column(name).is_none())
    }

    /// A table with no rows yet.
    fn new(name: &str, line: u64, names: Vec<String>) -> Result<Self, TableError> {
        let place = format!("{name}:{line}");
        if names.len() > MAX_COLUMNS {
            return Err(too_many(place, MAX_COLUMNS, "columns"));
        }
        let known = names.iter().filter_map(|name| known_column(name));
        if let Some(twice) = known.duplicates().next() {
            let message = format!("expected the column {twice} once, found it again");
            return Err(error(place, message));
        }
        let spell = |name: String| known_column(&name).map_or(name, str::to_owned);
        Ok(Self {
            name: name.to_owned(),
            columns: names.into_iter().map(spell).collect(),
            records: Vec::new(),
        })
    }

    fn push(&mut self, mut record: Record, used: &mut Used) -> Result<(), TableError> {
        let cells = record.cells.iter().enumerate();
        let filled = cells.filter(|(_, text)| !text.is_empty());
        let column = |index| self.columns.get(index).map_or(0, String::len);
        let text: usize = filled.map(|(index, text)| column(index) + text.len()).sum();
        used.bytes += self.name.len() + text + CELL_BYTES * record.cells.len();
        used.rows += 1;
        let place = format_args!("{}:{}", self.name, record.line);
        if used.rows > MAX_ROWS {
            return Err(too_many(place, MAX_ROWS, "rows"));
        }
        if used.bytes > MAX_READ_BYTES {
            return Err(too_many(place, MAX_READ_BYTES, "bytes of cells once read"));
        }
        record.cells.shrink_to_fit();
        self.records.push(record);
        Ok(())
    }
}

/// A row's cells as a [`Record`] holds them. Of those past the limit, only the first is kept.
fn trimmed(cells: impl Iterator<Item: AsRef<str>>) -> Vec<String> {
    let mut kept = Vec::new();
    for (column, text) in cells.enumerate() {
        set(&mut kept, column, text.as_ref());
    }
    kept
}

fn set(cells: &mut Vec<String>, column: usize, text: &str) {
    let (column, text) = (column.min(MAX_COLUMNS), text.trim());
    if !text.is_empty() && cells.get(column).is_none_or(String::is_empty) {
        cells.resize(cells.len().max(column + 1), String::new());
        text.clone_into(&mut cells[column]);
    }
}
