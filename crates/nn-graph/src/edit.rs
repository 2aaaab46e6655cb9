//! Other versions of a graph, for asking "what if?".

use crate::error::ensure;
use crate::prelude::*;
use crate::tensor::check_limits;
use crate::{Builder, Error, Graph, Node, NodeId, Op, Role, Tensor, TensorId, propagate};

impl Graph {
    /// This graph with another shape for an input or a constant. To give a layer more channels,
    /// change the shape of its weights. The rest follows, as in [`rewrite`](Self::rewrite).
    pub fn with_shape(&self, id: TensorId, shape: impl Into<Vec<u32>>) -> Result<Self, Error> {
        let is_given = self
            .tensors
            .get(id.0)
            .is_some_and(|tensor| tensor.role != Role::Computed);
        ensure(
            is_given,
            "an input, a constant or state to reshape",
            format_args!("tensor {}", id.0),
        )?;
        self.rebuild(Some((id, &shape.into())), |_, _, _| Ok(None))
    }

    /// This graph with `op` in the node `id`. The rest follows, as in [`rewrite`](Self::rewrite).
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
    /// Weights and biases follow their layer's kernel and channels. Slices of whole axes, resizes
    /// and transposed convolutions follow their input's size. A setting that cannot follow, such
    /// as the shape of a reshape, is an error that names the node.
    ///
    /// Tensors keep their ids, unless tensors are added to an earlier subgraph. Nodes keep their
    /// order.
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
        mut visit: impl FnMut(&mut Builder, NodeId, &mut Node) -> Result<Option<TensorId>, Error>,
    ) -> Result<Self, Error> {
        self.rewrite_any(|builder, id, node| Ok(visit(builder, id, node)?.map(|made| vec![made])))
    }

    /// As [`rewrite`](Self::rewrite), for nodes with any number of outputs: to replace a node,
    /// `visit` returns one tensor for each.
    pub fn rewrite_any(
        &self,
        visit: impl FnMut(&mut Builder, NodeId, &mut Node) -> Result<Option<Vec<TensorId>>, Error>,
    ) -> Result<Self, Error> {
        self.rebuild(None, visit)
    }

    /// This graph with what `change` makes of each tensor: another type, quantisation or name, or
    /// other dynamic axes. Nothing follows from that, so a shape or a role may not change.
    pub fn with_tensors(
        &self,
        mut change: impl FnMut(TensorId, &mut Tensor),
    ) -> Result<Self, Error> {
        let mut graph = self.clone();
        for (id, (new, old)) in graph.tensors.iter_mut().zip(&self.tensors).enumerate() {
            change(TensorId(id), new);
            ensure(
                new.shape == old.shape && new.role == old.role,
                "tensors that keep their shapes and roles",
                format_args!("a change to tensor {id}"),
            )?;
        }
        Ok(graph)
    }

    fn rebuild(
        &self,
        changed: Option<(TensorId, &[u32])>,
        mut visit: impl FnMut(&mut Builder, NodeId, &mut Node) -> Result<Option<Vec<TensorId>>, Error>,
    ) -> Result<Self, Error> {
        let mut copy = Replica {
            source: self,
            builder: Builder::of(self.dialect),
            ids: Vec::with_capacity(self.tensors.len()),
        };
        for (number, subgraph) in self.subgraphs.iter().enumerate() {
            if number > 0 {
                copy.builder.next_subgraph(subgraph.name.clone());
            }
            for id in subgraph.tensors.clone().map(TensorId) {
                let mut tensor = self[id].clone();
                if let Some((_, shape)) = changed.filter(|changed| changed.0 == id) {
                    tensor.shape = shape.into();
                }
                copy.ids.push(copy.builder.tensor(tensor)?);
            }
            for id in subgraph.nodes.clone().map(NodeId) {
                let mut node = self[id].clone();
                for operand in node.inputs.iter_mut().chain(&mut node.parameters) {
                    *operand = copy.ids[operand.0];
                }
                node.outputs.clear();
                match (
                    visit(&mut copy.builder, id, &mut node)?,
                    &self[id].outputs[..],
                ) {
                    (Some(made), outputs) if made.len() == outputs.len() => {
                        for (output, made) in outputs.iter().zip(made) {
                            copy.ids[output.0] = made;
                        }
                    }
                    (Some(made), outputs) => {
                        let (count, plural) = (made.len(), if made.len() == 1 { "" } else { "s" });
                        let expected =
                            format_args!("a node with {count} output{plural} to replace");
                        let error = Error::new(expected, outputs.len());
                        return Err(copy.builder.place(error, &node));
                    }
                    (None, _) => {
                        let fitted = copy.fit(&self[id], &mut node, changed.map(|it| it.0));
                        fitted.map_err(|error| copy.builder.place(error, &node))?;
                        copy.builder.push(node)?;
                    }
                }
            }
            for output in &subgraph.outputs {
                copy.builder.output(copy.ids[output.0])?;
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
    builder: Builder,
    /// What each tensor of the source has become.
    ids: Vec<TensorId>,
}

impl Replica<'_> {
    /// Readies `node` to stand for `old`. The tensor that is `pinned` has the shape that it must.
    fn fit(&mut self, old: &Node, node: &mut Node, pinned: Option<TensorId>) -> Result<(), Error> {
        for operand in node.operands() {
            self.builder.get(operand)?;
        }
        if let Some((&before, &now)) = old.inputs.first().zip(node.inputs.first()) {
            let (before, now) = (&self.source[before].shape, self.builder[now].shape.clone());
            if node.op == old.op {
                propagate::settings(&mut node.op, before, &now)?;
            }
            let depths = [before, &now].map(|shape| shape.last().copied().unwrap_or(1));
            self.fit_constants(old, node, depths, pinned)?;
        }
        self.fit_outputs(old, node)
    }

    /// Only the constants that `old` had follow: others were chosen for `node`.
    fn fit_constants(
        &mut self,
        old: &Node,
        node: &mut Node,
        [before, now]: [u32; 2],
        pinned: Option<TensorId>,
    ) -> Result<(), Error> {
        for position in 1..node.inputs.len().min(old.inputs.len()) {
            let (original, id) = (old.inputs[position], node.inputs[position]);
            if id != self.ids[original.0]
                || Some(original) == pinned
                || self.builder[id].role != Role::Constant
            {
                continue;
            }
            let mut shape = self.source[original].shape.clone();
            match (position, &mut shape[..]) {
                (1, weights) if node.op.has_weights() => {
                    propagate::weights(&node.op, weights, before, now)
                }
                (_, [biases @ (2..)]) if node.op.has_weights() => {
                    let weights = &self.builder[node.inputs[1]].shape;
                    *biases = propagate::channels(&node.op, weights).unwrap_or(*biases);
                }
                (_, [.., depth @ (2..)])
                    if matches!(node.op, Op::Binary(_)) && *depth == before =>
                {
                    *depth = now
                }
                _ => {}
            }
            if shape == self.builder[id].shape {
                continue;
            }
            check_limits(&shape)?;
            if self.builder.is_read(id) {
                node.inputs[position] = self.builder.tensor(self.builder[id].clone())?;
            }
            self.builder.tensor_mut(node.inputs[position]).shape = shape;
        }
        Ok(())
    }

    /// Has `node` write the outputs of `old`. They keep their types unless its operator's kind or
    /// its inputs' types changed.
    fn fit_outputs(&mut self, old: &Node, node: &mut Node) -> Result<(), Error> {
        let outputs = Vec::from_iter(old.outputs.iter().map(|output| self.ids[output.0]));
        let pairs = || {
            old.inputs
                .iter()
                .zip(&node.inputs)
                .map(|(&before, &now)| (&self.source[before], &self.builder[now]))
        };
        let is_alike = pairs().all(|(before, now)| before.shape == now.shape);
        let keeps_kind = node.op == old.op
            || node.op.name() == old.op.name() && !matches!(node.op, Op::Rescale(_) | Op::Cast(_));
        let keeps_types = keeps_kind && pairs().all(|(before, now)| before.element == now.element);
        let made = match (&node.op, &node.inputs[..], &old.outputs[..]) {
            (op, ..)
                if is_alike
                    && keeps_types
                    && *op == old.op
                    && node.inputs.len() == old.inputs.len() =>
            {
                Vec::new()
            }
            // One that kept the shape of its only input, as a change of type does, goes on doing so.
            (Op::Opaque(_), &[input], &[output])
                if old
                    .inputs
                    .first()
                    .is_some_and(|&it| self.source[it].shape == self.source[output].shape) =>
            {
                let shape = self.builder[input].shape.clone();
                vec![Tensor {
                    shape,
                    ..self.source[output].clone()
                }]
            }
            (Op::Opaque(_) | Op::Call { .. } | Op::ReadVariable, ..) => {
                ensure(
                    is_alike,
                    "the inputs that its outputs were declared for",
                    "other shapes",
                )?;
                Vec::new()
            }
            _ => {
                let made = self.builder.check(node)?;
                ensure(
                    made.len() == outputs.len(),
                    format_args!("{} outputs", outputs.len()),
                    made.len(),
                )?;
                made
            }
        };
        for (made, &id) in made.into_iter().zip(&outputs) {
            let tensor = self.builder.tensor_mut(id);
            tensor.shape = made.shape;
            if !keeps_types {
                (tensor.element, tensor.quantization) = (made.element, made.quantization);
            }
        }
        node.outputs = outputs;
        Ok(())
    }
}
