//! Tables in the sheets of workbooks.

use std::io::Cursor;

use calamine::{Data, Reader, Xlsx};
use csv_dialect::{MAX_TITLE_LINES, same_name};
use itertools::Itertools;
use plain_text::excerpt;

use super::{
    KEY, MAX_TABLE_BYTES, Record, Table, TableError, Used, archive, error, no_header, set, too_many,
};

/// How many sheets a message names.
const MAX_NAMED: usize = 20;

impl Table {
    /// Reads `sheet`, in any letter case, or else the first, of an `.xlsx` or `.xlsm` workbook.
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
        archive::unpack(name, bytes, |_| false)?;
        let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
        let sheets = workbook.sheet_names();
        let sheet = choose(name, &sheets, sheet)?;
        let mut reader = workbook.worksheet_cells_reader(&sheet).map_err(damaged)?;

        // Any number of cells may stand for one long shared string.
        let mut room = MAX_TABLE_BYTES;
        let cells = std::iter::from_fn(|| reader.next_cell().transpose())
            .fuse()
            .map(|cell| {
                let cell = cell.map_err(damaged)?;
                let text = Data::from(cell.get_value().clone()).to_string();
                let left = room.checked_sub(text.len() as u64);
                room = left.ok_or_else(|| too_many(name, MAX_TABLE_BYTES, "bytes of text"))?;
                Ok((cell.get_position(), text))
            });
        cells
            .process_results(|cells| gather(&format!("{name}[{sheet}]"), records(cells), &sheets))?
    }
}

fn choose(name: &str, sheets: &[String], wanted: Option<&str>) -> Result<String, TableError> {
    let is_wanted =
        |sheet: &&String| wanted.is_none_or(|it| it.to_lowercase() == sheet.to_lowercase());
    sheets.iter().find(is_wanted).cloned().ok_or_else(|| {
        let (sheets, found) = (list(sheets), excerpt(wanted.unwrap_or_default()));
        let message = format_args!("expected a sheet among {sheets}, found {found}");
        error(name, message)
    })
}

fn list(sheets: &[String]) -> String {
    let more = (sheets.len() > MAX_NAMED).then(|| "...".to_owned());
    let named = sheets.iter().take(MAX_NAMED).map(excerpt);
    named.chain(more).join(", ")
}

/// The rows that hold anything, from cells that come with their row and column.
fn records(cells: impl Iterator<Item = ((u32, u32), String)>) -> impl Iterator<Item = Record> {
    let filled = cells.filter(|(_, text)| !text.trim().is_empty());
    filled.peekable().batching(|rest| {
        let &((row, _), _) = rest.peek()?;
        let mut cells = Vec::new();
        for ((_, column), text) in rest.peeking_take_while(|&((at, _), _)| at == row) {
            set(&mut cells, column as usize, &text);
        }
        let line = u64::from(row) + 1;
        Some(Record { line, cells })
    })
}

fn gather(
    name: &str,
    mut records: impl Iterator<Item = Record>,
    sheets: &[String],
) -> Result<Table, TableError> {
    let mut top = records.by_ref().take(MAX_TITLE_LINES + 1);
    let header = top.find(|record| record.cells.iter().any(|cell| same_name(cell, KEY)));
    let header = header.ok_or_else(|| {
        let mut error = no_header(name);
        if sheets.len() > 1 {
            error.message += &format!("; --sheet chooses among {}", list(sheets));
        }
        error
    })?;
    let mut table = Table::new(name, header.line, header.cells)?;
    let mut used = Used::default();
    records.try_for_each(|record| table.push(record, &mut used))?;
    Ok(table)
}
