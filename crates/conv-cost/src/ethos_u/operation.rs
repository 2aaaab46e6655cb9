//! One command of the NPU: all that its choice of block depends on.
//!
//! | Step | Rule |
//! |---|---|
//! | Traversal | Depth-first or part-kernel, and on U85 the micro-block, whichever pads least. |
//! | Block | The one that fetches the fewest elements and fits the internal RAM twice. U85's depthwise layers and pools take whole planes where they fit. |
//! | Pipeline | The MAC array and the output unit work on successive blocks. A step waits for the weight decoder, and a block's output for its biases. |
//! | Traffic | Bytes over bandwidth for each memory; a run shorter than a burst costs a burst. Each of U85's channels is also limited by latency. A layer takes its slowest resource. |
//! | Weights | The size follows from the entropy of the values and of the zeros, padding included. U85 uses 2:4 sparsity where the weights allow it (with `Size`, only if that pads the kernel no more), and in SRAM its fast decoder. |

use super::shape::{Shape, Window};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Operation {
    pub output: Shape,
    pub input: Shape,
    pub kind: Kind,
    pub window: Window,
    /// The size of an input element.
    pub element_bytes: u64,
    /// Whether the input is doubled in height and width as it is read.
    pub upscaled: bool,
    /// Whether the results pass through a look-up table.
    pub lookup: bool,
    /// The size of that table, unless it is wired in.
    pub table_bytes: u64,
    /// How the other input of an elementwise operation is broadcast.
    pub broadcast: Broadcast,
    /// Whether one of the operations that U85 chains to this one has 32-bit inputs.
    pub has_wide_chain: bool,
    /// Whether one of them is a division.
    pub divides: bool,
    /// How the results are written, if their axes are not as `output` has them.
    pub permutation: Option<Permutation>,
    /// Whether U85 can skip two weights in every four.
    pub sparse: bool,
    /// Whether it runs right after one like it, which keeps the DMA as busy as it does itself.
    pub is_steady_state: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Kind {
    Convolution,
    Depthwise,
    MaxPool,
    /// The maximum or minimum along an axis, or its position.
    Extremum,
    /// With a window of one point, this is how the NPU clamps and rescales.
    AveragePool,
    /// A pool of one point that changes nothing.
    Copy,
    /// U85's load of 32-bit values into the accumulators, for a product to add to.
    Preload,
    /// A sum over the channels.
    ReduceSum,
    /// A product of two maps. On U85 it is a convolution of one point with the second as weights.
    MatMul,
    /// U85's DMA, which moves rows by their positions.
    Gather,
    /// Work of the output unit alone.
    Elementwise(Arithmetic),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Arithmetic {
    /// A sum or a difference, for which both inputs are rescaled.
    Add,
    Multiply,
    Divide,
    /// A comparison, a shift or a bitwise function, which rescale nothing.
    Compare,
    /// A count of leading zeros.
    Count,
    /// U85's interpolation between pixels.
    Resize,
}

/// How a transposition or a reversal rearranges the axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Permutation {
    /// It stays within a micro-block's row: the width becomes the depth, or the depth is reversed.
    WidthToDepth,
    /// The height becomes the depth. U85 writes this and the following at half its pace.
    HeightToDepth,
    /// The height becomes the depth of bricks, each of which one block has to fill.
    HeightToBricks,
    /// The axes are rearranged in any other way.
    Other,
}

/// How much of the output's shape the smaller input of an elementwise operation has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Broadcast {
    None,
    Scalar,
    /// It is the same for all positions along a row.
    PerChannel,
    /// It is the same for all channels.
    PerPosition,
    Whole,
}

impl Broadcast {
    pub(super) fn of(one: Shape, other: Shape) -> Self {
        match one.clipped_to(other) {
            Shape::ONE => Self::Scalar,
            _ if one.depth != other.depth => Self::PerPosition,
            _ if one.width != other.width => Self::PerChannel,
            _ => Self::Whole,
        }
    }
}

impl Operation {
    pub(super) fn new(kind: Kind, input: Shape, output: Shape, window: Window) -> Self {
        // One input channel leaves nothing to keep apart.
        let spreads_one_channel = kind == Kind::Depthwise && input.depth == 1 && output.depth > 1;
        Self {
            kind: if spreads_one_channel {
                Kind::Convolution
            } else {
                kind
            },
            input,
            output,
            window: window.simplified(output),
            element_bytes: 1,
            upscaled: false,
            lookup: false,
            table_bytes: 0,
            broadcast: Broadcast::None,
            has_wide_chain: false,
            divides: false,
            permutation: None,
            sparse: false,
            is_steady_state: false,
        }
    }

    /// The work for the first `rows` of the output.
    pub(super) fn stripe(&self, rows: u64) -> Self {
        let mut stripe = *self;
        if rows < self.output.height {
            let reach = (rows - 1) * self.window.stride[0] + self.window.span(0);
            let read = if self.upscaled { reach / 2 + 1 } else { reach };
            stripe.output.height = rows;
            stripe.input.height = read.min(self.input.height);
        }
        stripe
    }

    /// Whether each output channel reads only its own input channel.
    pub(super) const fn is_per_channel(&self) -> bool {
        !matches!(
            self.kind,
            Kind::Convolution | Kind::MatMul | Kind::ReduceSum
        )
    }

    /// U55 and U65 make a product of two maps column by column. This adds up the terms of one.
    pub(super) fn column_sum(&self) -> Self {
        let column = self.output.with_depth(1);
        Self {
            element_bytes: 4,
            ..Self::new(Kind::ReduceSum, self.input, column, Window::POINT)
        }
    }

    /// Whether it adds up 16-bit data, which needs accumulators of more than 32 bits.
    pub(super) fn has_wide_sums(&self) -> bool {
        let adds = match self.kind {
            Kind::Convolution | Kind::Depthwise | Kind::MatMul | Kind::ReduceSum => true,
            Kind::AveragePool => self.window.area() > 1,
            _ => false,
        };
        adds && self.element_bytes == 2
    }

    /// Whether it is a pool of one point that is there only for its table.
    pub(super) fn only_looks_up(&self) -> bool {
        self.lookup && self.kind == Kind::AveragePool && self.window.area() == 1
    }

    /// The weights that meet in one output element.
    pub(super) fn weights_per_channel(&self) -> f64 {
        match self.kind {
            Kind::Convolution | Kind::MatMul => self.window.area() as f64 * self.input.depth as f64,
            Kind::Depthwise => self.window.area() as f64,
            _ => 0.0,
        }
    }

    /// Strides beyond the hardware's take one command for each output position. Returns that
    /// command and how often it runs.
    pub(super) fn within_stride_limit(self) -> (Self, u64) {
        if !self.window.has_long_stride() {
            return (self, 1);
        }
        let patch = Shape::new(self.window.span(0), self.window.span(1), self.input.depth);
        let output = Shape::ONE.with_depth(self.output.depth);
        let one = Self {
            input: patch.clipped_to(self.input),
            output,
            window: self.window.simplified(output),
            ..self
        };
        (one, self.output.area())
    }
}

/// How the NPU lays out the `rows` of a matrix product, to fill its micro-blocks.
pub(super) fn rows_as_plane(rows: u64, depth: u64) -> Shape {
    let mut heights = (1..=rows.isqrt().min(16)).rev();
    let height = heights.find(|&it| rows.is_multiple_of(it)).unwrap_or(1);
    Shape::new(height, rows / height, depth)
}
