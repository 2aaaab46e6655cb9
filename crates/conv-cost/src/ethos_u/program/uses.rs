//! What the readers of each tensor allow, which decides whether a move of data costs anything.

use nn_graph::{Op, Padding, Reduction, TensorId};

use super::Residence;
use super::builder::Builder;
use super::maps::{Role, Tensor, Use};
use crate::ethos_u::graph::Node;

impl Builder<'_> {
    /// Goes from the last node to the first, so that a tensor's readers are known at its producer.
    pub(super) fn find_uses(&mut self) {
        for (index, node) in self.graph.nodes.iter().enumerate().rev() {
            if node.is_folded() {
                let original = &self.graph.graph.nodes()[index];
                if let (Op::Shape, [measured]) = (&original.op, &original.inputs[..]) {
                    self.uses.tensors[measured.0].is_measured = true;
                }
                continue;
            }
            for (position, &TensorId(output)) in node.outputs.iter().enumerate() {
                self.uses.tensors[output].producer = Some((index, position));
                self.look_through_reshape(output);
                match node.on_cpu {
                    Some(_) => self.maps[output].share_with_cpu(),
                    None => self.place_in_reader(node, output),
                }
            }
            self.note_reads(index, node);
        }
    }

    fn note_reads(&mut self, index: usize, node: &Node<'_>) {
        let (mut may_be_part, mut limit) = (self.reads_parts(node), padding_limit(node));
        if self.is_reshape(node) {
            let (input, output) = (node.inputs[0], node.outputs[0]);
            let is_the_same = self.graph.graph[input].shape == self.graph.graph[output].shape;
            let stays_on_npu = self.maps[output.0].residence == Residence::Internal;
            if is_the_same && (stays_on_npu || self.maps[input.0].tensor.role == Role::Inner) {
                return self.pass_readers(output.0, input.0);
            }
            let reshape = &mut self.uses.tensors[input.0].reshape;
            self.uses.next_reshape[index] = reshape.replace(index);
            may_be_part = false;
        }
        if node.on_cpu.is_some() {
            (may_be_part, limit) = (false, [0; 2]);
        }
        for &TensorId(input) in node.inputs.iter() {
            let map = &mut self.maps[input];
            (map.readers, map.last_reader) = (map.readers + 1, index);
            if node.on_cpu.is_some() {
                map.share_with_cpu();
            }
            self.uses.tensors[input].restrict(may_be_part, limit);
        }
    }

    /// Counts the readers of `from` as readers of `to`.
    fn pass_readers(&mut self, from: usize, to: usize) {
        let (map, uses) = (self.maps[from], self.uses.tensors[from]);
        let target = &mut self.maps[to];
        target.readers += map.readers;
        if map.readers > 0 {
            target.last_reader = map.last_reader;
        }
        target.residence = target.residence.max(map.residence);
        self.uses.tensors[to].restrict(uses.may_be_part, uses.padding_limit);
    }

    /// A reshape that only adds or drops outer axes of 1 does not part `tensor` from its readers.
    fn look_through_reshape(&mut self, tensor: usize) {
        let uses = self.uses.tensors[tensor];
        let is_private = || !uses.is_measured && self.sole_reader(tensor).is_some();
        let Some(reshape) = uses.reshape.filter(|_| is_private()) else {
            return;
        };
        let reshaped = self.graph.nodes[reshape].outputs[0].0;
        if self.maps[tensor].tensor.form() == self.maps[reshaped].tensor.form() {
            self.maps[tensor].readers = 0;
            self.uses.tensors[tensor] = Use {
                producer: uses.producer,
                ..Use::UNREAD
            };
            self.pass_readers(reshaped, tensor);
        }
    }

    /// Lets `producer` write `part` straight into a concatenation or a padded map, if it can.
    fn place_in_reader(&mut self, producer: &Node<'_>, part: usize) {
        let is_enclosed = matches!(
            self.sole_reader(part),
            Some(Op::Concat { .. } | Op::Pad { .. })
        );
        if !is_enclosed || !self.writes_parts(producer) {
            return;
        }
        let reader = &self.graph.nodes[self.maps[part].last_reader];
        let whole = reader.outputs[0];
        let can_be_written = match &*reader.op {
            Op::Concat { .. } => reader.inputs.len() > 1,
            // Mirrored rows are copied from the input.
            Op::Pad {
                amounts,
                mirror: true,
            } => amounts
                .iter()
                .rev()
                .nth(2)
                .is_none_or(|rows| *rows == [0; 2]),
            _ => !self.is_absorbed(reader),
        };
        let [from, to] = [TensorId(part), whole].map(|id| &self.graph.graph[id]);
        let is_alike = from.quantization == to.quantization && from.element.bytes() < 4;
        if can_be_written && is_alike && !self.is_reshape(reader) {
            (self.maps[part].parent, self.maps[part].is_part) = (Some(whole.0), true);
        }
    }

    /// Whether the producer of `part` writes it straight into `whole`.
    pub(super) fn is_written_into(&self, mut part: usize, whole: usize) -> bool {
        while let Some((producer, _)) = self.uses.tensors[part].producer {
            let producer = &self.graph.nodes[producer];
            if self.maps[part].readers != 1 || !self.is_reshape(producer) {
                break;
            }
            part = producer.inputs[0].0;
        }
        self.maps[part].is_part && self.maps[part].parent == Some(whole)
    }

    /// Whether `node` leaves its input's elements as they are, and in their order.
    pub(super) fn is_reshape(&self, node: &Node<'_>) -> bool {
        let elements = |id: TensorId| self.maps[id.0].tensor.elements();
        let is_returned = node
            .outputs
            .first()
            .is_some_and(|output| self.maps[output.0].tensor.role == Role::Output);
        node.on_cpu.is_none()
            && match &*node.op {
                Op::Reshape { .. } => true,
                Op::Transpose { order } => {
                    keeps_order(&self.graph.graph[node.inputs[0]].shape, order)
                }
                Op::Slice { spans, .. }
                    if is_returned || spans.iter().any(|span| span.step < 0) =>
                {
                    false
                }
                Op::Slice { .. } | Op::Pad { .. } | Op::Tile { .. } => {
                    elements(node.inputs[0]) == elements(node.outputs[0])
                }
                _ => false,
            }
    }

    /// Whether the convolutions that read the result of `pad` do its work.
    pub(super) fn is_absorbed(&self, pad: &Node<'_>) -> bool {
        let Op::Pad {
            amounts,
            mirror: false,
        } = &*pad.op
        else {
            return false;
        };
        let output = pad.outputs[0].0;
        let [rows, columns] = self.uses.tensors[output].padding_limit;
        let is_within = |(axis, &[before, after]): (usize, &[u32; 2])| match axis {
            1 => before < columns,
            2 => before < rows,
            _ => before == 0 && after == 0,
        };
        // A convolution can only pad with zero, and `PADV2` exists to pad with another value.
        let producer = self.uses.tensors[output].producer;
        producer.is_some_and(|(node, _)| self.graph.graph.nodes()[node].op_name != "PADV2")
            && self.maps[output].residence == Residence::Internal
            && amounts.iter().rev().enumerate().all(is_within)
    }

    pub(super) fn reads_parts(&self, node: &Node<'_>) -> bool {
        match *node.op {
            Op::Concat { .. } | Op::Pad { .. } | Op::Tile { .. } | Op::AssignVariable => true,
            _ => self.keeps_shapes(node),
        }
    }

    fn writes_parts(&self, node: &Node<'_>) -> bool {
        match *node.op {
            Op::Resize { .. } | Op::Reduce { .. } => true,
            // With any other number of axes, its result is reshaped.
            Op::Softmax => self.graph.graph[node.outputs[0]].shape.len() == 3,
            _ => self.keeps_shapes(node),
        }
    }

    /// Whether `node` computes on its maps in the shapes that they have.
    fn keeps_shapes(&self, node: &Node<'_>) -> bool {
        match *node.op {
            Op::FullyConnected { .. } => {
                let output: Tensor = self.maps[node.outputs[0].0].tensor;
                output.elements() == output.shape.depth
            }
            Op::Unary(_) | Op::Binary(_) | Op::Rescale(_) | Op::TransposedConv { .. } => true,
            ref op => op.window().is_some(),
        }
    }
}

/// Whether a transposition of `shape` moves only axes of one element.
pub(super) fn keeps_order(shape: &[u32], order: &[usize]) -> bool {
    order.iter().filter(|&&axis| shape[axis] > 1).is_sorted()
}

/// A convolution without padding of its own can start less than a kernel before its input.
fn padding_limit(node: &Node<'_>) -> [u32; 2] {
    match *node.op {
        Op::Conv { window, .. } | Op::Depthwise { window } if window.padding == Padding::Valid => {
            [0, 1].map(|axis| u32::try_from(window.span(axis)).unwrap_or(u32::MAX))
        }
        // It becomes a depthwise convolution.
        Op::Reduce {
            kind: Reduction::Mean,
            ref axes,
            ..
        } if axes[..] == [1, 2] => [u32::MAX; 2],
        _ => [0; 2],
    }
}
