//! A report as the scripts read it: one fixed header, and cells by position.

use std::fmt::Display;

use csv_dialect::{Cell, Cursor, Place};

use crate::column::{Column, Role};
use crate::error::{Error, excerpt};
use crate::metric::Metric;
use crate::schema::Schema;

use super::python;

/// Python's `csv.field_size_limit()`, in characters.
const MAX_CELL: usize = 131_072;

/// The rows of a report whose preamble and header the scripts accept.
pub(super) struct Table<'a> {
    columns: Vec<Column>,
    cursor: Cursor<'a>,
    /// The current record's first cells: one more than has a column, at most.
    cells: Vec<Cell<'a>>,
    place: Place,
}

impl<'a> Table<'a> {
    /// Finds the faults that stop the scripts before they look at any row.
    pub(super) fn new(schema: Schema, report: &'a str) -> Result<Self, Error> {
        let mut table = Self {
            columns: schema.columns(),
            cursor: Cursor::new(report),
            cells: Vec::new(),
            place: Cursor::new("").place(),
        };
        check_cell_sizes(report)?;
        for line in ["the branch line", "the hash line", "the header"] {
            if !table.advance() {
                return Err(Error::expected(line, "the end of the file").at(&table.cursor.place()));
            }
            if table.cells.is_empty() {
                return Err(table.missing(line));
            }
        }
        table.check_header()?;
        Ok(table)
    }

    /// Moves to the next record, if there is one.
    pub(super) fn advance(&mut self) -> bool {
        let more = !self.cursor.rest().is_empty();
        self.cells.clear();
        self.place = self.cursor.record(b',', |cell| {
            if self.cells.len() <= self.columns.len() {
                self.cells.push(cell);
            }
        });
        more
    }

    /// Where the current record lies.
    pub(super) fn place(&self) -> &Place {
        &self.place
    }

    /// The current record's model and setting.
    pub(super) fn names(&self) -> Result<(String, String), Error> {
        // Python turns every line end into a line feed as it reads.
        let name = |cell: &Cell<'_>| {
            python::strip(&cell.text)
                .replace("\r\n", "\n")
                .replace('\r', "\n")
        };
        let text = |column| self.cell(column).map(name);
        Ok((text(&Column::Model)?, text(&Column::Setting)?))
    }

    /// The number at the position that the schema gives to this role and metric.
    pub(super) fn number(&self, role: Role, metric: Metric) -> Result<f64, Error> {
        let column = Column::Number(role, metric);
        let cell = self.cell(&column)?;
        python_numbers::float(python::strip(&cell.text)).ok_or_else(|| {
            let expected = format_args!("a number for \"{column}\"");
            Error::expected(expected, excerpt(&cell.text)).at(&cell.place)
        })
    }

    fn cell(&self, column: &Column) -> Result<&Cell<'a>, Error> {
        let index = self.columns.iter().take_while(|c| *c != column).count();
        let cell = self.cells.get(index);
        cell.ok_or_else(|| self.missing(format_args!("\"{column}\" in cell {}", index + 1)))
    }

    fn missing(&self, expected: impl Display) -> Error {
        let found = match self.cells.len() {
            0 => "an empty line".to_owned(),
            1 => "only 1 cell".to_owned(),
            cells => format!("only {cells} cells"),
        };
        Error::expected(expected, found).at(&self.place)
    }

    fn check_header(&self) -> Result<(), Error> {
        let refuse = |expected: String, cell: &Cell<'_>| {
            Err(Error::expected(expected, excerpt(&cell.text)).at(&cell.place))
        };
        for (number, column) in (1..).zip(&self.columns) {
            let (name, cell) = (column.name_in_report(), self.cell(column)?);
            if python::strip(&cell.text) != name {
                return refuse(format!("\"{name}\" in cell {number} of the header"), cell);
            }
        }
        let width = self.columns.len();
        match self.cells.get(width) {
            Some(cell) => refuse(format!("the header to end after {width} cells"), cell),
            None => Ok(()),
        }
    }
}

fn check_cell_sizes(report: &str) -> Result<(), Error> {
    // Only a quote or a very long line can make a cell that large.
    if !report.contains('"') && report.lines().all(|line| line.len() <= MAX_CELL) {
        return Ok(());
    }
    let (mut cursor, mut oversized) = (Cursor::new(report), None);
    while oversized.is_none() && !cursor.rest().is_empty() {
        cursor.record(b',', |cell| {
            if cell.text.len() > MAX_CELL && cell.text.chars().count() > MAX_CELL {
                oversized.get_or_insert(cell.place);
            }
        });
    }
    oversized.map_or(Ok(()), |place| {
        let expected = format_args!("a cell of at most {MAX_CELL} characters");
        Err(Error::expected(expected, "a longer one; is a quote left open?").at(&place))
    })
}
