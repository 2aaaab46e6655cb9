//! A graph from a list of layers that gives their shapes but not how they connect.

mod guess;
mod wiring;

use nn_graph::Element;

use super::weights::Weights;
use crate::prelude::*;

/// An operator in a list of a network's layers. Pairs are height, then width.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ListedLayer {
    /// TensorFlow Lite's name, such as `CONV_2D`.
    pub op: String,
    /// The height, width and channels of its first input.
    pub input: [u32; 3],
    /// The height, width and channels of its first output.
    pub output: [u32; 3],
    /// The kernel size of a convolution or a pool.
    pub kernel: [u32; 2],
    /// The stride of a convolution or a pool.
    pub stride: [u32; 2],
    /// The dilation of a convolution.
    pub dilation: [u32; 2],
    /// Whether the padding is `SAME`, and not `VALID`.
    pub padded: bool,
    /// Whether it has a fused activation.
    pub activated: bool,
    /// The number of groups into which a convolution's channels fall.
    pub groups: u32,
    /// The type of its input and output.
    pub element: Element,
    /// The statistics of its weights, if it has any.
    pub weights: Weights,
    /// Whether it reads the network's input.
    pub is_first: bool,
    /// Whether it writes the network's output.
    pub is_last: bool,
}

impl ListedLayer {
    /// An 8-bit layer inside a network, with a window of one point, no activation and typical weights.
    pub fn new(op: impl Into<String>, input: [u32; 3], output: [u32; 3]) -> Self {
        Self {
            op: op.into(),
            input,
            output,
            kernel: [1, 1],
            stride: [1, 1],
            dilation: [1, 1],
            padded: false,
            activated: false,
            groups: 1,
            element: Element::Int8,
            weights: Weights::default(),
            is_first: false,
            is_last: false,
        }
    }
}

/// A listed shape with its batch of 1.
const fn batched([height, width, depth]: [u32; 3]) -> [u32; 4] {
    [1, height, width, depth]
}
