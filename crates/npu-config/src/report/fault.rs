//! The table reader's errors as this crate's.

use csv_dialect::{Cursor, Header, same_name};

use crate::prelude::*;
use crate::{Error, ErrorKind, Span};

/// The header of `text`, which is the file at `path` and should be `what`. It has the column `key`.
pub(super) fn header(path: &str, text: &str, key: &str, what: &str) -> Result<Header, Error> {
    let missing = || ErrorKind::NotAReport {
        path: path.into(),
        expected: format!("{what}, whose header has the column `{key}`"),
    };
    Ok(Header::find(text, |cell| same_name(cell, key)).ok_or_else(missing)?)
}

/// `fault` with the span of its line in `text`, which is the file at `path`.
pub(super) fn locate(fault: &csv_dialect::Error, path: &str, text: &str) -> Error {
    let mut cursor = Cursor::new(text);
    let line = core::iter::from_fn(|| cursor.line()).nth(fault.line - 1);
    ErrorKind::Report(fault.to_string()).at(Some(Span {
        path: path.into(),
        line: fault.line,
        range: line.map_or(0..0, |line| line.place().span),
    }))
}
