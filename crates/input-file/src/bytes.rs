//! Opening files.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use plain_text::printable;

use crate::Error;

/// What messages call the input at `path`.
pub fn name(path: &Path) -> String {
    match is_stdin(path) {
        true => "<stdin>".to_owned(),
        false => printable(path.display()).to_string(),
    }
}

/// Whether `path` is `-`.
pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// Whether `path` is a folder. `-` is none, even if one has that name.
pub fn is_folder(path: &Path) -> bool {
    !is_stdin(path) && path.is_dir()
}

/// Reads a whole file as it is, refusing one of more than `limit` bytes.
pub fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>, Error> {
    let (reader, size) = open(path)?;
    if size <= limit {
        let mut bytes = Vec::new();
        let reserved = bytes.try_reserve_exact(usize::try_from(size).unwrap_or(usize::MAX));
        reserved.map_err(|cause| cannot_read(path, cause))?;
        let read = reader.take(limit.saturating_add(1)).read_to_end(&mut bytes);
        if read.map_err(|cause| cannot_read(path, cause))? as u64 <= limit {
            return Ok(bytes);
        }
    }
    let name = name(path);
    Err(Error::new(format_args!(
        "{name}: expected at most {limit} bytes, found more"
    )))
}

/// Opens a file too large to hold, for [`Decoding::stream`](crate::Decoding::stream).
pub fn open_bytes(path: &Path) -> Result<Box<dyn Read>, Error> {
    Ok(open(path)?.0)
}

/// Opens `path`, and gives its size, which is 0 for a pipe.
fn open(path: &Path) -> Result<(Box<dyn Read>, u64), Error> {
    if is_stdin(path) {
        return Ok((Box::new(io::stdin()), 0));
    }
    let file = File::open(path).map_err(|cause| cannot_read(path, cause))?;
    let metadata = file.metadata().map_err(|cause| cannot_read(path, cause))?;
    if metadata.is_dir() {
        let name = name(path);
        return Err(Error::new(format_args!(
            "{name}: expected a file, found a folder"
        )));
    }
    Ok((Box::new(file), metadata.len()))
}

fn cannot_read(path: &Path, cause: impl Display) -> Error {
    Error::new(format_args!("cannot read {}: {cause}", name(path)))
}
