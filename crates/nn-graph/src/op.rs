//! The operators, with the settings that decide their work.

use strum::{EnumString, IntoStaticStr};

use crate::prelude::*;
use crate::{Element, Window};

/// What a node does. Its inputs are its data alone unless a variant lists more; a bias may always
/// be left out. Axes count from the outermost.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum Op {
    /// Inputs: data, weights (outputs x height x width x inputs of one group), bias.
    Conv { window: Window, groups: u32 },
    /// Inputs: data, weights (1 x height x width x outputs), bias.
    Depthwise { window: Window },
    /// Inputs: data, weights (outputs x height x width x inputs), bias. The output's height and
    /// width are `size`.
    TransposedConv { window: Window, size: [u32; 2] },
    /// Inputs: data, weights (outputs x inputs), bias. The output is a matrix unless `keep_dims`.
    FullyConnected { keep_dims: bool },
    /// Inputs: two stacks of matrices, each of which may be `transposed` first.
    MatMul { transposed: [bool; 2] },
    /// Inputs: data (batch x time x features, or time first), the weights for the data and then
    /// those for the hidden state (four each: input, forget, cell and output gate), four biases,
    /// the hidden state and the cell state.
    Lstm { time_major: bool },
    /// The mean of each window.
    AveragePool { window: Window },
    /// The maximum of each window.
    MaxPool { window: Window },
    /// A function of each element.
    Unary(Unary),
    /// Inputs: two tensors, which broadcast.
    Binary(Binary),
    /// Inputs: a condition, and the values for where it holds and where not. They broadcast.
    Select,
    /// The same real values in another scale or type.
    Rescale(Element),
    /// The same stored values in another type.
    Cast(Element),
    /// A softmax over the last axis.
    Softmax,
    /// Combines all elements along `axes`, which rise.
    Reduce {
        kind: Reduction,
        axes: Vec<usize>,
        keep_dims: bool,
    },
    /// The position of the maximum along `axis`.
    ArgMax { axis: usize },
    /// Resizes to the height and width `size`, by the nearest pixel unless `bilinear`.
    Resize {
        size: [u32; 2],
        bilinear: bool,
        align_corners: bool,
        half_pixel: bool,
    },
    /// Adds `amounts` before and after each axis: a constant, or a `mirror` image.
    Pad {
        amounts: Vec<[u32; 2]>,
        mirror: bool,
    },
    /// The same elements in the same order.
    Reshape { shape: Vec<u32> },
    /// Inputs: the parts, joined along `axis`.
    Concat { axis: usize },
    /// Inputs: parts of one shape, joined along a new `axis`.
    Stack { axis: usize },
    /// One output for each of `sizes` along `axis`.
    Split { axis: usize, sizes: Vec<u32> },
    /// One output for each position along `axis`, without that axis.
    Unstack { axis: usize },
    /// One span of each axis, which may then be `reshaped`.
    Slice {
        spans: Vec<Span>,
        reshaped: Option<Vec<u32>>,
    },
    /// Axis `i` of the output is axis `order[i]` of the input.
    Transpose { order: Vec<usize> },
    /// Mirrors each of `axes`, which rise.
    Reverse { axes: Vec<usize> },
    /// Repeats the input along each axis.
    Tile { multiples: Vec<u32> },
    /// Inputs: data, and positions along `axis`. Both start with the same `batch_dims` axes.
    Gather { axis: usize, batch_dims: usize },
    /// Inputs: positions, and the values to put there in a tensor of `shape`.
    Scatter { shape: Vec<u32> },
    /// Pads the axes after the first, and moves each position within a `block` to the batch.
    SpaceToBatch {
        block: Vec<u32>,
        padding: Vec<[u32; 2]>,
    },
    /// The inverse of [`SpaceToBatch`](Self::SpaceToBatch).
    BatchToSpace {
        block: Vec<u32>,
        crops: Vec<[u32; 2]>,
    },
    /// The sizes of its input.
    Shape,
    /// No input. Handles with one `name` stand for one variable, in all subgraphs.
    VariableHandle { name: String },
    /// Input: a handle. Its output has to be declared.
    ReadVariable,
    /// Inputs: a handle and a value. No output.
    AssignVariable,
    /// Control flow, which runs these subgraphs. Its outputs have to be declared.
    Call { subgraphs: Vec<usize> },
    /// Anything else, on any inputs. Its outputs have to be declared.
    Opaque(Opaque),
}

/// Why an operator has no type of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
#[non_exhaustive]
pub enum Opaque {
    /// It is of another kind.
    Unknown,
    /// Its axes, bounds or amounts are only known when the network runs.
    VaryingParameters,
    /// The shape of one of its tensors is only known when the network runs.
    VaryingShape,
    /// It is a variant that [`Op`] cannot describe. The text completes "it has".
    Variant(#[cfg_attr(feature = "serde", serde(skip_deserializing))] &'static str),
}

/// The positions that a slice takes along one axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Span {
    /// The first position.
    pub start: u32,
    /// The number of positions.
    pub count: u32,
    /// The distance from one position to the next, which may be negative.
    pub step: i32,
}

impl Span {
    /// `count` neighbouring positions from `start` on.
    pub const fn run(start: u32, count: u32) -> Self {
        let step = 1;
        Self { start, count, step }
    }
}

/// A function of each element. It parses from its [name](Op::name), such as `TANH`.
#[derive(Clone, Copy, Debug, PartialEq, EnumString, IntoStaticStr)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it")]
pub enum Unary {
    Abs,
    Neg,
    #[strum(serialize = "LOGICAL_NOT")]
    Not,
    BitwiseNot,
    #[strum(serialize = "CLZ")]
    LeadingZeros,
    /// Any ReLU with or without an upper bound.
    #[strum(to_string = "RELU", serialize = "RELU6")]
    #[strum(serialize = "RELU_N1_TO_1", serialize = "RELU_0_TO_1")]
    Clamp,
    LeakyRelu {
        #[strum(default_with = "typical_slope")]
        alpha: f32,
    },
    Logistic,
    Tanh,
    HardSwish,
    Elu,
    Gelu,
    Exp,
    Log,
    Rsqrt,
    /// Any function, given as a table.
    Table,
}

/// A name alone, as in a table of layers, gives a `LEAKY_RELU` no slope.
const fn typical_slope() -> f32 {
    0.1
}

/// A function of two elements. It parses from its [name](Op::name), such as `ADD`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it")]
pub enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    Maximum,
    Minimum,
    SquaredDifference,
    /// The second input is the slope for negative values of the first.
    Prelu,
    Equal,
    NotEqual,
    Greater,
    GreaterEqual,
    Less,
    LessEqual,
    /// It works on truth values, or bit by bit.
    #[strum(serialize = "LOGICAL_AND")]
    And,
    /// It works on truth values, or bit by bit.
    #[strum(serialize = "LOGICAL_OR")]
    Or,
    /// It works on truth values, or bit by bit.
    #[strum(serialize = "LOGICAL_XOR")]
    Xor,
    #[strum(serialize = "LOGICAL_LEFT_SHIFT")]
    ShiftLeft,
    #[strum(serialize = "ARITHMETIC_RIGHT_SHIFT")]
    ShiftRight,
}

/// How [`Op::Reduce`] combines elements. It parses from its [name](Op::name), such as `MEAN`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it")]
pub enum Reduction {
    Sum,
    Mean,
    #[strum(serialize = "REDUCE_MAX")]
    Max,
    #[strum(serialize = "REDUCE_MIN")]
    Min,
    #[strum(serialize = "REDUCE_ALL")]
    All,
    #[strum(serialize = "REDUCE_ANY")]
    Any,
}

impl Binary {
    /// Whether its result is a truth value, whatever its inputs are.
    pub const fn compares(self) -> bool {
        use Binary::{Equal, Greater, GreaterEqual, Less, LessEqual, NotEqual};
        matches!(
            self,
            Equal | NotEqual | Greater | GreaterEqual | Less | LessEqual
        )
    }
}

impl Op {
    /// The window that it slides over its input: that of a convolution or a pool.
    pub const fn window(&self) -> Option<&Window> {
        match self {
            Self::Conv { window, .. }
            | Self::Depthwise { window }
            | Self::AveragePool { window }
            | Self::MaxPool { window } => Some(window),
            _ => None,
        }
    }

    /// Whether its second input is weights, and its third a bias.
    pub const fn has_weights(&self) -> bool {
        matches!(
            self,
            Self::Conv { .. }
                | Self::Depthwise { .. }
                | Self::TransposedConv { .. }
                | Self::FullyConnected { .. }
        )
    }
}
