//! Transposing and reversing axes.
//!
//! A pass sees a map as three axes. U85 can put them in any order, and U55 and U65 can swap two. Other
//! orders take a swap for each misplaced axis, and two axes that are not at the ends take up to five
//! passes to swap. `[0, 3, 1, 2, 4]` thus takes ten passes on any Ethos-U: a reshape to three axes
//! before it is much cheaper.
//!
//! U55 and U65 read at most 32 bytes of a position at a time in a pass. From DRAM, with bursts of 128
//! bytes, a map thus costs at least four times its size.

use nn_graph::{Op, TensorId};

use super::builder::Builder;
use super::uses::keeps_order;
use super::{Access, Work};
use crate::ethos_u::graph::Node;
use crate::ethos_u::operation::{Arithmetic, Kind, Permutation};
use crate::ethos_u::shape::{BRICK_DEPTH, Shape, Window};
use crate::prelude::*;

/// The height, width and depth of a pass's output, as axes of its input.
type Order = [usize; 3];
pub(super) const SWAP_OUTER: Order = [1, 0, 2];
pub(super) const SWAP_INNER: Order = [0, 2, 1];
pub(super) const SWAP_ENDS: Order = [2, 1, 0];

/// One operation: the shape as which it reads the map, and how it orders the axes.
type Pass = (Shape, Order);

impl Builder<'_> {
    pub(super) fn transpose(&mut self, node: &Node<'_>) {
        if self.is_transposed_again(node) {
            return;
        }
        let (source, order) = self.merged(node);
        let sizes = &self.graph.graph[source].shape;
        if keeps_order(sizes, &order) {
            return self.reshape(source, node.outputs[0]);
        }
        let (input, output) = (self.whole(source.0), self.whole(node.outputs[0].0));
        self.reorder(input, &passes(sizes, &order, self.u85), output);
    }

    fn reorder(&mut self, input: Access, passes: &[Pass], output: Access) {
        if let [(shape, order)] = *passes
            && shape == input.shape
            && self.permute_in_producer(
                input,
                permutation_of(order),
                permutation_of(order) == Permutation::WidthToDepth,
                output,
            )
        {
            return;
        }
        self.permute(passes, input, output);
    }

    /// A new map that has the axes of `input` in `order`.
    pub(super) fn transposed(&mut self, input: Access, order: Order) -> Access {
        let output = self.new_batch((reordered(input.shape, order), 1), input);
        self.permute(&[(input.shape, order)], input, output);
        // The block of U85 covers whole bricks of the new map.
        if self.u85 && permutation_of(order) == Permutation::WidthToDepth {
            let width = input.shape.width.next_multiple_of(BRICK_DEPTH);
            self.edit_last(|work| work.operation.output.width = width);
        }
        output
    }

    /// Swaps the last two axes of `input`, seen as `shape`. Its producer does the work if it can.
    pub(super) fn with_width_as_depth(&mut self, input: Access, shape: Shape) -> Access {
        if self.u85 && shape == input.shape {
            let output = self.new_batch((reordered(shape, SWAP_INNER), 1), input);
            if self.permute_in_producer(input, Permutation::WidthToDepth, true, output) {
                return output;
            }
        }
        self.transposed(input.seen_as(shape), SWAP_INNER)
    }

    /// An input of a matrix product, with its last two axes swapped if it `swaps`, when the
    /// transposition that makes it has left its work to the product.
    pub(super) fn transposed_at_once(&mut self, id: TensorId, swaps: bool) -> Option<Access> {
        let producer = &self.graph.nodes[self.uses.tensors[id.0].producer?.0];
        if !self.is_transposed_again(producer) {
            return None;
        }
        let (source, mut order) = self.merged(producer);
        let mut shape = self.rows(id).shape;
        if let (true, [.., one, other]) = (swaps, &mut order[..]) {
            core::mem::swap(one, other);
            shape = reordered(shape, SWAP_INNER);
        }
        let (input, sizes) = (self.whole(source.0), &self.tensor(source).shape);
        if keeps_order(sizes, &order) {
            return Some(input.seen_as(shape));
        }
        let output = self.new_batch((shape, 1), input);
        self.reorder(input, &passes(sizes, &order, self.u85), output);
        Some(output)
    }

    pub(super) fn permute(&mut self, passes: &[Pass], mut input: Access, output: Access) {
        self.batch = 1;
        for (index, &(shape, order)) in passes.iter().enumerate() {
            let made = reordered(shape, order);
            let next = match index + 1 == passes.len() {
                true => output.seen_as(made),
                false => self.new_batch((made, 1), input),
            };
            for map in [input.map, next.map] {
                self.maps[map].needs_nhwc |= !self.u85;
            }
            let kind = match self.u85 {
                true => Kind::AveragePool,
                false => Kind::Copy,
            };
            self.push_permuted(kind, input.seen_as(shape), permutation_of(order), next);
            input = next;
        }
    }

    /// Whether `node` is a transposition that leaves its work to the one that follows.
    fn is_transposed_again(&self, node: &Node<'_>) -> bool {
        let moves = |node: &Node<'_>| {
            node.on_cpu.is_none()
                && matches!(*node.op, Op::Transpose { .. })
                && !self.is_reshape(node)
        };
        let output = node.outputs[0];
        let reader = &self.graph.nodes[self.maps[output.0].last_reader];
        let goes_on = || match *reader.op {
            Op::MatMul { transposed } => {
                let is_tosa = self.graph.graph.dialect() == nn_graph::Dialect::Tosa;
                !(is_tosa && self.u85)
                    && reader.on_cpu.is_none()
                    && (transposed[0] || reader.inputs[1] == output)
            }
            _ => moves(reader) && reader.inputs[0] == output,
        };
        moves(node) && self.sole_reader(output.0).is_some() && goes_on()
    }

    /// The input and the order of the run of transpositions that ends in `last`.
    fn merged(&self, last: &Node<'_>) -> (TensorId, Vec<usize>) {
        let rank = self.graph.graph[last.outputs[0]].shape.len();
        let (mut node, mut merged) = (last, Vec::from_iter(0..rank));
        loop {
            if let Op::Transpose { order } = &*node.op {
                merged.iter_mut().for_each(|axis| *axis = order[*axis]);
            }
            let producer = self.uses.tensors[node.inputs[0].0].producer;
            match producer.map(|(producer, _)| &self.graph.nodes[producer]) {
                Some(producer) if self.is_transposed_again(producer) => node = producer,
                _ => return (node.inputs[0], merged),
            }
        }
    }

    /// U85 transposes or reverses as it writes, so the step that has just made `input` can make
    /// `output` instead. Elementwise work can only make its width the depth.
    fn permute_in_producer(
        &mut self,
        input: Access,
        permutation: Permutation,
        suits_elementwise: bool,
        output: Access,
    ) -> bool {
        let u85 = self.u85;
        let work = self.producer(input).and_then(|step| step.work.as_mut());
        let can = |work: &&mut Work| match work.operation.kind {
            _ if work.operation.permutation.is_some() || work.chained > 0 => false,
            Kind::Gather | Kind::Elementwise(Arithmetic::Resize) => false,
            Kind::Elementwise(_) => suits_elementwise,
            _ => true,
        };
        let Some(work) = work.filter(|work| u85 && can(work)) else {
            return false;
        };
        (work.output, work.operation.permutation) = (output, Some(permutation));
        (work.may_overwrite, work.is_stripable) = (false, false);
        self.maps[output.map].is_written = true;
        true
    }

    /// Appends one operation for each axis.
    pub(super) fn reverse(
        &mut self,
        sizes: &[u32],
        axes: &[usize],
        mut input: Access,
        output: Access,
    ) {
        let product = |sizes: &[u32]| sizes.iter().map(|&size| u64::from(size)).product();
        let batch = self.batch;
        if axes.is_empty() {
            return self.copy_all(input, output);
        }
        for (index, &axis) in axes.iter().enumerate() {
            let next = match index + 1 == axes.len() {
                true => output,
                false => self.new_batch((input.shape, batch), input),
            };
            let is_depth = axis + 1 == sizes.len();
            let permutation = if is_depth {
                Permutation::WidthToDepth
            } else {
                Permutation::Other
            };
            self.maps[next.map].needs_nhwc |= is_depth;
            if batch > 1 {
                let (outer, inner) = (product(&sizes[..axis]), product(&sizes[axis + 1..]));
                let shape = Shape::new(outer, sizes[axis].into(), inner);
                self.batch = 1;
                let [from, to] = [input, next].map(|map| map.seen_as(shape));
                self.push_permuted(Kind::AveragePool, from, Permutation::Other, to);
            } else if !self.permute_in_producer(input, permutation, false, next) {
                self.push_permuted(Kind::AveragePool, input, permutation, next);
            }
            input = next;
        }
    }

    /// Appends an operation that works in the shape of `input`, and rearranges it as it writes.
    fn push_permuted(&mut self, kind: Kind, input: Access, how: Permutation, output: Access) {
        let mut work = Work::new(kind, Window::POINT, input, input);
        (work.output, work.operation.permutation) = (output, Some(how));
        self.push(work);
    }
}

const fn permutation_of(order: Order) -> Permutation {
    match order {
        [_, _, 0] => Permutation::HeightToDepth,
        [_, _, 1] => Permutation::WidthToDepth,
        _ => Permutation::Other,
    }
}

fn reordered(shape: Shape, order: Order) -> Shape {
    let [height, width, depth] = order.map(|axis| shape.sizes()[axis]);
    Shape::new(height, width, depth)
}

/// U85 puts three axes in any order in one pass. All else is done by swapping two axes at a time.
fn passes(sizes: &[u32], order: &[usize], u85: bool) -> Vec<Pass> {
    let outer = sizes.len().saturating_sub(3);
    let is_flat = (0..outer).all(|axis| sizes[axis] == 1 && order[axis] == axis);
    let skipped = if is_flat { outer } else { 0 };
    let mut sizes: Vec<_> = sizes[skipped..]
        .iter()
        .map(|&size| u64::from(size))
        .collect();
    let order: Vec<_> = order[skipped..].iter().map(|axis| axis - skipped).collect();
    if let (true, &[height, width, depth], &[first, second, third]) = (u85, &sizes[..], &order[..])
    {
        return Vec::from([(Shape::new(height, width, depth), [first, second, third])]);
    }
    let (mut passes, mut axes) = (Vec::new(), Vec::from_iter(0..sizes.len()));
    for (place, wanted) in order.iter().enumerate() {
        let found = axes.iter().position(|axis| axis == wanted);
        if let Some(found) = found.filter(|&found| found != place) {
            swap(&sizes, place, found, &mut passes);
            sizes.swap(place, found);
            axes.swap(place, found);
        }
    }
    passes
}

/// Appends the passes that swap the axes `one` and `other`, which comes later. A pass sees three
/// axes, so two that are not neighbours at an end are first brought to the two ends.
fn swap(sizes: &[u64], one: usize, other: usize, passes: &mut Vec<Pass>) {
    let [before, between, after] = [&sizes[..one], &sizes[one + 1..other], &sizes[other + 1..]]
        .map(|sizes| sizes.iter().product::<u64>());
    let (first, second) = (sizes[one], sizes[other]);
    let (is_outermost, is_innermost) = (one == 0, other + 1 == sizes.len());
    let mut pass =
        |height, width, depth, order| passes.push((Shape::new(height, width, depth), order));
    if other == one + 1 && is_innermost {
        return pass(before, first, second, SWAP_INNER);
    }
    if other == one + 1 && is_outermost {
        return pass(first, second, after, SWAP_OUTER);
    }
    if !is_outermost {
        pass(before, first, between * second * after, SWAP_OUTER);
    }
    if !is_innermost {
        pass(first * before * between, second, after, SWAP_INNER);
    }
    pass(first, before * between * after, second, SWAP_ENDS);
    if !is_innermost {
        pass(second * before * between, after, first, SWAP_INNER);
    }
    if !is_outermost {
        pass(second, before, between * first * after, SWAP_OUTER);
    }
}
