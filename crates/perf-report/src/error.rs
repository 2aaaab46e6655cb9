//! What can go wrong, and where.

use std::fmt::Display;
use std::ops::Range;

/// Input that cannot be used, with its place where it came from a file's text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{kind}")]
pub struct Error {
    kind: Box<ErrorKind>,
    place: Option<Place>,
}

/// The cause of an [`Error`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input breaks its format or passes a limit.
    #[error("expected {expected}, found {found}")]
    #[non_exhaustive]
    Unexpected {
        /// What would be accepted.
        expected: String,
        /// What is there.
        found: String,
    },
    /// A row is not as wide as its header.
    #[error(
        "expected {expected} cells, as in the header, found {found}{}",
        if found > expected { "; put a cell that holds a comma in double quotes" } else { "" }
    )]
    #[non_exhaustive]
    Width {
        /// The cells in the header.
        expected: usize,
        /// The cells in the row.
        found: usize,
    },
}

/// A stretch of a text, and the line that it starts on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub(crate) line: usize,
    pub(crate) span: Range<usize>,
}

impl Place {
    /// The start of any text.
    pub(crate) const TOP: Self = Self {
        line: 1,
        span: 0..0,
    };
}

impl Error {
    /// The cause.
    pub fn kind(&self) -> &ErrorKind {
        &self.kind
    }

    /// The bytes at fault.
    pub fn span(&self) -> Option<Range<usize>> {
        self.place.as_ref().map(|place| place.span.clone())
    }

    /// The line at fault, counted from 1. LF, CRLF and a lone CR each end a line.
    pub fn line(&self) -> Option<usize> {
        self.place.as_ref().map(|place| place.line)
    }

    pub(crate) fn expected(expected: impl Display, found: impl Display) -> Self {
        Self::from(ErrorKind::Unexpected {
            expected: expected.to_string(),
            found: found.to_string(),
        })
    }

    pub(crate) fn at(mut self, place: &Place) -> Self {
        self.place = Some(place.clone());
        self
    }
}

impl From<ErrorKind> for Error {
    fn from(kind: ErrorKind) -> Self {
        Self {
            kind: Box::new(kind),
            place: None,
        }
    }
}

/// The start of a user's text, made safe to show in a message.
pub(crate) fn excerpt(text: &str) -> String {
    let start: String = text.chars().take(60).collect();
    match start.len() {
        0 => "nothing".to_owned(),
        shown if shown < text.len() => format!("{start:?}..."),
        _ => format!("{start:?}"),
    }
}
