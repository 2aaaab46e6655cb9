//! Tables in CSV files.

use csv_dialect::{Error, Reader};

use super::{KEY, Record, Table, TableError, Used, error, no_header, trimmed};

impl Table {
    /// Reads text whose cells are separated by commas, semicolons, tabs or bars: whichever makes
    /// `api_name` a cell of the header. `name` is for messages.
    ///
    /// # Errors
    /// If there is no header, a known column repeats, or the table is past a limit.
    pub fn from_csv(name: &str, text: &str) -> Result<Self, TableError> {
        read(name, text, &mut Used::default())
    }
}

pub(super) fn read(name: &str, text: &str, used: &mut Used) -> Result<Table, TableError> {
    let located = |cause: Error| error(format_args!("{name}:{}", cause.line), &cause);
    let mut reader = Reader::from_text(text, &[KEY]).map_err(|_| no_header(name))?;
    let header = reader.header();
    let mut table = Table::new(name, header.line as u64, trimmed(header.names.iter()))?;
    while let Some(record) = reader.next_record().transpose().map_err(located)? {
        // Every cell of a `str` is text.
        let cells = trimmed(record.texts().flatten());
        // A table that was pasted from Markdown ends in a fence.
        if !cells.is_empty() && cells != ["```"] {
            let line = record.line as u64;
            table.push(Record { line, cells }, used)?;
        }
    }
    Ok(table)
}
