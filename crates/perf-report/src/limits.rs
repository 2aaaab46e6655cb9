//! The limits that several readers share. With them, no input takes memory without bound.

use crate::error::{Error, excerpt};

/// A header of results may have this many columns. tt-metal's widest has 23.
pub(crate) const MAX_COLUMNS: usize = 256;
/// A name must be short, because it is repeated in every result that it belongs to.
const MAX_NAME_BYTES: usize = 4096;
/// Nothing but this bounds what the names in a stream add up to.
pub(crate) const MAX_STREAMED_NAME_BYTES: usize = 1024;
/// A run is held in memory, so it may have only this many rows.
pub(crate) const MAX_RESULTS: usize = 1_000_000;
/// A run may have this many values, which is enough for the widest of tt-metal's rows.
pub(crate) const MAX_VALUES: usize = 20 * MAX_RESULTS;
/// A file with this many bad lines is something else, and is read no further.
pub(crate) const MAX_FAULTS_IN_FILE: usize = 1000;

pub(crate) fn check_name(name: &str) -> Result<(), Error> {
    check_length(name, MAX_NAME_BYTES)
}

pub(crate) fn check_streamed_name(name: &str) -> Result<(), Error> {
    check_length(name, MAX_STREAMED_NAME_BYTES)
}

fn check_length(name: &str, most: usize) -> Result<(), Error> {
    if name.len() > most {
        let expected = format_args!("a name of at most {most} bytes");
        return Err(Error::expected(expected, excerpt(name)));
    }
    Ok(())
}

pub(crate) fn too_many_results() -> Error {
    let expected = format_args!("at most {MAX_RESULTS} results and {MAX_VALUES} values in a run");
    Error::expected(expected, "more")
}
