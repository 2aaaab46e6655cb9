//! From a model to an [`nn_graph::Graph`].

mod operator;
mod slice;

use alloc::collections::BTreeMap;

use nn_graph::{Builder, Element, Error, Node, Op, Opaque, Role, Statistics, TensorId};

use crate::prelude::*;
use crate::{Activation, Graph, Model, Operator, Tensor};
use operator::{Source, Typed, element};

impl Model<'_> {
    /// All subgraphs as a typed graph, with the statistics of each 8-bit constant. Nodes keep their
    /// order, and are named after their first output.
    ///
    /// # Errors
    /// If an operator is impossible, or runs before its inputs are made.
    pub fn to_graph(&self) -> Result<nn_graph::Graph, Error> {
        let operators = || self.graphs().iter().flat_map(|graph| &graph.operators);
        let operands = operators().map(|it| it.inputs.len() + it.outputs.len());
        Builder::check_size(operators().count(), operands.sum())?;
        let mut converter = Converter::default();
        for (number, graph) in self.graphs().iter().enumerate() {
            if number > 0 {
                converter.builder.next_subgraph(graph.name);
            }
            converter.subgraph(graph)?;
        }
        converter.builder.finish()
    }
}

#[derive(Default)]
struct Converter {
    builder: Builder,
    /// Many tensors may share their values, so each address and length is measured once.
    measured: BTreeMap<(usize, usize), Statistics>,
}

impl Converter {
    fn subgraph(&mut self, graph: &Graph<'_>) -> Result<(), Error> {
        let mut ids = Vec::with_capacity(graph.tensors.len());
        for (tensor, role) in graph.tensors.iter().zip(roles(graph)) {
            let tensor = self.tensor(tensor, role);
            ids.push(self.builder.tensor(tensor)?);
        }
        for operator in &graph.operators {
            self.operator(&Source { graph, operator }, &ids)?;
        }
        let mut outputs = graph.outputs.iter();
        outputs.try_for_each(|&output| self.builder.output(ids[output]))
    }

    fn tensor(&mut self, source: &Tensor<'_>, role: Role) -> nn_graph::Tensor {
        let element = element(source.element);
        let mut tensor = nn_graph::Tensor::new(role, source.name, &*source.shape, element);
        tensor.dynamic_axes = (0..32)
            .filter(|&axis| source.dynamic_axes >> axis & 1 == 1)
            .collect();
        tensor.quantization = source.quantization.as_ref().map(|given| {
            let zero_point = given.zero_points.first().copied().unwrap_or(0);
            let mut quantization = nn_graph::Quantization::new(given.scales[0], zero_point);
            quantization.is_per_channel = given.scales.len() > 1;
            quantization
        });
        if matches!(element, Element::Int8 | Element::UInt8) && !source.data.is_empty() {
            let zero = tensor.quantization.map_or(0, |it| it.zero_point as u8);
            let depth = source.shape.last().map_or(1, |&depth| depth as usize);
            let values = source.data;
            let measure = || Statistics::measure(values, element == Element::Int8, zero, depth);
            let entry = self.measured.entry((values.as_ptr().addr(), values.len()));
            tensor.statistics = Some(*entry.or_insert_with(measure));
        }
        tensor
    }

    /// An operator whose tensors contradict it is an error only if an NPU might have run it.
    fn operator(&mut self, source: &Source<'_>, ids: &[TensorId]) -> Result<(), Error> {
        let (operator, index) = (source.operator, self.builder.node_count());
        let name = operator
            .outputs
            .first()
            .map_or("", |&first| source.graph.tensors[first].name);
        let mut push = |typed: Typed| {
            let all =
                |indices: &[usize]| indices.iter().map(|&index| ids[index]).collect::<Vec<_>>();
            let mut node = Node::new(name, typed.op, all(&typed.inputs));
            (node.outputs, node.parameters) = (all(&operator.outputs), all(&typed.parameters));
            node.op_name = operator
                .custom_name()
                .map_or(operator.name().into(), |own| label(own).into());
            node.activation = activation(operator);
            self.builder.push(node).map(drop)
        };
        let placed = |error: Error| error.in_node(index, operator.name(), name);
        let Err(error) = source.typed().map_err(placed).and_then(&mut push) else {
            return Ok(());
        };
        let is_unsized = |tensor: &Tensor<'_>| tensor.dynamic_axes != 0;
        let why = match () {
            () if source.tensors().any(is_unsized) => Opaque::VaryingShape,
            () if source
                .tensors()
                .any(|tensor| element(tensor.element).is_float()) =>
            {
                Opaque::Unknown
            }
            () => return Err(error),
        };
        push(source.on_all_inputs(Op::Opaque(why)))
    }
}

/// What nothing provides or makes keeps its memory between runs, as a variable does.
fn roles(graph: &Graph<'_>) -> Vec<Role> {
    let mut roles = vec![Role::State; graph.tensors.len()];
    for &output in graph
        .operators
        .iter()
        .flat_map(|operator| &operator.outputs)
    {
        roles[output] = Role::Computed;
    }
    for (role, tensor) in roles.iter_mut().zip(&graph.tensors) {
        let has_values = !tensor.data.is_empty() || tensor.shape.contains(&0);
        if *role == Role::State && has_values && !tensor.is_variable {
            *role = Role::Constant;
        }
    }
    for &input in &graph.inputs {
        roles[input] = Role::Input;
    }
    roles
}

const fn activation(operator: &Operator<'_>) -> Option<nn_graph::Activation> {
    match operator.options.activation {
        Activation::None => None,
        Activation::Other(_) => Some(nn_graph::Activation::Other),
        _ => Some(nn_graph::Activation::Clamp),
    }
}

/// A custom operator's name, made short and safe to print.
fn label(name: &str) -> String {
    name.chars().take(64).flat_map(char::escape_debug).collect()
}
