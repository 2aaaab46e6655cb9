//! Tables as text cells, from CSV, workbooks and zip files.

use std::fmt::Display;
use std::io::{self, Cursor, Read};

use calamine::{Data, Reader, Xlsx};
use itertools::Itertools;
use zip::ZipArchive;

use crate::problem::quote;
use crate::read::is_known_column;

/// The most bytes in a table, packed or unpacked.
pub const MAX_TABLE_BYTES: u64 = 64 << 20;
const MAX_COLUMNS: usize = 256;
const MAX_ROWS: usize = 1 << 18;
/// The column that marks the header, and how many rows of title may stand above that.
const KEY_COLUMN: &str = "api_name";
const MAX_TITLE_ROWS: usize = 20;

/// A row's line, from 1, and its cells.
pub(crate) type Record = (u64, Vec<String>);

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

impl Table {
    /// Reads text whose cells are separated by commas, semicolons, tabs or bars: whichever makes
    /// `api_name` a cell of the header. `name` is for messages.
    ///
    /// # Errors
    /// If there is no header, a known column repeats, or the table is past a limit.
    pub fn from_csv(name: &str, text: &str) -> Result<Self, TableError> {
        let has_header = |&separator: &u8| {
            let mut top = records(text, separator).take(MAX_TITLE_ROWS + 1);
            top.any(|record| is_header(&record))
        };
        let separator = b",;\t|".iter().copied().find(has_header);
        Self::new(name, records(text, separator.unwrap_or(b',')))
    }

    /// Reads `sheet`, or the first, of an `.xlsx` or `.xlsm` workbook.
    ///
    /// # Errors
    /// As [`from_csv`](Self::from_csv), or if there is no such sheet.
    pub fn from_workbook(
        name: &str,
        bytes: &[u8],
        sheet: Option<&str>,
    ) -> Result<Self, TableError> {
        let damaged = |cause| error(name, format_args!("expected an xlsx workbook: {cause}"));
        // The workbook's reader sets no limit of its own.
        unpack(name, bytes, |_| false)?;
        let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
        let sheets = workbook.sheet_names();
        let is_wanted = |name: &&String| sheet.is_none_or(|sheet| sheet == *name);
        let Some(sheet) = sheets.iter().find(is_wanted) else {
            let (sheets, found) = (
                sheets.iter().map(quote).join(", "),
                quote(sheet.unwrap_or("")),
            );
            return Err(error(
                name,
                format_args!("expected a sheet among {sheets}, found {found}"),
            ));
        };
        let mut reader = workbook.worksheet_cells_reader(sheet).map_err(damaged)?;
        let mut records: Vec<Record> = Vec::new();
        let mut room = MAX_TABLE_BYTES;
        while let Some(cell) = reader.next_cell().map_err(damaged)? {
            let (row, column) = cell.get_position();
            let (line, column) = (u64::from(row) + 1, column as usize);
            let text = Data::from(cell.get_value().clone()).to_string();
            if text.trim().is_empty() {
                continue;
            }
            let mut cells = records.pop_if(|last| last.0 == line).unwrap_or_default().1;
            let growth = text.len() + (column + 1).saturating_sub(cells.len());
            room = room
                .checked_sub(growth as u64)
                .ok_or_else(|| too_large(name))?;
            cells.resize(cells.len().max(column + 1), String::new());
            cells[column] = text.trim().to_owned();
            records.push((line, cells));
        }
        Self::new(&format!("{name}[{sheet}]"), records.into_iter())
    }

    /// The name and bytes of each CSV file in a zip file, for [`from_csv`](Self::from_csv).
    ///
    /// # Errors
    /// If it is damaged, unpacks to more than [`MAX_TABLE_BYTES`], or holds no CSV file.
    pub fn unzip(name: &str, bytes: &[u8]) -> Result<Vec<(String, Vec<u8>)>, TableError> {
        let is_table =
            |path: &str| path.to_lowercase().ends_with(".csv") && !path.starts_with("__MACOSX/");
        let members = unpack(name, bytes, is_table)?;
        if members.is_empty() {
            return Err(error(name, "expected .csv files inside, found none"));
        }
        Ok(members)
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The header. The names of known columns are in lower case.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// The columns that have a name and no meaning.
    pub fn unknown_columns(&self) -> impl Iterator<Item = &str> {
        let names = self.columns.iter().map(String::as_str);
        names.filter(|name| !name.is_empty() && !is_known_column(name))
    }

    fn new(name: &str, mut records: impl Iterator<Item = Record>) -> Result<Self, TableError> {
        let header = records.by_ref().take(MAX_TITLE_ROWS + 1).find(is_header);
        let no_header = || {
            error(
                name,
                "expected a header with the column api_name, found none",
            )
        };
        let (line, names) = header.ok_or_else(no_header)?;
        let at_header = |message: &str| error(format_args!("{name}:{line}"), message);
        if names.len() > MAX_COLUMNS {
            return Err(at_header(&format!(
                "expected at most {MAX_COLUMNS} columns, found more"
            )));
        }
        let spell = |name: String| {
            Some(plain(&name))
                .filter(|known| is_known_column(known))
                .unwrap_or(name)
        };
        let columns = names.into_iter().map(spell).collect_vec();
        if let Some(twice) = columns
            .iter()
            .duplicates()
            .find(|name| is_known_column(name))
        {
            return Err(at_header(&format!(
                "expected the column {twice} once, found it again"
            )));
        }
        let records = records.take(MAX_ROWS + 1).collect_vec();
        if records.len() > MAX_ROWS {
            return Err(error(
                name,
                format_args!("expected at most {MAX_ROWS} rows, found more"),
            ));
        }
        Ok(Self {
            name: name.to_owned(),
            columns,
            records,
        })
    }
}

fn plain(column: &str) -> String {
    column.to_lowercase().replace([' ', '-'], "_")
}

fn is_header((_, cells): &Record) -> bool {
    cells.iter().any(|cell| plain(cell) == KEY_COLUMN)
}

/// The rows that hold anything, without their empty cells at the end.
fn records(text: &str, separator: u8) -> impl Iterator<Item = Record> {
    let mut builder = csv::ReaderBuilder::new();
    builder
        .delimiter(separator)
        .has_headers(false)
        .flexible(true);
    let (mut line, mut counted) = (1, 0);
    // Text in memory, with rows of any length, gives the reader nothing to fail on.
    let records = builder
        .from_reader(text.as_bytes())
        .into_records()
        .flatten();
    records.filter_map(move |record| {
        // The reader's own position stands before any blank lines.
        let rest = &text[record.position()?.byte() as usize..];
        let start = text.len() - rest.trim_start_matches(['\r', '\n']).len();
        line += text[counted..start].matches('\n').count() as u64;
        counted = start;
        let cells = || record.iter().map(str::trim);
        let (last, _) = cells()
            .enumerate()
            .filter(|(_, cell)| !cell.is_empty())
            .last()?;
        Some((
            line,
            cells()
                .take(last.min(MAX_COLUMNS) + 1)
                .map(str::to_owned)
                .collect(),
        ))
    })
}

fn too_large(name: &str) -> TableError {
    error(
        name,
        format_args!("expected at most {MAX_TABLE_BYTES} bytes unpacked, found more"),
    )
}

/// The members that are `wanted`. All count towards the limit.
fn unpack(
    name: &str,
    bytes: &[u8],
    wanted: impl Fn(&str) -> bool,
) -> Result<Vec<(String, Vec<u8>)>, TableError> {
    let mut room = MAX_TABLE_BYTES + 1;
    let mut read = || -> io::Result<_> {
        let mut archive = ZipArchive::new(Cursor::new(bytes))?;
        let mut members = Vec::new();
        for index in 0..archive.len() {
            let member = archive.by_index(index)?;
            let path = String::from_utf8_lossy(member.name_raw()).into_owned();
            let mut content = Vec::new();
            room -= member.take(room).read_to_end(&mut content)? as u64;
            members.extend(wanted(&path).then_some((path, content)));
        }
        Ok(members)
    };
    let members = read().map_err(|cause| error(name, format_args!("cannot unpack: {cause}")))?;
    if room == 0 {
        return Err(too_large(name));
    }
    Ok(members)
}
