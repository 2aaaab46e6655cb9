//! A softmax in 32-bit fixed point: the exponentials of the differences from each row's maximum,
//! their sum, its reciprocal, and the rounded product.

use super::arithmetic::{TABLE_BYTES, WIDE_TABLE_BYTES};
use super::builder::Builder;
use super::maps::Role;
use super::{Access, Work};
use crate::ethos_u::operation::Arithmetic::{Add, Compare, Count, Multiply};
use crate::ethos_u::operation::Kind;
use crate::ethos_u::shape::{BRICK_DEPTH, Shape, Window};

/// The rounds of Newton's method that make a reciprocal for 8-bit data.
const NEWTON_ROUNDS: u64 = 3;

impl Builder<'_> {
    pub(super) fn softmax(&mut self, input: Access, output: Access) {
        let (shape, column) = (input.shape, input.shape.with_depth(1));
        let maxima = self.row_maxima(input);
        let is_wide = input.element_bytes > 1;
        let exponentials = self.temp(shape, if is_wide { 2 } else { 4 });
        let terms = if is_wide {
            let [differences, scaled] = [(); 2].map(|()| self.fusable_temp(shape, 4));
            self.push_elementwise(Add, input, Some(maxima), differences);
            self.with_scalar(Multiply, differences, scaled);
            self.with_scalar(Add, scaled, exponentials);
            self.add_table(WIDE_TABLE_BYTES);
            exponentials
        } else {
            self.push_elementwise(Add, input, Some(maxima), exponentials);
            self.add_table(4 * TABLE_BYTES);
            let terms = self.temp(shape, 4);
            self.with_scalar(Compare, exponentials, terms);
            self.maps[terms.map].needs_nhwc = true;
            terms
        };
        let sums = self.temp(column, 4);
        self.push(Work::new(Kind::ReduceSum, Window::POINT, terms, sums));

        let [reciprocals, shifts] = self.reciprocals(sums, is_wide);
        let product = self.fusable_temp(shape, 4);
        self.push_elementwise(Multiply, exponentials, Some(reciprocals), product);
        let rounded = self.rounded(product);
        self.elementwise(Compare, rounded, Some(shifts), output);
    }

    /// A pool along each row. With enough rows, U85 first makes them the channels, so that a
    /// micro-block takes many at once.
    fn row_maxima(&mut self, input: Access) -> Access {
        let [height, width, depth] = input.shape.sizes();
        let maxima = self.temp(input.shape.with_depth(1), input.element_bytes);
        let plane = if width == 1 {
            [1, height]
        } else {
            [height, width]
        };
        if self.u85 && input.element_bytes == 1 && plane[1] >= BRICK_DEPTH {
            let rows = input.seen_as(Shape::new(plane[0], plane[1], depth));
            let columns = self.transposed(rows, [2, 0, 1]);
            let made = maxima.seen_as(Shape::new(1, plane[0], plane[1]));
            self.pool(Kind::MaxPool, Window::of([depth, 1]), columns, made);
        } else {
            let rows = input.seen_as(Shape::new(height * width, depth, 1));
            let made = maxima.seen_as(Shape::new(height * width, 1, 1));
            self.pool(Kind::MaxPool, Window::of([1, depth]), rows, made);
        }
        maxima
    }

    /// The reciprocal of each sum's leading bits, and the shift that goes with it.
    fn reciprocals(&mut self, sums: Access, by_table: bool) -> [Access; 2] {
        let new = |builder: &mut Self, bytes, readers| {
            let made = builder.temp(sums.shape, bytes);
            builder.maps[made.map].readers = readers;
            made
        };
        let [zeros, shifts, leading, estimate] = [(); 4].map(|()| new(self, 4, 0));
        let [one, other, third] = [(); 3].map(|()| new(self, 4, 1));
        let reciprocals = new(self, if by_table { 2 } else { 4 }, 0);
        let constant = self.new_map(Shape::ONE, 4, Role::Constant);
        self.push_elementwise(Count, sums, None, zeros);
        self.push_elementwise(Add, constant, Some(zeros), shifts);
        self.push_elementwise(Add, zeros, Some(constant), one);
        if by_table {
            self.elementwise(Add, one, Some(sums), other);
            self.elementwise(Compare, other, Some(zeros), third);
            self.elementwise(Compare, third, Some(constant), leading);
            let centred = new(self, 2, 1);
            self.push_elementwise(Add, leading, Some(constant), centred);
            self.look_up(centred, reciprocals, WIDE_TABLE_BYTES);
        } else {
            self.elementwise(Compare, one, Some(sums), leading);
            self.push_elementwise(Multiply, leading, Some(constant), other);
            self.elementwise(Add, other, Some(constant), estimate);
            self.repeat(NEWTON_ROUNDS, |builder| {
                let [product, error, step, scaled] = [1, 1, 1, 0].map(|it| new(builder, 4, it));
                builder.push_elementwise(Multiply, estimate, Some(leading), product);
                builder.elementwise(Add, constant, Some(product), error);
                builder.elementwise(Multiply, error, Some(estimate), step);
                builder.elementwise(Multiply, step, Some(constant), scaled);
                builder.push_elementwise(Add, estimate, Some(scaled), reciprocals);
            });
        }
        // They are made on a deeper view than the one on which they are broadcast.
        self.maps[shifts.map].needs_nhwc = self.deeper_view(shifts.map).is_some();
        [reciprocals, shifts]
    }
}
