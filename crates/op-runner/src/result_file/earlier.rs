//! Reading a result file, as op-test wrote it or as a spreadsheet saved it since.

use std::collections::HashMap;
use std::fmt::Display;
use std::ops::Range;
use std::path::{Path, PathBuf};

use csv_dialect::{Header, Reader, as_whole, same_name, shield, split};
use e2e_switches::Leg;
use input_file::{Decoding, Source};
use itertools::Itertools;
use plain_text::{excerpt, printable};

use super::cells::{LEGS, OF_RUNTIME, VERSION};
use super::layout::{Dialect, has_decimals};
use crate::outcome::prefix;
use crate::{Error, Status};

/// The most bytes in a result file that is read.
pub const MAX_RESULT_BYTES: u64 = 1 << 30;
/// As many as a worksheet has.
const MAX_ROWS: usize = 1 << 20;
const MAX_ROW_BYTES: usize = 8 << 20;
const MAX_COLUMNS: usize = 1024;
/// The column that marks a row as the header.
const KEY: &str = "precision_status";

/// The rows of a result file.
#[derive(Debug)]
pub struct Earlier {
    path: PathBuf,
    /// It ends in a line end.
    text: String,
    header: Header,
    /// The rows of each name, in order.
    rows: HashMap<String, Vec<Entry>>,
}

/// What a rerun needs to know of a row.
#[derive(Debug)]
struct Entry {
    line: usize,
    /// Its bytes, with its line end.
    range: Range<usize>,
    /// None for a word that is no status.
    status: Option<Status>,
    legs: Vec<Leg>,
    runtime: String,
    seed: String,
}

impl Earlier {
    /// Reads a result file of op-test or `ttk e2e`, also after a spreadsheet has saved it.
    ///
    /// # Errors
    /// As [`from_text`](Self::from_text), or if it has more than [`MAX_RESULT_BYTES`].
    pub fn read(path: &Path) -> Result<Self, Error> {
        Self::from_text(path, Source::read(path, MAX_RESULT_BYTES)?.text)
    }

    /// The same for the text of the file at `path`. Columns are found by name, below any title.
    ///
    /// # Errors
    /// If it is no such file, is of a later version, or is past a limit.
    pub fn from_text(path: &Path, text: String) -> Result<Self, Error> {
        let expected = "expected a result file, with the columns testcase_name and precision_status, found none";
        Self::if_result(path, text)?.ok_or_else(|| Error::file(path, expected))
    }

    /// Whether the file at `path` has the header of a result file, even if a row cannot be read.
    pub(crate) fn is_at(path: &Path) -> bool {
        // The header is ASCII, and no byte in the rows can keep this encoding from reading it.
        let source = Decoding::named("windows-1252").and_then(|it| it.read(path, MAX_RESULT_BYTES));
        source.is_ok_and(|it| !matches!(Self::if_result(path, it.text), Ok(None)))
    }

    pub(super) fn if_result(path: &Path, mut text: String) -> Result<Option<Self>, Error> {
        if !text.ends_with(['\n', '\r']) {
            text.push('\n');
        }
        let Some(header) = Header::find(&text, |cell| same_name(cell, KEY)) else {
            return Ok(None);
        };
        let mut earlier = Self {
            path: path.to_owned(),
            text,
            header,
            rows: HashMap::new(),
        };
        if earlier.column("testcase_name").is_none() {
            return Ok(None);
        }
        if earlier.columns().len() > MAX_COLUMNS {
            return Err(too_many(path, earlier.header.line, MAX_COLUMNS, "columns"));
        }
        earlier.read_rows()?;
        Ok(Some(earlier))
    }

    /// Whether `case` has a row, and its last did not pass.
    pub fn did_not_pass(&self, case: &str) -> bool {
        self.row(case)
            .is_some_and(|row| row.status != Some(Status::Pass))
    }

    /// The legs that were on when `case` last ran.
    pub fn legs(&self, case: &str) -> Vec<Leg> {
        self.row(case).map_or(Vec::new(), |row| row.legs.clone())
    }

    /// The name of the runtime that `case` last ran on, if any.
    pub(crate) fn runtime(&self, case: &str) -> Option<&str> {
        Some(self.row(case)?.runtime.as_str()).filter(|name| !name.is_empty())
    }

    /// Whether `case` has a row.
    pub(crate) fn has(&self, case: &str) -> bool {
        self.row(case).is_some()
    }

    /// The seed that `case` last ran with.
    pub fn seed(&self, case: &str) -> Option<i128> {
        // A spreadsheet rounds a seed to `4.29E+09`.
        let seed = Some(&self.row(case)?.seed).filter(|seed| !seed.contains(['e', 'E']))?;
        as_whole(seed).parse().ok()
    }

    /// A spreadsheet rounds a long number, and other inputs might hide the failure.
    pub(crate) fn check_seed(&self, case: &str) -> Result<(), Error> {
        match self.row(case) {
            Some(Entry { line, seed, .. }) if !seed.is_empty() && self.seed(case).is_none() => {
                let message = format!(
                    "expected a seed in plain digits, found {}; name it with --seed",
                    excerpt(seed)
                );
                Err(error(&self.path, *line, message))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn has_odd_status(&self, case: &str) -> bool {
        self.row(case).is_some_and(|row| row.status.is_none())
    }

    pub(super) fn columns(&self) -> &[String] {
        &self.header.names
    }

    pub(super) fn dialect(&self) -> Dialect {
        let has_comma = |(name, cell): (&String, String)| has_decimals(name) && cell.contains(',');
        let has_commas = |case: &String| {
            self.header
                .names
                .iter()
                .zip(self.cells(case))
                .any(has_comma)
        };
        Dialect {
            has_decimal_commas: self.header.separator != b',' && self.rows.keys().any(has_commas),
            separator: self.header.separator,
            is_crlf: self.text[self.header.range.clone()].ends_with("\r\n"),
        }
    }

    /// The cells of the last row of `case`.
    pub(super) fn cells(&self, case: &str) -> Vec<String> {
        let cells = |row: &Entry| split(&self.text[row.range.clone()], self.header.separator).0;
        self.row(case).map_or(Vec::new(), cells)
    }

    /// The file with each line in the place of the last row of its case that has not been replaced,
    /// or else at the end. All other bytes stay.
    pub(super) fn merged(&self, lines: &[(String, Vec<u8>)]) -> Vec<u8> {
        let mut places = HashMap::new();
        let end = self.text.len()..self.text.len();
        let placed = lines.iter().map(|(case, line)| {
            let rows = places
                .entry(case)
                .or_insert_with(|| self.rows_of(case).iter().rev());
            (rows.next().map_or(&end, |row| &row.range), line)
        });
        let (old, mut new, mut copied) = (self.text.as_bytes(), Vec::new(), 0);
        for (range, line) in placed.sorted_by_key(|(range, _)| range.start) {
            new.extend_from_slice(&old[copied..range.start.max(copied)]);
            new.extend_from_slice(line);
            copied = range.end;
        }
        new.extend_from_slice(&old[copied..]);
        new
    }

    pub(super) fn has_runtime_columns(&self) -> bool {
        OF_RUNTIME.iter().all(|name| self.column(name).is_some())
    }

    /// The file with the runtime's columns added, and empty.
    pub(super) fn with_runtime_columns(&self) -> String {
        let separator = char::from(self.header.separator);
        let names = OF_RUNTIME.map(|name| format!("{separator}{name}")).concat();
        let blanks = separator.to_string().repeat(OF_RUNTIME.len());
        let rows = self
            .rows
            .values()
            .flatten()
            .map(|row| (&row.range, &blanks));
        let (mut new, mut copied) = (String::new(), 0);
        for (range, added) in rows
            .chain([(&self.header.range, &names)])
            .sorted_by_key(|it| it.0.start)
        {
            let end = self.text[..range.end].trim_end_matches(['\r', '\n']).len();
            new.extend([&self.text[copied..end], added]);
            copied = end;
        }
        new + &self.text[copied..]
    }

    fn read_rows(&mut self) -> Result<(), Error> {
        let own = [
            "testcase_name",
            KEY,
            "seed",
            "result_version",
            OF_RUNTIME[0],
        ];
        let own = own.map(|name| self.column(name));
        let legs = LEGS.into_iter().chain([Leg::Runtime]);
        let legs = legs.map(|leg| (leg, self.column(&format!("{}_precision", prefix(leg)))));
        let legs = legs.collect_vec();
        let (path, width) = (&self.path, self.header.names.len());
        let located = |cause: csv_dialect::Error| error(path, cause.line, cause);
        let reader = Reader::from_text(&self.text, &[KEY]).map_err(located)?;
        let mut reader = reader.with_max_row_bytes(MAX_ROW_BYTES);
        for count in 0.. {
            let Some(record) = reader.next_record().transpose().map_err(located)? else {
                break;
            };
            if count == MAX_ROWS {
                return Err(too_many(path, record.line, MAX_ROWS, "rows"));
            }
            if record.filled() > width {
                let what = "cells, as in the header";
                return Err(too_many(path, record.line, width, what));
            }
            let text = |column: Option<usize>| record.text(column?).ok();
            let cell = |column| text(column).unwrap_or_default();
            let [name, status, seed, version, runtime] = own.map(cell);
            if !matches!(&*as_whole(&version), "" | VERSION) {
                let found = excerpt(version);
                let message = format!("expected result_version {VERSION}, found {found}");
                return Err(error(path, record.line, message));
            }
            let Range { start, end } = record.span();
            let line_end = 1 + usize::from(self.text[end..].starts_with("\r\n"));
            let on = legs.iter().filter(|&&(_, column)| !cell(column).is_empty());
            self.rows.entry(name.into()).or_default().push(Entry {
                line: record.line,
                range: start..end + line_end,
                status: status.parse().ok(),
                legs: on.map(|&(leg, _)| leg).collect(),
                runtime: runtime.into(),
                seed: seed.into(),
            });
        }
        Ok(())
    }

    fn column(&self, name: &str) -> Option<usize> {
        // The table's own columns may have names much like ours, and stand between them.
        let exact = self.columns().iter().position(|own| own == name);
        exact.or_else(|| self.columns().iter().position(|own| same_name(own, name)))
    }

    fn row(&self, case: &str) -> Option<&Entry> {
        self.rows_of(case).last()
    }

    /// Some spreadsheets drop the apostrophe that shields a name.
    fn rows_of(&self, case: &str) -> &[Entry] {
        let rows = self.rows.get(shield(case).as_ref());
        rows.or_else(|| self.rows.get(case))
            .map_or(&[], Vec::as_slice)
    }
}

fn too_many(path: &Path, line: usize, limit: usize, what: &str) -> Error {
    let message = format_args!("expected at most {limit} {what}, found more");
    error(path, line, message)
}

fn error(path: &Path, line: usize, message: impl Display) -> Error {
    Error::File(format!("{}:{line}: {message}", printable(path.display())))
}
