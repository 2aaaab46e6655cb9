//! A TensorFlow Lite or TOSA model from a file.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use conv_cost::ethos_u::is_model;

use crate::input;

/// A flatbuffer can hold no more.
const MAX_BYTES: u64 = 2 << 30;
const HEAD_BYTES: u64 = 64;

/// The bytes of the model at `path`. Of any other kind of file, only the first few are read: enough
/// for its reader to refuse it, and to say what it is.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let name = input::name(path);
    let cannot_read = || format!("cannot read {name}");
    let too_large = || format!("{name}: expected at most {MAX_BYTES} bytes, found more");
    let (mut file, mut bytes) = (input::open_bytes(path)?.take(HEAD_BYTES), Vec::new());
    file.read_to_end(&mut bytes).with_context(cannot_read)?;
    if !is_model(&bytes) {
        return Ok(bytes);
    }
    if !input::is_stdin(path) && path.is_file() {
        return Ok(input::read_bytes(path, MAX_BYTES)?);
    }
    file.set_limit(MAX_BYTES - HEAD_BYTES + 1);
    file.read_to_end(&mut bytes).with_context(cannot_read)?;
    ensure!(bytes.len() as u64 <= MAX_BYTES, too_large());
    Ok(bytes)
}

/// The name of the model's file without its extension, as Vela's reports have it.
pub fn stem(path: &Path) -> Option<String> {
    let stem = path.file_stem().filter(|_| !input::is_stdin(path))?;
    Some(stem.to_string_lossy().into_owned())
}
