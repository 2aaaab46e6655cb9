//! The nodes of a TensorFlow Lite graph that Vela does away with.

use alloc::borrow::Cow;

use nn_graph::{Op, Padding, TensorId};

use super::{Constraint, Fallback, PlacedGraph, Uses};
use crate::prelude::*;

impl PlacedGraph<'_> {
    /// A convolution between a `SPACE_TO_BATCH_ND` and a `BATCH_TO_SPACE_ND` is how TensorFlow
    /// writes a dilated one. With a fused activation, Vela leaves it so.
    pub(super) fn restore_dilations(&mut self) {
        if !self.has_op(|op| matches!(op, Op::BatchToSpace { .. })) {
            return;
        }
        let uses = Uses::of(self);
        for last in 0..self.nodes.len() {
            let producer = |index: usize| uses.sole_producer(*self.nodes[index].inputs.first()?);
            let Some((first, middle)) =
                producer(last).and_then(|middle| Some((producer(middle)?, middle)))
            else {
                continue;
            };
            let [before, layer, after] = [first, middle, last].map(|index| &self.nodes[index]);
            let Some(op) = dilated(&before.op, &layer.op, &after.op) else {
                continue;
            };
            if layer.on_cpu.is_none() && !layer.clamps {
                let (input, outputs) = (before.inputs[0], after.outputs.clone());
                let layer = &mut self.nodes[middle];
                (layer.op, layer.inputs.to_mut()[0], layer.outputs) =
                    (Cow::Owned(op), input, outputs);
                self.nodes[first].fold();
                self.nodes[last].fold();
            }
        }
    }

    /// What leads to no output and changes no state is dropped. That is mostly the arithmetic of a
    /// shape that the file also declares.
    pub(super) fn drop_unused(&mut self) {
        let mut is_needed = vec![false; self.graph.tensors().len()];
        for output in self.graph.subgraphs().iter().flat_map(|it| &it.outputs) {
            is_needed[output.0] = true;
        }
        for node in self.nodes.iter_mut().rev() {
            let has_effects = node.outputs.is_empty() || matches!(*node.op, Op::Call { .. });
            if has_effects || node.outputs.iter().any(|output| is_needed[output.0]) {
                node.inputs
                    .iter()
                    .for_each(|input| is_needed[input.0] = true);
            } else {
                node.fold();
            }
        }
    }

    /// A variable that only the NPU reads and writes needs no handle on the CPU.
    pub(super) fn take_over_handles(&mut self) {
        if !self.has_op(|op| matches!(op, Op::VariableHandle { .. })) {
            return;
        }
        let mut is_on_cpu = vec![false; self.graph.tensors().len()];
        for node in self.nodes.iter_mut().rev() {
            if let (Op::VariableHandle { .. }, &[TensorId(handle)]) = (&*node.op, &node.outputs[..])
            {
                node.on_cpu = is_on_cpu[handle].then_some(Fallback {
                    reason: Constraint::SharedVariable,
                    is_fatal: false,
                });
            } else if node.on_cpu.is_some() {
                node.inputs
                    .iter()
                    .for_each(|input| is_on_cpu[input.0] = true);
            }
        }
    }

    fn has_op(&self, test: impl Fn(&Op) -> bool) -> bool {
        self.nodes.iter().any(|node| test(&node.op))
    }
}

/// The one operator that does what these three do.
fn dilated(before: &Op, layer: &Op, after: &Op) -> Option<Op> {
    let (
        Op::SpaceToBatch { block, padding },
        Op::BatchToSpace {
            block: undone,
            crops,
        },
    ) = (before, after)
    else {
        return None;
    };
    let mut op = layer.clone();
    let (Op::Conv { window, .. } | Op::Depthwise { window }) = &mut op else {
        return None;
    };
    let is_plain =
        (window.padding, window.stride, window.dilation) == (Padding::Valid, [1, 1], [1, 1]);
    window.dilation = block[..].try_into().ok()?;
    let margins = [0, 1].map(|axis| {
        [0, 1].map(|end| padding[axis][end].saturating_sub(crops.get(axis).map_or(0, |it| it[end])))
    });
    if margins != [[0; 2]; 2] {
        window.padding = Padding::Explicit(margins);
    }
    let is_in_range = window.span(0).max(window.span(1)) <= 1 << 16;
    (is_plain && block == undone && is_in_range).then_some(op)
}
