//! Opening `.npy` files.

use std::error::Error as StdError;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;

use tensor_compare::{DType, Tensor};

use crate::Error;

/// A tensor may be read twice, so one from a pipe is copied to a temporary file, up to this size.
const MAX_PIPED: u64 = 16 << 30;
/// The header of a `.npy` file takes less than this.
pub(crate) const HEADER_BYTES: u64 = 1 << 14;

/// Opens a `.npy` file or a pipe, as `op-test compare` does. If it holds raw bytes, they have the
/// type `given`, else the one that ends its name, as in a dump, else `fallback`.
///
/// # Errors
/// If it cannot be read, is no such file, or is shorter or longer than its header says.
pub fn open_npy(
    path: &Path,
    given: Option<DType>,
    fallback: Option<DType>,
) -> Result<Tensor<File>, Error> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let ends_name = |dtype: &&DType| stem.ends_with(&format!("_{dtype}"));
    let dtype = given
        .or(DType::ALL.iter().find(ends_name).copied())
        .or(fallback);
    let bytes = input_file::open_bytes(path)?;
    let open = || -> Result<_, Box<dyn StdError>> {
        let file = match path.is_file() && !input_file::is_stdin(path) {
            true => File::open(path)?,
            false => copy(bytes, dtype)?,
        };
        let mut tensor = Tensor::from_npy(file, dtype)?;
        tensor.check_length()?;
        Ok(tensor)
    };
    open().map_err(|cause| Error::File(format!("{}: {cause}", input_file::name(path))))
}

/// Takes no more of `pipe` than its header promises.
fn copy(mut pipe: impl Read, dtype: Option<DType>) -> Result<File, Box<dyn StdError>> {
    let mut start = Vec::new();
    pipe.by_ref().take(HEADER_BYTES).read_to_end(&mut start)?;
    let mut elements = start.as_slice();
    let promised = Tensor::from_npy(&mut elements, dtype)?.bytes();
    if promised > MAX_PIPED {
        let found = format!("a header for {promised}; save it as a file");
        return Err(
            format!("expected at most {MAX_PIPED} bytes from a pipe, found {found}").into(),
        );
    }
    let length = (start.len() - elements.len()) as u64 + promised;
    let mut whole = start.as_slice().chain(pipe);
    let uncopied = |cause| format!("cannot copy it to a temporary file: {cause}");
    let mut file = tempfile::tempfile().map_err(uncopied)?;
    io::copy(&mut whole.by_ref().take(length), &mut file).map_err(uncopied)?;
    if whole.read(&mut [0])? > 0 {
        return Err(format!("expected {promised} bytes of elements, found more").into());
    }
    file.rewind()?;
    Ok(file)
}
