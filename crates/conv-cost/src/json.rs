//! Reading JSON, with errors that mark their place.

use serde::Deserialize;

use crate::prelude::*;
use crate::{Error, ErrorKind};

/// Reads `text`, which messages call `expected`.
pub(crate) fn parse<'a, T: Deserialize<'a>>(
    text: &'a str,
    expected: &'static str,
) -> Result<T, Error> {
    serde_json::from_str(text).map_err(|error| {
        let message = error.to_string();
        let position = format!(" at line {} column {}", error.line(), error.column());
        let problem = message.strip_suffix(&position).unwrap_or(&message).into();

        let lines_before = text
            .split_inclusive('\n')
            .take(error.line().saturating_sub(1));
        let offset = lines_before.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
        let span = text.floor_char_boundary(offset)..text.ceil_char_boundary(offset + 1);
        Error::from(ErrorKind::Json { expected, problem }).at(&text[span], text)
    })
}
