//! The crate's error.

use alloc::string::{String, ToString};
use core::fmt::Display;

/// A fault in a table. The message leaves out the line, which callers put beside the file's name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{kind}")]
pub struct Error {
    /// The line on which the row at fault starts, from 1.
    pub line: usize,
    /// The cause.
    pub kind: ErrorKind,
}

/// The cause of an [`Error`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ErrorKind {
    /// The table breaks its format or passes a limit.
    #[error("expected {expected}, found {found}")]
    Unexpected {
        /// What would be accepted.
        expected: String,
        /// What is there.
        found: String,
    },
    /// A row is not as wide as its header.
    #[error("expected {expected} cells, as in the header, found {found}")]
    Width {
        /// The cells in the header.
        expected: usize,
        /// The cells in the row.
        found: usize,
    },
    /// The stream failed, with this message.
    #[error("{0}")]
    Io(String),
}

impl Error {
    /// An error that says what was expected on `line`, and what was found.
    pub fn new(line: usize, expected: impl Display, found: impl Display) -> Self {
        let (expected, found) = (expected.to_string(), found.to_string());
        let kind = ErrorKind::Unexpected { expected, found };
        Self { line, kind }
    }
}
