//! What a table's rows cost.

use std::collections::BTreeMap;
use std::fmt;

use conv_cost::Cycles;
use csv_dialect::{same_name, shield};

use crate::Table;
use crate::row::plain;

const RESULT_COLUMN: &str = "estimated_cycles";

/// Whether the column `name` holds earlier estimates. `Estimated cycles (%)` is the user's own.
pub(crate) fn is_result(name: &str) -> bool {
    let is_plain = |c: char| c.is_alphabetic() || "_- ".contains(c);
    same_name(name, RESULT_COLUMN) && name.chars().all(is_plain)
}

/// The estimates for a [`Table`]. With the feature `serde`, this is the JSON of `conv-cost batch`.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Estimates<'a> {
    /// One for each row that is not empty.
    pub rows: Vec<RowEstimate>,
    /// Why a row has no estimate, or one that is less sure, in the order of the lines.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub warnings: Vec<Warning>,
    /// The columns that the table lacks, and whose defaults were taken. For Ethos-U they are listed
    /// only if it also has a column that is not read.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub absent_columns: Vec<&'static str>,
    #[cfg_attr(feature = "serde", serde(skip))]
    table: &'a Table<'a>,
}

/// What one row costs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct RowEstimate {
    /// The line on which the row starts, from 1.
    pub line: usize,
    /// `None` for an operator that stays on the CPU, or a layer that does not fit.
    #[cfg_attr(
        feature = "serde",
        serde(rename = "estimated_cycles", serialize_with = "count")
    )]
    pub cycles: Option<Cycles>,
}

#[cfg(feature = "serde")]
fn count<S: serde::Serializer>(cycles: &Option<Cycles>, to: S) -> Result<S::Ok, S::Error> {
    serde::Serialize::serialize(&cycles.map(|cycles| cycles.0), to)
}

/// A remark on one row or more. It prints without its line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Warning {
    /// The line of the first.
    pub line: usize,
    /// What is to be said of them.
    pub message: String,
    /// How many there are.
    pub rows: usize,
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.rows - 1 {
            0 => f.write_str(&self.message),
            more => write!(f, "{} (and {more} more)", self.message),
        }
    }
}

impl Estimates<'_> {
    /// The table as CSV with `estimated_cycles` as its last column, in place of any that it had. A
    /// cell that a spreadsheet would run as a formula gets a leading apostrophe.
    pub fn csv(&self) -> String {
        const IN_MEMORY: &str = "rows of text, all of one length, go into memory";
        let names = &self.table.header.names;
        let is_kept = Vec::from_iter(names.iter().map(|name| !is_result(name)));
        let mut writer = csv::Writer::from_writer(Vec::new());
        let mut record = csv::ByteRecord::new();
        fill(
            &mut record,
            names.iter().map(String::as_str),
            &is_kept,
            RESULT_COLUMN,
        );
        writer.write_byte_record(&record).expect(IN_MEMORY);
        for (row, estimate) in self.table.rows().flatten().zip(&self.rows) {
            let cycles = estimate.cycles.map(|cycles| cycles.0.to_string());
            fill(
                &mut record,
                row.cells(),
                &is_kept,
                &cycles.unwrap_or_default(),
            );
            writer.write_byte_record(&record).expect(IN_MEMORY);
        }
        String::from_utf8(writer.into_inner().expect(IN_MEMORY)).expect(IN_MEMORY)
    }
}

/// Makes `record` the `cells` that are kept, and then `last`.
fn fill<'a>(
    record: &mut csv::ByteRecord,
    cells: impl Iterator<Item = &'a str>,
    is_kept: &[bool],
    last: &str,
) {
    record.clear();
    for (cell, _) in cells.zip(is_kept).filter(|(_, kept)| **kept) {
        record.push_field(shield(plain(cell)).as_bytes());
    }
    record.push_field(last.as_bytes());
}

/// The estimates so far.
#[derive(Default)]
pub(crate) struct Tally {
    rows: Vec<RowEstimate>,
    /// For each message, the first line and the number of rows.
    warnings: BTreeMap<String, (usize, usize)>,
}

impl Tally {
    pub(crate) fn add(&mut self, line: usize, cycles: Option<Cycles>) {
        self.rows.push(RowEstimate { line, cycles });
    }

    pub(crate) fn warn(&mut self, line: usize, message: impl ToString) {
        let known = self.warnings.entry(message.to_string());
        known.or_insert((line, 0)).1 += 1;
    }

    pub(crate) fn finish<'a>(
        self,
        table: &'a Table<'a>,
        absent_columns: Vec<&'static str>,
    ) -> Estimates<'a> {
        let warning = |(message, (line, rows))| Warning {
            line,
            message,
            rows,
        };
        let mut warnings = Vec::from_iter(self.warnings.into_iter().map(warning));
        warnings.sort_by_key(|warning| warning.line);
        Estimates {
            rows: self.rows,
            warnings,
            absent_columns,
            table,
        }
    }
}
