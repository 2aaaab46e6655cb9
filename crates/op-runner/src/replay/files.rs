//! The files of a saved case.

use std::fmt::Display;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use e2e_switches::DumpFormat;
use itertools::Itertools;
use op_cases::{MAX_CASE_BYTES, TensorSpec};
use tensor_compare::{DType, Tensor};

use crate::npy::HEADER_BYTES;
use crate::{Array, Failure, Worker};

const MAX_FILES: usize = 1 << 14;
/// This leaves room for the inputs, and for goldens that are twice as wide.
const MAX_BYTES: u64 = 4 * MAX_CASE_BYTES;

/// A file called `<role>_<index>_<dtype>[__shape_2x3].<format>`.
pub(super) struct Saved {
    pub(super) path: PathBuf,
    is_golden: bool,
    index: usize,
    /// An omitted slot has none.
    pub(super) dtype: Option<DType>,
    shape: Option<Vec<u64>>,
    format: DumpFormat,
    bytes: u64,
}

pub(super) fn damaged(path: &Path, cause: impl Display) -> Failure {
    Failure::new(Failure::REPLAY, format!("{}: {cause}", path.display()))
}

/// The inputs and the goldens in `folder`, in order and in one format: bin, else npy, else pt.
pub(super) fn list(folder: &Path) -> Result<[Vec<Saved>; 2], Failure> {
    let (mut files, mut bytes) = (Vec::new(), 0);
    for entry in fs::read_dir(folder).map_err(|cause| damaged(folder, cause))? {
        let path = entry.map_err(|cause| damaged(folder, cause))?.path();
        let stray = "expected a name such as input_0_float32.bin, found a stray file";
        let about = fs::metadata(&path).map_err(|cause| damaged(&path, cause))?;
        let saved = Saved::named(&path, about.len()).filter(|_| about.is_file());
        files.push(saved.ok_or_else(|| damaged(&path, stray))?);
        bytes = about.len().saturating_add(bytes);
        if files.len() > MAX_FILES || bytes > MAX_BYTES {
            let limits = format_args!(
                "expected at most {MAX_FILES} files and {MAX_BYTES} bytes, found more"
            );
            return Err(damaged(folder, limits));
        }
    }
    let files = files.into_iter().min_set_by_key(|file| file.format);
    let files = files.into_iter().sorted_by_key(|file| file.index);
    let (goldens, inputs): (Vec<_>, Vec<_>) = files.partition(|file| file.is_golden);
    for (index, file) in inputs.iter().enumerate().chain(goldens.iter().enumerate()) {
        if file.index != index {
            let message = format_args!("expected the index {index}, found {}", file.index);
            return Err(damaged(&file.path, message));
        }
    }
    Ok([inputs, goldens])
}

impl Saved {
    fn named(path: &Path, bytes: u64) -> Option<Self> {
        let stem = path.file_stem()?.to_str()?;
        let (stem, shape) = stem
            .split_once("__shape_")
            .map_or((stem, None), |(stem, shape)| (stem, Some(shape)));
        let format = path.extension()?.to_str()?.parse().ok()?;
        let (role, index, dtype) = stem.splitn(3, '_').collect_tuple()?;
        Some(Self {
            path: path.to_owned(),
            bytes,
            is_golden: matches!(role, "input" | "golden").then_some(role == "golden")?,
            index: index.parse().ok()?,
            dtype: match dtype {
                "none" => None,
                name => Some(name.parse().ok()?),
            },
            shape: shape.and_then(|shape| shape.split('x').map(|size| size.parse().ok()).collect()),
            format: (format != DumpFormat::Print).then_some(format)?,
        })
    }

    /// Refuses, unread, a file that is far too large for `tensor`. PyTorch's may hold more than a view.
    pub(super) fn check_holds(&self, tensor: &TensorSpec) -> Result<(), Failure> {
        let expected = tensor.stored_elements() * tensor.dtype.bytes() as u64;
        let found = self.bytes;
        if self.format != DumpFormat::Pt && found > expected + HEADER_BYTES {
            let message =
                format_args!("expected {expected} bytes of elements, found a file of {found}");
            return Err(damaged(&self.path, message));
        }
        Ok(())
    }

    /// Raw bytes have the shape in their name, else `shape`, else one dimension.
    pub(super) fn read(
        &self,
        worker: &mut dyn Worker,
        shape: Option<&[u64]>,
    ) -> Result<Array, Failure> {
        let path = &self.path;
        let dtype = self
            .dtype
            .ok_or_else(|| damaged(path, "expected a tensor, found none"))?;
        let array = if self.format == DumpFormat::Pt {
            worker.read_pt(path)?
        } else {
            let flat = [self.bytes / dtype.bytes() as u64];
            let shape = self.shape.as_deref().or(shape).unwrap_or(&flat);
            self.read_plain(dtype, shape)
                .map_err(|cause| damaged(path, cause))?
        };
        if array.dtype != dtype {
            let message = format_args!("expected {dtype}, found {}", array.dtype);
            return Err(damaged(path, message));
        }
        Ok(array)
    }

    fn read_plain(&self, dtype: DType, shape: &[u64]) -> Result<Array, Box<dyn std::error::Error>> {
        let file = File::open(&self.path)?;
        let mut tensor = match self.format {
            DumpFormat::Npy => Tensor::from_npy(file, Some(dtype))?,
            _ => Tensor::new(dtype, shape.to_vec(), file)?,
        };
        tensor.check_length()?;
        let (dtype, shape) = (tensor.dtype(), tensor.shape().to_vec());
        Ok(Array::new(dtype, shape, tensor.load()?.into_bytes()))
    }
}
