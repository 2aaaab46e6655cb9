//! Rows whose cells are found by their column's name.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use csv_dialect::{Header, count_line_ends, same_name, split};

use crate::{Error, ErrorKind, Span, source};

pub(super) struct Table<'a> {
    text: &'a str,
    header: Row<'a>,
    separator: u8,
}

pub(super) struct Row<'a> {
    path: &'a str,
    line: usize,
    range: Range<usize>,
    cells: Vec<String>,
}

impl<'a> Table<'a> {
    /// The header is the first line that names the column `anchor`. Messages call the file `what`.
    pub(super) fn new(
        path: &'a str,
        text: &'a str,
        anchor: &str,
        what: &str,
    ) -> Result<Self, Error> {
        let found = Header::find(text, |cell| same_name(cell, anchor));
        let found = found.ok_or_else(|| ErrorKind::NotAReport {
            path: path.into(),
            expected: format!("{what}, whose header has the column `{anchor}`"),
        })?;
        let header = Row {
            path,
            line: found.line,
            range: found.range,
            cells: found.names,
        };
        Ok(Self {
            text,
            header,
            separator: found.separator,
        })
    }

    pub(super) fn header(&self) -> &Row<'a> {
        &self.header
    }

    /// The first of `names` that the header has, as an index into a row.
    pub(super) fn column(&self, names: &[&str]) -> Result<usize, Error> {
        let found = names.iter().find_map(|name| self.header.position(name));
        found.ok_or_else(|| {
            self.header
                .error("the header", "complete", &format!("no {}", names[0]))
        })
    }

    /// Regor quotes nothing, so a tensor's name, which is the last cell, can run on over further
    /// cells and further lines.
    pub(super) fn rows(&self) -> impl Iterator<Item = Result<Row<'a>, Error>> {
        let below = self.header.range.end;
        let first = 1 + count_line_ends(&self.text[..below]);
        let is_filler = |c: char| c == char::from(self.separator) || c.is_whitespace();
        let lines = (first..).zip(source::lines(self.text, below..self.text.len()));
        let lines = lines.filter(move |(_, (text, _))| !text.chars().all(is_filler));
        let mut lines = lines.peekable();
        core::iter::from_fn(move || {
            let (line, (_, mut range)) = lines.next()?;
            while let Some((_, (_, at))) = lines.next_if(|(_, (text, _))| self.is_run_on(text)) {
                range.end = at.end;
            }
            Some(self.row(line, range))
        })
    }

    /// Whether `line` is no row, not even one that was cut short.
    fn is_run_on(&self, line: &str) -> bool {
        let (cells, _) = split(line, self.separator);
        let has_figure = cells.iter().skip(1).any(|it| it.parse::<f64>().is_ok());
        cells.len() < self.header.cells.len() && !has_figure && line.ends_with(['\r', '\n'])
    }

    fn row(&self, line: usize, range: Range<usize>) -> Result<Row<'a>, Error> {
        let text = self.text[range.clone()].trim_end_matches(['\r', '\n']);
        let (cells, used) = split(text, self.separator);
        let mut row = Row {
            path: self.header.path,
            line,
            range: range.start..range.start + text.len(),
            cells,
        };
        let width = self.header.cells.len();
        if row.cells.len() < width {
            let found = format!("{} of {width} cells", row.cells.len());
            return Err(row.error("the row", "complete", &found));
        }
        let separator = String::from(char::from(self.separator));
        let mut last = row.cells.split_off(width - 1).join(&separator);
        if used < text.len() {
            last.extend(["\n", &text[used..]]);
        }
        row.cells.push(last);
        Ok(row)
    }

    /// The cell of `row` in `column`, which must be a finite number that is not negative.
    pub(super) fn amount(&self, row: &Row, column: usize) -> Result<f64, Error> {
        let text = row.cell(column);
        let number = text
            .parse()
            .ok()
            .filter(|it: &f64| it.is_finite() && *it >= 0.0);
        number.ok_or_else(|| row.error(self.header.cell(column), "a number from 0", text))
    }

    /// The same, to the nearest whole `unit`th.
    pub(super) fn count(&self, row: &Row, column: usize, unit: u32) -> Result<u64, Error> {
        let (amount, text) = (self.amount(row, column)?, row.cell(column));
        // The spreadsheets that separate cells with no comma also write twelve thousand as 12.000.
        let is_grouped = |(head, tail): (&str, &str)| head.len() <= 3 && tail.len() == 3;
        if unit == 1 && self.separator != b',' && text.split_once('.').is_some_and(is_grouped) {
            let expected = "a number with no mark between its thousands";
            return Err(row.error(self.header.cell(column), expected, text));
        }
        Ok((amount * f64::from(unit) + 0.5) as u64)
    }
}

impl Row<'_> {
    pub(super) fn cell(&self, column: usize) -> &str {
        self.cells[column].trim()
    }

    pub(super) fn cells(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(|cell| cell.trim())
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.cells().position(|cell| same_name(cell, name))
    }

    pub(super) fn error(&self, what: &str, expected: &'static str, found: &str) -> Error {
        ErrorKind::value(what, expected, found).at(Some(Span {
            path: self.path.into(),
            line: self.line,
            range: self.range.clone(),
        }))
    }
}
