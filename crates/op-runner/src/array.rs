//! Tensors in memory.

use std::io::Cursor;

use itertools::Itertools;
use op_cases::{Case, TensorSpec};
use tensor_compare::{DType, Tensor};

/// A row-major tensor.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Array {
    pub(crate) dtype: DType,
    pub(crate) shape: Vec<u64>,
    pub(crate) bytes: Vec<u8>,
}

/// A case with the storage of each of its tensors.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Sample {
    pub(crate) case: Case,
    pub(crate) storages: Vec<Vec<u8>>,
}

impl Array {
    pub(crate) fn reader(&self) -> Result<Tensor<Cursor<&[u8]>>, tensor_compare::Error> {
        Tensor::new(self.dtype, self.shape.clone(), Cursor::new(&self.bytes))
    }
}

impl Sample {
    pub(crate) fn shapes(&self) -> Vec<Vec<u64>> {
        self.case
            .tensors()
            .map(|tensor| tensor.shape.clone())
            .collect()
    }

    /// Each tensor with its storage.
    pub(crate) fn tensors_mut(&mut self) -> impl Iterator<Item = (&mut TensorSpec, &mut Vec<u8>)> {
        tensors_mut(&mut self.case).zip(&mut self.storages)
    }

    /// The storages as dumps number them, with a gap for each omitted slot.
    pub(crate) fn stored(&self) -> Vec<Option<Array>> {
        let mut storages = self.storages.iter().cloned();
        let array = |tensor: Option<&TensorSpec>| {
            let tensor = tensor?;
            Some(Array {
                dtype: tensor.dtype,
                shape: tensor.storage.clone(),
                bytes: storages.next()?,
            })
        };
        numbered(&self.case).into_iter().map(array).collect()
    }
}

pub(crate) fn tensors_mut(case: &mut Case) -> impl Iterator<Item = &mut TensorSpec> {
    case.slots.iter_mut().flat_map(|slot| slot.tensors_mut())
}

/// The tensors as dumps number them.
pub(crate) fn numbered(case: &Case) -> Vec<Option<&TensorSpec>> {
    let slots = case
        .slots
        .iter()
        .map(|slot| slot.tensors().iter().map(Some));
    slots
        .flat_map(|tensors| tensors.pad_using(1, |_| None))
        .collect()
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
