//! A TensorFlow Lite, TOSA or ExecuTorch model from a file.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use conv_cost::ethos_u::is_model;
use pte_program::is_pte;

use crate::input;

/// How many of the costliest layers a report shows by default.
pub const TOP_LAYERS: usize = 20;
/// A flatbuffer can hold no more.
const MAX_BYTES: u64 = 2 << 30;
const HEAD_BYTES: u64 = 64;

/// The bytes of the model at `path`. Of any other kind of file, only the first few are read: enough
/// for its reader to refuse it, and to say what it is.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let bytes = read_if(path, is_model)?;
    ensure!(
        !is_pte(&bytes),
        "{}: expected a .tflite or a .tosa file, found an ExecuTorch program, which is compiled \
         already; give it to `npu-config inspect`, or give a .tosa file that the export wrote \
         with `dump_intermediate_artifacts_to`",
        input::name(path)
    );
    Ok(bytes)
}

/// The same, where an ExecuTorch program will do too.
pub fn read_compiled(path: &Path) -> Result<Vec<u8>> {
    read_if(path, |head| is_model(head) || is_pte(head))
}

fn read_if(path: &Path, is_wanted: fn(&[u8]) -> bool) -> Result<Vec<u8>> {
    let name = input::name(path);
    let cannot_read = || format!("cannot read {name}");
    let too_large = || format!("{name}: expected at most {MAX_BYTES} bytes, found more");
    let (mut file, mut bytes) = (input::open_bytes(path)?.take(HEAD_BYTES), Vec::new());
    file.read_to_end(&mut bytes).with_context(cannot_read)?;
    if !is_wanted(&bytes) {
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
