//! Resource variables, which U85 keeps among the feature maps.

use nn_graph::{Op, Subgraph, TensorId};

use super::Access;
use super::builder::Builder;
use super::maps::{Role, Tensor};
use crate::ethos_u::graph::Node;
use crate::ethos_u::shape::Shape;
use crate::prelude::*;

impl Builder<'_> {
    /// Lets one map stand for all handles of each variable in `subgraph`.
    pub(super) fn find_variables(&mut self, subgraph: &Subgraph) {
        let nodes = self.graph.nodes[subgraph.nodes.clone()].iter();
        let handles = nodes.filter_map(|node| match (&*node.op, &node.outputs[..]) {
            (Op::VariableHandle { name }, [handle]) => Some((name, handle.0)),
            _ => None,
        });
        let mut handles: Vec<_> = handles.collect();
        handles.sort_unstable();
        for same in handles.chunk_by(|one, other| one.0 == other.0) {
            let variable = self.new_variable();
            for &(_, handle) in same {
                self.uses.tensors[handle].variable = Some(variable);
            }
        }
    }

    pub(super) fn read_variable(&mut self, node: &Node<'_>) {
        let value = self.whole(node.outputs[0].0);
        let variable = self.variable(node.inputs[0], value);
        self.copy_as(value.map, variable, value);
    }

    pub(super) fn assign_variable(&mut self, node: &Node<'_>) {
        let value = self.whole(node.inputs[1].0);
        let variable = self.variable(node.inputs[0], value);
        self.copy_all(value, variable);
    }

    /// The variable of `handle`, which holds something like `value`.
    fn variable(&mut self, handle: TensorId, value: Access) -> Access {
        let known = self.uses.tensors[handle.0].variable;
        let map = known.unwrap_or_else(|| self.new_variable());
        self.uses.tensors[handle.0].variable = Some(map);
        let value = self.maps[value.map].tensor;
        if value.elements() >= self.maps[map].tensor.elements() {
            self.maps[map].tensor = Tensor {
                role: Role::State,
                ..value
            };
        }
        self.whole(map)
    }

    fn new_variable(&mut self) -> usize {
        self.new_map(Shape::ONE.with_depth(0), 1, Role::State).map
    }
}
