//! Why tensors could not be judged.

use std::fmt::Display;
use std::io;

use plain_text::excerpt;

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

    /// The error for a name that is not among those of the enum `T`.
    pub(crate) fn unknown<T: strum::VariantNames>(name: &str) -> Self {
        let names = T::VARIANTS.join(", ");
        Self::expected(format_args!("one of {names}"), excerpt(name))
    }
}
