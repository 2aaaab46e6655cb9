//! What stops a workflow.

use std::io;

/// Why a workflow could not answer. The message is complete, and names the file if there is one.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file cannot be read, or its content is wrong.
    #[error(transparent)]
    Input(#[from] input_file::Error),
    /// What was read cannot be used as asked, as when there are no results or they are of two runs.
    #[error("{0}")]
    Unusable(String),
    /// git, the clock or a variable gave no usable answer.
    #[error("{0}")]
    Environment(String),
    /// A history store, which the text names, cannot be read or written.
    #[error("{0}: {1}")]
    Store(String, perf_history::Error),
    /// The system refused what the text describes.
    #[error("cannot {0}: {1}")]
    Io(String, io::Error),
}

impl Error {
    /// Whether there is no store yet, or it has no run of the machine or the branch.
    pub(crate) fn is_lack_of_runs(&self) -> bool {
        use perf_history::Error::{NoBranch, NoMachine};
        match self {
            Self::Io(_, error) => error.kind() == io::ErrorKind::NotFound,
            error => matches!(error, Self::Store(_, NoBranch(_) | NoMachine(..))),
        }
    }
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

pub(crate) fn unusable<T>(message: impl ToString) -> Result<T> {
    Err(Error::Unusable(message.to_string()))
}
