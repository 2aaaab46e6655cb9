//! The tables, and how a file says that it has them.

use rusqlite::Connection;

use crate::error::{Error, VERSION};

/// Kept as `PRAGMA application_id`.
const APPLICATION: i32 = i32::from_be_bytes(*b"akph");

/// Ids rise in the order of recording, which is the order of the history.
const TABLES: &str = "
CREATE TABLE runs (
    id        INTEGER PRIMARY KEY,
    branch    TEXT NOT NULL,
    commit_id TEXT NOT NULL,
    UNIQUE (branch, commit_id)
) STRICT;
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
CREATE TABLE points (
    id     INTEGER PRIMARY KEY,
    series INTEGER NOT NULL REFERENCES series,
    run    INTEGER NOT NULL REFERENCES runs,
    value  REAL NOT NULL,
    UNIQUE (run, series, value)
) STRICT;
";

/// Whether the database has our tables. It is an error if it has anything else.
pub(crate) fn is_present(database: &Connection) -> Result<bool, Error> {
    let number = |query| {
        database
            .query_row(query, [], |row| row.get::<_, i32>(0))
            .map_err(Error::database)
    };
    let application = number("PRAGMA application_id")?;
    match (application, number("PRAGMA user_version")?) {
        (APPLICATION, VERSION) => Ok(true),
        (APPLICATION, version) => Err(Error::Version(version)),
        (0, 0) if number("SELECT count(*) FROM sqlite_schema")? == 0 => Ok(false),
        _ => Err(Error::Foreign),
    }
}

/// Gives an empty database our tables.
pub(crate) fn ensure(database: &Connection) -> Result<(), Error> {
    if is_present(database)? {
        return Ok(());
    }
    let script =
        format!("PRAGMA application_id = {APPLICATION}; PRAGMA user_version = {VERSION}; {TABLES}");
    database.execute_batch(&script).map_err(Error::database)
}
