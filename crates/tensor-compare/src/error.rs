//! Why tensors could not be judged.

use std::fmt::Display;
use std::io;

/// Why tensors could not be judged. That they differ is a [`Report`](crate::Report), not an error.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A name, header, size or setting is not what it must be.
    #[error("expected {expected}, found {found}")]
    #[non_exhaustive]
    Unexpected {
        /// What would be accepted.
        expected: String,
        /// What is there.
        found: String,
    },
    /// A reader failed.
    #[error("cannot read: {0}")]
    Read(io::Error),
}

impl Error {
    pub(crate) fn expected(expected: impl Display, found: impl Display) -> Self {
        Self::Unexpected {
            expected: expected.to_string(),
            found: found.to_string(),
        }
    }
}

/// The start of a user's text, made safe to show in a message.
pub(crate) fn quote(text: &str) -> String {
    format!("{:?}", &text[..text.floor_char_boundary(60)])
}
