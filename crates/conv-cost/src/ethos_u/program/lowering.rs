//! Lowers a graph to a program, node by node.

use nn_graph::Op;

use super::builder::Builder;
use super::order::{Piece, Task};
use super::storage::{self, Scope};
use super::{NodeStatus, Program, Step};
use crate::ethos_u::graph::{Node, PlacedGraph};
use crate::ethos_u::operation::Permutation;
use crate::prelude::*;

impl Program {
    pub(in crate::ethos_u) fn new(graph: &PlacedGraph<'_>) -> Self {
        let mut builder = Builder::new(graph);
        builder.find_uses();
        let mut layers = vec![NodeStatus::default(); graph.nodes.len()];
        let mut scopes = Vec::new();
        for subgraph in graph.graph.subgraphs() {
            let start = builder.steps.len();
            // The CPU starts a subgraph, so nothing of it overlaps with the one before.
            if start > 0 && !subgraph.nodes.is_empty() {
                builder.layer = subgraph.nodes.start;
                builder.push_step(None, Vec::new());
            }
            builder.find_variables(subgraph);
            for task in builder.order(subgraph) {
                layers[task.node] = builder.lower(task, &graph.nodes[task.node]);
            }
            scopes.push(Scope {
                maps: subgraph.tensors.clone(),
                steps: start..builder.steps.len(),
            });
        }
        mark_reused_weights(graph, &mut builder.steps);
        let (stores, store_of) = storage::allocate(&builder.maps, &builder.steps, &scopes);
        for work in builder.steps.iter_mut().flat_map(|step| &mut step.work) {
            if work.operation.permutation == Some(Permutation::HeightToDepth)
                && stores[store_of[work.output.map]].bricks
            {
                work.operation.permutation = Some(Permutation::HeightToBricks);
            }
        }
        Self {
            steps: builder.steps,
            stores,
            store_of,
            layers,
        }
    }
}

/// Marks the weights of neighbouring steps, where those are of two layers with the same tensor.
fn mark_reused_weights(graph: &PlacedGraph<'_>, steps: &mut [Step]) {
    let tensor = |step: &Step| {
        step.work.as_ref()?.weights?;
        let node = &graph.nodes[step.layer];
        node.op.has_weights().then(|| node.inputs[1])
    };
    for index in 1..steps.len() {
        let [one, other] = [&steps[index - 1], &steps[index]];
        if one.layer != other.layer && tensor(one).is_some_and(|it| tensor(other) == Some(it)) {
            let works = steps[index - 1..=index]
                .iter_mut()
                .flat_map(|it| &mut it.work);
            for weights in works.flat_map(|work| &mut work.weights) {
                weights.are_reused = true;
            }
        }
    }
}

impl Builder<'_> {
    /// Appends the steps of `task`, which is one of `node`.
    fn lower(&mut self, task: Task, node: &Node<'_>) -> NodeStatus {
        self.layer = task.node;
        self.status = NodeStatus {
            on_cpu: node.on_cpu,
            ..NodeStatus::default()
        };
        match node.on_cpu {
            Some(_) => self.on_cpu(node),
            None => self.on_npu(node, task.piece),
        }
        self.status
    }

    fn on_npu(&mut self, node: &Node<'_>, piece: Piece) {
        let first = node.outputs.first();
        self.batch = first.map_or(1, |output| self.maps[output.0].tensor.batch);
        match *node.op {
            Op::Resize { .. }
            | Op::Pad { .. }
            | Op::Reshape { .. }
            | Op::Concat { .. }
            | Op::Stack { .. }
            | Op::Split { .. }
            | Op::Unstack { .. }
            | Op::Slice { .. }
            | Op::Transpose { .. }
            | Op::Reverse { .. }
            | Op::Tile { .. }
            | Op::Gather { .. }
            | Op::Scatter { .. } => self.lower_movement(node, piece),
            Op::VariableHandle { .. } => {}
            Op::ReadVariable => self.read_variable(node),
            Op::AssignVariable => self.assign_variable(node),
            _ => self.reading_slices(node, |builder| {
                builder.deeper = builder.deeper_view_for(node);
                if builder.deeper.is_some() {
                    builder.batch = 1;
                }
                builder.lower_compute(node);
                builder.deeper = None;
                if node.clamps && !builder.unfuse_clamp(node) {
                    builder.clamp();
                }
            }),
        }
    }
}
