//! A graph as the operations that Vela makes of it, and the storage that they use.
//!
//! It depends only on whether the NPU is a U85, so one program serves every setup.

mod arithmetic;
mod builder;
mod computing;
mod lstm;
mod movement;
mod order;
mod output_unit;
mod padding;
mod products;
mod reducing;
mod resizing;
mod shallow;
mod slicing;
mod softmax;
mod storage;
mod transposing;
mod uses;
mod variables;
mod windows;
mod work;

use alloc::vec;
use alloc::vec::Vec;

use nn_graph::Op;

use builder::Builder;
use order::{Piece, Task};
use storage::Scope;
pub(super) use work::{Access, Work};

use super::graph::{Node, Placed};
use super::operation::Turn;

#[derive(Clone, Debug)]
pub(super) struct Program {
    pub steps: Vec<Step>,
    pub stores: Vec<Store>,
    /// For each map that an [`Access`] names, the index of its store.
    pub store_of: Vec<usize>,
    /// One for each node of the graph.
    pub layers: Vec<Summary>,
}

/// What is known of a node whatever the setup.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Summary {
    pub on_cpu: Option<&'static str>,
    pub unvalidated: Option<&'static str>,
    pub has_no_model: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Step {
    /// The node whose cycles these are.
    pub layer: usize,
    /// `None` on the CPU.
    pub work: Option<Work>,
    /// The maps that it needs besides those of `work`.
    held: Vec<usize>,
}

/// The memory of one or more feature maps, such as a concatenation and its parts.
#[derive(Clone, Copy, Debug)]
pub(super) struct Store {
    pub bytes: u64,
    pub bricks: bool,
    pub residence: Residence,
    /// It takes memory from this step on, and up to but not including `until`.
    pub from: usize,
    pub until: usize,
    /// The store that it overwrites as it is made.
    pub replaces: Option<usize>,
    /// How many steps of the NPU write it, and how many steps of any kind read it.
    pub writers: usize,
    pub readers: usize,
    /// Whether the network returns it.
    pub is_result: bool,
    /// Whether Vela keeps it out of a dedicated cache.
    pub is_uncached: bool,
}

/// Ordered by precedence, for maps that share a store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Residence {
    /// Only the NPU uses it.
    Internal,
    /// The CPU reads or writes it.
    External,
    Constant,
}

impl Program {
    pub(super) fn new(graph: &Placed<'_>) -> Self {
        let mut builder = Builder::new(graph);
        let mut layers = vec![Summary::default(); graph.nodes.len()];
        let mut scopes = Vec::new();
        for subgraph in graph.graph.subgraphs() {
            let start = builder.steps.len();
            // The CPU starts a subgraph, so nothing of it overlaps with the one before.
            if start > 0 && !subgraph.nodes.is_empty() {
                builder.steps.push(Step {
                    layer: subgraph.nodes.start,
                    work: None,
                    held: Vec::new(),
                });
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
            if work.operation.turned == Some(Turn::Down) && stores[store_of[work.output.map]].bricks
            {
                work.operation.turned = Some(Turn::DownIntoBricks);
            }
        }
        Self {
            steps: builder.steps,
            stores,
            store_of,
            layers,
        }
    }

    /// The constant operands, which are not weights.
    pub(super) fn constant_bytes(&self) -> u64 {
        let constants = self
            .stores
            .iter()
            .filter(|store| store.residence == Residence::Constant);
        constants
            .map(|store| store.bytes)
            .fold(0, u64::saturating_add)
    }

    pub(super) fn store(&self, access: Access) -> &Store {
        &self.stores[self.store_of[access.map]]
    }
}

/// Marks the weights of neighbouring steps, where those are of two layers with the same tensor.
fn mark_reused_weights(graph: &Placed<'_>, steps: &mut [Step]) {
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

impl Step {
    /// The maps that it reads. On the CPU, those that it writes as well.
    pub(super) fn inputs(&self) -> impl Iterator<Item = usize> {
        let accesses = self.work.iter().flat_map(Work::inputs);
        accesses
            .map(|access| access.map)
            .chain(self.held.iter().copied())
    }
}

impl Builder<'_> {
    /// Appends the steps of `task`, which is one of `node`.
    fn lower(&mut self, task: Task, node: &Node<'_>) -> Summary {
        self.layer = task.node;
        self.summary = Summary {
            on_cpu: node.on_cpu,
            ..Summary::default()
        };
        match node.on_cpu {
            Some(_) => self.on_cpu(node),
            None => self.on_npu(node, task.piece),
        }
        self.summary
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
            | Op::Scatter { .. } => self.moving(node, piece),
            Op::VariableHandle { .. } => {}
            Op::ReadVariable => self.read_variable(node),
            Op::AssignVariable => self.assign_variable(node),
            _ => self.reading_slices(node, |builder| {
                builder.deeper = builder.deeper_view_for(node);
                if builder.deeper.is_some() {
                    builder.batch = 1;
                }
                builder.computing(node);
                builder.deeper = None;
                if node.clamps && !builder.clamp_apart(node) {
                    builder.clamp();
                }
            }),
        }
    }
}
