//! The operators that combine all elements along some axes.
//!
//! Steps and passes are as in `computing`.
//!
//! | Operator | Operations |
//! |---|---|
//! | `MEAN` | A depthwise convolution with weights of 1, and a step. A window above 64 rows or 4,096 positions becomes one row, or is added up in bands. |
//! | `SUM` | A transposition unless the axis is the last, and a sum over channels. On U85 the layer before transposes, if the axis is the width. With a zero point, U85 adds a step, and U55 and U65 use a convolution. |
//! | `REDUCE_MAX`, `REDUCE_MIN`, `REDUCE_ALL`, `REDUCE_ANY` | A pool for each axis. For a minimum, U55 and U65 negate before and after. |
//! | `ARG_MAX` | U85: a pool. U55, U65: a depthwise convolution to 16 bits, a pool, a table, and a step for each 32 bits of the result. |
//! | `SOFTMAX` | A pool for each row's maximum, a table of exponentials, a sum, the reciprocal, and the product, all in 32 bits. The reciprocal takes 21 steps for 8-bit data, and 7 and a table for 16-bit data. U85 first transposes 8-bit data of 16 rows or more. |
//!
//! A pool along the channels uses one channel of each micro-block, so it is many times slower than one
//! along the rows.

use nn_graph::Reduction;

use super::arithmetic::WIDE_TABLE_BYTES;
use super::builder::Builder;
use super::{Access, Work};
use crate::ethos_u::graph::Node;
use crate::ethos_u::operation::Arithmetic::{Add, Multiply};
use crate::ethos_u::operation::Kind;
use crate::ethos_u::shape::{Shape, Window};
use crate::ethos_u::weights::Weights;
use crate::prelude::*;

/// The largest kernel with which a mean adds up its input.
const MAX_KERNEL_HEIGHT: u64 = 64;
const MAX_KERNEL_AREA: u64 = 4096;

/// One axis of a tensor, between the products of the sizes before and after it.
#[derive(Clone, Copy)]
struct ReducedAxis {
    outer: u64,
    size: u64,
    inner: u64,
    /// The tensor's last two sizes.
    row: [u64; 2],
    /// How many axes follow.
    later: usize,
    /// Whether the result is laid out without the axis, and not with a size of 1 for it.
    is_dropped: bool,
}

impl ReducedAxis {
    fn new(sizes: &[u64], axis: usize) -> Self {
        let from_end = |back: usize| sizes.len().checked_sub(back).map_or(1, |at| sizes[at]);
        Self {
            outer: sizes[..axis].iter().product(),
            size: sizes[axis],
            inner: sizes[axis + 1..].iter().product(),
            row: [from_end(2), from_end(1)],
            later: sizes.len() - 1 - axis,
            is_dropped: false,
        }
    }

    /// The tensor's shape when the reduced axis is seen as the width.
    const fn across(self) -> Shape {
        Shape::new(self.outer, self.size, self.inner)
    }
}

impl Builder<'_> {
    /// Reduces one axis after the other. Of a sum, Vela compiles only the first.
    pub(super) fn reduce(&mut self, node: &Node<'_>, kind: Reduction, mut axes: &[usize]) {
        if kind == Reduction::Sum && axes.len() > 1 {
            axes = &axes[..1];
            self.status.unvalidated =
                Some("Vela 5.2.0 sums over only the first of these axes, so its result is wrong");
        }
        let mut sizes = self.sizes(node);
        let drops = self.tensor(node.outputs[0]).shape.len() < sizes.len();
        let mut input = self.operand(node.inputs[0]);
        self.write_output(node.outputs[0], |builder, output| {
            if axes.is_empty() {
                builder.pointwise(input, output);
            }
            for (index, &axis) in axes.iter().enumerate() {
                let reduced = ReducedAxis {
                    is_dropped: drops && index + 1 == axes.len(),
                    ..ReducedAxis::new(&sizes, axis)
                };
                sizes[axis] = 1;
                let (shape, batch) = super::maps::fold(sizes.iter().copied());
                let shape = Shape::new(shape.height * batch, shape.width, shape.depth);
                let made = match index + 1 == axes.len() {
                    true => output,
                    false => builder.temp(shape, input.element_bytes),
                };
                match kind {
                    Reduction::Sum => builder.sum(node, reduced, input, made),
                    Reduction::Min if !builder.u85 => builder.minimum(reduced, input, made),
                    _ => builder.extremum(reduced, input, made),
                }
                input = made;
            }
        });
    }

    /// A pool whose window is the axis.
    fn extremum(&mut self, reduced: ReducedAxis, input: Access, output: Access) {
        let (shape, kernel) = match self.u85 && reduced.outer == 1 && reduced.later == 2 {
            true => (
                Shape::new(reduced.size, reduced.row[0], reduced.row[1]),
                [reduced.size, 1],
            ),
            false => (reduced.across(), [1, reduced.size]),
        };
        let [height, width, depth] = output.shape.sizes();
        let made = output.seen_as(match (reduced.is_dropped, reduced.later) {
            (true, 0) => Shape::new(height * width, depth, 1),
            (true, 1) => output.shape,
            _ => shape.in_units_of(Shape::new(kernel[0], kernel[1], 1)),
        });
        self.pool(
            Kind::Extremum,
            Window::of(kernel),
            input.seen_as(shape),
            made,
        );
    }

    /// U55 and U65 take the maximum of the negated input, and negate that.
    fn minimum(&mut self, reduced: ReducedAxis, input: Access, output: Access) {
        let [negated, maxima] = [input, output].map(|it| self.temp(it.shape, it.element_bytes));
        self.with_scalar(Add, input, negated);
        self.extremum(reduced, negated, maxima);
        self.with_scalar(Add, maxima, output);
    }

    /// The NPU only sums over channels, so any other axis is first made the last.
    fn sum(&mut self, node: &Node<'_>, reduced: ReducedAxis, input: Access, output: Access) {
        let input = match reduced.later {
            0 => {
                let [width, depth] = reduced.row;
                input.seen_as(Shape::new(reduced.outer / width, width, depth))
            }
            _ => self.with_width_as_depth(input, reduced.across()),
        };
        // 32-bit terms are read only from NHWC.
        self.maps[input.map].needs_nhwc |= input.element_bytes == 4;
        let output = output.seen_as(input.shape.with_depth(1));
        let sum = |kind, output| Work::new(kind, Window::POINT, input, output);
        let quantization = self.tensor(node.inputs[0]).quantization;
        let has_offset =
            input.element_bytes == 1 && quantization.is_some_and(|it| it.zero_point != 0);
        if !has_offset {
            return self.push(sum(Kind::ReduceSum, output));
        }
        if !self.u85 {
            return self.push(Work {
                weights: Some(Weights::ONES),
                ..sum(Kind::Convolution, output)
            });
        }
        let sums = self.fusable_temp(output.shape, 4);
        self.push(sum(Kind::ReduceSum, sums));
        self.with_scalar(Add, sums, output);
    }

    /// A depthwise convolution with weights of 1, whose 32-bit sums are then scaled. A window that
    /// is too tall for one becomes a single row, or is added up in bands.
    pub(super) fn mean(&mut self, node: &Node<'_>, axes: &[usize]) {
        let (input, output) = (self.rows(node.inputs[0]), self.rows(node.outputs[0]));
        let rank = self.tensor(node.inputs[0]).shape.len();
        let covered = |back: usize, size: u64| match rank.checked_sub(back) {
            Some(axis) if axes.contains(&axis) => size,
            _ => 1,
        };
        let mut shape = input.shape;
        let mut kernel = [covered(3, shape.height), covered(2, shape.width)];
        if covered(1, shape.depth) > 1 {
            kernel = [kernel[0] * kernel[1], shape.depth];
            shape = Shape::new(shape.area(), shape.depth, 1);
        }
        let area = kernel[0] * kernel[1];
        if kernel[0] > MAX_KERNEL_HEIGHT && kernel[1] > 1 && area <= MAX_KERNEL_AREA {
            (shape, kernel) = (
                Shape::new(shape.area() / area, area, shape.depth),
                [1, area],
            );
        }
        let made = shape.in_units_of(Shape::new(kernel[0], kernel[1], 1));
        let bands = kernel[0].div_ceil((MAX_KERNEL_AREA / kernel[1]).clamp(1, MAX_KERNEL_HEIGHT));
        let band = shape.with_height(shape.height.div_ceil(bands));
        let window = Window::of([kernel[0].div_ceil(bands), kernel[1]]);
        let mut sums = self.fusable_temp(made, 4);
        self.push(Work {
            weights: Some(Weights::ONES),
            groups: bands,
            is_stripable: bands == 1,
            ..Work::new(Kind::Depthwise, window, input.seen_as(band), sums)
        });
        if bands > 1 {
            let (total, part) = (self.temp(made, 4), sums);
            self.repeat(bands - 1, |builder| {
                builder.push_elementwise(Add, part, Some(total), total)
            });
            sums = total;
        }
        self.with_scalar(Multiply, sums, output.seen_as(made));
    }

    /// U85 has a pool for it. U55 and U65 put each channel's number below its value in 16 bits,
    /// take the maximum, keep the number by a table, and widen that to each 32 bits of the output.
    pub(super) fn arg_max(&mut self, node: &Node<'_>, axis: usize) {
        let (input, output) = (self.rows(node.inputs[0]), self.rows(node.outputs[0]));
        let reduced = ReducedAxis::new(&self.sizes(node), axis);
        let column = Shape::new(reduced.outer, 1, reduced.inner);
        let window = Window::of([1, reduced.size]);
        if self.u85 {
            let input = input.seen_as(reduced.across());
            return self.pool(Kind::Extremum, window, input, output.seen_as(column));
        }
        let numbered = self.temp(input.shape, 2);
        self.push(Work {
            weights: Some(Weights::ONES),
            ..Work::new(Kind::Depthwise, Window::POINT, input, numbered)
        });
        let [maxima, numbers] = [
            self.fusable_temp(column, 2),
            self.temp(input.shape.with_depth(1), 2),
        ];
        self.pool(
            Kind::MaxPool,
            window,
            numbered.seen_as(reduced.across()),
            maxima,
        );
        self.look_up(maxima.seen_as(numbers.shape), numbers, WIDE_TABLE_BYTES);
        if output.element_bytes <= 4 {
            return self.with_scalar(Add, numbers, output.seen_as(numbers.shape));
        }
        let wide = self.temp(numbers.shape, 4);
        self.with_scalar(Add, numbers, wide);
        let view = self.deeper_view(wide.map).unwrap_or(column);
        let [halves, output] = [(wide, 2), (output, 4)].map(|(access, element_bytes)| Access {
            element_bytes,
            ..access.seen_as(Shape::new(2 * view.height, view.width, view.depth))
        });
        self.with_scalar(Add, halves, output);
    }

    fn sizes(&self, node: &Node<'_>) -> Vec<u64> {
        let sizes = self.tensor(node.inputs[0]).shape.iter();
        sizes.map(|&size| size.into()).collect()
    }
}
