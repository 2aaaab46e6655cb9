//! Products of matrices, of which the second is weights or a feature map.

use nn_graph::TensorId;

use super::builder::Builder;
use super::transposing::SWAP_INNER;
use super::work::copy;
use super::{Access, Work};
use crate::ethos_u::graph::Node;
use crate::ethos_u::operation::{Kind, rows_as_plane};
use crate::ethos_u::shape::{Shape, Window};
use crate::ethos_u::weights::Weights;

/// Vela copies a second matrix that needs no transposing all the same.
const AS_IT_IS: [usize; 3] = [0, 1, 2];

impl Builder<'_> {
    pub(super) fn fully_connected(&mut self, node: &Node<'_>) {
        let (input, output) = (self.rows(node.inputs[0]), self.rows(node.outputs[0]));
        let (rows, units) = (output.shape.area(), output.shape.depth);
        let depth = input.shape.elements().div_ceil(rows);
        let Some(weights) = self.weights(node.inputs[1]) else {
            let right = self.rows(node.inputs[1]);
            let right = self.transposed(right.seen_as(Shape::new(1, units, depth)), AS_IT_IS);
            let [left, output] = [(input, depth), (output, units)]
                .map(|(access, depth)| access.seen_as(Shape::new(1, rows, depth)));
            return self.multiply(left, right, output);
        };
        let input = input.seen_as(rows_as_plane(rows, depth));
        self.dense(weights, input, output.seen_as(rows_as_plane(rows, units)));
    }

    /// Appends a convolution of one point.
    pub(super) fn dense(&mut self, weights: Weights, input: Access, output: Access) {
        self.push(Work {
            weights: Some(weights),
            ..Work::new(Kind::Convolution, Window::POINT, input, output)
        });
    }

    /// The statistics of a tensor, unless it is only known when the network runs.
    pub(super) fn weights(&self, id: TensorId) -> Option<Weights> {
        let tensor = self.tensor(id);
        let weights = tensor.statistics.map(Weights::from).unwrap_or_default();
        (tensor.role == nn_graph::Role::Constant).then_some(weights)
    }

    /// Both matrices are first arranged with the axis that is summed over as their last.
    pub(super) fn matrix_product(&mut self, node: &Node<'_>, transposed: [bool; 2]) {
        let output = self.rows(node.outputs[0]);
        let mut arranged = |index: usize, swaps: bool| {
            let at_once = self.transposed_at_once(node.inputs[index], swaps);
            let matrices = at_once.unwrap_or_else(|| self.rows(node.inputs[index]));
            let stack = self.stacked(matrices, output.shape.height);
            match (at_once, swaps, index) {
                (None, true, _) => self.transposed(stack, SWAP_INNER),
                (None, false, 1) => self.transposed(stack, AS_IT_IS),
                _ => stack,
            }
        };
        let right = arranged(1, !transposed[1]);
        let left = arranged(0, transposed[0]);
        self.multiply(left, right, output);
    }

    /// A stack of matrices that is broadcast is copied until there are `count`.
    fn stacked(&mut self, matrices: Access, count: u64) -> Access {
        let shape = matrices.shape.with_height(count);
        if matrices.shape.height >= count {
            return matrices;
        }
        let stack = self.temp(shape, matrices.element_bytes);
        self.repeat(count / matrices.shape.height, |builder| {
            builder.push(copy(matrices, stack.seen_as(matrices.shape)));
        });
        stack
    }

    /// Multiplies stacks of matrices. U85 takes one at a time, with `right` as the weights of a
    /// convolution. U55 and U65 need room for the products of all elements of `left` with one row of
    /// `right`, and for their sums.
    pub(super) fn multiply(&mut self, left: Access, right: Access, output: Access) {
        let matrices = if self.u85 { output.shape.height } else { 1 };
        let [left, right, output] = [left, right, output]
            .map(|it| it.seen_as(it.shape.with_height(it.shape.height / matrices)));
        self.push(Work {
            second_input: Some(right),
            repeats: matrices,
            is_activated: !self.u85,
            ..Work::new(Kind::MatMul, Window::POINT, left, output)
        });
        if !self.u85 {
            let scratch = self.temp(left.shape.with_depth(left.shape.depth + 1), 4);
            self.hold(scratch);
            for access in [left, right, output, scratch] {
                self.maps[access.map].needs_nhwc = true;
            }
        }
    }
}
