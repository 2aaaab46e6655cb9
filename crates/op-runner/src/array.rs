//! Tensors in memory.

use std::io::Cursor;

use itertools::Itertools;
use op_cases::{Case, Slot, TensorSpec};
use tensor_compare::{DType, Tensor, Value};

/// A tensor in memory.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Array {
    /// The type of its elements.
    pub dtype: DType,
    /// The size of each dimension.
    pub shape: Vec<u64>,
    /// Its elements, little-endian and in row-major order.
    pub bytes: Vec<u8>,
}

/// A case with its inputs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sample {
    /// The case.
    pub case: Case,
    /// The storage of each of [its tensors](Case::tensors).
    pub storages: Vec<Vec<u8>>,
    /// The seed of a backward case's upstream gradient, and of random operators. Without one, that
    /// gradient is all ones, and they take the case's seed.
    pub upstream: Option<u32>,
}

impl Array {
    /// The tensor of `shape` whose elements are in `bytes`.
    pub fn new(dtype: DType, shape: Vec<u64>, bytes: Vec<u8>) -> Self {
        Self {
            dtype,
            shape,
            bytes,
        }
    }

    pub(crate) fn has_finite_value(&self) -> bool {
        self.dtype.decode(&self.bytes).any(|value| match value {
            Value::Integer(_) => true,
            Value::Float(value) => value.is_finite(),
            Value::Complex(real, imaginary) => real.is_finite() && imaginary.is_finite(),
        })
    }

    pub(crate) fn reader(&self) -> Result<Tensor<Cursor<&[u8]>>, tensor_compare::Error> {
        Tensor::new(self.dtype, self.shape.clone(), Cursor::new(&self.bytes))
    }
}

impl Sample {
    pub(crate) fn shapes(&self) -> Vec<Vec<u64>> {
        Vec::from_iter(self.case.tensors().map(|tensor| tensor.shape.clone()))
    }

    /// Each tensor with its storage.
    pub(crate) fn tensors_mut(&mut self) -> impl Iterator<Item = (&mut TensorSpec, &mut Vec<u8>)> {
        self.case.tensors_mut().zip(&mut self.storages)
    }

    /// The storages as dumps number them, with a gap for each omitted slot.
    pub(crate) fn stored(&self) -> Vec<Option<Array>> {
        let mut storages = self.storages.iter().cloned();
        let array = |tensor: Option<&TensorSpec>| {
            let (dtype, shape) = (tensor?.dtype, tensor?.storage.clone());
            Some(Array::new(dtype, shape, storages.next()?))
        };
        numbered(&self.case).into_iter().map(array).collect()
    }
}

/// The tensors as dumps number them, with a gap for each omitted slot.
pub(crate) fn numbered(case: &Case) -> Vec<Option<&TensorSpec>> {
    let slots = case.slots.iter().map(Slot::tensors);
    let padded = slots.flat_map(|tensors| tensors.iter().map(Some).pad_using(1, |_| None));
    padded.collect()
}

/// The elements that `view` sees in `storage`, in row-major order.
pub(crate) fn gather(view: &TensorSpec, storage: &[u8]) -> Vec<u8> {
    let mut places = vec![view.offset];
    for (&size, stride) in view.shape.iter().zip(&view.strides) {
        let along = |start| (0..size).map(move |index| start + index * stride);
        places = places.into_iter().flat_map(along).collect();
    }
    let width = view.dtype.bytes();
    let element = |place| &storage[place as usize * width..][..width];
    places.into_iter().flat_map(element).copied().collect()
}
