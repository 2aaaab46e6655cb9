//! Where a message points.

use core::ops::Range;

use crate::prelude::*;

/// A piece of a user's configuration file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Span {
    /// The file's [path](crate::ConfigFile::path).
    #[cfg_attr(feature = "serde", serde(rename = "file"))]
    pub path: String,
    /// The line on which the piece starts, from 1.
    pub line: usize,
    /// Its bytes in the file.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub range: Range<usize>,
}
