//! Other versions of a graph, for asking "what if?".

use alloc::vec;
use alloc::vec::Vec;

use crate::error::ensure;
use crate::{Builder, Error, Graph, Node, NodeId, Op, Role, Tensor, TensorId};

impl Graph {
    /// This graph with another shape for an input or a constant, and all others inferred again.
    pub fn with_shape(&self, id: TensorId, shape: impl Into<Vec<u32>>) -> Result<Self, Error> {
        let given = self
            .tensors
            .get(id.0)
            .filter(|tensor| tensor.role != Role::Computed);
        let expected = "an input, a constant or state to reshape";
        let mut tensor = given
            .ok_or_else(|| Error::new(expected, format_args!("tensor {}", id.0)))?
            .clone();
        tensor.shape = shape.into();
        self.rebuild(Some((id, &tensor)), |_, _, _| Ok(None))
    }

    /// This graph with `op` in the node `id`, and all shapes inferred again.
    pub fn with_op(&self, id: NodeId, op: Op) -> Result<Self, Error> {
        let count = self.nodes.len();
        ensure(id.0 < count, format_args!("one of {count} nodes"), id.0)?;
        self.rewrite(|_, index, node| {
            if index == id {
                (node.op_name, node.op) = (op.name().into(), op.clone());
            }
            Ok(None)
        })
    }

    /// Copies the graph node by node, and infers all shapes again.
    ///
    /// `visit` sees each node, with its position here and its inputs in the new builder. It may
    /// change the node and return `None` to have it added, or add what it likes itself and return
    /// the tensor that stands for the node's one output. Returning an input drops the node.
    ///
    /// ```
    /// use nn_graph::{Builder, Element, Op, Tensor, Unary, Window};
    ///
    /// let mut builder = Builder::new();
    /// let image = builder.tensor(Tensor::input("image", [1, 8, 8, 3], Element::Int8))?;
    /// let stem = builder.conv("stem", image, 16, Window::same(3))?;
    /// builder.add("relu", Op::Unary(Unary::Clamp), &[stem])?;
    ///
    /// let fused = builder.finish()?.rewrite(|_, _, node| {
    ///     if node.name == "stem" {
    ///         node.activation = Some(nn_graph::Activation::Clamp);
    ///     }
    ///     Ok((node.name == "relu").then(|| node.inputs[0]))
    /// })?;
    /// assert_eq!(fused.nodes().len(), 1);
    /// # Ok::<(), nn_graph::Error>(())
    /// ```
    pub fn rewrite(
        &self,
        visit: impl FnMut(&mut Builder, NodeId, &mut Node) -> Result<Option<TensorId>, Error>,
    ) -> Result<Self, Error> {
        self.rebuild(None, visit)
    }

    fn rebuild(
        &self,
        changed: Option<(TensorId, &Tensor)>,
        mut visit: impl FnMut(&mut Builder, NodeId, &mut Node) -> Result<Option<TensorId>, Error>,
    ) -> Result<Self, Error> {
        let mut copy = Replica {
            source: self,
            changed,
            builder: Builder::of(self.dialect),
            ids: vec![None; self.tensors.len()],
        };
        for (number, subgraph) in self.subgraphs.iter().enumerate() {
            if number > 0 {
                copy.builder.next_subgraph(subgraph.name.clone());
            }
            let is_input = |&id: &TensorId| self[id].role == Role::Input;
            for input in subgraph.tensors.clone().map(TensorId).filter(is_input) {
                copy.tensor(input)?;
            }
            for id in subgraph.nodes.clone().map(NodeId) {
                let mut node = self[id].clone();
                for operand in node.inputs.iter_mut().chain(&mut node.parameters) {
                    *operand = copy.tensor(*operand)?;
                }
                node.outputs.clear();
                match (
                    visit(&mut copy.builder, id, &mut node)?,
                    &self[id].outputs[..],
                ) {
                    (Some(made), [output]) => copy.ids[output.0] = Some(made),
                    (Some(_), outputs) => {
                        let error = Error::new("a node with 1 output to replace", outputs.len());
                        return Err(error.in_node(id.0, &node.op_name, &node.name));
                    }
                    (None, _) => copy.node(&self[id], node)?,
                }
            }
            for &output in &subgraph.outputs {
                let output = copy.tensor(output)?;
                copy.builder.output(output)?;
            }
        }
        match self.is_fragment {
            true => copy.builder.finish_fragment(),
            false => copy.builder.finish(),
        }
    }
}

struct Replica<'a> {
    source: &'a Graph,
    changed: Option<(TensorId, &'a Tensor)>,
    builder: Builder,
    /// What each tensor of the source has become.
    ids: Vec<Option<TensorId>>,
}

impl Replica<'_> {
    /// The copy of `id`, which is made now if there is none.
    fn tensor(&mut self, id: TensorId) -> Result<TensorId, Error> {
        if let Some(copied) = self.ids[id.0] {
            return Ok(copied);
        }
        let changed = self.changed.filter(|changed| changed.0 == id);
        let tensor = changed.map_or(&self.source[id], |changed| changed.1);
        Ok(*self.ids[id.0].insert(self.builder.tensor(tensor.clone())?))
    }

    /// Adds `node` for `old`. If it is the same kind of operator, its outputs keep all but their
    /// shapes.
    fn node(&mut self, old: &Node, mut node: Node) -> Result<(), Error> {
        if matches!(node.op, Op::ReadVariable | Op::Call { .. } | Op::Opaque(_)) {
            let outputs = old.outputs.iter().map(|&output| self.tensor(output));
            node.outputs = outputs.collect::<Result<_, _>>()?;
        }
        let keeps_types =
            node.op == old.op || (node.op_name == old.op_name && node.op.window().is_some());
        let id = self.builder.push(node)?;
        let (count, made) = (old.outputs.len(), &self.builder[id]);
        ensure(
            made.outputs.len() == count,
            format_args!("{count} outputs"),
            made.outputs.len(),
        )
        .map_err(|error| error.in_node(id.0, &made.op_name, &made.name))?;
        for (position, &output) in old.outputs.iter().enumerate() {
            let new = self.builder[id].outputs[position];
            self.ids[output.0] = Some(new);
            if keeps_types {
                self.builder.describe_as(new, &self.source[output]);
            }
        }
        Ok(())
    }
}
