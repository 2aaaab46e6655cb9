//! The crate's error.

use std::fmt::Display;

/// A file that cannot be read, or whose content is wrong. The message is complete: it names the file,
/// and the line where there is one.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    /// An error with this message, which should name its file.
    pub fn new(message: impl Display) -> Self {
        Self(message.to_string())
    }
}
