//! Adding results.

use std::fmt;

use perf_report::{Date, Key, Metric, Revision, Row};
use rusqlite::{Connection, OptionalExtension, Params, params};

use crate::{Error, Store};

/// What became of the values in one call of [`Store::record`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Recorded {
    /// Those that are new.
    pub added: usize,
    /// Those that were there already.
    pub known: usize,
    /// Those that were left out because they are not finite.
    pub not_finite: usize,
}

impl fmt::Display for Recorded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { added, known, .. } = self;
        write!(f, "{added} values added, {known} already there")
    }
}

impl Store {
    /// Adds every value of `rows`, or on an error none.
    ///
    /// A value that its series already has at that revision changes nothing. A different one, as
    /// from running the commit again, is a further point.
    pub fn record<'a>(
        &mut self,
        rows: impl IntoIterator<Item = (&'a Row, &'a Revision)>,
    ) -> Result<Recorded, Error> {
        self.record_dated(
            "",
            rows.into_iter()
                .map(|(row, revision)| (row, revision, None)),
        )
    }

    /// As [`record`](Self::record), on a kind of `machine` and with the day of each row, which orders
    /// the runs that git does not know. A run keeps the first day that it got.
    pub fn record_dated<'a>(
        &mut self,
        machine: &str,
        rows: impl IntoIterator<Item = (&'a Row, &'a Revision, Option<Date>)>,
    ) -> Result<Recorded, Error> {
        self.write(|database| {
            let mut recorded = Recorded::default();
            for (row, revision, day) in rows {
                let run = run(database, revision, machine, day)?;
                add_row(database, row, run, &mut recorded)?;
            }
            Ok(recorded)
        })
    }
}

fn run(
    database: &Connection,
    revision: &Revision,
    machine: &str,
    day: Option<Date>,
) -> rusqlite::Result<i64> {
    let day = day.map_or(String::new(), |it| it.to_string());
    find_or_add(
        database,
        "SELECT id, ?4 FROM runs WHERE (branch, commit_id, machine) = (?1, ?2, ?3)",
        "INSERT INTO runs (branch, commit_id, machine, day) VALUES (?, ?, ?, ?)",
        [&*revision.branch, &revision.commit, machine, &day],
    )
}

fn add_row(
    database: &Connection,
    row: &Row,
    run: i64,
    recorded: &mut Recorded,
) -> rusqlite::Result<()> {
    let mut add_point = database
        .prepare_cached("INSERT OR IGNORE INTO points (series, run, value) VALUES (?, ?, ?)")?;
    for measurement in row.measurements() {
        if !measurement.value().is_finite() {
            recorded.not_finite += 1;
            continue;
        }
        let series = series(database, row.key(), measurement.metric())?;
        match add_point.execute(params![series, run, measurement.value()])? {
            0 => recorded.known += 1,
            _ => recorded.added += 1,
        }
    }
    Ok(())
}

fn series(database: &Connection, key: &Key, metric: &Metric) -> rusqlite::Result<i64> {
    let batch = key.batch().map_or(String::new(), |it| it.to_string());
    let direction = (metric.direction()).map_or(String::new(), |it| it.to_string());
    find_or_add(
        database,
        "SELECT id FROM series WHERE (model, setting, batch, metric, unit, direction) = (?, ?, ?, ?, ?, ?)",
        "INSERT INTO series (model, setting, batch, metric, unit, direction) VALUES (?, ?, ?, ?, ?, ?)",
        [
            key.model(),
            key.setting(),
            &batch,
            &metric.to_string(),
            metric.unit(),
            &direction,
        ],
    )
}

fn find_or_add(
    database: &Connection,
    find: &str,
    add: &str,
    values: impl Params + Copy,
) -> rusqlite::Result<i64> {
    let mut find = database.prepare_cached(find)?;
    match find.query_row(values, |row| row.get(0)).optional()? {
        Some(id) => Ok(id),
        None => database.prepare_cached(add)?.insert(values),
    }
}
