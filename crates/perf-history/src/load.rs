//! Reading results back.

use std::collections::BTreeMap;
use std::sync::Arc;

use perf_report::{History, Key, Metric, Series};
use rusqlite::{Connection, Transaction};

use crate::{Error, Store, schema};

/// Whatever stops a read: SQLite, or a cell that no release would have written.
type Damage = Box<dyn std::error::Error>;

/// Which runs to read. The default is all.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Selection {
    /// Only those on this branch.
    pub branch: Option<String>,
    /// Only those from the first whose commit starts so.
    pub since: Option<String>,
}

impl Store {
    /// The selected runs, in the order in which they were first recorded. It is an error if the
    /// selection names a branch or a commit that has none.
    pub fn history(&self, selection: &Selection) -> Result<History, Error> {
        let Some(transaction) = self.snapshot()? else {
            return Ok(History::default());
        };
        let mut runs = runs(&transaction, selection.branch.as_deref()).map_err(Error::database)?;
        if let Some(branch) = selection.branch.as_ref().filter(|_| runs.is_empty()) {
            return Err(Error::NoBranch(branch.clone()));
        }
        if let Some(since) = &selection.since {
            let first = runs
                .iter()
                .position(|(_, commit)| commit.starts_with(since));
            runs.drain(..first.ok_or_else(|| Error::NoCommit(since.clone()))?);
        }
        load(&transaction, runs).map_err(Error::database)
    }

    /// The branches that have runs, in the order of their names.
    pub fn branches(&self) -> Result<Vec<String>, Error> {
        let branches = self.snapshot()?.map_or(Ok(Vec::new()), |it| branches(&it));
        branches.map_err(Error::database)
    }

    /// A transaction sees one state, whatever others write meanwhile. An empty store needs none.
    fn snapshot(&self) -> Result<Option<Transaction<'_>>, Error> {
        let transaction = self.connection.unchecked_transaction();
        let transaction = transaction.map_err(Error::database)?;
        Ok(schema::is_present(&transaction)?.then_some(transaction))
    }
}

fn branches(database: &Connection) -> rusqlite::Result<Vec<String>> {
    let mut query = database.prepare("SELECT DISTINCT branch FROM runs ORDER BY branch")?;
    query.query_map([], |row| row.get(0))?.collect()
}

fn runs(database: &Connection, branch: Option<&str>) -> rusqlite::Result<Vec<(i64, Arc<str>)>> {
    let mut query = database
        .prepare("SELECT id, commit_id FROM runs WHERE ?1 IS NULL OR branch = ?1 ORDER BY id")?;
    query
        .query_map([branch], |row| Ok((row.get(0)?, row.get(1)?)))?
        .collect()
}

fn load(database: &Connection, runs: Vec<(i64, Arc<str>)>) -> Result<History, Damage> {
    let (mut history, mut all) = (History::default(), series(database)?);
    let mut query =
        database.prepare("SELECT series, value FROM points WHERE run = ? ORDER BY series, id")?;
    for (run, commit) in runs {
        let mut points = query.query([run])?;
        while let Some(point) = points.next()? {
            let series = all
                .get_mut(&point.get(0)?)
                .ok_or("a point belongs to no series")?;
            series.push(Arc::clone(&commit), point.get(1)?);
        }
        history.commits.push(commit);
    }
    all.retain(|_, series| !series.values().is_empty());
    history.series.extend(all.into_values());
    Ok(history)
}

fn series(database: &Connection) -> Result<BTreeMap<i64, Series>, Damage> {
    let mut query = database
        .prepare("SELECT id, model, setting, batch, metric, unit, direction FROM series")?;
    let (mut rows, mut all) = (query.query([])?, BTreeMap::new());
    while let Some(row) = rows.next()? {
        let text = |name| row.get::<_, String>(name);
        let filled = |name| text(name).map(|text| Some(text).filter(|text| !text.is_empty()));
        let batch = filled("batch")?.map(|batch| batch.parse()).transpose()?;
        let direction = filled("direction")?.map(|it| it.parse()).transpose()?;
        let key = Key::with_batch(&text("model")?, &text("setting")?, batch)?;
        let metric = Metric::custom(&text("metric")?, &text("unit")?, direction);
        all.insert(row.get("id")?, Series::new(key, metric));
    }
    Ok(all)
}
