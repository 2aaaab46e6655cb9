//! A history as a CSV file with one value a row.

use std::io::Read;

use csv_dialect::{ErrorKind, Reader, Record};

use super::History;
use super::builder::Builder;
use super::calendar::Calendar;
use crate::direction::Direction;
use crate::error::Error;
use crate::metric::names_a_count;
use crate::unit::{Unit, split_unit};

const KINDS: &str = "a history is a store, a CSV file or github-action-benchmark's data.js";

/// How to read a history from CSV. The default reads the columns `series`, `commit` and `value`.
/// A column `unit` is read if there is one, and a column of dates orders the rows.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CsvColumns {
    /// The columns whose cells, joined by `/`, name a series.
    pub series: Vec<String>,
    /// The column of values. A row in which it is empty is passed over.
    pub value: String,
    /// Which way is better where neither a unit nor a name says. By default, lower.
    pub direction: Direction,
    /// Whether that holds for every series, whatever its unit.
    pub is_direction_fixed: bool,
}

impl Default for CsvColumns {
    fn default() -> Self {
        Self {
            series: vec!["series".to_owned()],
            value: "value".to_owned(),
            direction: Direction::Lower,
            is_direction_fixed: false,
        }
    }
}

impl CsvColumns {
    /// Streams a UTF-8 file of at most 20 million rows. Without dates, they must be in run order.
    pub fn read(&self, file: impl Read) -> Result<History, Error> {
        let mut reader =
            Reader::from_reader(file, &["commit"]).map_err(|error| match error.kind {
                ErrorKind::Unexpected { expected, found } => {
                    Error::expected(expected, format_args!("{found}; {KINDS}")).on_line(error.line)
                }
                _ => error.into(),
            })?;
        let header = reader.header();
        let parts = self.series.iter().map(|name| header.require(name));
        let parts: Vec<_> = parts.collect::<Result<_, _>>()?;
        let (commit, value) = (header.require("commit")?, header.require(&self.value)?);
        let (unit, has_counts) = (header.column("unit")?, names_a_count(&self.value));

        let dates = Calendar::columns(header, &[&parts[..], &[commit, value]].concat())?;
        let named_unit = split_unit(&self.value).map_or("", |(_, unit)| unit);

        let (mut builder, mut calendar, mut name) = (Builder::default(), None, String::new());
        while let Some(record) = reader.next_record().transpose()? {
            record.check_width()?;
            let is_count = |unit| record.text(unit).is_ok_and(|it| names_a_count(&it));
            let value =
                match has_counts || (!record.numbers.are_plain() && unit.is_some_and(is_count)) {
                    true => record.count(value)?,
                    false => record.real(value)?,
                };
            let Some(value) = value else {
                continue;
            };
            if builder.is_empty() {
                calendar = Calendar::new(dates, &record);
            }
            join(&record, &parts, &mut name)?;
            let unit = unit.map_or(Ok(named_unit.into()), |index| record.text(index))?;
            let direction = || Some(self.direction_of(&name, &unit));
            let places = builder.add([&name, &record.text(commit)?, &unit], value, direction);
            let places = places.map_err(|error| error.on_line(record.line))?;
            if let Some(calendar) = &mut calendar {
                calendar.add(&record, places)?;
            }
        }
        if builder.is_empty() {
            return Err(Error::expected("rows below the header", "none"));
        }
        let mut history = builder.finish();
        calendar.map(|it| it.sort(&mut history)).transpose()?;
        Ok(history)
    }

    fn direction_of(&self, series: &str, unit: &str) -> Direction {
        let implied = (Unit::of(unit).usual_direction()).or_else(|| {
            [unit, &self.value, series]
                .into_iter()
                .find_map(Direction::implied_by)
        });
        implied
            .filter(|_| !self.is_direction_fixed)
            .unwrap_or(self.direction)
    }
}

/// Sets `name` to the cells at `parts`, joined by `/`.
fn join(record: &Record<'_>, parts: &[usize], name: &mut String) -> Result<(), Error> {
    name.clear();
    for &part in parts {
        name.extend([&record.text(part)?, "/"]);
    }
    name.pop();
    Ok(())
}
