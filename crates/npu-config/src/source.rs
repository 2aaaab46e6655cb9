//! The text of all configuration files, and positions in it.

use core::ops::Range;

use itertools::Itertools;

use crate::prelude::*;
use crate::{ConfigFile, Error, ErrorKind, Span};

/// A range of bytes in [`Sources::text`].
pub(crate) type TextRange = Range<usize>;

/// A piece of the text, and where it lies.
#[derive(Clone)]
pub(crate) struct Token<'a> {
    pub(crate) text: &'a str,
    pub(crate) at: TextRange,
}

/// Each line within `extent` and where it lies, with its LF, CRLF or CR.
pub(crate) fn lines(text: &str, extent: TextRange) -> impl Iterator<Item = (&str, TextRange)> {
    let mut start = extent.start;
    core::iter::from_fn(move || {
        let rest = &text[start..extent.end];
        let first = rest.split_inclusive(['\r', '\n']).next()?;
        let is_pair = first.ends_with('\r') && rest[first.len()..].starts_with('\n');
        let at = start..start + first.len() + usize::from(is_pair);
        start = at.end;
        Some((&text[at.clone()], at))
    })
}

/// The files joined with nothing between them, which is how the core receives them. Both readers
/// count positions in this one text, so what they read can be compared.
pub(crate) struct Sources<'a> {
    pub(crate) text: String,
    files: Vec<(&'a ConfigFile, TextRange)>,
    newlines: Vec<usize>,
}

impl<'a> Sources<'a> {
    /// Joins the files, whatever their paths.
    pub(crate) fn join(files: &'a [ConfigFile]) -> Result<Self, Error> {
        Self::join_with(files, ConfigFile::content)
    }

    /// Joins what `open` gives for each file.
    pub(crate) fn join_with(
        files: &'a [ConfigFile],
        open: fn(&ConfigFile) -> Result<&[u8], Error>,
    ) -> Result<Self, Error> {
        let mut text = String::new();
        let mut extents = Vec::new();
        for file in files {
            let start = text.len();
            text.push_str(decode(file, open(file)?)?);
            extents.push((file, start..text.len()));
        }
        Ok(Self {
            newlines: text.match_indices('\n').map(|(at, _)| at).collect(),
            files: extents,
            text,
        })
    }

    /// Where each file lies.
    pub(crate) fn extents(&self) -> impl Iterator<Item = TextRange> {
        self.files.iter().map(|(_, extent)| extent.clone())
    }

    /// Each file, and where it lies.
    pub(crate) fn files(&self) -> &[(&'a ConfigFile, TextRange)] {
        &self.files
    }

    /// What messages call the files.
    pub(crate) fn names(&self) -> String {
        self.files.iter().map(|(file, _)| file.name()).join(" or ")
    }

    /// The file and line of `at`. Built-in values have none.
    pub(crate) fn span(&self, at: &TextRange) -> Option<Span> {
        let (file, extent) = self.files.iter().find(|(_, all)| at.start < all.end)?;
        let lines_before = |end| self.newlines.partition_point(|&newline| newline < end);
        (!file.is_built_in()).then(|| Span {
            path: file.path().into(),
            line: lines_before(at.start) - lines_before(extent.start) + 1,
            range: at.start - extent.start..at.end.min(extent.end) - extent.start,
        })
    }

    pub(crate) fn error(&self, kind: ErrorKind, at: &TextRange) -> Error {
        kind.at(self.span(at))
    }
}

fn decode<'a>(file: &ConfigFile, bytes: &'a [u8]) -> Result<&'a str, Error> {
    str::from_utf8(bytes).map_err(|error| {
        let good = error.valid_up_to();
        let kind = ErrorKind::Syntax {
            expected: "UTF-8 text",
            found: "other bytes; save the file as UTF-8".into(),
        };
        kind.at(Some(Span {
            path: file.path().into(),
            line: bytes[..good].split(|&byte| byte == b'\n').count(),
            range: good..good + 1,
        }))
    })
}
