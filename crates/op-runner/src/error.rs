//! Why a run cannot start or go on.

use std::fmt::Display;
use std::path::Path;

use itertools::Itertools;
use plain_text::printable;

use crate::Summary;

/// Why a run cannot start or go on. That a case fails is an [`Outcome`](crate::Outcome).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// What is to be tested is not there, as when the Python cannot import PyTorch.
    #[error("{0}")]
    NotInstalled(String),
    /// A setting or a row needs something that is absent.
    #[error("{0}")]
    Refused(String),
    /// A file cannot be written, or is not what it must be.
    #[error("{0}")]
    File(String),
    /// A file cannot be read.
    #[error(transparent)]
    Input(#[from] input_file::Error),
    /// A table as a whole is not sound.
    #[error(transparent)]
    Table(#[from] op_cases::TableError),
    /// A tensor, or a setting for comparing tensors, is not sound.
    #[error(transparent)]
    Tensor(#[from] tensor_compare::Error),
    /// The caller stopped the run before its first case.
    #[error("interrupted")]
    Interrupted,
    /// The caller stopped the run among its cases.
    #[error("interrupted, after {finished} of {cases} cases")]
    InterruptedAfter {
        /// The number of cases that have an outcome.
        finished: usize,
        /// The number that were to run.
        cases: usize,
    },
    /// The cases were started, and the run was stopped or could not write all of its files.
    #[error("{}", causes.iter().format("\n"))]
    Incomplete {
        /// What is known all the same.
        summary: Box<Summary>,
        /// Everything that went wrong.
        causes: Vec<Error>,
    },
}

impl Error {
    pub(crate) fn file(path: &Path, cause: impl Display) -> Self {
        Self::File(format!("{}: {cause}", printable(path.display())))
    }

    pub(crate) fn unwritten(path: &Path, cause: impl Display) -> Self {
        let path = printable(path.display());
        Self::File(format!("cannot write {path}: {cause}"))
    }
}

pub(crate) fn refuse_unless(is_sound: bool, message: impl Display) -> Result<(), Error> {
    match is_sound {
        true => Ok(()),
        false => Err(Error::Refused(message.to_string())),
    }
}

/// Fails with a line for each `(applies, what, needs)` that applies.
pub(crate) fn refuse_unmet<'a>(
    all: impl IntoIterator<Item = (bool, &'a str, &'a str)>,
) -> Result<(), Error> {
    let unmet = all.into_iter().filter(|&(applies, ..)| applies);
    let lines = unmet
        .map(|(_, what, needs)| format!("{} needs {needs}", printable(what)))
        .join("\n");
    refuse_unless(lines.is_empty(), lines)
}
