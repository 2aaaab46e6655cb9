//! The state of a program while its nodes are lowered, one after the other.

use alloc::vec::Vec;

use nn_graph::Op;

use super::{Access, Residence, Step, Summary};
use crate::ethos_u::graph::{Node, Placed};
use crate::ethos_u::shape::Shape;

/// A tensor as the NPU addresses it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tensor {
    /// The last three dimensions.
    pub shape: Shape,
    /// The product of the others.
    pub batch: u64,
    pub element_bytes: u64,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Input,
    Inner,
    Output,
    Constant,
}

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
    pub graph: &'a Placed<'a>,
    pub u85: bool,
    pub maps: Vec<Map>,
    pub steps: Vec<Step>,
    /// The node that is being lowered, its batch, and what is known of it so far.
    pub layer: usize,
    pub batch: u64,
    pub summary: Summary,
}

impl Tensor {
    fn new(tensor: &nn_graph::Tensor) -> Self {
        let mut sizes = tensor.shape.iter().rev().map(|&size| u64::from(size));
        let [depth, width, height] = [(); 3].map(|()| sizes.next().unwrap_or(1));
        Self {
            shape: Shape::new(height, width, depth),
            batch: sizes.product(),
            element_bytes: tensor.element.bytes(),
            role: match tensor.role {
                nn_graph::Role::Input | nn_graph::Role::State => Role::Input,
                nn_graph::Role::Computed => Role::Inner,
                nn_graph::Role::Constant => Role::Constant,
            },
        }
    }

    pub(super) const fn elements(&self) -> u64 {
        self.batch * self.shape.elements()
    }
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
    pub(super) fn new(graph: &'a Placed<'a>) -> Self {
        let mut tensors: Vec<_> = graph.graph.tensors().iter().map(Tensor::new).collect();
        for output in graph.graph.subgraphs().iter().flat_map(|it| &it.outputs) {
            if tensors[output.0].role == Role::Inner {
                tensors[output.0].role = Role::Output;
            }
        }
        let mut maps: Vec<_> = tensors.into_iter().map(Map::new).collect();
        for (index, node) in graph.nodes.iter().enumerate() {
            for input in node.inputs.iter() {
                maps[input.0].readers += 1;
                maps[input.0].last_reader = index;
            }
            if node.on_cpu.is_some() {
                for map in node.inputs.iter().chain(node.outputs.iter()) {
                    maps[map.0].residence = maps[map.0].residence.max(Residence::External);
                }
            }
        }
        Self {
            graph,
            u85: graph.u85,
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
    pub(super) fn sole_reader(&self, map: usize) -> Option<&'a Op> {
        let map = &self.maps[map];
        let is_private = map.readers == 1 && map.residence == Residence::Internal;
        is_private.then(|| &*self.graph.nodes[map.last_reader].op)
    }

    /// The step that has just made all of `access`, if nothing but this node needs the result.
    pub(super) fn maker(&mut self, access: Access) -> Option<&mut Step> {
        self.sole_reader(access.map)?;
        let step = self.steps.last_mut()?;
        let output = step.work?.output;
        (output.map == access.map && output.shape == access.shape).then_some(step)
    }

    pub(super) fn on_cpu(&mut self, node: &Node<'_>) {
        let held = node
            .inputs
            .iter()
            .chain(node.outputs.iter())
            .map(|map| map.0)
            .collect();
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
