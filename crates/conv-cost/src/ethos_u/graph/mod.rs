//! A graph as one family of NPUs sees it: which nodes it runs, and what they become.
//!
//! The rules are those of `vela --supported-ops-report`, corrected where Vela does otherwise. Besides:
//!
//! | Case | Result |
//! |---|---|
//! | A dynamic batch | It counts as the file declares it. Any other dynamic axis keeps an operator on the CPU. |
//! | `SHAPE` and the arithmetic after it, for a reshape or a resize | Folded away, unless that operator is on the CPU. For a transposed convolution it stays. |
//! | `SPACE_TO_BATCH_ND`, a convolution and `BATCH_TO_SPACE_ND` | One dilated convolution, unless it has a fused activation. |
//! | `VAR_HANDLE` | Folded away on U85, which reads and writes variables itself. |
//! | A scale for each channel of a map | Taken for the input of a convolution, and for both ends of a `FULLY_CONNECTED`. |
//! | Whatever leads to no output | Dropped. |
//!
//! Where Vela fails instead, so does the estimate: on a sum or product of two types, and on a convolution
//! whose weights are not constant, unless it is an ordinary or depthwise one on U85. Vela's limits on sums
//! of weights and on the values of biases are not checked.
//!
//! In TOSA, constants are not layers. A `RESCALE` or `CLAMP` is part of the operation before or after it wherever Vela makes it so.

mod constraint;
mod folding;
mod rescales;
mod support;

use alloc::borrow::Cow;

use nn_graph::{Dialect, Graph, Op, TensorId};
use npu_config::Family;

pub use constraint::Constraint;
pub(super) use support::Fallback;

use crate::prelude::*;

/// For each node of `graph`, the first rule that keeps it off the NPUs of `family`, if any does.
/// This costs nothing, so it is much quicker than an estimate.
pub fn constraints(graph: &Graph, family: Family) -> Vec<Option<Constraint>> {
    let nodes = PlacedGraph::new(graph, family == Family::U85).nodes;
    Vec::from_iter(nodes.iter().map(|node| Some(node.on_cpu?.reason)))
}

/// One node for each of `graph`, under the same index.
pub(super) struct PlacedGraph<'a> {
    pub graph: &'a Graph,
    pub u85: bool,
    pub nodes: Vec<Node<'a>>,
}

/// A node of the graph, which may have taken over the work of its neighbours.
#[derive(Clone, Debug)]
pub(super) struct Node<'a> {
    pub op: Cow<'a, Op>,
    /// The inputs that [`Op`] lists, and then the parameters that have to be computed for it.
    pub inputs: Cow<'a, [TensorId]>,
    pub outputs: Cow<'a, [TensorId]>,
    /// Whether it has a fused activation.
    pub clamps: bool,
    /// Why it stays on the CPU. A node that is folded away is not there, and has no tensors.
    pub on_cpu: Option<Fallback>,
}

impl<'a> PlacedGraph<'a> {
    pub(super) fn new(graph: &'a Graph, u85: bool) -> Self {
        let place = |node: &'a nn_graph::Node| {
            let on_cpu = support::fallback(graph, node, u85);
            // These two take their output's shape as it is declared.
            let is_declared =
                on_cpu.is_none() && matches!(node.op, Op::Reshape { .. } | Op::Resize { .. });
            Node {
                op: Cow::Borrowed(&node.op),
                inputs: match is_declared || node.parameters.is_empty() {
                    true => Cow::Borrowed(&node.inputs[..]),
                    false => node.operands().collect(),
                },
                outputs: Cow::Borrowed(&node.outputs),
                clamps: node.activation.is_some(),
                on_cpu,
            }
        };
        let nodes = graph.nodes().iter().map(place).collect();
        let mut placed = Self { graph, u85, nodes };
        if !graph.is_fragment() {
            placed.drop_unused();
        }
        match graph.dialect() {
            Dialect::Tosa => placed.fuse_rescales(),
            _ => {
                placed.restore_dilations();
                placed.take_over_handles();
            }
        }
        placed
    }
}

impl Node<'_> {
    /// Whether it leaves nothing to do.
    pub(super) fn is_folded(&self) -> bool {
        self.on_cpu.is_none() && self.inputs.is_empty() && self.outputs.is_empty()
    }

    fn fold(&mut self) {
        (self.inputs, self.outputs) = Default::default();
        (self.clamps, self.on_cpu) = (false, None);
    }
}

/// For each tensor, the node that makes it, and how often it is read or returned.
struct Uses {
    producers: Vec<Option<usize>>,
    readers: Vec<usize>,
}

impl Uses {
    fn of(placed: &PlacedGraph<'_>) -> Self {
        let count = placed.graph.tensors().len();
        let (mut producers, mut readers) = (vec![None; count], vec![0; count]);
        for (index, node) in placed.nodes.iter().enumerate() {
            node.inputs.iter().for_each(|input| readers[input.0] += 1);
            node.outputs
                .iter()
                .for_each(|output| producers[output.0] = Some(index));
        }
        for output in placed.graph.subgraphs().iter().flat_map(|it| &it.outputs) {
            readers[output.0] += 1;
        }
        Self { producers, readers }
    }

    fn producer(&self, tensor: TensorId) -> Option<usize> {
        self.producers[tensor.0]
    }

    /// The node that makes `tensor`, if that is read only once.
    fn sole_producer(&self, tensor: TensorId) -> Option<usize> {
        self.producer(tensor)
            .filter(|_| self.readers[tensor.0] == 1)
    }
}
