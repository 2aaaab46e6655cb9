//! The operators that only move data. Many cost nothing: they change where a map is stored.

use nn_graph::{Op, Padding, TensorId};

use super::builder::{Builder, Role};
use super::work::copy;
use super::{Access, Residence, Work};
use crate::ethos_u::graph::Node;
use crate::ethos_u::npu::unvalidated;
use crate::ethos_u::operation::{Arithmetic, Kind, Operation};
use crate::ethos_u::shape::{BRICK_DEPTH, Shape, Window};
use crate::ethos_u::weights::Weights;

impl Builder<'_> {
    pub(super) fn moving(&mut self, node: &Node<'_>) {
        let input = self.whole(node.inputs[0].0);
        let output = node.outputs.first().map_or(input, |map| self.whole(map.0));
        match *node.op {
            Op::Pad { mirror: false, .. } => self.pad(input, output),
            Op::Reshape { .. } => self.reshape(input, output),
            Op::Concat { .. } | Op::Stack { .. } => self.concatenate(&node.inputs, output),
            Op::Slice { .. } | Op::Split { .. } | Op::Unstack { .. } => {
                self.slice(input, &node.outputs)
            }
            Op::Resize {
                bilinear,
                half_pixel,
                ..
            } => self.resize(bilinear, half_pixel, input, output),
            Op::Transpose { .. } => self.transpose(input, output),
            _ => {
                // For now.
                self.doubt(true, unvalidated::ROUGH);
                self.push(copy(input.seen_as(output.shape), output));
            }
        }
    }

    pub(super) fn reshape(&mut self, input: Access, output: Access) {
        let is_external = |access: Access| self.maps[access.map].residence != Residence::Internal;
        if is_external(input) && is_external(output) {
            return self.push(copy(input.seen_as(output.shape), output));
        }
        self.view(input, output.shape);
        self.maps[output.map].home = Some(input.map);
    }

    /// Readers take their part straight from the input.
    pub(super) fn slice(&mut self, input: Access, parts: &[TensorId]) {
        self.maps[input.map].linear = true;
        for &part in parts {
            let part = self.whole(part.0);
            match self.maps[part.map].residence {
                Residence::Internal => self.maps[part.map].home = Some(input.map),
                _ => self.push(copy(input.seen_as(part.shape), part)),
            }
        }
    }

    pub(super) fn concatenate(&mut self, parts: &[TensorId], whole: Access) {
        for (index, &part) in parts.iter().enumerate() {
            let part = self.whole(part.0);
            let is_followed = index + 1 < parts.len() && part.shape.depth != whole.shape.depth;
            // A part has to start on a brick.
            self.maps[whole.map].linear |=
                is_followed && !part.shape.depth.is_multiple_of(BRICK_DEPTH);
            self.put_into(part, whole);
        }
    }

    /// Has `part` written straight into `whole`, or else copies it there.
    fn put_into(&mut self, part: Access, whole: Access) {
        let map = self.maps[part.map];
        if map.is_written && map.home.is_none() && self.sole_reader(part.map).is_some() {
            self.maps[part.map].home = Some(whole.map);
            self.maps[whole.map].is_written = true;
        } else {
            self.batch = map.tensor.batch;
            self.push(copy(part, whole.seen_as(part.shape)));
        }
    }

    /// A convolution without padding takes it over. Otherwise the borders are copied from zeros.
    pub(super) fn pad(&mut self, input: Access, output: Access) {
        let (inner, outer) = (input.shape, output.shape);
        let reader = self.sole_reader(output.map);
        let is_absorbed = matches!(reader, Some(Op::Conv { window, .. } | Op::Depthwise { window }) if window.padding == Padding::Valid);
        if is_absorbed && inner.depth == outer.depth {
            self.maps[output.map].home = Some(input.map);
            self.maps[output.map].tensor.shape = inner;
            return;
        }
        self.put_into(input, output);
        let [rows, columns] =
            [0, 1].map(|axis| outer.plane()[axis].saturating_sub(inner.plane()[axis]));
        let channels = outer.depth.saturating_sub(inner.depth);
        self.maps[output.map].linear |= channels > 0 && !inner.depth.is_multiple_of(BRICK_DEPTH);
        let borders = [
            Shape {
                width: columns / 2,
                ..outer
            },
            Shape {
                width: columns.div_ceil(2),
                ..outer
            },
            Shape {
                height: rows / 2,
                ..outer
            },
            Shape {
                height: rows.div_ceil(2),
                ..outer
            },
            outer.with_depth(channels),
        ];
        for border in borders.into_iter().filter(|border| border.elements() > 0) {
            let zeros = self.new_map(border, output.element_bytes, Role::Constant);
            self.push(copy(zeros, output.seen_as(border)));
        }
    }

    /// U85 has a unit for it. The others double the input until it is large enough, and for a
    /// bilinear resize the last doubling also averages.
    pub(super) fn resize(
        &mut self,
        bilinear: bool,
        half_pixel: bool,
        mut input: Access,
        output: Access,
    ) {
        if self.u85 || input.shape.area() == 1 {
            self.stream(Arithmetic::Simple, input, None, output, 1);
            return self.amend(|work| work.is_stripable = false);
        }
        if bilinear && half_pixel {
            return self.resize_between_pixels(input, output);
        }
        let grown = |axis: usize| output.shape.plane()[axis].div_ceil(input.shape.plane()[axis]);
        let factor = grown(0).max(grown(1)).next_power_of_two().min(8);
        let double = |input: Access, output: Access, kernel| {
            let operation = Operation::new(
                Kind::AveragePool,
                input.shape,
                output.shape,
                Window::of([kernel; 2]),
            );
            let operation = Operation {
                upscaled: true,
                ..operation
            };
            Work {
                is_stripable: true,
                ..Work::new(operation, input, output)
            }
        };
        for _ in 1..factor.ilog2() {
            let Shape {
                height,
                width,
                depth,
            } = input.shape;
            let doubled = self.new_map(
                Shape::new(2 * height, 2 * width, depth),
                input.element_bytes,
                Role::Inner,
            );
            self.push(double(input, doubled, 1));
            input = doubled;
        }
        self.push(double(input, output, if bilinear { factor } else { 1 }));
    }

    /// A copy of the input with its edges repeated, and a 2x2 depthwise convolution for each of
    /// four interleaved parts of the output. Vela costs each part as if it were nearly the whole.
    fn resize_between_pixels(&mut self, input: Access, output: Access) {
        let Shape {
            height,
            width,
            depth,
        } = input.shape;
        let framed = self.new_map(
            Shape::new(height + 2, width + 2, depth),
            input.element_bytes,
            Role::Inner,
        );
        for linear in [framed, output] {
            self.maps[linear.map].linear = true;
        }
        self.push(copy(input, framed.seen_as(input.shape)));
        for edge in [
            Shape::new(1, width, depth),
            Shape::new(height + 2, 1, depth),
        ] {
            self.push(Work {
                repeats: 2,
                ..copy(input.seen_as(edge), framed.seen_as(edge))
            });
        }
        let part = Shape::new(2 * height - 1, 2 * width - 1, depth);
        let operation = Operation::new(Kind::Depthwise, framed.shape, part, Window::of([2, 2]));
        let work = Work::new(operation, framed, output.seen_as(part));
        self.push(Work {
            weights: Some(Weights::ONES),
            repeats: 4,
            ..work
        });
    }

    /// U85 transposes as it writes. The others swap two axes in a pass.
    pub(super) fn transpose(&mut self, input: Access, output: Access) {
        if self.chain(input, None, output) {
            return;
        }
        for linear in [input, output] {
            self.maps[linear.map].linear = true;
        }
        let written = output.seen_as(input.shape);
        if self.u85 {
            return self.push(Work::new(
                Operation::new(Kind::AveragePool, input.shape, input.shape, Window::POINT),
                input,
                written,
            ));
        }
        let [from, to] =
            [input.shape, output.shape].map(|shape| [shape.height, shape.width, shape.depth]);
        let moved = from
            .iter()
            .zip(to)
            .filter(|&(&from, to)| from != to)
            .count();
        let keeps_the_middle = from[1] == to[1] && from[2] != to[2];
        let operation = Operation::new(
            Kind::Elementwise(Arithmetic::Simple),
            input.shape,
            input.shape,
            Window::POINT,
        );
        let repeats = if moved == 3 || keeps_the_middle { 2 } else { 1 };
        self.push(Work {
            repeats,
            ..Work::new(operation, input, written)
        });
    }
}
