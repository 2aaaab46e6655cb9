//! The state of a program while its nodes are lowered, one after the other.

use alloc::vec::Vec;

use super::{Access, Residence, Step, Summary, Work};
use crate::ethos_u::graph::{Graph, Node, Op, Role, Tensor};
use crate::ethos_u::operation::{Kind, Operation};
use crate::ethos_u::shape::{Shape, Window};

/// A tensor of the graph, under the same index, or one between two steps of a node.
#[derive(Clone, Copy, Debug)]
pub(super) struct Map {
    pub tensor: Tensor,
    pub residence: Residence,
    /// Whether it has to be NHWC.
    pub linear: bool,
    /// The map whose memory it is a part or a view of.
    pub home: Option<usize>,
    /// How often nodes read it.
    readers: usize,
    /// The last of those nodes.
    last_reader: usize,
    /// Whether steps of the NPU write it.
    pub is_written: bool,
}

pub(super) struct Builder<'a> {
    graph: &'a Graph,
    pub u85: bool,
    pub maps: Vec<Map>,
    pub steps: Vec<Step>,
    /// The node that is being lowered, its batch, and what is known of it so far.
    pub layer: usize,
    pub batch: u64,
    pub summary: Summary,
}

impl Map {
    fn new(tensor: Tensor) -> Self {
        let residence = match tensor.role {
            Role::Inner => Residence::Internal,
            Role::Input | Role::Output => Residence::External,
            Role::Constant => Residence::Constant,
        };
        Self {
            tensor,
            residence,
            linear: false,
            home: None,
            readers: 0,
            last_reader: 0,
            is_written: false,
        }
    }
}

impl<'a> Builder<'a> {
    pub(super) fn new(graph: &'a Graph, u85: bool) -> Self {
        let mut maps: Vec<_> = graph.tensors.iter().copied().map(Map::new).collect();
        for (index, node) in graph.nodes.iter().enumerate() {
            for &input in &node.inputs {
                maps[input].readers += 1;
                maps[input].last_reader = index;
            }
            if node.obstacles[usize::from(u85)].is_some() {
                for &map in node.inputs.iter().chain(&node.outputs) {
                    maps[map].residence = maps[map].residence.max(Residence::External);
                }
            }
        }
        Self {
            graph,
            u85,
            maps,
            steps: Vec::new(),
            layer: 0,
            batch: 1,
            summary: Summary::default(),
        }
    }

    pub(super) fn whole(&self, map: usize) -> Access {
        let Tensor {
            shape,
            element_bytes,
            ..
        } = self.maps[map].tensor;
        Access {
            map,
            shape,
            element_bytes,
        }
    }

    /// A new map between two steps, or a new constant.
    pub(super) fn new_map(&mut self, shape: Shape, element_bytes: u64, role: Role) -> Access {
        let batch = if role == Role::Constant {
            1
        } else {
            self.batch
        };
        self.maps.push(Map::new(Tensor {
            shape,
            batch,
            element_bytes,
            role,
        }));
        self.whole(self.maps.len() - 1)
    }

    /// `access` seen as `shape`, which only NHWC allows.
    pub(super) fn view(&mut self, access: Access, shape: Shape) -> Access {
        self.maps[access.map].linear |= shape != access.shape;
        access.seen_as(shape)
    }

    /// The one operator that reads `map`, if there is no other use of it.
    pub(super) fn sole_reader(&self, map: usize) -> Option<Op> {
        let map = &self.maps[map];
        let is_private = map.readers == 1 && map.residence == Residence::Internal;
        is_private.then(|| self.graph.nodes[map.last_reader].op)
    }

    /// The step that has just made all of `access`, if nothing but this node needs the result.
    pub(super) fn maker(&mut self, access: Access) -> Option<&mut Step> {
        self.sole_reader(access.map)?;
        let step = self.steps.last_mut()?;
        let output = step.work?.output;
        (output.map == access.map && output.shape == access.shape).then_some(step)
    }

    /// Appends `work`, once for each sample of the batch.
    pub(super) fn push(&mut self, mut work: Work) {
        let (operation, positions) = work.operation.within_stride_limit();
        if positions > 1 {
            work.input = self.view(work.input, operation.input);
            work.output.shape = operation.output;
        }
        let sparse = self.u85
            && work
                .weights
                .is_some_and(|weights| weights.are_sparse(&operation));
        work.operation = Operation {
            sparse,
            ..operation
        };
        work.repeats = work
            .repeats
            .saturating_mul(positions)
            .saturating_mul(self.batch);
        self.maps[work.output.map].is_written = true;
        self.steps.push(Step {
            layer: self.layer,
            work: Some(work),
            held: Vec::new(),
        });
    }

    /// Changes the work that was appended last.
    pub(super) fn amend(&mut self, change: impl FnOnce(&mut Work)) {
        if let Some(work) = self.steps.last_mut().and_then(|step| step.work.as_mut()) {
            change(work);
        }
    }

    pub(super) fn on_cpu(&mut self, node: &Node) {
        let held = node.inputs.iter().chain(&node.outputs).copied().collect();
        self.steps.push(Step {
            layer: self.layer,
            work: None,
            held,
        });
    }

    pub(super) fn doubt(&mut self, applies: bool, why: &'static str) {
        self.summary.unvalidated = self.summary.unvalidated.or(applies.then_some(why));
    }
}

/// A pool of one point, which moves each element once.
pub(super) fn copy(input: Access, output: Access) -> Work {
    let operation = Operation::new(Kind::Copy, input.shape, output.shape, Window::POINT);
    Work::new(operation, input, output)
}
