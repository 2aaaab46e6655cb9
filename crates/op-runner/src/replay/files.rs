//! The files of a saved case.

use std::fs::{self, File};
use std::io::Seek;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use op_cases::MAX_CASE_BYTES;
use serde_json::json;
use tensor_compare::{DType, Tensor};

use super::damaged;
use crate::Failure;
use crate::array::Array;
use crate::steps::Steps;

/// In the order of preference.
const FORMATS: [&str; 3] = ["bin", "npy", "pt"];

/// `<role>_<index>_<dtype>[__shape_2x3].<format>`.
pub(super) struct Saved {
    pub(super) path: PathBuf,
    is_golden: bool,
    index: usize,
    /// None for an omitted slot.
    pub(super) dtype: Option<DType>,
    shape: Option<Vec<u64>>,
    format: usize,
}

/// The inputs and the goldens in `folder`, in order and in one format.
pub(super) fn list(folder: &Path) -> Result<[Vec<Saved>; 2], Failure> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).map_err(|cause| damaged(folder, cause))? {
        let path = entry.map_err(|cause| damaged(folder, cause))?.path();
        let stray = || {
            damaged(
                &path,
                "expected a name such as input_0_float32.bin, found a stray file",
            )
        };
        files.push(Saved::named(&path).ok_or_else(stray)?);
    }
    let files = files.into_iter().min_set_by_key(|file| file.format);
    let files = files.into_iter().sorted_by_key(|file| file.index);
    let (goldens, inputs): (Vec<_>, Vec<_>) = files.partition(|file| file.is_golden);
    for (index, file) in inputs.iter().enumerate().chain(goldens.iter().enumerate()) {
        if file.index != index {
            return Err(damaged(
                &file.path,
                format_args!("expected the index {index}, found {}", file.index),
            ));
        }
    }
    Ok([inputs, goldens])
}

impl Saved {
    fn named(path: &Path) -> Option<Self> {
        let stem = path.file_stem()?.to_str()?;
        let (stem, shape) = stem
            .split_once("__shape_")
            .map_or((stem, None), |(stem, shape)| (stem, Some(shape)));
        let (role, index, dtype) = stem.splitn(3, '_').collect_tuple()?;
        Some(Self {
            path: path.to_owned(),
            is_golden: ["input", "golden"]
                .iter()
                .position(|&known| known == role)?
                == 1,
            index: index.parse().ok()?,
            dtype: if dtype == "none" {
                None
            } else {
                Some(dtype.parse().ok()?)
            },
            shape: shape.and_then(|shape| shape.split('x').map(|size| size.parse().ok()).collect()),
            format: FORMATS
                .iter()
                .position(|&format| path.extension() == Some(format.as_ref()))?,
        })
    }

    /// Raw bytes have the shape in their name, else `shape`, else one dimension.
    pub(super) fn read(&self, steps: &mut Steps, shape: Option<&[u64]>) -> Result<Array, Failure> {
        let path = &self.path;
        let dtype = self
            .dtype
            .ok_or_else(|| damaged(path, "expected a tensor, found none"))?;
        let size = fs::metadata(path)
            .map_err(|cause| damaged(path, cause))?
            .len();
        if size > 2 * MAX_CASE_BYTES {
            return Err(damaged(
                path,
                format_args!(
                    "expected at most {} bytes, found {size}",
                    2 * MAX_CASE_BYTES
                ),
            ));
        }
        let array = if FORMATS[self.format] == "pt" {
            let request = json!({ "op": "read_pt", "path": path.to_string_lossy() });
            steps.ask(request, None, super::REASON)?.arrays()?.remove(0)
        } else {
            let flat = [size / dtype.bytes() as u64];
            let shape = self.shape.as_deref().or(shape).unwrap_or(&flat);
            self.read_plain(dtype, shape, size)
                .map_err(|cause| damaged(path, cause))?
        };
        if array.dtype != dtype {
            return Err(damaged(
                path,
                format_args!("expected {dtype}, found {}", array.dtype),
            ));
        }
        Ok(array)
    }

    fn read_plain(
        &self,
        dtype: DType,
        shape: &[u64],
        size: u64,
    ) -> Result<Array, Box<dyn std::error::Error>> {
        let mut file = File::open(&self.path)?;
        let tensor = match FORMATS[self.format] {
            "npy" => Tensor::from_npy(file.try_clone()?, Some(dtype))?,
            _ => Tensor::new(dtype, shape.to_vec(), file.try_clone()?)?,
        };
        let found = size.saturating_sub(file.stream_position()?);
        if found != tensor.bytes() {
            return Err(format!(
                "expected {} bytes of elements, found {found}",
                tensor.bytes()
            )
            .into());
        }
        Ok(Array {
            dtype: tensor.dtype(),
            shape: tensor.shape().to_vec(),
            bytes: tensor.load()?.into_bytes(),
        })
    }
}
