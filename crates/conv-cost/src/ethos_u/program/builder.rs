//! The state of a program while its nodes are lowered, one after the other.

use nn_graph::{Element, Op, TensorId};

use super::maps::{FeatureMap, Role, Tensor, Use, Uses};
use super::{Access, NodeStatus, Residence, Step, Work};
use crate::ethos_u::graph::{Node, PlacedGraph};
use crate::ethos_u::operation::{Broadcast, Operation};
use crate::ethos_u::shape::Shape;
use crate::prelude::*;

pub(super) struct Builder<'a> {
    pub graph: &'a PlacedGraph<'a>,
    pub u85: bool,
    pub maps: Vec<FeatureMap>,
    pub uses: Uses,
    pub steps: Vec<Step>,
    /// The node that is being lowered, its batch, and what is known of it so far.
    pub layer: usize,
    pub batch: u64,
    pub status: NodeStatus,
    /// The shape in which it sees all maps of as many elements, if not their own.
    pub deeper: Option<Shape>,
}

impl<'a> Builder<'a> {
    pub(super) fn new(graph: &'a PlacedGraph<'a>) -> Self {
        let tensors = graph.graph.tensors();
        let mut maps = Vec::with_capacity(tensors.len() + graph.nodes.len() / 4 + 8);
        maps.extend(
            tensors
                .iter()
                .map(|tensor| FeatureMap::new(Tensor::new(tensor))),
        );
        for output in graph.graph.subgraphs().iter().flat_map(|it| &it.outputs) {
            let map: &mut FeatureMap = &mut maps[output.0];
            if map.tensor.role == Role::Inner {
                map.tensor.role = Role::Output;
                map.share_with_cpu();
            }
        }
        Self {
            graph,
            u85: graph.u85,
            maps,
            uses: Uses {
                tensors: vec![Use::UNREAD; tensors.len()],
                next_reshape: vec![None; graph.nodes.len()],
            },
            steps: Vec::with_capacity(graph.nodes.len()),
            layer: 0,
            batch: 1,
            status: NodeStatus::default(),
            deeper: None,
        }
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
        self.maps.push(FeatureMap::new(Tensor {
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

    /// The one operator that reads `map`, if there is no other use of it.
    pub(super) fn sole_reader(&self, map: usize) -> Option<&'a Op> {
        let map = &self.maps[map];
        let is_private = map.readers == 1 && map.residence == Residence::Internal;
        is_private.then(|| &*self.graph.nodes[map.last_reader].op)
    }

    /// The step that has just made all of `access`, if nothing but this node needs the result.
    pub(super) fn producer(&mut self, access: Access) -> Option<&mut Step> {
        let FeatureMap {
            parent, is_part, ..
        } = self.maps[access.map];
        // A reshape parts no two steps that see its map alike.
        let made = parent.filter(|_| !is_part).unwrap_or(access.map);
        self.sole_reader(access.map).and(self.sole_reader(made))?;
        let step = self.steps.last_mut()?;
        let output = step.work.as_ref()?.output;
        (output.map == made && output.shape == access.shape).then_some(step)
    }

    /// Appends `work`, once for each sample of the batch.
    pub(super) fn push(&mut self, mut work: Work) {
        let (operation, positions) = work.operation.within_stride_limit();
        if positions > 1 {
            // Only NHWC lets it read a part of its input.
            self.maps[work.input.map].needs_nhwc |=
                operation.input.elements() < work.input.shape.elements();
            (work.input.shape, work.output.shape) = (operation.input, operation.output);
        }
        let sparse = self.u85
            && work
                .weights
                .is_some_and(|weights| weights.are_sparse(&operation));
        let second = work.second_input.filter(|_| operation.is_per_channel());
        work.operation = Operation {
            sparse,
            broadcast: second.map_or(Broadcast::None, |it| {
                Broadcast::of(work.input.shape, it.shape)
            }),
            ..operation
        };
        work.repeats = work
            .repeats
            .saturating_mul(positions)
            .saturating_mul(self.batch);
        self.maps[work.output.map].is_written = true;
        self.push_step(Some(work), Vec::new());
    }

    /// Appends a step of the current node. One without `work` is on the CPU.
    pub(super) fn push_step(&mut self, work: Option<Work>, held: Vec<usize>) {
        let layer = self.layer;
        self.steps.push(Step { layer, work, held });
    }

    /// Changes the work that was appended last.
    pub(super) fn edit_last(&mut self, change: impl FnOnce(&mut Work)) {
        if let Some(work) = self.steps.last_mut().and_then(|step| step.work.as_mut()) {
            change(work);
        }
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
        self.push_step(None, held);
    }
}
