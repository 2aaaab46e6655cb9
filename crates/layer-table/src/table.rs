//! A table's header, and its rows one at a time.

use csv_dialect::{Header, count_line_ends, same_name};
use npu_config::ConfigFile;

use crate::records::Records;
use crate::row::{Column, Row};
use crate::{Error, Estimates, ethos_u, ipu};

/// As many as a spreadsheet has.
const MOST_LINES: usize = 1 << 20;
const MOST_COLUMNS: usize = 1000;

/// A table of layers. It borrows its text, and holds no row.
#[derive(Clone, Debug)]
pub struct Table<'a> {
    hardware: Hardware,
    pub(crate) header: Header,
    /// The text below the header, and the line on which that starts.
    body: (&'a str, usize),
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
        let is_ethos_u = |cell: &str| same_name(cell, ethos_u::KEY_COLUMN);
        let is_key = |cell: &str| is_ethos_u(cell) || same_name(cell, ipu::KEY_COLUMN);
        let mut header = find_header(text, is_key).ok_or_else(|| {
            let keys = [ethos_u::KEY_COLUMN, ipu::KEY_COLUMN].join(" or ");
            Error::expected(1, format_args!("a header with the column {keys}"), "none")
        })?;
        let columns = filled(header.names.iter());
        if columns > MOST_COLUMNS {
            let expected = format_args!("at most {MOST_COLUMNS} columns");
            return Err(Error::expected(header.line, expected, columns));
        }
        header.names.truncate(columns);

        let (above, below) = text.split_at(header.range.end);
        let table = Self {
            hardware: match header.names.iter().any(|name| is_ethos_u(name)) {
                true => Hardware::EthosU,
                false => Hardware::Ipu,
            },
            body: (below, 1 + count_line_ends(above)),
            header,
        };
        if table.rows().next().is_none() {
            return Err(table.header_error("rows below the header", "none"));
        }
        Ok(table)
    }

    /// What its layers are for.
    pub fn hardware(&self) -> Hardware {
        self.hardware
    }

    /// Estimates every row. The Ethos-U sections that rows name are in `config`, or are Arm's if
    /// that is empty. A table for the IPU has no use for it.
    ///
    /// # Errors
    /// If a column is missing, or a row is no layer or has a setup that Vela would reject.
    pub fn estimate(&self, config: &[ConfigFile]) -> Result<Estimates<'_>, Error> {
        match self.hardware {
            Hardware::EthosU => ethos_u::estimate(self, config),
            Hardware::Ipu => ipu::estimate(self),
        }
    }

    /// The column `name`, which the table may lack.
    pub(crate) fn optional(&self, name: &'static str) -> Result<Column, Error> {
        let names = &self.header.names;
        let mut found = (0..names.len()).filter(|&index| same_name(&names[index], name));
        match (found.next(), found.next()) {
            (index, None) => Ok(Column { name, index }),
            _ => Err(self.header_error(&format!("one column {name}"), "more")),
        }
    }

    pub(crate) fn column(&self, name: &'static str) -> Result<Column, Error> {
        let column = Some(self.optional(name)?).filter(|column| column.index.is_some());
        column.ok_or_else(|| self.header_error(&format!("a column {name}"), "none"))
    }

    fn header_error(&self, expected: &str, found: &str) -> Error {
        Error::expected(self.header.line, expected, found)
    }

    /// The rows that are not empty.
    pub(crate) fn rows(&self) -> impl Iterator<Item = Result<Row, Error>> {
        let (text, line) = self.body;
        let records = Records::new(text, line, self.header.separator);
        records.filter_map(|record| record.and_then(|row| self.fitted(row)).transpose())
    }

    /// `row` with one cell for each column, unless it is empty.
    fn fitted(&self, mut row: Row) -> Result<Option<Row>, Error> {
        let (columns, used) = (self.header.names.len(), filled(row.cells()));
        if used > columns || (used > 0 && row.ends.len() < columns) {
            let expected = format_args!("{columns} cells as in the header");
            return Err(Error::expected(row.line, expected, row.ends.len()));
        }
        row.ends.truncate(columns);
        Ok((used > 0).then_some(row))
    }
}

/// A name and its value, such as `Target,IPU Mk2`, are a title if a wider header follows.
fn find_header(text: &str, is_key: impl Fn(&str) -> bool) -> Option<Header> {
    let is_pair = |header: &Header| filled(header.names.iter()) <= 2;
    let first = Header::find(text, &is_key)?;
    let (above, below) = text.split_at(first.range.end);
    match is_pair(&first)
        .then(|| Header::find(below, is_key))
        .flatten()
    {
        Some(mut next) if !is_pair(&next) => {
            next.line += count_line_ends(above);
            next.range = above.len() + next.range.start..above.len() + next.range.end;
            Some(next)
        }
        _ => Some(first),
    }
}

/// How many `cells` there are, without the empty ones at the end.
fn filled(mut cells: impl DoubleEndedIterator<Item: AsRef<str>> + ExactSizeIterator) -> usize {
    let last = cells.rposition(|cell| !cell.as_ref().trim().is_empty());
    last.map_or(0, |index| index + 1)
}
