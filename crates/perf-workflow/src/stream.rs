//! Files that are streamed, because they may be too large to hold or may be pipes.

use std::io::{Cursor, Read};
use std::path::Path;

use flate2::read::MultiGzDecoder;
use input_file::{Decoding, name};

use crate::error::{Error, Result, unusable};
use crate::folder::MAX_REPORT_BYTES;

/// This is enough to hold the header of any table.
const START_BYTES: u64 = 64 << 10;
const GZIP: [u8; 2] = [0x1f, 0x8b];

/// The start of a file's text, which tells its kind, and then all of it. The file may be gzipped.
pub(crate) fn open(path: &Path, decoding: Decoding) -> Result<(Vec<u8>, impl Read + use<>)> {
    let (start, file) = peek(path, input_file::open_bytes(path)?)?;
    let bytes: Box<dyn Read> = match start.starts_with(&GZIP) {
        true => Box::new(MultiGzDecoder::new(file)),
        false => Box::new(file),
    };
    peek(path, decoding.stream(bytes))
}

fn peek<R: Read>(path: &Path, mut stream: R) -> Result<(Vec<u8>, impl Read + use<R>)> {
    let start = read_at_most(path, &mut stream, START_BYTES)?;
    Ok((start.clone(), Cursor::new(start).chain(stream)))
}

/// All the text of a stream that [`open`] gave, up to the limit of a report.
pub(crate) fn text(path: &Path, stream: impl Read) -> Result<String> {
    let bytes = read_at_most(path, stream, MAX_REPORT_BYTES + 1)?;
    if bytes.len() as u64 > MAX_REPORT_BYTES {
        let name = name(path);
        return unusable(format!(
            "{name}: expected at most {MAX_REPORT_BYTES} bytes, found more"
        ));
    }
    Ok(Decoding::default().decode(path, &bytes)?.into_owned())
}

fn read_at_most(path: &Path, stream: impl Read, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = stream.take(limit).read_to_end(&mut bytes);
    read.map_err(|error| Error::Io(format!("read {}", name(path)), error))?;
    Ok(bytes)
}

/// An error in the streamed file at `path`.
pub(crate) fn located(path: &Path, error: &perf_report::Error) -> Error {
    let line = error.line().map_or(String::new(), |it| format!(":{it}"));
    input_file::Error::new(format_args!("{}{line}: {error}", name(path))).into()
}
