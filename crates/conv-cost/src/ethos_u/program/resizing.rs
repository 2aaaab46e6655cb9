//! Resizing. U85 has a unit for it. The others can only double a map as they read it.

use nn_graph::Op;

use super::builder::Builder;
use super::maps::{FeatureMap, Role};
use super::{Access, Work};
use crate::ethos_u::operation::{Arithmetic, Kind};
use crate::ethos_u::shape::{Shape, Window};
use crate::ethos_u::weights::Weights;

/// The most by which U55 and U65 enlarge a map.
const MAX_FACTOR: u64 = 8;

impl Builder<'_> {
    pub(super) fn resize(&mut self, op: &Op, input: Access, output: Access) {
        let &Op::Resize {
            bilinear,
            align_corners,
            half_pixel,
            ..
        } = op
        else {
            return;
        };
        if input.shape == output.shape {
            self.copy_part(input, output, (input.shape, self.batch));
        } else if self.u85 {
            self.push_elementwise(Arithmetic::Resize, input, None, output);
            self.edit_last(|work| (work.is_stripable, work.may_overwrite) = (false, false));
        } else if input.shape.area() == 1 {
            let zeros = self.new_map(output.shape, output.element_bytes, Role::Constant);
            self.push_elementwise(Arithmetic::Add, input, Some(zeros), output);
        } else if bilinear && half_pixel {
            self.resize_between_pixels(input, output);
        } else {
            self.resize_by_doubling(bilinear, align_corners, input, output);
        }
    }

    /// The last doubling also averages, or for aligned corners picks one pixel of its window.
    fn resize_by_doubling(
        &mut self,
        bilinear: bool,
        align_corners: bool,
        mut input: Access,
        output: Access,
    ) {
        let grown = |axis: usize| {
            let [from, to] = [input, output].map(|map| map.shape.plane()[axis]);
            let corner = u64::from(align_corners && from > 1);
            let factor = (to - corner).div_ceil(from - corner);
            factor.next_power_of_two().min(MAX_FACTOR)
        };
        let factors = [grown(0), grown(1)];
        for _ in 1..factors[0].max(factors[1]).ilog2() {
            let [height, width] =
                [0, 1].map(|axis| input.shape.plane()[axis] * factors[axis].min(2));
            let shape = Shape::new(height, width, input.shape.depth);
            let doubled = self.new_map(shape, input.element_bytes, Role::Inner);
            self.push(double(Kind::AveragePool, Window::POINT, input, doubled));
            input = doubled;
        }
        self.push(match (bilinear, align_corners) {
            (false, false) => double(Kind::AveragePool, Window::POINT, input, output),
            (true, _) => double(Kind::AveragePool, Window::of(factors), input, output),
            (false, true) => Work {
                weights: Some(Weights::ONES),
                is_stripable: false,
                ..double(Kind::Depthwise, Window::of(factors), input, output)
            },
        });
    }

    /// A copy of the input with its edges repeated, and a 2x2 depthwise convolution for each of
    /// four interleaved parts of the output. Vela costs each part as if it were nearly the whole,
    /// even of a concatenation that it is written into.
    fn resize_between_pixels(&mut self, input: Access, output: Access) {
        let [height, width, depth] = input.shape.sizes();
        let (padded, batch) = (Shape::new(height + 2, width + 2, depth), self.batch);
        let padded = self.new_map(padded, input.element_bytes, Role::Inner);
        for access in [padded, output] {
            self.maps[access.map].needs_nhwc = true;
        }
        self.copy_part(input, padded, (input.shape, batch));
        self.copy_part(input, padded, (Shape::new(1, width, depth), 2 * batch));
        self.copy_part(
            padded,
            padded,
            (Shape::new(height + 2, 1, depth), 2 * batch),
        );
        self.batch = batch;
        let FeatureMap {
            parent, is_part, ..
        } = self.maps[output.map];
        let whole = parent
            .filter(|_| is_part)
            .map_or(output.shape, |parent| self.maps[parent].tensor.shape);
        let read = padded.seen_as(Shape::new(height + 1, width + 1, depth));
        let part = Shape::new(
            (whole.height - 1).max(1),
            (whole.width - 1).max(1),
            whole.depth,
        );
        self.push(Work {
            weights: Some(Weights::ONES),
            repeats: 4,
            ..Work::new(
                Kind::Depthwise,
                Window::of([2, 2]),
                read,
                output.seen_as(part),
            )
        });
    }
}

fn double(kind: Kind, window: Window, input: Access, output: Access) -> Work {
    let mut work = Work::new(kind, window, input, output);
    (work.operation.upscaled, work.is_stripable) = (true, true);
    work
}
