//! Connects each listed layer to the latest tensors that suit it.

use alloc::collections::BTreeMap;

use nn_graph::{
    Activation, Binary, Builder, Element, Error, Graph, Node, Op, Role, Tensor, TensorId,
};

use super::{ListedLayer, batched, guess};
use crate::prelude::*;

/// How many maps back the parts of a concatenation are looked for.
const REACH: usize = 64;

/// Height, width and channels.
type Shape = [u32; 3];

impl ListedLayer {
    /// The graph of `layers`, with one node for each. A list does not say how they connect, so each
    /// is taken to read the latest tensor of its input's shape, which is exact for a chain.
    ///
    /// # Errors
    /// If a layer is impossible. The error's [`line`](crate::Error::line) is its position, from 1.
    pub fn graph(layers: &[Self]) -> Result<Graph, crate::Error> {
        let mut wiring = Wiring::default();
        for (line, layer) in (1..).zip(layers) {
            let placed = |error: Error| {
                crate::Error::expected(error.expected(), error.found()).on_line(line)
            };
            wiring.append(layer).map_err(placed)?;
        }
        Ok(wiring.builder.finish_fragment()?)
    }
}

#[derive(Default)]
struct Wiring {
    builder: Builder,
    /// All feature maps, oldest first.
    maps: Vec<(Shape, TensorId)>,
    /// The latest map of each shape and type, and the one before.
    latest: BTreeMap<(Shape, u8), [Option<TensorId>; 2]>,
}

impl Wiring {
    fn append(&mut self, layer: &ListedLayer) -> Result<(), Error> {
        let first = match self.latest(layer.input, layer.element)[0] {
            Some(found) => found,
            None => self.map(role(layer), layer.input, layer.element)?,
        };
        let op = guess::op(layer)?;
        let inputs = self.inputs(layer, &op, first)?;
        let mut node = Node::new("", op, inputs);
        if node.op_name != layer.op {
            node.op_name = layer.op.clone().into();
        }
        node.activation = layer.activated.then_some(Activation::Clamp);
        // The other operators drop axes, which a row does not show.
        let is_declared = !matches!(
            node.op,
            Op::Reduce { .. }
                | Op::ArgMax { .. }
                | Op::Lstm { .. }
                | Op::Gather { .. }
                | Op::AssignVariable
        );
        if is_declared {
            node.outputs
                .push(self.map(Role::Computed, layer.output, layer.element)?);
        }
        let id = self.builder.push(node)?;
        let Some(&output) = self.builder[id].outputs.first() else {
            return Ok(());
        };
        let made = self.builder[output].elements();
        let sizes = layer.output.map(u64::from);
        let listed = sizes.into_iter().fold(1, u64::saturating_mul);
        if made != listed {
            let expected = format_args!("an output of {made} elements");
            return Err(Error::new(expected, listed));
        }
        if !is_declared && self.builder[output].shape == batched(layer.output) {
            self.remember(layer.output, output);
        }
        match layer.is_last {
            true => self.builder.output(output),
            false => Ok(()),
        }
    }

    fn inputs(
        &mut self,
        layer: &ListedLayer,
        op: &Op,
        first: TensorId,
    ) -> Result<Vec<TensorId>, Error> {
        let ([height, width, depth], [rows, columns, channels]) = (layer.input, layer.output);
        let [tall, wide] = layer.kernel;
        let (element, statistics) = (layer.element, layer.weights.statistics());
        let elements = self.builder[first].elements();
        let per = |count: u64| u32::try_from(elements / count.max(1)).unwrap_or(u32::MAX);
        let mut other = |role, shape: &[u32], element| {
            let mut tensor = Tensor::new(role, "", shape, element);
            tensor.statistics = statistics.filter(|_| role == Role::Constant);
            self.builder.tensor(tensor)
        };
        let mut weights = |shape: &[u32]| other(Role::Constant, shape, Element::Int8);
        Ok(match *op {
            Op::Conv { groups, .. } => {
                vec![first, weights(&[channels, tall, wide, depth / groups])?]
            }
            Op::TransposedConv { .. } => vec![first, weights(&[channels, tall, wide, depth])?],
            Op::Depthwise { .. } => vec![first, weights(&[1, tall, wide, channels])?],
            Op::FullyConnected { .. } => {
                vec![
                    first,
                    weights(&[channels, per(u64::from(rows) * u64::from(columns))])?,
                ]
            }
            Op::Binary(Binary::Prelu) => vec![first, other(Role::Constant, &[depth], element)?],
            Op::MatMul { .. } => vec![
                first,
                other(Role::Computed, &[1, height, depth, channels], element)?,
            ],
            Op::Lstm { .. } => {
                let mut inputs = vec![other(role(layer), &[height, width, depth], element)?];
                for shape in [&[channels, depth][..], &[channels, channels], &[channels]] {
                    for _ in 0..4 {
                        inputs.push(other(Role::Constant, shape, Element::Int8)?);
                    }
                }
                for state in [element, Element::Int16] {
                    inputs.push(other(Role::State, &[height, channels], state)?);
                }
                inputs
            }
            Op::Gather { .. } => vec![
                other(role(layer), &[per(channels.into()), channels], element)?,
                other(Role::Computed, &[rows, columns], Element::Int32)?,
            ],
            Op::Scatter { .. } => vec![other(Role::Constant, &[height, 1], Element::Int32)?, first],
            Op::ReadVariable => vec![other(Role::Computed, &[], Element::Resource)?],
            Op::AssignVariable => vec![other(Role::Computed, &[], Element::Resource)?, first],
            Op::Select => vec![first, first, self.partner(layer, first)?],
            Op::Binary(_) => vec![first, self.partner(layer, first)?],
            Op::Concat { axis } => self.parts(layer, axis - 1, first)?,
            _ => vec![first],
        })
    }

    fn map(&mut self, role: Role, shape: Shape, element: Element) -> Result<TensorId, Error> {
        let id = self
            .builder
            .tensor(Tensor::new(role, "", batched(shape), element))?;
        self.remember(shape, id);
        Ok(id)
    }

    fn remember(&mut self, shape: Shape, id: TensorId) {
        self.maps.push((shape, id));
        let latest = self
            .latest
            .entry((shape, self.builder[id].element as u8))
            .or_default();
        *latest = [Some(id), latest[0]];
    }

    fn latest(&self, shape: Shape, element: Element) -> [Option<TensorId>; 2] {
        self.latest
            .get(&(shape, element as u8))
            .copied()
            .unwrap_or_default()
    }

    /// The second operand beside `first`: the latest map if it has one value for each channel, or
    /// else the latest other one of the output's shape.
    fn partner(&mut self, layer: &ListedLayer, first: TensorId) -> Result<TensorId, Error> {
        let mut alike = self
            .latest(layer.output, layer.element)
            .into_iter()
            .flatten();
        let alike = alike.find(|&id| id != first);
        match self.maps.last() {
            _ if layer.input != layer.output => {
                alike.map_or_else(|| self.map(Role::Computed, layer.output, layer.element), Ok)
            }
            Some(&(shape, id))
                if id != first
                    && shape == [1, 1, layer.input[2]]
                    && self.builder[id].element == layer.element =>
            {
                Ok(id)
            }
            _ => Ok(alike.unwrap_or(first)),
        }
    }

    /// `first`, and the latest maps that help to fill the output along `axis`.
    fn parts(
        &mut self,
        layer: &ListedLayer,
        axis: usize,
        first: TensorId,
    ) -> Result<Vec<TensorId>, Error> {
        let mut rest = layer.output;
        rest[axis] = rest[axis].saturating_sub(layer.input[axis]);
        let mut parts = vec![first];
        for &(shape, id) in self.maps.iter().rev().take(REACH) {
            let lines_up = (0..3).all(|at| at == axis || shape[at] == rest[at]);
            if id != first && lines_up && (1..=rest[axis]).contains(&shape[axis]) {
                rest[axis] -= shape[axis];
                parts.push(id);
            }
        }
        if rest[axis] > 0 {
            parts.push(self.map(Role::Computed, rest, layer.element)?);
        }
        Ok(parts)
    }
}

/// The role of an input that no earlier layer makes.
const fn role(layer: &ListedLayer) -> Role {
    if layer.is_first {
        Role::Input
    } else {
        Role::Computed
    }
}
