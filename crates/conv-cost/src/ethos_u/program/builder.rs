//! The state of a program while its nodes are lowered, one after the other.

use alloc::vec::Vec;

use nn_graph::{Element, Op, TensorId};

use super::uses::Uses;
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
    /// How many dimensions there are, once outer ones of 1 have made up at least four.
    pub rank: u8,
    pub element_bytes: u64,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Input,
    Inner,
    Output,
    /// It keeps its values from one run to the next.
    State,
    Constant,
}

/// A tensor of the graph, under the same index, or one between two steps of a node.
#[derive(Clone, Copy, Debug)]
pub(super) struct Map {
    pub tensor: Tensor,
    pub residence: Residence,
    /// Whether it has to be NHWC.
    pub linear: bool,
    /// Whether Vela keeps it out of a dedicated cache.
    pub is_uncached: bool,
    /// The map whose memory it is a part or a view of.
    pub home: Option<usize>,
    /// Whether it is only a part of its home.
    pub is_part: bool,
    /// The map that its readers take instead.
    pub moved_to: Option<usize>,
    /// How often nodes read it.
    pub readers: usize,
    /// One of those nodes.
    pub last_reader: usize,
    /// Whether steps of the NPU write it.
    pub is_written: bool,
}

pub(super) struct Builder<'a> {
    pub graph: &'a Placed<'a>,
    pub u85: bool,
    pub maps: Vec<Map>,
    pub uses: Uses,
    pub steps: Vec<Step>,
    /// The node that is being lowered, its batch, and what is known of it so far.
    pub layer: usize,
    pub batch: u64,
    pub summary: Summary,
    /// The shape in which it sees all maps of as many elements, if not their own.
    pub deeper: Option<Shape>,
}

impl Tensor {
    fn new(tensor: &nn_graph::Tensor) -> Self {
        let (shape, batch) = fold(tensor.shape.iter().map(|&size| size.into()));
        Self {
            shape,
            batch,
            rank: tensor.shape.len().max(4) as u8,
            element_bytes: tensor.element.bytes(),
            role: match tensor.role {
                nn_graph::Role::Input => Role::Input,
                nn_graph::Role::State => Role::State,
                nn_graph::Role::Computed => Role::Inner,
                nn_graph::Role::Constant => Role::Constant,
            },
        }
    }

    /// What two tensors share if one can stand for the other.
    pub(super) const fn form(&self) -> (Shape, u8) {
        (self.shape, self.rank)
    }

    pub(super) const fn elements(&self) -> u64 {
        self.batch * self.shape.elements()
    }
}

/// The last three of `sizes`, and the product of the others.
pub(super) fn fold(sizes: impl DoubleEndedIterator<Item = u64>) -> (Shape, u64) {
    let mut sizes = sizes.rev();
    let [depth, width, height] = [(); 3].map(|()| sizes.next().unwrap_or(1));
    (Shape::new(height, width, depth), sizes.product())
}

impl Map {
    pub(super) fn new(tensor: Tensor) -> Self {
        let residence = match tensor.role {
            Role::Inner => Residence::Internal,
            Role::Input | Role::Output | Role::State => Residence::External,
            Role::Constant => Residence::Constant,
        };
        Self {
            tensor,
            residence,
            linear: false,
            is_uncached: false,
            home: None,
            is_part: false,
            moved_to: None,
            readers: 0,
            last_reader: 0,
            is_written: false,
        }
    }

    pub(super) fn share_with_cpu(&mut self) {
        self.residence = self.residence.max(Residence::External);
    }
}

impl<'a> Builder<'a> {
    pub(super) fn new(graph: &'a Placed<'a>) -> Self {
        let tensors = graph.graph.tensors();
        let mut maps = Vec::with_capacity(tensors.len() + graph.nodes.len() / 4 + 8);
        maps.extend(tensors.iter().map(|tensor| Map::new(Tensor::new(tensor))));
        for output in graph.graph.subgraphs().iter().flat_map(|it| &it.outputs) {
            let map: &mut Map = &mut maps[output.0];
            if map.tensor.role == Role::Inner {
                map.tensor.role = Role::Output;
                map.share_with_cpu();
            }
        }
        let mut builder = Self {
            graph,
            u85: graph.u85,
            maps,
            uses: Uses::new(tensors.len(), graph.nodes.len()),
            steps: Vec::with_capacity(graph.nodes.len()),
            layer: 0,
            batch: 1,
            summary: Summary::default(),
            deeper: None,
        };
        builder.find_uses();
        builder
    }

    /// All of `map`, where it is now.
    pub(super) fn whole(&self, map: usize) -> Access {
        let map = self.maps[map].moved_to.unwrap_or(map);
        let tensor = &self.maps[map].tensor;
        let deeper = self
            .deeper
            .filter(|view| view.elements() == tensor.elements());
        Access {
            map,
            shape: deeper.unwrap_or(tensor.shape),
            element_bytes: tensor.element_bytes,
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
            rank: 4,
            element_bytes,
            role,
        }));
        Access {
            map: self.maps.len() - 1,
            shape,
            element_bytes,
        }
    }

    /// `access` seen as `shape`. A part of it needs NHWC, and so do views that disagree.
    pub(super) fn view(&mut self, access: Access, shape: Shape) -> Access {
        self.maps[access.map].linear |= shape.elements() < access.shape.elements();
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
        let Map { home, is_part, .. } = self.maps[access.map];
        // A reshape parts no two steps that see its map alike.
        let made = home.filter(|_| !is_part).unwrap_or(access.map);
        self.sole_reader(access.map).and(self.sole_reader(made))?;
        let step = self.steps.last_mut()?;
        let output = step.work.as_ref()?.output;
        (output.map == made && output.shape == access.shape).then_some(step)
    }

    pub(super) fn on_cpu(&mut self, node: &Node<'_>) {
        // The runtime finds memory for its own kernels' state and variables, outside Vela's plan.
        let is_planned = |&&id: &&TensorId| {
            let tensor = &self.graph.graph[id];
            tensor.role != nn_graph::Role::State && tensor.element != Element::Resource
        };
        let tensors = node
            .inputs
            .iter()
            .chain(node.outputs.iter())
            .filter(is_planned);
        let held: Vec<_> = tensors.map(|tensor| self.whole(tensor.0).map).collect();
        for &map in &held {
            self.maps[map].share_with_cpu();
        }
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
