//! Work on each element of a map with few channels, which runs on a deeper view of that map.
//!
//! The view is chosen for a whole node where it can be, so that the maps between the node's steps share
//! it. In other nodes, such as a softmax, only some operations qualify, and each chooses for itself.
//!
//! Elementwise work on a map of fewer than 8 channels runs on a view of the same elements with more
//! channels. Such a map is thus mostly NHWC, and a convolution that makes it needs another operation for
//! its activation. The model takes the depth from 8 to 128 that needs the fewest bricks. This rule is
//! its own, so Vela's view and the cycles of such an operation can differ.

use nn_graph::{Op, TensorId};

use super::builder::Builder;
use super::maps::Role;
use super::{Access, Work};
use crate::ethos_u::graph::Node;
use crate::ethos_u::operation::rows_as_plane;
use crate::ethos_u::shape::{BRICK_DEPTH, Shape};

/// With fewer channels, most of each micro-block would be empty.
const MIN_DEPTH: u64 = 8;
/// No block of U55 or U65 is deeper.
const MAX_DEPTH: u64 = 128;

/// A shape of `elements` whose channels leave the least of their last brick empty, and whose
/// positions make a plane. A count that no block's depth divides is all channels.
fn in_full_bricks(elements: u64) -> Shape {
    let depths = (MIN_DEPTH..=MAX_DEPTH).filter(|&depth| elements.is_multiple_of(depth));
    let bricks = |depth: &u64| elements / depth * depth.div_ceil(BRICK_DEPTH);
    let depth = depths.min_by_key(bricks).unwrap_or(elements);
    rows_as_plane(elements / depth, depth)
}

impl Builder<'_> {
    /// The view of all of `map` with more channels, if it has too few itself.
    pub(super) fn deeper_view(&self, map: usize) -> Option<Shape> {
        let map = &self.maps[self.maps[map].moved_to.unwrap_or(map)];
        let elements = map.tensor.elements();
        let is_shallow = map.tensor.shape.depth < MIN_DEPTH && elements > BRICK_DEPTH;
        (is_shallow && !map.is_part).then(|| in_full_bricks(elements))
    }

    /// The view on which `node` runs, if it works element by element and only scalars broadcast.
    pub(super) fn deeper_view_for(&self, node: &Node<'_>) -> Option<Shape> {
        if !matches!(
            *node.op,
            Op::Unary(_) | Op::Binary(_) | Op::Rescale(_) | Op::Cast(_) | Op::Select
        ) {
            return None;
        }
        let view = self.deeper_view(node.outputs[0].0)?;
        let agrees = |&TensorId(input): &TensorId| {
            let map = &self.maps[self.whole(input).map];
            !map.is_part && [1, view.elements()].contains(&map.tensor.elements())
        };
        // An activation joins a transposition before any view is chosen.
        let last = self.steps.last().and_then(|step| step.work.as_ref());
        let is_permuted = |work: &Work| {
            work.operation.permutation.is_some()
                && work.output.map == self.whole(node.inputs[0].0).map
        };
        let joins = matches!(*node.op, Op::Unary(_)) && last.is_some_and(is_permuted);
        (!joins && node.inputs.iter().all(agrees)).then_some(view)
    }

    /// The maps of one operation on each element, on the deeper view if they are shallow and only a
    /// scalar is broadcast.
    pub(super) fn on_deeper_view(
        &self,
        first: Access,
        second: Option<Access>,
        output: Access,
    ) -> (Access, Option<Access>, Access) {
        let agrees = |it: &Access| {
            it.shape == Shape::ONE || (it.shape == output.shape && !self.maps[it.map].is_part)
        };
        let view = self
            .deeper_view(output.map)
            .or_else(|| self.deeper_view(first.map));
        let view = view.filter(|view| {
            output.shape.depth < view.depth
                && !self.maps[output.map].is_part
                && view.elements() == output.shape.elements()
                && second.iter().chain([&first]).all(agrees)
        });
        let see = |it: Access| match view {
            Some(view) if it.shape != Shape::ONE => it.seen_as(view),
            _ => it,
        };
        (see(first), second.map(see), see(output))
    }

    /// The activation of a convolution or a pool would run on another view than they do, so it
    /// becomes an operation of its own. Returns whether it did.
    pub(super) fn unfuse_clamp(&mut self, node: &Node<'_>) -> bool {
        let output = self.whole(node.outputs[0].0);
        let view = self.deeper_view(output.map);
        let Some(view) = view.filter(|_| node.op.window().is_some()) else {
            return false;
        };
        let unclamped = self.new_map(output.shape, output.element_bytes, Role::Inner);
        self.maps[unclamped.map].tensor.batch = self.maps[output.map].tensor.batch;
        self.maps[unclamped.map].needs_nhwc = true;
        let layer = self.layer;
        let steps = self.steps.iter_mut().rev();
        for work in steps
            .take_while(|step| step.layer == layer)
            .flat_map(|step| &mut step.work)
        {
            if work.output.map == output.map {
                work.output.map = unclamped.map;
            }
        }
        self.batch = 1;
        self.pointwise(unclamped.seen_as(view), output.seen_as(view));
        true
    }
}
