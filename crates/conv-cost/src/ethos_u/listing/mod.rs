//! A graph from a list of layers that gives their shapes but not how they connect.

mod guess;
mod wiring;

use alloc::string::String;

use nn_graph::{Element, Graph};

use super::weights::Weights;
use crate::Error;
use wiring::Wiring;

/// An operator in a list of a network's layers. Pairs are height, then width.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ListedLayer {
    /// TensorFlow Lite's name, such as `CONV_2D`.
    pub op: String,
    /// The height, width and channels of its first input.
    pub input: [u32; 3],
    /// Those of its first output.
    pub output: [u32; 3],
    /// Of a convolution or a pool.
    pub kernel: [u32; 2],
    /// Of a convolution or a pool.
    pub stride: [u32; 2],
    /// Of a convolution.
    pub dilation: [u32; 2],
    /// Whether the padding is `SAME`, and not `VALID`.
    pub padded: bool,
    /// Whether it has a fused activation.
    pub activated: bool,
    /// Of a convolution: the groups into which its channels fall.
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

    /// The graph of `layers`, with one node for each. A list does not say how they connect, so each
    /// is taken to read the latest tensor of its input's shape, which is exact for a chain.
    ///
    /// # Errors
    /// If a layer is impossible. The error's [`line`](Error::line) is its position, from 1.
    pub fn graph(layers: &[Self]) -> Result<Graph, Error> {
        let mut wiring = Wiring::default();
        for (line, layer) in (1..).zip(layers) {
            let placed = |error: nn_graph::Error| {
                Error::expected(error.expected(), error.found()).on_line(line)
            };
            wiring.append(layer).map_err(placed)?;
        }
        Ok(wiring.builder.finish_fragment()?)
    }
}
