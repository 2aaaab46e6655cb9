//! A graph as one family of NPUs sees it: which nodes it runs, and what they become.

mod support;

use alloc::borrow::Cow;
use alloc::vec::Vec;

use nn_graph::{Graph, Op, TensorId};

/// One node for each of `graph`, under the same index.
pub(super) struct Placed<'a> {
    pub graph: &'a Graph,
    pub u85: bool,
    pub nodes: Vec<Node<'a>>,
}

/// A node of the graph, which may have taken over the work of its neighbours.
#[derive(Clone, Debug)]
pub(super) struct Node<'a> {
    pub op: Cow<'a, Op>,
    /// As [`Op`] lists them. On the CPU, all that it reads.
    pub inputs: Cow<'a, [TensorId]>,
    pub outputs: Cow<'a, [TensorId]>,
    /// Whether it has a fused activation.
    pub clamps: bool,
    /// Why it stays on the CPU. A node that is folded away is not there, and has no tensors.
    pub on_cpu: Option<&'static str>,
}

impl<'a> Placed<'a> {
    pub(super) fn new(graph: &'a Graph, u85: bool) -> Self {
        let place = |node: &'a nn_graph::Node| Node {
            op: Cow::Borrowed(&node.op),
            inputs: match node.parameters[..] {
                [] => Cow::Borrowed(&node.inputs[..]),
                _ => node.operands().collect(),
            },
            outputs: Cow::Borrowed(&node.outputs),
            clamps: node.activation.is_some(),
            on_cpu: support::obstacle(graph, node, u85),
        };
        let nodes = graph.nodes().iter().map(place).collect();
        Self { graph, u85, nodes }
    }
}

impl Node<'_> {
    /// Whether it leaves nothing to do.
    pub(super) fn is_folded(&self) -> bool {
        self.on_cpu.is_none() && self.inputs.is_empty() && self.outputs.is_empty()
    }
}
