//! One command of the NPU: all that its choice of block depends on.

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
    /// Whether U85 can skip two weights in every four.
    pub sparse: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Kind {
    Convolution,
    Depthwise,
    MaxPool,
    /// With a window of one point, this is how the NPU clamps and rescales.
    AveragePool,
    /// A pool of one point that changes nothing.
    Copy,
    /// A sum over the channels.
    ReduceSum,
    /// Work of the output unit alone.
    Elementwise(Arithmetic),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Arithmetic {
    /// A sum or a difference, for which both inputs are rescaled.
    Add,
    Multiply,
    /// A comparison, or a move.
    Simple,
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
            sparse: false,
        }
    }

    pub(super) fn copy(shape: Shape) -> Self {
        Self::new(Kind::Copy, shape, shape, Window::POINT)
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
        !matches!(self.kind, Kind::Convolution | Kind::ReduceSum)
    }

    /// The weights that meet in one output element.
    pub(super) fn weights_per_channel(&self) -> f64 {
        match self.kind {
            Kind::Convolution => self.window.area() as f64 * self.input.depth as f64,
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
    let heights = (1..=rows.isqrt().min(64)).rev();
    let height = heights
        .into_iter()
        .find(|&height| rows.is_multiple_of(height));
    let height = height.unwrap_or(1);
    Shape::new(height, rows / height, depth)
}
