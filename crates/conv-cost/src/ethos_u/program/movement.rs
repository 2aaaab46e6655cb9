//! The operators that only move data. Many cost nothing: they change where a map is stored.
//!
//! All of this follows what Vela 5.2.0 reports for a model, and none of it was measured on hardware.
//! A *copy* is one operation of the NPU: a pool of one point, which costs as much as a small layer.
//!
//! | Operator | Free when | Otherwise |
//! |---|---|---|
//! | `RESHAPE`, `SQUEEZE`, `EXPAND_DIMS` | it is its input's only reader, and one of its two tensors stays on the NPU | One copy, which the input's other readers take too. A `SHAPE` counts as a reader. |
//! | `CONCATENATION` | for each part: a layer makes it, nothing else reads it, it has the output's scale and at most 16 bits. A `SOFTMAX` counts only if it has three axes | One copy for each other part. A fused activation is one more operation. |
//! | `PACK` | never | One copy for each part. |
//! | `SLICE`, `STRIDED_SLICE`, `SPLIT`, `SPLIT_V`, `UNPACK` | the part stays on the NPU, and its readers are convolutions, pools, elementwise operators, concatenations, pads or tiles that see its last three axes unchanged | One copy of the part, for its other readers. |
//! | `PAD` | all readers are convolutions without padding or means over the plane, and it pads only rows and columns, by less than their kernels before the input | The input goes in like a part of a concatenation. Each border is a copy of constants, which is slow from flash. |
//! | `PADV2` | never | Like `PAD`. |
//! | `MIRROR_PAD` | never | The input, and one copy for each border of rows or columns. |
//! | `TILE` | never | For each axis in turn, one copy for each repeat. |
//! | `TRANSPOSE` | it moves only axes of one element, or undoes the one before. On U85, also when the layer before can write transposed. | Passes. |
//! | `REVERSE_V2` (U85) | the layer before can write reversed | One copy for each axis. |
//! | `GATHER`, `SCATTER_ND` (U85) | never | The DMA, at one burst for each element of the output. |
//! | `RESIZE_*` on U85 | never | One operation of the resize unit. |
//! | `RESIZE_*` on U55 and U65 | never | One pool for each doubling, of which the last also averages if bilinear. With half-pixel centres, a framed copy and four depthwise convolutions. |
//! | `READ_VARIABLE`, `ASSIGN_VARIABLE` (U85) | never | One copy. |
//!
//! A part of a tensor with a batch, or with more than three axes above 1, takes one copy for each sample.

use nn_graph::{Op, TensorId};

use super::builder::Builder;
use super::maps::{FeatureMap, Role, Tensor, fold};
use super::order::Piece;
use super::work::copy;
use super::{Access, Residence, Work};
use crate::ethos_u::graph::Node;
use crate::ethos_u::operation::{Kind, Operation};
use crate::ethos_u::shape::{BRICK_DEPTH, Shape, Window};

impl Builder<'_> {
    pub(super) fn lower_movement(&mut self, node: &Node<'_>, piece: Piece) {
        let (input, output) = (self.whole(node.inputs[0].0), self.whole(node.outputs[0].0));
        let sizes = &self.graph.graph[node.inputs[0]].shape;
        match (&*node.op, piece) {
            (_, Piece::Copy) => self.copy_for_reshape(node.inputs[0]),
            _ if self.is_reshape(node) => self.reshape(node.inputs[0], node.outputs[0]),
            (&(Op::Concat { axis } | Op::Stack { axis }), Piece::Part(position)) => {
                self.concat_part(node, axis, position);
            }
            (&(Op::Concat { axis } | Op::Stack { axis }), _) => self.finish_concat(node, axis),
            (&(Op::Split { axis, .. } | Op::Unstack { axis }), Piece::Part(position)) => {
                let count = match &*node.op {
                    Op::Split { sizes, .. } => sizes[position],
                    _ => 1,
                };
                let taken = fold(with_size(sizes, axis, count));
                self.slice(input, taken, false, node.outputs[position]);
            }
            (Op::Slice { spans, .. }, _) => {
                let taken = fold(spans.iter().map(|span| span.count.into()));
                let steps = spans.iter().any(|span| span.step != 1 && span.count > 1);
                self.slice(input, taken, steps, node.outputs[0]);
            }
            (Op::Pad { amounts, mirror }, _) => self.pad(node, amounts, *mirror),
            (Op::Transpose { .. }, _) => self.transpose(node),
            (Op::Reverse { axes }, _) => self.reverse(sizes, axes, input, output),
            (Op::Tile { multiples }, _) => self.tile(sizes, multiples, input, output),
            (Op::Gather { axis, .. }, _) => {
                let row = sizes[axis + 1..].iter().map(|&size| u64::from(size));
                self.gather(row.product(), input, self.whole(node.inputs[1].0), output);
            }
            (Op::Scatter { .. }, _) => self.scatter(input, self.whole(node.inputs[1].0), output),
            (op @ Op::Resize { .. }, _) => self.resize(op, input, output),
            _ => self.status.has_no_model = true,
        }
    }

    /// Appends a copy of `shape`, which is all or a part of each map, for each of `batch`.
    pub(super) fn copy_part(&mut self, from: Access, to: Access, (shape, batch): (Shape, u64)) {
        if shape.elements() > 0 && batch > 0 {
            // U55 and U65 copy 32-bit values as four channels of bytes, which bricks would part.
            if !self.u85 && from.element_bytes == 4 {
                for map in [from.map, to.map] {
                    self.maps[map].needs_nhwc = true;
                }
            }
            self.batch = batch;
            self.push(Work {
                may_overwrite: true,
                ..copy(from.seen_as(shape), to.seen_as(shape))
            });
        }
    }

    /// Appends a copy of all of `from`, in its own shape.
    pub(super) fn copy_all(&mut self, from: Access, to: Access) {
        self.copy_as(from.map, from, to);
    }

    /// Appends a copy in the shape of all of `map`.
    pub(super) fn copy_as(&mut self, map: usize, from: Access, to: Access) {
        let Tensor { shape, batch, .. } = self.maps[map].tensor;
        let rows = shape.with_height(shape.height * batch);
        self.copy_part(from, to, (self.deeper_view(map).unwrap_or(rows), 1));
    }

    /// A new map between two steps, whatever the node's batch.
    pub(super) fn new_batch(&mut self, (shape, batch): (Shape, u64), like: Access) -> Access {
        self.batch = batch;
        self.new_map(shape, like.element_bytes, Role::Inner)
    }

    /// A tensor that is reshaped and also read otherwise is copied first. All readers take the copy.
    fn copy_for_reshape(&mut self, TensorId(tensor): TensorId) {
        let original = self.whole(tensor);
        let FeatureMap {
            tensor: size,
            readers,
            ..
        } = self.maps[original.map];
        let producer = self.uses.tensors[tensor].producer;
        let is_from_npu = producer.is_some_and(|(node, _)| self.graph.nodes[node].on_cpu.is_none());
        if size.role == Role::Constant {
            return;
        }
        if is_from_npu && size.role == Role::Inner {
            self.maps[original.map].residence = Residence::Internal;
        }
        let copied = self.new_batch((size.shape, size.batch), original);
        self.copy_all(original, copied);
        self.maps[copied.map].readers = readers;
        self.maps[tensor].moved_to = Some(copied.map);
    }

    /// Gives the same memory another shape, unless the CPU needs both tensors.
    pub(super) fn reshape(&mut self, from: TensorId, to: TensorId) {
        let (input, output) = (self.whole(from.0), self.whole(to.0));
        let (source, wanted) = (self.maps[input.map], self.maps[output.map]);
        let is_seen_twice = self.uses.tensors[from.0].reshape.is_some()
            && source.residence != Residence::Internal
            && wanted.residence != Residence::Internal;
        if is_seen_twice {
            return self.copy_all(input, output);
        }

        let map = &mut self.maps[output.map];
        map.parent = Some(input.map);
        map.residence = map.residence.max(source.residence);
        if input.shape == output.shape {
            match source.tensor.rank == wanted.tensor.rank {
                true => map.moved_to = Some(input.map),
                // As with a second reader, nothing fuses across it.
                false => map.readers += 1,
            }
        }
    }

    /// Copies the input of `node` at `position` into its place.
    fn concat_part(&mut self, node: &Node<'_>, axis: usize, position: usize) {
        let (part, whole) = (node.inputs[position], node.outputs[0]);
        let count = match *node.op {
            Op::Concat { .. } => self.graph.graph[part].shape[axis],
            _ => 1,
        };
        let placed = fold(with_size(&self.graph.graph[whole].shape, axis, count));
        let part = self.unsliced(part).unwrap_or(part.0);
        self.copy_part(self.whole(part), self.whole(whole.0), placed);
    }

    fn finish_concat(&mut self, node: &Node<'_>, axis: usize) {
        let (graph, whole) = (self.graph.graph, self.whole(node.outputs[0].0));
        // A part has to start on a brick.
        let ends_on_brick = |&part: &TensorId| {
            matches!(*node.op, Op::Concat { .. })
                && u64::from(graph[part].shape[axis]).is_multiple_of(BRICK_DEPTH)
        };
        let joins_channels = axis + 1 == graph[node.outputs[0]].shape.len();
        let followed = &node.inputs[..node.inputs.len() - 1];
        self.maps[whole.map].needs_nhwc |= joins_channels && !followed.iter().all(ends_on_brick);
        if node.clamps {
            self.pointwise(whole, whole);
        }
    }

    /// A concatenation of copies along each axis in turn.
    fn tile(&mut self, sizes: &[u32], multiples: &[u32], mut input: Access, output: Access) {
        let grown = |axes: usize| {
            let factors = multiples[..axes].iter().chain(&[1; 16]);
            let sizes = sizes.iter().zip(factors);
            let mut all = [1; 16];
            for (slot, (&size, &factor)) in all[16 - multiples.len()..].iter_mut().zip(sizes) {
                *slot = u64::from(size) * u64::from(factor);
            }
            fold(all.into_iter())
        };
        let last = multiples.iter().rposition(|&count| count > 1);
        for (axis, &count) in multiples
            .iter()
            .enumerate()
            .filter(|&(_, &count)| count > 1)
        {
            let tiled = match Some(axis) == last {
                true => output,
                false => self.new_batch(grown(axis + 1), input),
            };
            let (shape, batch) = grown(axis);
            self.maps[tiled.map].needs_nhwc |=
                axis + 1 == sizes.len() && !shape.depth.is_multiple_of(BRICK_DEPTH);
            self.copy_part(input, tiled, (shape, batch * u64::from(count)));
            input = tiled;
        }
    }

    /// The DMA fetches rows of `row` elements from `table`, by their `positions`.
    fn gather(&mut self, row: u64, table: Access, positions: Access, output: Access) {
        let rows = self.maps[output.map].tensor.elements() / row.max(1);
        let shape = Shape::new(1, rows, row);
        for access in [table, positions, output] {
            self.maps[access.map].needs_nhwc = true;
        }
        self.batch = 1;
        let operation = Operation::new(Kind::Gather, shape, shape, Window::POINT);
        self.push(Work {
            second_input: Some(positions),
            is_activated: true,
            ..Work::with_operation(operation, table, output.seen_as(shape))
        });
    }

    /// Vela counts only the writes, for all of an output that starts as constant zeros.
    fn scatter(&mut self, positions: Access, values: Access, output: Access) {
        let zeros = self.new_map(output.shape, output.element_bytes, Role::Constant);
        self.gather(output.shape.depth, values, positions, output);
        self.edit_last(|work| work.operation.input.width = 0);
        self.hold(zeros);
    }
}

/// `sizes`, but with `size` along `axis`.
fn with_size(sizes: &[u32], axis: usize, size: u32) -> impl DoubleEndedIterator<Item = u64> {
    let sizes = sizes.iter().enumerate();
    sizes.map(move |(at, &own)| if at == axis { size } else { own }.into())
}
