//! A table's header, and its rows one at a time.

use csv_dialect::{Header, Reader, Record, count_line_ends, same_name};

use crate::Error;
use crate::row::{Column, Row};

/// As many as a spreadsheet has.
const MOST_LINES: usize = 1 << 20;
const MOST_COLUMNS: usize = 1000;
const MOST_ROW_BYTES: usize = 1 << 20;
/// This column marks a table for Ethos-U, and `target` marks one for the IPU.
pub(crate) const ACCELERATOR: &str = "accelerator";
const KEYS: [&str; 2] = [ACCELERATOR, "target"];

/// A table of layers. It borrows its text, and holds no row.
#[derive(Clone, Debug)]
pub struct Table<'a> {
    hardware: Hardware,
    pub(crate) header: Header,
    text: &'a str,
}

/// What the layers of a [`Table`] are for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Hardware {
    /// Arm Ethos-U: the table has the column `accelerator`.
    EthosU,
    /// The Graphcore IPU: it has the column `target`.
    Ipu,
}

impl<'a> Table<'a> {
    /// Finds the header in `text`, whatever its separator, its letter case or the title above it.
    ///
    /// # Errors
    /// If there is no header or no row, or the table is past a limit.
    pub fn parse(text: &'a str) -> Result<Self, Error> {
        if count_line_ends(text.trim_end()) >= MOST_LINES {
            let expected = format_args!("at most {MOST_LINES} lines");
            return Err(Error::expected(MOST_LINES + 1, expected, "more"));
        }
        let mut header = Reader::from_text(text, &KEYS)?.header().clone();
        let last = header.names.iter().rposition(|name| !name.is_empty());
        let columns = last.map_or(0, |index| index + 1);
        if columns > MOST_COLUMNS {
            let expected = format_args!("at most {MOST_COLUMNS} columns");
            return Err(Error::expected(header.line, expected, columns));
        }
        header.names.truncate(columns);

        let is_ethos_u = header.names.iter().any(|name| same_name(name, ACCELERATOR));
        let table = Self {
            hardware: if is_ethos_u {
                Hardware::EthosU
            } else {
                Hardware::Ipu
            },
            text,
            header,
        };
        if table.rows().next().is_none() {
            return Err(table.header.error("rows below the header", "none").into());
        }
        Ok(table)
    }

    /// What its layers are for.
    pub fn hardware(&self) -> Hardware {
        self.hardware
    }

    /// The column `name`, which the table may lack.
    pub(crate) fn optional(&self, name: &'static str) -> Result<Column, Error> {
        let index = self.header.column(name)?;
        Ok(Column { name, index })
    }

    pub(crate) fn column(&self, name: &'static str) -> Result<Column, Error> {
        let index = Some(self.header.require(name)?);
        Ok(Column { name, index })
    }

    /// The rows that are not empty.
    pub(crate) fn rows(&self) -> impl Iterator<Item = Result<Row, Error>> {
        // `parse` has found the header in this text.
        let reader = Reader::from_text(self.text, &KEYS).ok();
        let mut reader = reader.map(|reader| reader.with_max_row_bytes(MOST_ROW_BYTES));
        std::iter::from_fn(move || {
            let record = reader.as_mut()?.next_record()?;
            Some(
                record
                    .and_then(|record| self.row(&record))
                    .map_err(Error::from),
            )
        })
    }

    /// `record` with one cell for each column. A spreadsheet may have added empty ones at its end.
    fn row(&self, record: &Record<'_>) -> Result<Row, csv_dialect::Error> {
        let columns = self.header.names.len();
        if record.width < columns || record.filled() > columns {
            let expected = format_args!("{columns} cells as in the header");
            return Err(record.error(expected, record.width));
        }
        let mut row = Row {
            line: record.line,
            numbers: record.numbers,
            joined: String::with_capacity(record.span().len()),
            ends: Vec::with_capacity(columns),
        };
        for cell in record.texts().take(columns) {
            row.joined.push_str(&cell?);
            row.ends.push(row.joined.len());
        }
        Ok(row)
    }
}
