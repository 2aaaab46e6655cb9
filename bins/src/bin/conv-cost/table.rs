//! A table of layers as people save it, and the same table with estimates.

use std::borrow::Cow;
use std::fmt::Display;

use accelkit::input::Source;
use accelkit::output::{self, Format};
use anyhow::{Context, Result, anyhow, bail, ensure};
use conv_cost::Cycles;
use csv::{ReaderBuilder, StringRecord, Trim, WriterBuilder};
use serde::Serialize;

const SEPARATORS: [u8; 4] = *b",;\t|";
/// A title above the header has at most this many lines.
const MOST_TITLE_LINES: usize = 20;
const MOST_COLUMNS: usize = 1000;
const RESULT_COLUMN: &str = "estimated_cycles";

pub(crate) struct Table<'a> {
    source: &'a Source,
    header: StringRecord,
    header_line: usize,
    /// Each with its line.
    records: Vec<(usize, StringRecord)>,
}

/// A column of a [`Table`], which may lack it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Column {
    name: &'static str,
    index: Option<usize>,
}

impl Column {
    pub(crate) const fn is_present(self) -> bool {
        self.index.is_some()
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Row<'a> {
    file: &'a str,
    line: usize,
    record: &'a StringRecord,
}

impl<'a> Table<'a> {
    /// The header is the first line that has one of the columns `keys`, with whichever separator.
    pub(crate) fn read(source: &'a Source, keys: &[&str]) -> Result<Self> {
        let Some((header_line, text, separator)) = find_header(&source.text, keys) else {
            bail!(
                "{}:1: expected a header with the column {}, found none",
                source.name,
                keys.join(" or ")
            );
        };
        let mut table = Self {
            source,
            header: StringRecord::new(),
            header_line,
            records: Vec::new(),
        };
        let (mut line, mut counted) = (header_line, 0);
        for record in records(text, separator) {
            let record = record.with_context(|| source.name.clone())?;
            // The reader's position comes before any empty lines.
            let position = record
                .position()
                .map_or(0, |position| position.byte() as usize);
            let start = text.len() - text[position..].trim_start_matches(['\r', '\n']).len();
            line += line_ends(&text[counted..start]);
            counted = start;
            table.push(line, record)?;
        }
        ensure!(
            !table.records.is_empty(),
            "{}:{header_line}: expected rows below the header, found none",
            source.name
        );
        Ok(table)
    }

    fn push(&mut self, line: usize, mut record: StringRecord) -> Result<()> {
        let (file, columns) = (&self.source.name, self.header.len());
        let filled = record
            .iter()
            .enumerate()
            .filter(|(_, cell)| !cell.is_empty());
        let used = filled.last().map_or(0, |(index, _)| index + 1);
        if columns == 0 {
            ensure!(
                used <= MOST_COLUMNS,
                "{file}:{line}: expected at most {MOST_COLUMNS} columns, found {used}"
            );
            record.truncate(used);
            self.header = record;
        } else if used > 0 {
            let found = record.len();
            ensure!(
                used <= columns && found >= columns,
                "{file}:{line}: expected {columns} cells as in the header, found {found}"
            );
            record.truncate(columns);
            self.records.push((line, record));
        }
        Ok(())
    }

    /// The column `name`, in any letter case and with spaces or underscores.
    pub(crate) fn optional(&self, name: &'static str) -> Result<Column> {
        let mut found = (0..self.header.len()).filter(|&index| is_named(&self.header[index], name));
        let index = found.next();
        ensure!(
            found.next().is_none(),
            "{}:{}: expected one column {name}, found more",
            self.source.name,
            self.header_line
        );
        Ok(Column { name, index })
    }

    pub(crate) fn column(&self, name: &'static str) -> Result<Column> {
        let column = self.optional(name)?;
        ensure!(
            column.index.is_some(),
            "{}:{}: expected a column {name}, found none",
            self.source.name,
            self.header_line
        );
        Ok(column)
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        let file = self.source.name.as_str();
        self.records
            .iter()
            .map(move |&(line, ref record)| Row { file, line, record })
    }

    /// Prints the table with an estimate for each row that has one. Earlier estimates give way.
    pub(crate) fn print_with(&self, estimates: &[Option<Cycles>], format: Format) -> Result<()> {
        #[derive(Serialize)]
        struct Json {
            rows: Vec<RowJson>,
        }
        #[derive(Serialize)]
        struct RowJson {
            line: usize,
            estimated_cycles: Option<u64>,
        }

        let estimates = estimates
            .iter()
            .map(|estimate| estimate.map(|cycles| cycles.0));
        if format == Format::Json {
            let rows = self.rows().zip(estimates);
            let rows = rows.map(|(row, estimated_cycles)| RowJson {
                line: row.line,
                estimated_cycles,
            });
            return output::print_json(&Json {
                rows: rows.collect(),
            });
        }
        let earlier = self.optional(RESULT_COLUMN)?.index;
        let mut writer = WriterBuilder::new().from_writer(Vec::new());
        let mut write = |record: &StringRecord, last: &str| {
            for (_, cell) in record
                .iter()
                .enumerate()
                .filter(|&(index, _)| Some(index) != earlier)
            {
                writer.write_field(as_text(cell).as_bytes())?;
            }
            writer.write_record([last])
        };
        write(&self.header, RESULT_COLUMN)?;
        for (row, estimate) in self.rows().zip(estimates) {
            write(
                row.record,
                &estimate
                    .map(|cycles| cycles.to_string())
                    .unwrap_or_default(),
            )?;
        }
        output::print(String::from_utf8(writer.into_inner()?)?)
    }
}

impl<'a> Row<'a> {
    /// The cell, which is empty if the table lacks the column.
    pub(crate) fn text(&self, column: Column) -> &'a str {
        column.index.map_or("", |index| &self.record[index])
    }

    /// The cell as `parse` reads it, unless it is empty.
    pub(crate) fn parse<T>(
        &self,
        column: Column,
        expected: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>> {
        match self.text(column) {
            "" => Ok(None),
            text => parse(text)
                .map(Some)
                .ok_or_else(|| self.unexpected(column, expected)),
        }
    }

    pub(crate) fn whole(&self, column: Column) -> Result<Option<u32>> {
        self.parse(column, "a whole number", |text| {
            without_point(text).parse().ok()
        })
    }

    pub(crate) fn required(&self, column: Column) -> Result<u32> {
        self.whole(column)?
            .ok_or_else(|| self.unexpected(column, "a whole number"))
    }

    /// A number with a decimal point or comma.
    pub(crate) fn real(&self, column: Column) -> Result<Option<f64>> {
        self.parse(column, "a number", |text| {
            text.replacen(',', ".", 1).parse().ok()
        })
    }

    pub(crate) fn flag(&self, column: Column) -> Result<Option<bool>> {
        self.parse(column, "1 or 0", |text| {
            match without_point(text).to_ascii_lowercase().as_str() {
                "1" | "true" | "yes" => Some(true),
                "0" | "false" | "no" => Some(false),
                _ => None,
            }
        })
    }

    /// `message`, with this row's file and line.
    pub(crate) fn error(&self, message: impl Display) -> anyhow::Error {
        anyhow!("{}:{}: {message}", self.file, self.line)
    }

    pub(crate) fn unexpected(&self, column: Column, expected: &str) -> anyhow::Error {
        let found: String = self.text(column).chars().take(40).collect();
        self.error(format_args!(
            "expected {expected} for {}, found {found:?}",
            column.name
        ))
    }
}

/// `3` for `3.0` or `3,00`, as programs write whole numbers in a column with gaps. Any other text
/// stays as it is: `3.000` may mean thousands.
pub(crate) fn without_point(text: &str) -> &str {
    match text.split_once(['.', ',']) {
        Some((whole, "0" | "00")) if whole.parse::<u64>().is_ok() => whole,
        _ => text,
    }
}

/// The header's line, the text from there on, and the separator.
fn find_header<'a>(text: &'a str, keys: &[&str]) -> Option<(usize, &'a str, u8)> {
    let mut start = 0;
    for line in text
        .split_inclusive(['\n', '\r'])
        .take(2 * MOST_TITLE_LINES)
    {
        let has_key = |&separator: &u8| {
            let cells = records(line, separator)
                .flatten()
                .next()
                .unwrap_or_default();
            cells.len() > 1
                && cells
                    .iter()
                    .any(|cell| keys.iter().any(|key| is_named(cell, key)))
        };
        if let Some(separator) = SEPARATORS.into_iter().find(has_key) {
            return Some((1 + line_ends(&text[..start]), &text[start..], separator));
        }
        start += line.len();
    }
    None
}

fn records(text: &str, separator: u8) -> impl Iterator<Item = csv::Result<StringRecord>> {
    let mut reader = ReaderBuilder::new();
    reader
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .trim(Trim::All);
    reader.from_reader(text.as_bytes()).into_records()
}

fn line_ends(text: &str) -> usize {
    text.matches(['\n', '\r']).count() - text.matches("\r\n").count()
}

fn is_named(cell: &str, name: &str) -> bool {
    fn letters(text: &str) -> impl Iterator<Item = char> {
        text.chars()
            .filter(char::is_ascii_alphanumeric)
            .map(|letter| letter.to_ascii_lowercase())
    }
    letters(cell).eq(letters(name))
}

/// Keeps a spreadsheet from running a cell as a formula.
fn as_text(cell: &str) -> Cow<'_, str> {
    match cell.starts_with(['=', '+', '-', '@']) && cell.parse::<f64>().is_err() {
        true => format!("'{cell}").into(),
        false => cell.into(),
    }
}
