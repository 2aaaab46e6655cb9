//! Why a file is no usable model.

/// A fault in a file, and where it is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    offset: usize,
    /// What was expected in place of another kind of file.
    format: &'static str,
}

impl Error {
    pub(crate) const fn not_a(format: &'static str) -> Self {
        Self {
            kind: ErrorKind::NotAModel,
            offset: 0,
            format,
        }
    }

    /// What is wrong.
    pub fn kind(&self) -> &ErrorKind {
        &self.kind
    }

    /// The byte at or near which the fault lies.
    pub fn offset(&self) -> usize {
        self.offset
    }
}

impl core::error::Error for Error {}

impl core::fmt::Display for Error {
    fn fmt(&self, out: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        let Self { kind, format, .. } = self;
        match kind {
            ErrorKind::NotAModel => write!(out, "expected {format}, found {kind}"),
            _ => kind.fmt(out),
        }
    }
}

/// The kinds of [`Error`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum ErrorKind {
    #[error("another kind of file")]
    NotAModel,
    #[error("expected at least {needed} bytes, found {found}; the model is truncated or damaged")]
    #[non_exhaustive]
    Truncated { needed: usize, found: usize },
    #[error("expected {expected}, found other bytes; the model is damaged")]
    #[non_exhaustive]
    Damaged { expected: &'static str },
    #[error("expected the index of one of {count} {what}, found {found}; the model is damaged")]
    #[non_exhaustive]
    BadIndex {
        what: &'static str,
        count: usize,
        found: i64,
    },
    #[error("expected each part to be stored once, found the same bytes used over and over")]
    Overlapping,
    #[error("expected at most {limit} {what} in a model, found more")]
    #[non_exhaustive]
    TooMany { what: &'static str, limit: usize },
}

impl ErrorKind {
    pub(crate) fn at(self, offset: usize) -> Error {
        Error {
            kind: self,
            offset,
            format: "",
        }
    }
}
