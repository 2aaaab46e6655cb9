//! What people decide about a model: that its level is accepted, that it is gone, or its new name.

use std::collections::BTreeMap;
use std::fmt;

use itertools::Itertools;
use perf_report::{Baseline, Series};
use rusqlite::{Connection, params};

use crate::schema::{ACCEPTED, FORGOTTEN};
use crate::{Error, Selection, Store, load};

/// The level of one series that is now its baseline.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Accepted {
    /// The series' name.
    pub series: String,
    /// The first commit of the level.
    pub commit: String,
    /// Its value there.
    pub value: f64,
}

impl fmt::Display for Accepted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} is held to {}, from {}",
            self.series, self.value, self.commit
        )
    }
}

/// The ids of the series of two models that differ in nothing else.
const TWINS: &str = "WITH twins (old, new) AS (
    SELECT a.id, b.id FROM series a JOIN series b USING (setting, batch, metric, unit, direction)
    WHERE a.model = ?1 AND b.model = ?2)";

impl Store {
    /// Makes the latest level in the selected runs the baseline of each series of `models`, for the
    /// commit at which it starts and all that come of that. The runs must be of one machine.
    pub fn accept(
        &mut self,
        models: &[String],
        selection: &Selection,
    ) -> Result<Vec<Accepted>, Error> {
        self.write(|database| {
            let runs = selection.choose(load::runs(database)?)?;
            let machines = runs.iter().map(|it| it.machine.to_string()).unique();
            let machines = machines.collect_vec();
            if machines.len() > 1 {
                return Err(Error::SeveralMachines(machines));
            }
            let history = load::history(database, &runs)?;
            let (stored, mut accepted) = (load::series(database)?, Vec::new());
            for model in models {
                let of_model = history.series.iter().filter(|it| it.key().model() == model);
                of_model
                    .clone()
                    .next()
                    .ok_or(Error::NoModel(model.clone()))?;
                for series in of_model {
                    let start = Baseline::default().latest_level(series).unwrap_or_default();
                    let commit = series.commits().nth(start).unwrap_or_default();
                    let value = series.values()[start];
                    for run in runs.iter().filter(|it| *it.commit == *commit) {
                        mark_accepted(database, &stored, run.id, series, value)?;
                    }
                    let (series, commit) = (series.name(), commit.to_owned());
                    accepted.push(Accepted {
                        series,
                        commit,
                        value,
                    });
                }
            }
            Ok(accepted)
        })
    }

    /// Stops requiring `models`, on one `machine` or on all, until they are recorded again. Their
    /// values stay.
    pub fn forget(&mut self, models: &[String], machine: Option<&str>) -> Result<(), Error> {
        self.write(|database| {
            let mut mark = database.prepare(
                "UPDATE points SET marks = marks | ?1
                 WHERE series IN (SELECT id FROM series WHERE model = ?2)
                 AND run IN (SELECT id FROM runs WHERE ?3 IS NULL OR machine = ?3)",
            )?;
            for model in models {
                if mark.execute(params![FORGOTTEN, model, machine])? == 0 {
                    return Err(Error::NoModel(model.clone()));
                }
            }
            Ok(())
        })
    }

    /// Carries the history of the model `old` over to `new`, which may have later runs already.
    /// Two models that have values in one run are refused.
    pub fn rename(&mut self, old: &str, new: &str) -> Result<(), Error> {
        self.write(|database| {
            let names = [old, new];
            let has = |query: &str| database.prepare(query)?.exists(names);
            if !has("SELECT ?2 FROM series WHERE model = ?1")? {
                return Err(Error::NoModel(old.to_owned()));
            }
            if has(&format!(
                "{TWINS} SELECT 1 FROM twins JOIN points a ON a.series = old
                 JOIN points b ON (b.run, b.series) = (a.run, new)"
            ))? {
                return Err(Error::TwoModels(old.to_owned(), new.to_owned()));
            }
            Ok(carry_over(database, names)?)
        })
    }
}

/// Marks the point of `run` that `series` has as `value`. It may be stored in another unit.
fn mark_accepted(
    database: &Connection,
    stored: &BTreeMap<i64, Series>,
    run: i64,
    series: &Series,
    value: f64,
) -> rusqlite::Result<()> {
    let mut query = database.prepare_cached(
        "SELECT id, series, value FROM points
         WHERE run = ? AND series IN (SELECT id FROM series WHERE model = ?)",
    )?;
    let points = query.query_map(params![run, series.key().model()], |row| row.try_into())?;
    for (point, id, own) in points.collect::<Result<Vec<(i64, i64, f64)>, _>>()? {
        let kin = stored.get(&id).filter(|it| it.key() == series.key());
        if kin.and_then(|it| it.metric().convert(own, series.metric())) == Some(value) {
            database.execute(
                "UPDATE points SET marks = marks | ? WHERE id = ?",
                [ACCEPTED, point],
            )?;
        }
    }
    Ok(())
}

fn carry_over(database: &Connection, names: [&str; 2]) -> rusqlite::Result<()> {
    for step in [
        "UPDATE points SET series = new FROM twins WHERE series = old",
        "DELETE FROM series WHERE id IN (SELECT old FROM twins)",
        "UPDATE series SET model = ?2 WHERE model = ?1",
    ] {
        database.execute(&format!("{TWINS} {step}"), names)?;
    }
    Ok(())
}
