//! Reading a result file, as op-test wrote it or as a spreadsheet saved it since.

use std::collections::HashMap;
use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};

use csv_dialect::{Header, count_line_ends, same_name, shield, split};
use e2e_switches::Leg;
use itertools::Itertools;

use super::cells::{LEGS, VERSION};
use super::layout::Dialect;
use crate::outcome::prefix;
use crate::{Error, Status};

/// The most bytes in a result file that is read.
pub const MAX_RESULT_BYTES: u64 = 1 << 30;
/// As many as a worksheet has.
const MAX_ROWS: usize = 1 << 20;
const MAX_ROW_BYTES: usize = 8 << 20;
const MAX_COLUMNS: usize = 1024;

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
    range: Range<usize>,
    /// None for a word that is no status.
    status: Option<Status>,
    legs: Vec<Leg>,
    seed: String,
}

impl Earlier {
    /// Reads a result file of op-test or `ttk e2e`, in UTF-8.
    ///
    /// # Errors
    /// As [`from_text`](Self::from_text), or if it has more than [`MAX_RESULT_BYTES`].
    pub fn read(path: &Path) -> Result<Self, Error> {
        Self::from_text(path, read_text(path)?)
    }

    /// The same for the text of the file at `path`. Columns are found by name, below any title.
    ///
    /// # Errors
    /// If it is no such file, is of a later version, or is past a limit.
    pub fn from_text(path: &Path, text: String) -> Result<Self, Error> {
        let expected = "expected a result file, with the columns testcase_name and precision_status, found none";
        Self::if_result(path, text)?.ok_or_else(|| Error::file(path, expected))
    }

    pub(super) fn if_result(path: &Path, mut text: String) -> Result<Option<Self>, Error> {
        if !text.ends_with(['\n', '\r']) {
            text.push('\n');
        }
        let Some(header) = Header::find(&text, |cell| same_name(cell, "precision_status")) else {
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
            return Err(earlier.too_many(earlier.header.range.start, MAX_COLUMNS, "columns"));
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

    /// Whether `case` has a row.
    pub(crate) fn has(&self, case: &str) -> bool {
        self.row(case).is_some()
    }

    /// The seed that `case` last ran with.
    pub fn seed(&self, case: &str) -> Option<i128> {
        whole(&self.row(case)?.seed).parse().ok()
    }

    /// A spreadsheet rounds a long number, and other inputs might hide the failure.
    pub(crate) fn check_seed(&self, case: &str) -> Result<(), Error> {
        match self.row(case) {
            Some(Entry { range, seed, .. }) if !seed.is_empty() && self.seed(case).is_none() => {
                let message = format!(
                    "expected a seed in plain digits, found `{seed:.60}`; name it with --seed"
                );
                Err(self.error(range.start, message))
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
        Dialect {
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

    fn read_rows(&mut self) -> Result<(), Error> {
        let own = [
            "testcase_name",
            "precision_status",
            "seed",
            "result_version",
        ];
        let own = own.map(|name| self.column(name));
        let legs = LEGS.map(|leg| (leg, self.column(&format!("{}_precision", prefix(leg)))));
        let mut end = self.header.range.end;
        for count in 0.. {
            let start = self.text.len() - self.text[end..].trim_start_matches(['\r', '\n']).len();
            if start == self.text.len() {
                break;
            }
            if count == MAX_ROWS {
                return Err(self.too_many(start, MAX_ROWS, "rows"));
            }
            let (cells, range) = self.record(start)?;
            end = range.end;
            let cell = |column: Option<usize>| {
                column
                    .and_then(|it| cells.get(it))
                    .map_or("", |it| it.trim())
            };
            let [name, status, seed, version] = own.map(cell);
            if !matches!(whole(version), "" | VERSION) {
                let message = format!("expected result_version {VERSION}, found `{version:.60}`");
                return Err(self.error(start, message));
            }
            let on = legs.iter().filter(|&&(_, column)| !cell(column).is_empty());
            self.rows.entry(name.to_owned()).or_default().push(Entry {
                range,
                status: [Status::Pass, Status::Skip, Status::Fail]
                    .into_iter()
                    .find(|known| status.eq_ignore_ascii_case(&known.to_string())),
                legs: on.map(|&(leg, _)| leg).collect(),
                seed: seed.to_owned(),
            });
        }
        Ok(())
    }

    /// The cells of the row at `start`, and its bytes.
    fn record(&self, start: usize) -> Result<(Vec<String>, Range<usize>), Error> {
        let window = &self.text[start..self.text.floor_char_boundary(start + MAX_ROW_BYTES + 4)];
        let (cells, length) = split(window, self.header.separator);
        if length > MAX_ROW_BYTES {
            return Err(self.too_many(start, MAX_ROW_BYTES, "bytes in a row"));
        }
        // An open quote would swallow the rows that are added.
        if length == window.len() && window.matches('"').count() % 2 == 1 {
            return Err(self.error(start, "expected a closing quote, found the end of the file"));
        }
        let width = self.columns().len();
        if cells.iter().skip(width).any(|cell| !cell.trim().is_empty()) {
            return Err(self.too_many(start, width, "cells, as in the header"));
        }
        Ok((cells, start..start + length))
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

    fn too_many(&self, at: usize, limit: usize, what: &str) -> Error {
        self.error(
            at,
            format_args!("expected at most {limit} {what}, found more"),
        )
    }

    fn error(&self, at: usize, message: impl Display) -> Error {
        let line = 1 + count_line_ends(&self.text[..at]);
        Error::File(format!("{}:{line}: {message}", self.path.display()))
    }
}

/// A whole number without the `.0` or `,00` of a column of decimals. Three zeros may be thousands.
fn whole(number: &str) -> &str {
    match number.split_once(['.', ',']) {
        Some((digits, "0" | "00")) => digits,
        _ => number,
    }
}

pub(super) fn read_text(path: &Path) -> Result<String, Error> {
    let unread = |cause| Error::file(path, cause);
    let (file, mut text) = (File::open(path).map_err(unread)?, String::new());
    let mut file = file.take(MAX_RESULT_BYTES + 1);
    if file.get_ref().metadata().map_err(unread)?.len() <= MAX_RESULT_BYTES {
        file.read_to_string(&mut text).map_err(unread)?;
        if file.limit() > 0 {
            return Ok(text);
        }
    }
    Err(Error::file(
        path,
        format_args!("expected at most {MAX_RESULT_BYTES} bytes, found more"),
    ))
}
