//! Rows whose cells are found by their column's name.

use alloc::format;
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

use csv_core::{ReadFieldResult, ReaderBuilder, Terminator};

use crate::{Error, ErrorKind, Span, source};

const SEPARATORS: [char; 3] = [',', ';', '\t'];

pub(super) struct Table<'a> {
    header: Row<'a>,
    separator: char,
    /// The lines below the header.
    rest: Vec<Line<'a>>,
}

#[derive(Clone, Copy)]
struct Line<'a> {
    path: &'a str,
    text: &'a str,
    number: usize,
    start: usize,
}

pub(super) struct Row<'a> {
    line: Line<'a>,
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
        let numbered = (1..).zip(source::lines(text, 0..text.len()));
        let mut lines = numbered.map(|(number, (raw, at))| Line {
            text: raw
                .trim_end_matches(['\r', '\n'])
                .trim_start_matches('\u{feff}'),
            start: at.start,
            path,
            number,
        });
        let found = lines.by_ref().find_map(|line| {
            let separator = line.text.chars().find(|c| SEPARATORS.contains(c))?;
            let header = line.split(separator);
            header.position(anchor).map(|_| (header, separator))
        });
        let (header, separator) = found.ok_or_else(|| ErrorKind::NotAReport {
            path: path.into(),
            expected: format!("{what}, whose header has the column `{anchor}`"),
        })?;
        let is_filler = |c: char| c == separator || c.is_whitespace();
        let rest = lines.filter(|line| !line.text.chars().all(is_filler));
        Ok(Self {
            rest: rest.collect(),
            header,
            separator,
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

    /// Regor quotes nothing, so cells past the header's last are parts of the last.
    pub(super) fn rows(&self) -> impl Iterator<Item = Result<Row<'a>, Error>> {
        let width = self.header.cells.len();
        self.rest.iter().map(move |line| {
            let mut row = line.split(self.separator);
            if row.cells.len() < width {
                let found = format!("{} of {width} cells", row.cells.len());
                return Err(row.error("the row", "complete", &found));
            }
            let last = row.cells.split_off(width - 1);
            row.cells
                .push(last.join(self.separator.encode_utf8(&mut [0; 4])));
            Ok(row)
        })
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
        if unit == 1 && self.separator != ',' && text.split_once('.').is_some_and(is_grouped) {
            let expected = "a number with no mark between its thousands";
            return Err(row.error(self.header.cell(column), expected, text));
        }
        Ok((amount * f64::from(unit) + 0.5) as u64)
    }
}

impl<'a> Line<'a> {
    fn split(self, separator: char) -> Row<'a> {
        let mut reader = ReaderBuilder::new()
            .delimiter(separator as u8)
            .terminator(Terminator::Any(b'\n'))
            .build();
        let (mut input, mut buffer) = (self.text.as_bytes(), vec![0; self.text.len() + 1]);
        let (mut cells, mut filled) = (Vec::new(), 0);
        loop {
            let (result, read, written) = reader.read_field(input, &mut buffer[filled..]);
            (input, filled) = (&input[read..], filled + written);
            match result {
                ReadFieldResult::InputEmpty => {}
                ReadFieldResult::Field { .. } => {
                    let cell = &buffer[..core::mem::take(&mut filled)];
                    cells.push(String::from_utf8_lossy(cell).into_owned());
                }
                _ => return Row { line: self, cells },
            }
        }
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
        self.cells()
            .position(|cell| cell.eq_ignore_ascii_case(name))
    }

    pub(super) fn error(&self, what: &str, expected: &'static str, found: &str) -> Error {
        let Line {
            path,
            text,
            number,
            start,
        } = self.line;
        ErrorKind::value(what, expected, found).at(Some(Span {
            path: path.into(),
            line: number,
            range: start..start + text.len(),
        }))
    }
}
