//! The tables, how a file says that it has them, and how those of version 1 become them.

use rusqlite::Connection;

use crate::directions;
use crate::error::{Error, VERSION};

/// Kept as `PRAGMA application_id`.
const APPLICATION: i32 = i32::from_be_bytes(*b"akph");

/// Ids rise in the order of recording.
const SERIES: &str = "
CREATE TABLE series (
    id        INTEGER PRIMARY KEY,
    model     TEXT NOT NULL,
    setting   TEXT NOT NULL,
    batch     TEXT NOT NULL, -- digits, or '' for none
    metric    TEXT NOT NULL,
    unit      TEXT NOT NULL,
    direction TEXT NOT NULL CHECK (direction IN ('lower', 'higher', '')),
    UNIQUE (model, setting, batch, metric, unit, direction)
) STRICT;
";
const RUNS_AND_POINTS: &str = "
CREATE TABLE runs (
    id        INTEGER PRIMARY KEY,
    branch    TEXT NOT NULL,
    commit_id TEXT NOT NULL,
    machine   TEXT NOT NULL DEFAULT '',
    day       TEXT NOT NULL DEFAULT '', -- YYYY_MM_DD, or '' for none
    UNIQUE (branch, commit_id, machine)
) STRICT;
CREATE TABLE points (
    id     INTEGER PRIMARY KEY,
    series INTEGER NOT NULL REFERENCES series,
    run    INTEGER NOT NULL REFERENCES runs,
    value  REAL NOT NULL,
    marks  INTEGER NOT NULL DEFAULT 0,
    UNIQUE (run, series, value)
) STRICT;
";

/// The bits of `points.marks`.
pub(crate) const ACCEPTED: i64 = 1;
pub(crate) const FORGOTTEN: i64 = 2;

const SET_ASIDE: &str = "
ALTER TABLE runs RENAME TO runs_1;
ALTER TABLE points RENAME TO points_1;
";
const CARRY_OVER: &str = "
INSERT INTO runs (id, branch, commit_id) SELECT id, branch, commit_id FROM runs_1;
INSERT INTO points (id, series, run, value) SELECT id, series, run, value FROM points_1;
DROP TABLE points_1;
DROP TABLE runs_1;
";
/// These hide the tables of version 1 until the transaction is rolled back.
const VIEWS: &str = "
CREATE TEMP TABLE series AS SELECT * FROM main.series;
CREATE TEMP VIEW runs AS SELECT *, '' AS machine, '' AS day FROM main.runs;
CREATE TEMP VIEW points AS SELECT *, 0 AS marks FROM main.points;
";

/// The version of our tables, unless the database is empty. Anything else is an error.
fn version(database: &Connection) -> Result<Option<i32>, Error> {
    let number = |query| database.query_row(query, [], |row| row.get::<_, i32>(0));
    let application = number("PRAGMA application_id")?;
    match (application, number("PRAGMA user_version")?) {
        (APPLICATION, version @ 1..=VERSION) => Ok(Some(version)),
        (APPLICATION, version) => Err(Error::Version(version)),
        (0, 0) if number("SELECT count(*) FROM sqlite_schema")? == 0 => Ok(None),
        _ => Err(Error::Foreign),
    }
}

/// Lets a transaction read today's tables without a change to the file, unless that is empty.
pub(crate) fn prepare_to_read(database: &Connection) -> Result<bool, Error> {
    let version = version(database)?;
    if version == Some(1) {
        database.execute_batch(VIEWS)?;
        directions::correct(database)?;
    }
    Ok(version.is_some())
}

/// Gives the database today's tables, within the caller's transaction.
pub(crate) fn prepare_to_write(database: &Connection) -> Result<(), Error> {
    let script = match version(database)? {
        Some(VERSION) => return Ok(()),
        Some(_) => [SET_ASIDE, RUNS_AND_POINTS, CARRY_OVER].concat(),
        None => [SERIES, RUNS_AND_POINTS].concat(),
    };
    let script =
        format!("PRAGMA application_id = {APPLICATION}; PRAGMA user_version = {VERSION}; {script}");
    database.execute_batch(&script)?;
    Ok(directions::correct(database)?)
}
