//! A graph from a list of layers that gives their shapes but not how they connect.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

use super::support::Candidate;
use super::{Graph, Node, Op, Role, Settings, Tensor};
use crate::Error;
use crate::ethos_u::operation::Arithmetic;
use crate::ethos_u::shape::Shape;
use crate::ethos_u::weights::Weights;

/// How many tensors back the parts of a concatenation are looked for.
const REACH: usize = 64;

/// An 8-bit operator in a list of a network's layers. Pairs are height, then width.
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
    /// The statistics of its weights, if it has any.
    pub weights: Weights,
    /// Whether it reads the network's input.
    pub is_first: bool,
    /// Whether it writes the network's output.
    pub is_last: bool,
}

impl ListedLayer {
    /// A layer inside a network, with a window of one point, no activation and typical weights.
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
            weights: Weights::default(),
            is_first: false,
            is_last: false,
        }
    }
}

impl Graph {
    /// An error's line is the position of the layer at fault, from 1.
    pub(in crate::ethos_u) fn from_listing(layers: &[ListedLayer]) -> Result<Self, Error> {
        let mut wiring = Wiring::default();
        for (line, layer) in (1..).zip(layers) {
            wiring.append(layer).map_err(|error| error.on_line(line))?;
        }
        Ok(wiring.graph)
    }
}

#[derive(Default)]
struct Wiring {
    graph: Graph,
    /// The tensors of each shape, oldest first.
    by_shape: BTreeMap<Shape, Vec<usize>>,
}

impl Wiring {
    fn append(&mut self, layer: &ListedLayer) -> Result<(), Error> {
        let settings = Settings {
            kernel: layer.kernel.map(i64::from),
            stride: layer.stride.map(i64::from),
            dilation: layer.dilation.map(i64::from),
            padded: layer.padded,
            half_pixel: false,
            groups: 1,
            weights: layer.weights,
        };
        let op = Op::new(&layer.op, &settings)?;
        if op == Op::Other && !tflite_graph::is_builtin(&layer.op) {
            let expected = "the name of a TensorFlow Lite operator, such as CONV_2D";
            return Err(Error::expected(expected, crate::error::quote(&layer.op)));
        }
        let role = |applies, role| if applies { role } else { Role::Inner };
        let input = Tensor::new(&layer.input, 1, role(layer.is_first, Role::Input))?;
        let output = Tensor::new(&layer.output, 1, role(layer.is_last, Role::Output))?;

        let first = self.of_shape(input.shape).next();
        let first = first.unwrap_or_else(|| self.add(input));
        let inputs = match op {
            Op::Elementwise(Arithmetic::Add | Arithmetic::Multiply) => {
                vec![first, self.partner(first)]
            }
            Op::Concatenation => self.parts(first, output),
            _ => vec![first],
        };
        let candidate = Candidate {
            name: &layer.op,
            op,
            input,
            output,
            align_corners: false,
        };
        let node = Node {
            name: layer.op.clone(),
            op,
            inputs,
            outputs: vec![self.add(output)],
            clamps: layer.activated,
            has_varying_weights: false,
            obstacles: candidate.obstacles(),
        };
        self.graph.push(node)
    }

    fn add(&mut self, tensor: Tensor) -> usize {
        let index = self.graph.tensors.len();
        self.graph.tensors.push(tensor);
        self.by_shape.entry(tensor.shape).or_default().push(index);
        index
    }

    /// The tensors of `shape`, latest first.
    fn of_shape(&self, shape: Shape) -> impl Iterator<Item = usize> {
        self.by_shape
            .get(&shape)
            .into_iter()
            .flatten()
            .rev()
            .copied()
    }

    /// The second operand beside `first`: the latest tensor, or else the one before of its shape.
    fn partner(&self, first: usize) -> usize {
        let latest = self.graph.tensors.len() - 1;
        let [shape, other] = [first, latest].map(|index| self.graph.tensors[index].shape);
        match latest != first && other == Shape::ONE.with_depth(shape.depth) {
            true => latest,
            false => self.of_shape(shape).nth(1).unwrap_or(first),
        }
    }

    /// `first`, and the latest tensor of each earlier operator's shape that helps to fill `whole`.
    fn parts(&mut self, first: usize, whole: Tensor) -> Vec<usize> {
        let tensors = &self.graph.tensors;
        let mut missing = whole.elements().saturating_sub(tensors[first].elements());
        let mut parts = vec![first];
        for (index, tensor) in tensors.iter().enumerate().rev().take(REACH) {
            let lines_up = tensor.shape.plane() == whole.shape.plane();
            if index != first && lines_up && (1..=missing).contains(&tensor.elements()) {
                missing -= tensor.elements();
                parts.push(index);
            }
        }
        if missing > 0 {
            let depth = whole.shape.depth.min(missing);
            let shape = Shape::new(1, missing / depth, depth);
            parts.push(self.add(Tensor {
                shape,
                role: Role::Inner,
                ..whole
            }));
        }
        parts
    }
}
