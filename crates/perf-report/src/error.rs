//! What can go wrong, and where.

use std::fmt::Display;
use std::ops::Range;

use csv_dialect::Place;
use itertools::Itertools;
pub(crate) use plain_text::excerpt;

/// Input that cannot be used, with its place where it came from a file's text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{kind}")]
pub struct Error {
    kind: Box<ErrorKind>,
    line: Option<usize>,
    span: Option<Range<usize>>,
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
    /// A reader failed, with this message.
    #[error("{0}")]
    Io(String),
}

impl Error {
    /// The cause.
    pub fn kind(&self) -> &ErrorKind {
        &self.kind
    }

    /// The bytes at fault. A file that was streamed has only a line.
    pub fn span(&self) -> Option<Range<usize>> {
        self.span.clone()
    }

    /// The line at fault, counted from 1. LF, CRLF and a lone CR each end a line.
    pub fn line(&self) -> Option<usize> {
        self.line
    }

    pub(crate) fn expected(expected: impl Display, found: impl Display) -> Self {
        Self::from(ErrorKind::Unexpected {
            expected: expected.to_string(),
            found: found.to_string(),
        })
    }

    pub(crate) fn at(mut self, place: &Place) -> Self {
        self.span = Some(place.span.clone());
        self.on_line(place.line)
    }

    pub(crate) fn on_line(mut self, line: usize) -> Self {
        self.line = Some(line);
        self
    }

    /// Places the error at the bytes `span` of `text`.
    #[cfg(feature = "serde")]
    pub(crate) fn within(self, text: &str, span: Range<usize>) -> Self {
        let line = csv_dialect::count_line_ends(&text[..text.floor_char_boundary(span.start)]) + 1;
        self.at(&Place { line, span })
    }
}

impl From<ErrorKind> for Error {
    fn from(kind: ErrorKind) -> Self {
        Self {
            kind: Box::new(kind),
            line: None,
            span: None,
        }
    }
}

impl From<csv_dialect::Error> for Error {
    fn from(error: csv_dialect::Error) -> Self {
        use csv_dialect::ErrorKind as Cause;
        let kind = match error.kind {
            Cause::Unexpected { expected, found } => ErrorKind::Unexpected { expected, found },
            Cause::Width { expected, found } => ErrorKind::Width { expected, found },
            Cause::Io(message) => ErrorKind::Io(message),
        };
        Self::from(kind).on_line(error.line)
    }
}

/// The first of `items`, and how many more there are.
pub(crate) fn some_of(items: impl IntoIterator<Item: Display>, most: usize) -> String {
    let mut items = items.into_iter();
    let first = items.by_ref().take(most).join(", ");
    match items.count() {
        _ if first.is_empty() => "none".to_owned(),
        0 => first,
        more => format!("{first} and {more} more"),
    }
}
