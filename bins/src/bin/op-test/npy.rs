//! Opening `.npy` files.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;

use accelkit::input;
use anyhow::{Context, Result, ensure};
use tensor_compare::{DType, Tensor};

/// A tensor may be read twice, so one from a pipe is copied to a temporary file, up to this size.
const MAX_PIPED: u64 = 16 << 30;
/// More than any header takes.
const HEADER_BYTES: u64 = 1 << 14;

/// A file of raw bytes has the type `given`, else that in its name, else `fallback`.
pub(crate) fn open(
    path: &Path,
    given: Option<DType>,
    fallback: Option<DType>,
) -> Result<Tensor<File>> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let named = DType::ALL
        .iter()
        .find(|dtype| stem.ends_with(&format!("_{dtype}")));
    let dtype = given.or(named.copied()).or(fallback);
    let bytes = input::open_bytes(path)?;
    let open = || {
        let file = match path.is_file() && !input::is_stdin(path) {
            true => File::open(path)?,
            false => copy(bytes, dtype)?,
        };
        let mut tensor = Tensor::from_npy(file, dtype)?;
        tensor.check_length()?;
        anyhow::Ok(tensor)
    };
    open().with_context(|| input::name(path))
}

/// Takes no more of `pipe` than its header promises.
fn copy(mut pipe: impl Read, dtype: Option<DType>) -> Result<File> {
    let mut start = Vec::new();
    pipe.by_ref().take(HEADER_BYTES).read_to_end(&mut start)?;
    let mut elements = start.as_slice();
    let promised = Tensor::from_npy(&mut elements, dtype)?.bytes();
    ensure!(
        promised <= MAX_PIPED,
        "expected at most {MAX_PIPED} bytes from a pipe, found a header for {promised}; save it as a file"
    );
    let length = (start.len() - elements.len()) as u64 + promised;
    let mut whole = start.as_slice().chain(pipe);
    let mut file = tempfile::tempfile().context("cannot make a temporary file")?;
    io::copy(&mut whole.by_ref().take(length), &mut file)
        .context("cannot copy it to a temporary file")?;
    ensure!(
        whole.read(&mut [0])? == 0,
        "expected {promised} bytes of elements, found more"
    );
    file.rewind()?;
    Ok(file)
}
