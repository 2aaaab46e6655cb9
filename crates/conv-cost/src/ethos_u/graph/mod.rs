//! A network as its file or its table describes it, before anything is decided.

mod listing;
mod support;
mod tflite;

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Display;

pub use listing::ListedLayer;

use super::operation::Arithmetic;
use super::shape::{Shape, Window};
use super::weights::Weights;
use crate::Error;

/// The most operators in a network.
const MOST_NODES: usize = 100_000;
/// The most inputs and outputs of all its operators. Each part of a concatenation is an operation.
const MOST_OPERANDS: usize = 500_000;
const MOST_DIMENSIONS: usize = 16;
/// No tensor has 2 to this power of elements.
const ELEMENT_BITS: u32 = 36;

#[derive(Clone, Debug, Default)]
pub(super) struct Graph {
    pub tensors: Vec<Tensor>,
    pub nodes: Vec<Node>,
    /// The tensors that the model returns, in its order. A list of layers has none.
    pub outputs: Vec<usize>,
    /// How many inputs and outputs the nodes have.
    operands: usize,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Tensor {
    /// The last three dimensions.
    pub shape: Shape,
    /// The product of the others.
    pub batch: u64,
    pub element_bytes: u64,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Input,
    Inner,
    Output,
    Constant,
}

#[derive(Clone, Debug)]
pub(super) struct Node {
    pub name: String,
    pub op: Op,
    /// Its data: not its weights or its parameters, unless it runs on the CPU.
    pub inputs: Vec<usize>,
    pub outputs: Vec<usize>,
    /// Whether it has a fused activation.
    pub clamps: bool,
    /// Whether it has weights that are only known when the network runs.
    pub has_varying_weights: bool,
    /// Why it stays on the CPU with a U55 or U65, and with a U85.
    pub obstacles: [Option<&'static str>; 2],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Op {
    Convolution(Filter),
    Depthwise(Filter),
    TransposedConvolution(Filter),
    FullyConnected(Weights),
    Pool {
        window: Window,
        padded: bool,
        max: bool,
    },
    Elementwise(Arithmetic),
    /// A function that the NPU looks up in a table.
    Lookup,
    /// A ReLU or a change of scale.
    Rescale,
    Softmax,
    Mean,
    Pad,
    Reshape,
    Concatenation,
    /// Each output is a part of the input.
    Slice,
    Resize {
        bilinear: bool,
        half_pixel: bool,
    },
    Transpose,
    /// Any other operator.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Filter {
    pub window: Window,
    /// Whether its padding is `SAME`.
    pub padded: bool,
    /// They divide the input's channels and the output's. Only an ordinary convolution has several.
    pub groups: u64,
    pub weights: Weights,
}

/// What a file or a table says of an operator besides its tensors. Pairs are height, then width.
struct Settings {
    kernel: [i64; 2],
    stride: [i64; 2],
    dilation: [i64; 2],
    padded: bool,
    half_pixel: bool,
    groups: u64,
    weights: Weights,
}

impl Op {
    /// The operator that TensorFlow Lite calls `name`.
    fn new(name: &str, settings: &Settings) -> Result<Self, Error> {
        let Settings {
            padded,
            half_pixel,
            groups,
            weights,
            ..
        } = *settings;
        let filter = || {
            settings.window().map(|window| Filter {
                window,
                padded,
                groups,
                weights,
            })
        };
        let pool = |max| {
            settings.window().map(|window| Self::Pool {
                window,
                padded,
                max,
            })
        };
        Ok(match name {
            "CONV_2D" => Self::Convolution(filter()?),
            "DEPTHWISE_CONV_2D" => Self::Depthwise(filter()?),
            "TRANSPOSE_CONV" => Self::TransposedConvolution(filter()?),
            "FULLY_CONNECTED" => Self::FullyConnected(weights),
            "AVERAGE_POOL_2D" => pool(false)?,
            "MAX_POOL_2D" => pool(true)?,
            "ADD" | "SUB" | "NEG" => Self::Elementwise(Arithmetic::Add),
            "MUL" => Self::Elementwise(Arithmetic::Multiply),
            "MAXIMUM" | "MINIMUM" | "ABS" => Self::Elementwise(Arithmetic::Simple),
            "LOGISTIC" | "TANH" | "HARD_SWISH" | "LEAKY_RELU" | "ELU" | "GELU" | "EXP" | "LOG"
            | "RSQRT" => Self::Lookup,
            "RELU" | "RELU6" | "RELU_N1_TO_1" | "RELU_0_TO_1" | "QUANTIZE" => Self::Rescale,
            "SOFTMAX" => Self::Softmax,
            "MEAN" => Self::Mean,
            "PAD" | "PADV2" => Self::Pad,
            "RESHAPE" | "SQUEEZE" | "EXPAND_DIMS" => Self::Reshape,
            "CONCATENATION" | "PACK" => Self::Concatenation,
            "SLICE" | "STRIDED_SLICE" | "SPLIT" | "SPLIT_V" | "UNPACK" => Self::Slice,
            "RESIZE_BILINEAR" => Self::Resize {
                bilinear: true,
                half_pixel,
            },
            "RESIZE_NEAREST_NEIGHBOR" => Self::Resize {
                bilinear: false,
                half_pixel,
            },
            "TRANSPOSE" => Self::Transpose,
            _ => Self::Other,
        })
    }

    const fn has_weights(&self) -> bool {
        matches!(
            self,
            Self::Convolution(_)
                | Self::Depthwise(_)
                | Self::TransposedConvolution(_)
                | Self::FullyConnected(_)
        )
    }

    /// Of an operator that [slides](Self::sliding) a window.
    fn check_channels(&self, input: u64, output: u64) -> Result<(), Error> {
        let (holds, relation, count) = match *self {
            Self::Convolution(Filter { groups, .. }) => {
                (output.is_multiple_of(groups), "a multiple of ", groups)
            }
            Self::Depthwise(_) => (output.is_multiple_of(input), "a multiple of ", input),
            _ => (output == input, "", input),
        };
        match holds {
            true => Ok(()),
            false => Err(Error::expected(
                format_args!("{relation}{count} output channels"),
                output,
            )),
        }
    }

    /// The window that slides over the input, and whether the input is padded for it.
    pub(super) fn sliding(&self) -> Option<(Window, bool)> {
        match *self {
            Self::Convolution(filter) | Self::Depthwise(filter) => {
                Some((filter.window, filter.padded))
            }
            Self::Pool { window, padded, .. } => Some((window, padded)),
            _ => None,
        }
    }
}

impl Settings {
    fn window(&self) -> Result<Window, Error> {
        let most = Window::MOST_EXTENT;
        let checked = |what, pair: [i64; 2]| {
            let sizes = pair.map(i64::cast_unsigned);
            match sizes.iter().all(|size| (1..=most).contains(size)) {
                true => Ok(sizes),
                false => Err(Error::expected(
                    format_args!("a {what} from 1 to {most}"),
                    by(pair),
                )),
            }
        };
        let window = Window {
            kernel: checked("kernel size", self.kernel)?,
            stride: checked("stride", self.stride)?,
            dilation: checked("dilation", self.dilation)?,
        };
        checked(
            "dilated kernel size",
            [0, 1].map(|axis| window.span(axis).cast_signed()),
        )?;
        Ok(window)
    }
}

impl Tensor {
    fn new(dimensions: &[u32], element_bytes: u64, role: Role) -> Result<Self, Error> {
        if dimensions.len() > MOST_DIMENSIONS {
            let expected = format_args!("at most {MOST_DIMENSIONS} dimensions in a tensor");
            return Err(Error::expected(expected, dimensions.len()));
        }
        let mut sizes = dimensions.iter().rev().map(|&size| u64::from(size));
        if sizes
            .clone()
            .map(|size| size.max(1))
            .fold(1, u64::saturating_mul)
            >> ELEMENT_BITS
            != 0
        {
            let expected = format_args!("fewer than 2^{ELEMENT_BITS} elements in a tensor");
            return Err(Error::expected(expected, "more"));
        }
        let [depth, width, height] = [(); 3].map(|()| sizes.next().unwrap_or(1));
        Ok(Self {
            shape: Shape::new(height, width, depth),
            batch: sizes.product(),
            element_bytes,
            role,
        })
    }

    pub(super) const fn elements(&self) -> u64 {
        self.batch * self.shape.elements()
    }
}

impl Graph {
    /// Checks that the NPU could run `node`, unless it stays on the CPU anyway, and appends it.
    fn push(&mut self, node: Node) -> Result<(), Error> {
        if self.nodes.len() == MOST_NODES {
            return Err(Error::expected(
                format_args!("at most {MOST_NODES} operators"),
                "more",
            ));
        }
        self.operands += node.inputs.len() + node.outputs.len();
        if self.operands > MOST_OPERANDS {
            let expected = format_args!("at most {MOST_OPERANDS} inputs and outputs so far");
            return Err(Error::expected(expected, self.operands));
        }
        if node.obstacles.contains(&None) && node.op != Op::Other {
            self.check(&node)?;
        }
        self.nodes.push(node);
        Ok(())
    }

    fn check(&self, node: &Node) -> Result<(), Error> {
        let (Some(&input), Some(&output)) = (node.inputs.first(), node.outputs.first()) else {
            return Err(Error::expected("an input and an output", "none"));
        };
        let mut all = node.inputs.iter().chain(&node.outputs);
        if all.any(|&tensor| self.tensors[tensor].elements() == 0) {
            return Err(Error::expected("sizes of at least 1", 0));
        }
        let Some((window, padded)) = node.op.sliding() else {
            return Ok(());
        };
        let [input, output] = [input, output].map(|tensor| self.tensors[tensor].shape);
        node.op.check_channels(input.depth, output.depth)?;
        let (input, output) = (input.plane(), output.plane());
        let span = [0, 1].map(|axis| if padded { 1 } else { window.span(axis) });
        if span[0] > input[0] || span[1] > input[1] {
            return Err(Error::expected(
                format_args!("a kernel that fits the {} input", by(input)),
                by(span),
            ));
        }
        let made = [0, 1].map(|axis| (input[axis] - span[axis]) / window.stride[axis] + 1);
        match made == output {
            true => Ok(()),
            false => Err(Error::expected(
                format_args!("the output that the window makes, {}", by(made)),
                by(output),
            )),
        }
    }
}

fn by(pair: [impl Display; 2]) -> String {
    alloc::format!("{}x{}", pair[0], pair[1])
}
