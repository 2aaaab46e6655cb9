//! What can go wrong with a history file.

use std::fmt::Display;

use itertools::Itertools;

/// The schema's version, which a store keeps as `PRAGMA user_version`.
pub(crate) const VERSION: i32 = 2;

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
    /// It has no run of this machine, but of those others. An unnamed machine has the empty name.
    #[error("expected runs of {}, found only those of {}; see --machine", named([.0]), named(.1))]
    NoMachine(String, Vec<String>),
    /// The runs are of these machines, and should be of one.
    #[error("expected runs of one machine, found those of {}; choose with --machine", named(.0))]
    SeveralMachines(Vec<String>),
    /// It has no value of this model.
    #[error("expected runs of the model {0:?}, found none")]
    NoModel(String),
    /// These two names cannot be of one model.
    #[error("expected {0:?} and {1:?} to be one model, found a run that has both")]
    TwoModels(String, String),
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        Self::database(error)
    }
}

fn named<'a>(machines: impl IntoIterator<Item = &'a String>) -> String {
    let name = |it: &String| match it.as_str() {
        "" => "the unnamed machine".to_owned(),
        name => format!("{name:?}"),
    };
    machines.into_iter().map(name).join(", ")
}

impl Error {
    pub(crate) fn database(cause: impl Display) -> Self {
        Self::Database(cause.to_string())
    }
}
