//! The bytes that tensors take.

use alloc::vec::Vec;
use core::num::Saturating;

use tflite_graph::{ElementType, Model, Tensor};

/// The arena, and each buffer in it, starts at a multiple of this many bytes.
pub const ALIGNMENT: u64 = 16;

/// The type of a resource variable's handle.
pub(crate) const RESOURCE: ElementType = ElementType::Other(13);

/// A size or a count. A file may state any shape, so none can be trusted not to overflow.
pub(crate) type Size = Saturating<u64>;

pub(crate) const fn size(value: u64) -> Size {
    Saturating(value)
}

pub(crate) fn count(value: usize) -> Size {
    size(value as u64)
}

pub(crate) fn aligned(bytes: Size) -> Size {
    let rounded = bytes.0.checked_next_multiple_of(ALIGNMENT);
    size(rounded.unwrap_or(u64::MAX))
}

/// What matters of a tensor, worked out once, since any number of operators may use it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Extent {
    pub(crate) elements: Size,
    pub(crate) element_bytes: Size,
    pub(crate) rank: Size,
    /// The bytes of the description that a kernel or the caller gets of it.
    pub(crate) description: Size,
}

impl Extent {
    /// Those of each subgraph's tensors.
    pub(crate) fn all(model: &Model) -> Vec<Vec<Self>> {
        let graphs = model.graphs().iter();
        Vec::from_iter(graphs.map(|graph| graph.tensors.iter().map(Self::of).collect()))
    }

    fn of(tensor: &Tensor) -> Self {
        let scales = tensor
            .quantization
            .as_ref()
            .map(|it| count(it.scales.len()));
        // The zero points are copied, behind their count and a record of 24 bytes.
        let quantization = scales.map(|it| size(32) + it / size(2) * size(8));
        Self {
            elements: tensor.shape.iter().map(|&it| size(it.into())).product(),
            element_bytes: size(element_bytes(tensor.element)),
            rank: count(tensor.shape.len()),
            description: size(64) + quantization.unwrap_or_default(),
        }
    }

    pub(crate) fn bytes(self) -> Size {
        self.elements * self.element_bytes
    }
}

fn element_bytes(element: ElementType) -> u64 {
    // The schema's numbers.
    const COMPLEX128: u8 = 11;
    const UINT32: u8 = 15;
    const UINT16: u8 = 16;
    const BFLOAT16: u8 = 18;

    match element {
        ElementType::Other(UINT16 | BFLOAT16) => 2,
        RESOURCE | ElementType::Other(UINT32) => 4,
        ElementType::Other(COMPLEX128) => 16,
        _ => element.bits().map_or(8, |bits| bits.div_ceil(8).into()),
    }
}
