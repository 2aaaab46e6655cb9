//! A pass as a convolution in its own right, and what the transforms make of it.

use core::mem::swap;

use super::Transform;
use crate::layer::MAX_RANK;
use crate::{Axis, Layer, Pass};

/// A convolution without its padding, which is never stored or multiplied. That makes the input
/// and the kernel alike, so either can play the other's part.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    pub(super) groups: u64,
    pub(super) batch: u64,
    pub(super) in_channels: u64,
    pub(super) out_channels: u64,
    pub(super) rank: usize,
    /// Those from `rank` on have size 1.
    pub(super) dimensions: [Dimension; MAX_RANK],
}

/// So many elements, so far apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Run {
    pub(super) size: u64,
    pub(super) step: u64,
}

/// The steps are the input dilation, the kernel dilation and the stride.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Dimension {
    pub(super) input: Run,
    pub(super) kernel: Run,
    pub(super) output: Run,
}

impl Run {
    fn new(size: u64, step: u32) -> Self {
        let step = if size == 1 { 1 } else { step.into() };
        Self { size, step }
    }
}

impl Dimension {
    fn new(axis: &Axis, pass: Pass) -> Self {
        let field = Run::new(axis.kept_field(), axis.input_dilation);
        let weights = Run::new(axis.taps(), axis.kernel_dilation);
        let result = Run::new(axis.computed_output(), axis.stride);
        let [input, kernel, output] = match pass {
            Pass::Forward => [field, weights, result],
            Pass::Backward => [result, weights, field],
            Pass::WeightUpdate => [field, result, weights],
        };
        Self {
            input,
            kernel,
            output,
        }
    }

    /// A dimension in which each output comes from one input.
    fn pointwise(size: u64) -> Self {
        Self {
            input: Run::new(size, 1),
            kernel: Run::new(1, 1),
            output: Run::new(size, 1),
        }
    }

    /// The share of the outputs at which one kernel position meets an input, not a zero.
    pub(super) fn density(&self) -> f64 {
        let between_zeros = self.output.step as f64 / self.input.step as f64;
        let within_padding = self.input.size as f64 / self.output.size as f64;
        between_zeros.min(within_padding).min(1.0)
    }

    /// The inputs that a tile needs for so many neighbouring outputs and kernel positions.
    pub(super) fn inputs_for(&self, outputs: f64, taps: f64) -> f64 {
        let reach =
            (outputs - 1.0) * self.output.step as f64 + (taps - 1.0) * self.kernel.step as f64;
        let spanned = reach / self.input.step as f64 + 1.0;
        spanned.min(outputs * taps).min(self.input.size as f64)
    }
}

impl Shape {
    pub(super) fn new(layer: &Layer, pass: Pass) -> Self {
        let (samples, inputs, outputs) = (layer.batch(), layer.in_channels(), layer.out_channels());
        let [batch, in_channels, out_channels] = match pass {
            Pass::Forward => [samples, inputs, outputs],
            Pass::Backward => [samples, outputs, inputs],
            Pass::WeightUpdate => [inputs, samples, outputs],
        };
        let dimension = |index| match layer.axes().get(index) {
            Some(axis) => Dimension::new(axis, pass),
            None => Dimension::pointwise(1),
        };
        Self {
            groups: layer.groups().into(),
            batch: batch.into(),
            in_channels: in_channels.into(),
            out_channels: out_channels.into(),
            rank: layer.axes().len(),
            dimensions: core::array::from_fn(dimension),
        }
    }

    pub(super) fn swapped(mut self, is_swapped: bool) -> Self {
        if is_swapped {
            swap(&mut self.batch, &mut self.out_channels);
            for dimension in &mut self.dimensions {
                swap(&mut dimension.input, &mut dimension.kernel);
            }
        }
        self
    }

    pub(super) fn transformed(self, transform: &Transform) -> Self {
        let mut shape = self.swapped(transform.swap_operands);
        for (index, dimension) in shape.dimensions.iter_mut().enumerate() {
            let Dimension {
                input,
                kernel,
                output,
            } = *dimension;
            if transform.expand[index] {
                shape.in_channels = shape.in_channels.saturating_mul(kernel.size);
                *dimension = Dimension::pointwise(output.size);
            } else if transform.flatten[index] {
                shape.in_channels = shape.in_channels.saturating_mul(input.size);
                shape.out_channels = shape.out_channels.saturating_mul(output.size);
                *dimension = Dimension::pointwise(1);
            }
        }
        let factor = u64::from(transform.combine_groups);
        shape.groups = shape.groups.div_ceil(factor);
        shape.in_channels = shape.in_channels.saturating_mul(factor);
        shape.out_channels = shape.out_channels.saturating_mul(factor);
        shape.flatten_pointwise_dimensions();
        shape
    }

    /// Where the kernel is 1, positions are as independent as samples, and only those that have
    /// both an input and an output need work.
    fn flatten_pointwise_dimensions(&mut self) {
        let mut outer = &mut self.batch;
        for dimension in &mut self.dimensions[..self.rank] {
            if dimension.kernel.size == 1 {
                let positions = dimension.input.size.min(dimension.output.size);
                *dimension = Dimension::pointwise(positions.saturating_mul(*outer));
                *outer = 1;
                outer = &mut dimension.output.size;
            }
        }
        for dimension in &mut self.dimensions {
            if dimension.kernel.size == 1 {
                dimension.input = dimension.output;
            }
        }
    }

    pub(super) fn is_pointwise(&self) -> bool {
        self.dimensions.iter().all(|each| each.kernel.size == 1)
    }

    pub(super) fn innermost(&self) -> &Dimension {
        &self.dimensions[self.rank - 1]
    }

    /// The elements of the input, the weights and the output.
    pub(super) fn elements(&self) -> [f64; 3] {
        let count = |channels: [u64; 2], run: fn(&Dimension) -> Run| {
            let positions = self.dimensions.iter().map(|each| run(each).size);
            let sizes = positions.chain(channels).chain([self.groups]);
            sizes.map(|size| size as f64).product()
        };
        [
            count([self.batch, self.in_channels], |each| each.input),
            count([self.in_channels, self.out_channels], |each| each.kernel),
            count([self.batch, self.out_channels], |each| each.output),
        ]
    }
}
