//! What can go wrong with a history file.

use std::fmt::Display;

/// The schema's version, which a store keeps as `PRAGMA user_version`.
pub(crate) const VERSION: i32 = 1;

/// A history file that cannot be used as asked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// It cannot be opened, read or written, or is damaged.
    #[error("{0}")]
    Database(String),
    /// It is some other program's database.
    #[error("expected a history of perf-report, found another database")]
    Foreign,
    /// A later release wrote it, with this version of the schema.
    #[error("expected a history of version {VERSION}, found version {0}; use a later release")]
    Version(i32),
    /// It has no run on this branch.
    #[error("expected runs on the branch {0:?}, found none")]
    NoBranch(String),
    /// It has no run of a commit that starts so.
    #[error("expected a run of the commit {0:?}, found none")]
    NoCommit(String),
}

impl Error {
    pub(crate) fn database(cause: impl Display) -> Self {
        Self::Database(cause.to_string())
    }
}
