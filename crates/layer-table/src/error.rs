//! What can go wrong, and on which line.

use std::fmt::Display;

/// A fault in a table. The message leaves out the [line](Self::line).
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{kind}")]
pub struct Error {
    kind: ErrorKind,
    line: usize,
}

/// The cause of an [`Error`].
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The table lacks something, has a cell of the wrong kind, or passes a limit.
    #[error("expected {expected}, found {found}")]
    #[non_exhaustive]
    Unexpected {
        /// What would be accepted.
        expected: String,
        /// What is there.
        found: String,
    },
    /// The row's layer is impossible.
    #[error(transparent)]
    Layer(conv_cost::Error),
    /// Vela would reject the row's setup. The fault may lie in a configuration file.
    #[error(transparent)]
    Setup(npu_config::Error),
}

impl Error {
    /// The cause.
    pub fn kind(&self) -> &ErrorKind {
        &self.kind
    }

    /// The line on which the row at fault starts, from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    pub(crate) fn expected(line: usize, expected: impl Display, found: impl Display) -> Self {
        let (expected, found) = (expected.to_string(), found.to_string());
        ErrorKind::Unexpected { expected, found }.on(line)
    }
}

impl From<csv_dialect::Error> for Error {
    fn from(error: csv_dialect::Error) -> Self {
        use csv_dialect::ErrorKind::{Io, Unexpected, Width};
        match error.kind {
            Unexpected { expected, found } => Self::expected(error.line, expected, found),
            Width { expected, found } => Self::expected(
                error.line,
                format_args!("{expected} cells as in the header"),
                found,
            ),
            Io(message) => Self::expected(error.line, "text", message),
        }
    }
}

impl ErrorKind {
    pub(crate) fn on(self, line: usize) -> Error {
        Error { kind: self, line }
    }
}
