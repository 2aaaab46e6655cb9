//! The order in which Vela runs a graph's nodes, which is not that of the file. It decides which
//! maps are alive together, and so the SRAM.

use alloc::vec;
use alloc::vec::Vec;

use nn_graph::Op;

use super::builder::Builder;
use crate::ethos_u::graph::Node;

impl Builder<'_> {
    /// Depth first from the last output, each node after its inputs. What leads to no output
    /// follows in the order of the file.
    pub(super) fn order(&self) -> Vec<usize> {
        let graph = self.graph;
        let mut makers = vec![None; graph.graph.tensors().len()];
        for (index, node) in graph.nodes.iter().enumerate() {
            for output in node.outputs.iter() {
                makers[output.0] = Some(index);
            }
        }
        // The stack's top is next. A node is met twice: to ask for its inputs, and to run.
        let wanted = graph
            .graph
            .outputs()
            .iter()
            .filter_map(|output| makers[output.0]);
        let starts = (0..graph.nodes.len()).rev().chain(wanted);
        let mut stack: Vec<_> = starts.map(|index| (index, false)).collect();
        let mut is_met = vec![false; graph.nodes.len()];
        let mut order = Vec::with_capacity(graph.nodes.len());
        while let Some((index, is_ready)) = stack.pop() {
            if is_ready {
                order.push(index);
            } else if !core::mem::replace(&mut is_met[index], true) {
                stack.push((index, true));
                let is_view = |input: usize| {
                    makers[input].is_some_and(|maker| {
                        matches!(
                            *graph.nodes[maker].op,
                            Op::Reshape { .. }
                                | Op::Slice { .. }
                                | Op::Split { .. }
                                | Op::Unstack { .. }
                        )
                    })
                };
                let inputs = self
                    .inputs_last_first(&graph.nodes[index], is_view)
                    .into_iter();
                stack.extend(inputs.filter_map(|input| Some((makers[input]?, false))));
            }
        }
        order
    }

    /// A node's last input is made first. A concatenation starts with the parts that are written
    /// straight into it, in their own order.
    fn inputs_last_first(&self, node: &Node<'_>, is_view: impl Fn(usize) -> bool) -> Vec<usize> {
        let mut inputs: Vec<_> = node.inputs.iter().map(|input| input.0).collect();
        if matches!(*node.op, Op::Concat { .. } | Op::Stack { .. }) {
            inputs.sort_by_key(|&part| is_view(part) || self.sole_reader(part).is_none());
            inputs.reverse();
        }
        inputs
    }
}
