//! Files that are streamed.

use std::io::{Cursor, Read};
use std::path::Path;

use accelkit::input::{self, Decoding};
use anyhow::{Context, Result, anyhow};
use flate2::read::MultiGzDecoder;
use perf_report::Error;

/// Enough to hold the header of any table.
const START_BYTES: u64 = 64 << 10;
const GZIP: [u8; 2] = [0x1f, 0x8b];

/// A file too large to hold, as UTF-8, whether or not it is gzipped.
pub(crate) fn stream(path: &Path, decoding: Decoding) -> Result<impl Read + use<>> {
    let (start, file) = peek(path, input::open_bytes(path)?)?;
    let bytes: Box<dyn Read> = if start.starts_with(&GZIP) {
        Box::new(MultiGzDecoder::new(file))
    } else {
        Box::new(file)
    };
    Ok(decoding.stream(bytes))
}

/// The start of a stream, and all of it.
pub(crate) fn peek<R: Read>(path: &Path, mut stream: R) -> Result<(Vec<u8>, impl Read + use<R>)> {
    let mut start = Vec::new();
    let read = stream.by_ref().take(START_BYTES).read_to_end(&mut start);
    read.with_context(|| format!("cannot read {}", input::name(path)))?;
    Ok((start.clone(), Cursor::new(start).chain(stream)))
}

/// An error in the streamed file at `path`.
pub(crate) fn located(path: &Path, error: &Error) -> anyhow::Error {
    let line = error
        .line()
        .map(|line| format!(":{line}"))
        .unwrap_or_default();
    anyhow!("{}{line}: {error}", input::name(path))
}
