//! Why a run cannot start or go on.

use std::fmt::Display;
use std::path::Path;

/// Why a run cannot start or go on. That a case fails is an [`Outcome`](crate::Outcome).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The Python did not start, or cannot import PyTorch.
    #[error("expected a Python with PyTorch (see --python), found {0}")]
    NoPyTorch(String),
    /// An option or a row needs something that is absent.
    #[error("{0}")]
    Refused(String),
    /// A file cannot be read or written, or is not what it must be.
    #[error("{0}")]
    File(String),
    /// The caller asked to stop.
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    pub(crate) fn file(path: &Path, cause: impl Display) -> Self {
        Self::File(format!("{}: {cause}", path.display()))
    }

    pub(crate) fn unwritten(path: &Path, cause: impl Display) -> Self {
        Self::File(format!("cannot write {}: {cause}", path.display()))
    }
}
