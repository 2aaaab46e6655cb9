//! A history as a CSV file with one value a row.

use std::io::Read;
use std::sync::Arc;

use csv_dialect::{Reader, Record};
use foldhash::{HashMap, HashSet};

use super::{History, Series};
use crate::direction::Direction;
use crate::error::Error;
use crate::limits::check_streamed_name;
use crate::metric::Metric;
use crate::metric::names_a_count;
use crate::row::Key;

const MAX_ROWS: usize = 20_000_000;
/// Series and commits are held in memory, so a file may name only this many of each.
const MAX_NAMES: usize = 1_000_000;

/// How to read a history from CSV. The default reads the columns `series`, `commit` and `value`.
/// A column `unit` is read if there is one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CsvColumns {
    /// The columns whose cells, joined by `/`, name a series.
    pub series: Vec<String>,
    /// The column of values. A row in which it is empty is passed over.
    pub value: String,
    /// Which way is better. By default, lower.
    pub direction: Direction,
}

impl Default for CsvColumns {
    fn default() -> Self {
        Self {
            series: vec!["series".to_owned()],
            value: "value".to_owned(),
            direction: Direction::Lower,
        }
    }
}

impl CsvColumns {
    /// Streams a UTF-8 file of at most 20 million rows, in which each series is in run order.
    pub fn read(&self, file: impl Read) -> Result<History, Error> {
        let mut reader = Reader::from_reader(file, &["commit"])?;
        let header = reader.header();
        let parts = self.series.iter().map(|name| header.require(name));
        let parts: Vec<_> = parts.collect::<Result<_, _>>()?;
        let (commit, value) = (header.require("commit")?, header.require(&self.value)?);
        let (unit, has_counts) = (header.column("unit")?, names_a_count(&self.value));

        let mut history = History::default();
        let (mut places, mut commits) = (HashMap::default(), HashSet::default());
        let (mut name, mut rows) = (String::new(), 0);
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
            let commit = record.text(commit)?;
            if commit.is_empty() {
                return Err(record.error("a commit", "nothing").into());
            }
            join(&record, &parts, &mut name)?;
            rows += 1;
            let checked = check_streamed_name(&name).and(check_streamed_name(&commit));
            checked.map_err(|error| error.on_line(record.line))?;
            if !places.contains_key(&name) {
                places.insert(name.clone(), history.series.len());
                let unit = unit.map(|index| record.text(index)).transpose()?;
                let series = self.series(&name, &unit.unwrap_or_default());
                let series = series.map_err(|error| error.on_line(record.line))?;
                history.series.push(series);
            }
            let commit = commits.get(&*commit).cloned().unwrap_or_else(|| {
                let new = Arc::<str>::from(commit);
                commits.insert(Arc::clone(&new));
                history.commits.push(Arc::clone(&new));
                new
            });
            history.series[places[&name]].push(commit, value);
            if rows > MAX_ROWS || places.len().max(commits.len()) > MAX_NAMES {
                let limit =
                    format_args!("at most {MAX_ROWS} rows, of {MAX_NAMES} series or commits");
                return Err(record.error(limit, "more").into());
            }
        }
        if rows == 0 {
            return Err(Error::expected("rows below the header", "none"));
        }
        Ok(history)
    }

    fn series(&self, name: &str, unit: &str) -> Result<Series, Error> {
        let key = Key::with_batch(name, "", None)?;
        check_streamed_name(unit)?;
        let metric = Metric::custom("", unit, Some(self.direction));
        Ok(Series::new(key, metric))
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
