//! Tables in CSV files.

use std::io::Read;

use csv_dialect::{Header, count_line_ends, has_closed_quotes};

use super::{Table, TableError, Used, error, is_key, no_header, too_many, trimmed};

const MAX_ROW_BYTES: usize = 4 << 20;
/// How far the CSV reader reads ahead.
const BUFFER_BYTES: usize = 8 << 10;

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
    let header = Header::find(text, is_key).ok_or_else(|| no_header(name))?;
    let names = trimmed(header.names.iter().map(String::as_str));
    let mut table = Table::new(name, (header.line as u64, names))?;

    let mut reader = csv::ReaderBuilder::new()
        .delimiter(header.separator)
        .has_headers(false)
        .flexible(true)
        .buffer_capacity(BUFFER_BYTES)
        .from_reader(text.as_bytes()[header.range.end..].take(0));
    let offset = |position: &csv::Position| header.range.end + position.byte() as usize;
    let (mut line, mut counted) = (header.line as u64, header.range.start);
    let mut record = csv::StringRecord::new();
    loop {
        // The reader's own position stands before any blank lines.
        let before = offset(reader.position());
        let start = text.len() - text[before..].trim_start_matches(['\r', '\n']).len();
        line += count_line_ends(&text[counted..start]) as u64;
        counted = start;
        let place = format_args!("{name}:{line}");

        // The reader would hold a row of any length, at eight bytes a cell.
        let reach = start - before + MAX_ROW_BYTES + BUFFER_BYTES;
        reader.get_mut().set_limit(reach as u64);
        let read = reader.read_record(&mut record);
        if offset(reader.position()) > start + MAX_ROW_BYTES {
            return Err(too_many(place, MAX_ROW_BYTES, "bytes in a row"));
        }
        if !read.map_err(|cause| error(place, cause))? {
            return Ok(table);
        }
        if !has_closed_quotes(&text[start..offset(reader.position())], &record) {
            let message = "expected a closing quote at the end of a cell, found none; \
                           the cell would take in the rows below";
            return Err(error(place, message));
        }
        let cells = trimmed(record.iter());
        // A table that was pasted from Markdown ends in a fence.
        if !cells.is_empty() && cells != ["```"] {
            table.push((line, cells), used)?;
        }
    }
}
