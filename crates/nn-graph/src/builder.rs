//! Makes a graph node by node, and checks each.

use core::ops::Index;

use plain_text::excerpt;

use crate::error::{Dims, ensure};
use crate::prelude::*;
use crate::tensor::{check_limits, elements};
use crate::{
    Dialect, Element, Error, Graph, Node, NodeId, Op, Quantization, Role, Subgraph, Tensor,
    TensorId, infer,
};

const MAX_NODES: usize = 100_000;
const MAX_OPERANDS: usize = 500_000;

/// A graph in the making. A call that fails leaves it as it was. Index it by a [`TensorId`] or a
/// [`NodeId`] that it returned.
#[derive(Clone, Debug)]
pub struct Builder {
    graph: Graph,
    /// Which nodes make and first read each tensor.
    uses: Vec<Use>,
    /// How many inputs and outputs the nodes have.
    operands: usize,
}

#[derive(Clone, Copy, Debug, Default)]
struct Use {
    first_reader: Option<usize>,
    producer: Option<usize>,
}

impl Default for Builder {
    fn default() -> Self {
        Self::new()
    }
}

impl Builder {
    /// An empty graph of the default dialect.
    pub fn new() -> Self {
        Self::of(Dialect::default())
    }

    /// An empty graph of `dialect`.
    pub fn of(dialect: Dialect) -> Self {
        Self {
            graph: Graph {
                tensors: Vec::new(),
                nodes: Vec::new(),
                subgraphs: vec![Subgraph::default()],
                is_fragment: false,
                dialect,
            },
            uses: Vec::new(),
            operands: 0,
        }
    }

    /// Adds an input, a constant or state, or declares the output of a node to come.
    pub fn tensor(&mut self, tensor: Tensor) -> Result<TensorId, Error> {
        check_limits(&tensor.shape)?;
        Ok(self.keep(tensor))
    }

    /// Adds a node and returns its first output, whose shape is inferred.
    pub fn add(
        &mut self,
        name: impl Into<String>,
        op: Op,
        inputs: &[TensorId],
    ) -> Result<TensorId, Error> {
        let node = Node::new(name, op, inputs);
        if matches!(
            node.op,
            Op::AssignVariable | Op::Call { .. } | Op::Opaque(_)
        ) {
            let error = Error::new("an operator whose output can be inferred", "one for `push`");
            return Err(self.place(error, &node));
        }
        let id = self.push(node)?;
        Ok(self[id].outputs[0])
    }

    /// Adds a node with any number of outputs, or with an activation.
    pub fn push(&mut self, mut node: Node) -> Result<NodeId, Error> {
        let made = self
            .check(&node)
            .map_err(|error| self.place(error, &node))?;
        node.outputs
            .extend(made.into_iter().map(|tensor| self.keep(tensor)));
        let index = self.graph.nodes.len();
        for input in node.operands() {
            self.uses[input.0].first_reader.get_or_insert(index);
        }
        for output in &node.outputs {
            self.uses[output.0].producer = Some(index);
        }
        self.operands += node.operands().count() + node.outputs.len();
        self.graph.nodes.push(node);
        self.current().nodes.end += 1;
        Ok(NodeId(index))
    }

    /// Gives `tensor` another type and quantisation than it was declared or inferred to have.
    pub fn retype(
        &mut self,
        tensor: TensorId,
        element: Element,
        quantization: Option<Quantization>,
    ) -> Result<(), Error> {
        self.get(tensor)?;
        let tensor = self.tensor_mut(tensor);
        (tensor.element, tensor.quantization) = (element, quantization);
        Ok(())
    }

    /// Has the subgraph return `tensor`. Without any such call, the main one returns what no node
    /// reads.
    pub fn output(&mut self, tensor: TensorId) -> Result<(), Error> {
        self.get(tensor)?;
        self.current().outputs.push(tensor);
        Ok(())
    }

    /// Ends the subgraph so far, and starts one that control flow can call.
    pub fn next_subgraph(&mut self, name: impl Into<String>) {
        let (nodes, tensors) = (self.graph.nodes.len(), self.graph.tensors.len());
        self.graph.subgraphs.push(Subgraph {
            name: name.into(),
            nodes: nodes..nodes,
            tensors: tensors..tensors,
            outputs: Vec::new(),
        });
    }

    /// The graph, if a node makes each declared tensor that one reads.
    pub fn finish(mut self) -> Result<Graph, Error> {
        for (tensor, used) in self.graph.tensors.iter().zip(&self.uses) {
            if let (Role::Computed, None, Some(index)) =
                (tensor.role, used.producer, used.first_reader)
            {
                let node = &self.graph.nodes[index];
                let found = format_args!("{}, which none does", excerpt(&tensor.name));
                let error = Error::new("an input that an operator makes", found);
                return Err(error.in_node(index, &node.op_name, &node.name));
            }
        }
        let is_last = |used: Use| used.producer.is_some() && used.first_reader.is_none();
        if let [main, ..] = &mut self.graph.subgraphs[..]
            && main.outputs.is_empty()
        {
            let unread = main.tensors.clone().filter(|&id| is_last(self.uses[id]));
            main.outputs = unread.map(TensorId).collect();
        }
        self.check_calls()
    }

    /// The graph as a part of a larger one. It may read declared tensors that no node of it makes,
    /// and returns only what [`output`](Self::output) named. The rest stays on the accelerator.
    pub fn finish_fragment(mut self) -> Result<Graph, Error> {
        self.graph.is_fragment = true;
        self.check_calls()
    }

    /// Whether a graph may have so many nodes, with so many inputs and outputs in all. A reader can
    /// ask before it builds anything.
    pub fn check_size(nodes: usize, operands: usize) -> Result<(), Error> {
        ensure(
            nodes <= MAX_NODES,
            format_args!("at most {MAX_NODES} operators"),
            "more",
        )?;
        ensure(
            operands <= MAX_OPERANDS,
            format_args!("at most {MAX_OPERANDS} inputs and outputs"),
            operands,
        )
    }

    /// How many nodes there are so far.
    pub fn node_count(&self) -> usize {
        self.graph.nodes.len()
    }

    /// The tensor `id` of the current subgraph.
    pub fn get(&self, id: TensorId) -> Result<&Tensor, Error> {
        let first = self
            .graph
            .subgraphs
            .last()
            .map_or(0, |last| last.tensors.start);
        let tensor = self.graph.tensors.get(id.0).filter(|_| id.0 >= first);
        tensor
            .ok_or_else(|| Error::new("a tensor of this subgraph", format_args!("number {}", id.0)))
    }

    /// Says that `error` is in `node`, which would be the next.
    pub(crate) fn place(&self, error: Error, node: &Node) -> Error {
        error.in_node(self.graph.nodes.len(), &node.op_name, &node.name)
    }

    /// Runs `add`, and if that fails, forgets the tensors that it added.
    pub(crate) fn all_or_nothing<T>(
        &mut self,
        add: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let count = self.uses.len();
        add(self).inspect_err(|_| {
            self.graph.tensors.truncate(count);
            self.uses.truncate(count);
            self.current().tensors.end = count;
        })
    }

    pub(crate) fn tensor_mut(&mut self, id: TensorId) -> &mut Tensor {
        &mut self.graph.tensors[id.0]
    }

    pub(crate) fn is_read(&self, id: TensorId) -> bool {
        self.uses[id.0].first_reader.is_some()
    }

    fn current(&mut self) -> &mut Subgraph {
        let last = self.graph.subgraphs.len() - 1;
        &mut self.graph.subgraphs[last]
    }

    fn keep(&mut self, tensor: Tensor) -> TensorId {
        self.graph.tensors.push(tensor);
        self.uses.push(Use::default());
        self.current().tensors.end += 1;
        TensorId(self.uses.len() - 1)
    }

    fn check_calls(self) -> Result<Graph, Error> {
        let count = self.graph.subgraphs.len();
        for (index, node) in self.graph.nodes.iter().enumerate() {
            if let Op::Call { subgraphs } = &node.op
                && let Some(called) = subgraphs.iter().find(|&&called| called >= count)
            {
                let error = Error::new(format_args!("one of {count} subgraphs"), called);
                return Err(error.in_node(index, &node.op_name, &node.name));
            }
        }
        Ok(self.graph)
    }

    /// Returns the outputs that `node` leaves to be made.
    pub(crate) fn check(&self, node: &Node) -> Result<Vec<Tensor>, Error> {
        let operands = self.operands + node.operands().count();
        let room = |outputs: usize| Self::check_size(self.node_count() + 1, operands + outputs);
        room(node.outputs.len())?;
        for id in node.operands().chain(node.outputs.iter().copied()) {
            self.get(id)?;
        }
        self.check_order(node)?;
        let inputs: Vec<_> = node.inputs.iter().map(|&id| &self[id]).collect();
        room(infer::output_count(&node.op, &inputs))?;
        let Some(shapes) = infer::shapes(&node.op, &inputs)? else {
            let needs_one = node.op == Op::ReadVariable && node.outputs.len() != 1;
            ensure(!needs_one, "1 declared output", node.outputs.len())?;
            return Ok(Vec::new());
        };
        if node.outputs.is_empty() {
            let make =
                |shape: Vec<u32>| check_limits(&shape).map(|()| output(node, &inputs, shape));
            return shapes.into_iter().map(make).collect();
        }
        let (count, found) = (shapes.len(), node.outputs.len());
        ensure(count == found, format_args!("{count} outputs"), found)?;
        for (shape, &id) in shapes.iter().zip(&node.outputs) {
            let expected = format_args!("the output that its inputs make, {}", Dims(shape));
            let found = &self[id].shape;
            ensure(!found.contains(&0), "sizes of at least 1", 0)?;
            // Converters group the rows of a fully connected layer in any way.
            let is_regrouped = matches!(node.op, Op::FullyConnected { .. })
                && (shape.last(), elements(shape)) == (found.last(), elements(found));
            ensure(shape == found || is_regrouped, expected, Dims(found))?;
        }
        Ok(Vec::new())
    }

    /// Each tensor is written once, before it is read.
    fn check_order(&self, node: &Node) -> Result<(), Error> {
        let mut sorted = node.outputs.clone();
        sorted.sort_unstable();
        let read = node.operands().find(|id| sorted.binary_search(id).is_ok());
        let repeated = sorted.windows(2).find(|pair| pair[0] == pair[1]);
        for &id in &node.outputs {
            let Use {
                first_reader,
                producer,
            } = self.uses[id.0];
            let reader = first_reader.or((read == Some(id)).then_some(self.graph.nodes.len()));
            let why = match (reader, self[id].role) {
                _ if producer.is_some() || repeated.is_some_and(|pair| pair[0] == id) => {
                    "is written twice".into()
                }
                (Some(index), _) => {
                    format!("operator {index} reads, so the graph has a cycle or is out of order")
                }
                (None, Role::Computed) => continue,
                (None, _) => "is an input, a constant or state".into(),
            };
            let found = format_args!("tensor {}, which {why}", id.0);
            return Err(Error::new("an output that nothing used before", found));
        }
        Ok(())
    }
}

/// An output of `node`, typed and quantised as its data is unless the operator says otherwise.
fn output(node: &Node, inputs: &[&Tensor], shape: Vec<u32>) -> Tensor {
    let data = inputs.get(usize::from(matches!(
        node.op,
        Op::Select | Op::Scatter { .. }
    )));
    let own = match node.op {
        Op::Rescale(element) | Op::Cast(element) => Some(element),
        Op::Binary(function) if function.compares() => Some(Element::Bool),
        Op::ArgMax { .. } | Op::Shape => Some(Element::Int32),
        _ => None,
    };
    let element = own
        .or(data.map(|data| data.element))
        .unwrap_or(Element::Resource);
    let mut tensor = Tensor::new(Role::Computed, node.name.clone(), shape, element);
    if let (None, Some(data)) = (own, data) {
        tensor.quantization = data.quantization;
    }
    tensor
}

impl Index<TensorId> for Builder {
    type Output = Tensor;

    fn index(&self, id: TensorId) -> &Tensor {
        &self.graph[id]
    }
}

impl Index<NodeId> for Builder {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.graph[id]
    }
}
