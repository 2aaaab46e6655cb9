//! The result CSV. At every moment it is a whole table.

mod cells;

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use e2e_switches::{Leg, Switches};
use itertools::Itertools;
use op_cases::Row;

use self::cells::{Columns, LEGS, VERSION, as_text};
use crate::outcome::prefix;
use crate::{Error, Outcome, Status};

/// The rows of a result file.
#[derive(Debug)]
pub struct Earlier {
    header: Vec<String>,
    rows: Vec<Vec<String>>,
    /// The last row for each name.
    latest: HashMap<String, usize>,
}

/// A result file that is being written.
pub struct ResultFile {
    path: PathBuf,
    file: File,
    columns: Columns,
    /// Whether new rows take the place of earlier ones.
    replaces_rows: bool,
    was_reset: bool,
    /// How many rows this run has written.
    added: usize,
}

impl Earlier {
    /// Reads a result file of op-test or `ttk e2e`.
    ///
    /// # Errors
    /// If it is no such file, or is of a later version.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let read = || -> csv::Result<Vec<Vec<String>>> {
            csv::ReaderBuilder::new()
                .has_headers(false)
                .from_path(path)?
                .deserialize()
                .collect()
        };
        let mut rows = read()
            .map_err(|cause| Error::file(path, cause))?
            .into_iter();
        let header = rows.next().unwrap_or_default();
        if !header
            .iter()
            .take(3)
            .eq(["testcase_name", "api_name", "precision_status"])
        {
            return Err(Error::file(
                path,
                "expected a result file, found other columns",
            ));
        }
        let rows = rows.collect_vec();
        let latest = rows
            .iter()
            .enumerate()
            .map(|(index, row)| (row[0].clone(), index))
            .collect();
        let earlier = Self {
            header,
            rows,
            latest,
        };
        let mut versions = earlier
            .rows
            .iter()
            .filter_map(|row| earlier.cell(row, "result_version"));
        if let Some(other) = versions.find(|&version| version != VERSION) {
            return Err(Error::file(
                path,
                format_args!("expected result_version {VERSION}, found {other:?}"),
            ));
        }
        Ok(earlier)
    }

    /// Whether `case` has a row, and its last did not pass.
    pub fn did_not_pass(&self, case: &str) -> bool {
        self.row(case).is_some_and(|row| !is_pass(row))
    }

    /// The legs that were on when `case` last ran.
    pub fn legs(&self, case: &str) -> Vec<Leg> {
        let verdict = |leg| self.cell(self.row(case)?, &format!("{}_precision", prefix(leg)));
        let was_on = |&leg: &Leg| verdict(leg).is_some_and(|cell| !cell.is_empty());
        LEGS.into_iter().filter(was_on).collect()
    }

    /// Whether `case` has a row.
    pub fn has(&self, case: &str) -> bool {
        self.row(case).is_some()
    }

    /// The seed that `case` last ran with.
    pub fn seed(&self, case: &str) -> Option<i128> {
        self.cell(self.row(case)?, "seed")?.parse().ok()
    }

    fn row(&self, case: &str) -> Option<&[String]> {
        Some(&self.rows[*self.latest.get(&as_text(case))?])
    }

    fn cell<'a>(&self, row: &'a [String], column: &str) -> Option<&'a str> {
        Some(&row[self.header.iter().position(|name| name == column)?])
    }
}

impl ResultFile {
    /// Starts the file. Under `--append` and `--rerun`, its rows stay.
    ///
    /// # Errors
    /// If it cannot be written, or if `--rerun` finds other columns in it.
    pub fn open(path: &Path, switches: &Switches, table_columns: &[String]) -> Result<Self, Error> {
        let columns = Columns::new(switches, table_columns);
        let header = line(&columns.header());
        let replaces_rows = !switches.selection.rerun.is_empty() && !switches.files.append;
        let keeps = (switches.files.append || replaces_rows)
            && fs::metadata(path).is_ok_and(|old| old.len() > 0);
        let old_header = || {
            csv::Reader::from_path(path)
                .ok()?
                .headers()
                .ok()
                .map(|names| line(&Vec::from_iter(names)))
        };
        let fits = keeps && old_header().as_ref() == Some(&header);
        if keeps && !fits && !switches.selection.rerun.is_empty() {
            return Err(Error::file(
                path,
                "expected the columns that this table gives, found others; run without --rerun",
            ));
        }
        let open = || {
            if !fits {
                fs::write(path, &header)?;
            }
            let mut file = File::options().append(true).open(path)?;
            if fits && !fs::read(path)?.ends_with(b"\n") {
                file.write_all(b"\n")?;
            }
            io::Result::Ok(file)
        };
        let file = open().map_err(|cause| Error::file(path, cause))?;
        Ok(Self {
            path: path.to_owned(),
            file,
            columns,
            replaces_rows,
            was_reset: keeps && !fits,
            added: 0,
        })
    }

    /// Whether `--append` found other columns, and so began anew.
    pub fn was_reset(&self) -> bool {
        self.was_reset
    }

    /// Adds a row in one write, which is undone if it fails.
    ///
    /// # Errors
    /// If it cannot be written.
    pub fn add(&mut self, row: &Row, outcome: &Outcome) -> Result<(), Error> {
        let before = self.file.metadata().map(|file| file.len());
        self.file
            .write_all(&line(&self.columns.cells(row, outcome)))
            .map_err(|cause| {
                let _ = before.and_then(|length| self.file.set_len(length));
                Error::file(&self.path, cause)
            })?;
        self.added += 1;
        Ok(())
    }

    /// After `--rerun`, the content that the file should have: each new row in the place of the
    /// last earlier one of its name. Until that is written, the file has both.
    ///
    /// # Errors
    /// If it cannot be read.
    pub fn merged(self) -> Result<Option<Vec<u8>>, Error> {
        if !self.replaces_rows {
            return Ok(None);
        }
        let Earlier {
            header, mut rows, ..
        } = Earlier::read(&self.path)?;
        let new = rows.split_off(rows.len().saturating_sub(self.added));
        let names = rows.iter().map(|row| row[0].clone());
        let mut places = names.zip(0..).into_group_map();
        for row in new {
            match places.get_mut(&row[0]).and_then(Vec::pop) {
                Some(place) => rows[place] = row,
                None => rows.push(row),
            }
        }
        Ok(Some(
            std::iter::once(&header)
                .chain(&rows)
                .flat_map(|row| line(row))
                .collect(),
        ))
    }
}

/// What `--validate -o` writes.
pub fn validation_csv(outcomes: &[Outcome]) -> Vec<u8> {
    let mut csv = line(&["testcase_name", "api_name", "status", "fail_reason"]);
    for outcome in outcomes
        .iter()
        .sorted_by_key(|outcome| &outcome.testcase_name)
    {
        let status = if outcome.errors.is_empty() {
            "VALID"
        } else {
            "INVALID"
        };
        let cells = [
            &outcome.testcase_name,
            &outcome.api_name,
            status,
            &outcome.failures().join("; "),
        ];
        csv.extend(line(&cells.map(as_text)));
    }
    csv
}

fn is_pass(row: &[String]) -> bool {
    row[2] == Status::Pass.to_string()
}

fn line(cells: &[impl AsRef<[u8]>]) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    // Writing one record to memory cannot fail.
    let _ = writer.write_record(cells);
    writer.into_inner().unwrap_or_default()
}
