//! Reading results back.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fmt::Display;
use std::str::FromStr;
use std::sync::Arc;

use itertools::Itertools;
use perf_report::{History, Key, Metric, Series};
use rusqlite::Connection;

use crate::schema::{self, ACCEPTED, FORGOTTEN};
use crate::selection::Run;
use crate::{Error, Selection, Store};

impl Store {
    /// The selected runs, the oldest first. It is an error if the selection names a machine, a
    /// branch or a commit that has none.
    pub fn history(&self, selection: &Selection) -> Result<History, Error> {
        self.read(|database| history(database, &selection.choose(runs(database)?)?))
    }

    /// The branches that have runs, in the order of their names.
    pub fn branches(&self) -> Result<Vec<String>, Error> {
        let branches = self.read(runs)?.into_iter().map(|run| run.branch);
        Ok(branches.sorted().dedup().collect())
    }

    /// A transaction sees one state, whatever others write meanwhile. An empty store has nothing.
    fn read<T: Default>(&self, read: impl Fn(&Connection) -> Result<T, Error>) -> Result<T, Error> {
        let transaction = self.connection.unchecked_transaction()?;
        match schema::prepare_to_read(&transaction)? {
            true => read(&transaction),
            false => Ok(T::default()),
        }
    }
}

pub(crate) fn runs(database: &Connection) -> Result<Vec<Run>, Error> {
    let mut query =
        database.prepare("SELECT id, branch, commit_id, machine, day FROM runs ORDER BY id")?;
    let runs = query.query_and_then([], |row| {
        Ok(Run {
            id: row.get(0)?,
            branch: row.get(1)?,
            commit: row.get(2)?,
            machine: row.get(3)?,
            day: parsed(&row.get::<_, String>(4)?)?,
        })
    })?;
    runs.collect()
}

pub(crate) fn history(database: &Connection, runs: &[Run]) -> Result<History, Error> {
    let (empty, mut machines) = (series(database)?, BTreeMap::new());
    let mut query = database
        .prepare("SELECT series, value, marks FROM points WHERE run = ? ORDER BY series, id")?;
    for run in runs {
        let all: &mut BTreeMap<i64, Series> = machines.entry(&run.machine).or_default();
        let mut points = query.query([run.id])?;
        while let Some(point) = points.next()? {
            let (id, marks): (_, i64) = (point.get(0)?, point.get(2)?);
            let series = match all.entry(id) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => {
                    let series = empty.get(&id).cloned();
                    let series = series.ok_or(Error::database("a point belongs to no series"))?;
                    entry.insert(series.on(Arc::clone(&run.machine)))
                }
            };
            // One result that was recorded under two branches is still one.
            let point = (&*run.commit, point.get(1)?);
            if series
                .commits()
                .next_back()
                .zip(series.values().last().copied())
                != Some(point)
            {
                series.push(Arc::clone(&run.commit), point.1);
            }
            if marks & ACCEPTED != 0 {
                series.accept();
            }
            if marks & FORGOTTEN != 0 {
                series.forget();
            }
        }
    }
    let mut history = History::default();
    history.commits = runs.iter().map(|it| &it.commit).unique().cloned().collect();
    history.series = machines
        .into_values()
        .flat_map(BTreeMap::into_values)
        .collect();
    history.join_units();
    Ok(history)
}

pub(crate) fn series(database: &Connection) -> Result<BTreeMap<i64, Series>, Error> {
    let mut query = database
        .prepare("SELECT id, model, setting, batch, metric, unit, direction FROM series")?;
    let series = query.query_and_then([], |row| {
        let text = |name| row.get::<_, String>(name);
        let (batch, direction) = (parsed(&text("batch")?)?, parsed(&text("direction")?)?);
        let key = Key::with_batch(&text("model")?, &text("setting")?, batch);
        let metric = Metric::custom(&text("metric")?, &text("unit")?, direction);
        Ok((
            row.get("id")?,
            Series::new(key.map_err(Error::database)?, metric),
        ))
    })?;
    series.collect()
}

/// Empty text is none. Any other that does not parse, no release would have written.
fn parsed<T: FromStr<Err: Display>>(text: &str) -> Result<Option<T>, Error> {
    let filled = Some(text).filter(|text| !text.is_empty());
    filled.map(str::parse).transpose().map_err(Error::database)
}
