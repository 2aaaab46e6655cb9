//! The model that is advised on: how its layers connect, and what each costs as it is.

use conv_cost::ethos_u::{Constraint, constraints};
use nn_graph::{Graph, Node, Op, Role, Tensor, TensorId};
use npu_config::Family;

use crate::costing::Cost;

pub(crate) struct Subject<'a> {
    pub(crate) graph: &'a Graph,
    pub(crate) family: Family,
    pub(crate) cost: &'a Cost,
    /// For each layer, what keeps it on the CPU.
    pub(crate) on_cpu: Vec<Option<Constraint>>,
    uses: Vec<Uses>,
}

#[derive(Clone, Default)]
struct Uses {
    producer: Option<usize>,
    readers: Vec<usize>,
    is_returned: bool,
    /// Whether the application runs its subgraph, and no control flow does.
    is_outermost: bool,
}

impl<'a> Subject<'a> {
    pub(crate) fn new(graph: &'a Graph, family: Family, cost: &'a Cost) -> Self {
        let mut uses = vec![Uses::default(); graph.tensors().len()];
        let mut is_called = vec![false; graph.subgraphs().len()];
        for (layer, node) in graph.nodes().iter().enumerate() {
            for input in node.operands() {
                uses[input.0].readers.push(layer);
            }
            for output in &node.outputs {
                uses[output.0].producer = Some(layer);
            }
            if let Op::Call { subgraphs } = &node.op {
                subgraphs.iter().for_each(|&it| is_called[it] = true);
            }
        }
        for (subgraph, is_called) in graph.subgraphs().iter().zip(is_called) {
            for output in &subgraph.outputs {
                uses[output.0].is_returned = true;
            }
            for tensor in &mut uses[subgraph.tensors.clone()] {
                tensor.is_outermost = !is_called;
            }
        }
        Self {
            graph,
            family,
            cost,
            on_cpu: constraints(graph, family),
            uses,
        }
    }

    pub(crate) fn node(&self, layer: usize) -> &'a Node {
        &self.graph.nodes()[layer]
    }

    /// The layers of which `test` holds.
    pub(crate) fn layers(&self, test: impl Fn(usize, &'a Node) -> bool) -> Vec<usize> {
        let all = 0..self.graph.nodes().len();
        all.filter(|&layer| test(layer, self.node(layer))).collect()
    }

    /// The first input of `layer`, which has one.
    pub(crate) fn input(&self, layer: usize) -> &'a Tensor {
        &self.graph[self.node(layer).inputs[0]]
    }

    /// The first output of `layer`, which has one.
    pub(crate) fn output(&self, layer: usize) -> &'a Tensor {
        &self.graph[self.node(layer).outputs[0]]
    }

    pub(crate) fn cycles(&self, layers: &[usize]) -> u64 {
        let each = layers.iter().map(|&layer| self.cost.layer_cycles[layer]);
        each.fold(0, u64::saturating_add)
    }

    /// Whether `layer` takes time, on the NPU or the CPU.
    pub(crate) fn takes_time(&self, layer: usize) -> bool {
        self.cost.layer_cycles[layer] > 0 || self.on_cpu[layer].is_some()
    }

    pub(crate) fn producer(&self, tensor: TensorId) -> Option<usize> {
        self.uses[tensor.0].producer
    }

    pub(crate) fn readers(&self, tensor: TensorId) -> &[usize] {
        &self.uses[tensor.0].readers
    }

    pub(crate) fn is_returned(&self, tensor: TensorId) -> bool {
        self.uses[tensor.0].is_returned
    }

    /// The layer that reads `tensor`, if nothing else uses it.
    pub(crate) fn sole_reader(&self, tensor: TensorId) -> Option<usize> {
        match self.readers(tensor) {
            &[reader] if !self.is_returned(tensor) => Some(reader),
            _ => None,
        }
    }

    /// Whether the application provides `tensor`, for one layer alone.
    pub(crate) fn is_entry(&self, tensor: TensorId) -> bool {
        self.uses[tensor.0].is_outermost
            && self.graph[tensor].role == Role::Input
            && self.sole_reader(tensor).is_some()
    }

    /// Whether `tensor` is made for the application alone.
    pub(crate) fn is_exit(&self, tensor: TensorId) -> bool {
        let uses = &self.uses[tensor.0];
        uses.is_outermost && uses.is_returned && uses.readers.is_empty()
    }
}
