//! Short cuts that add a layer together with typical weights and a bias.

use crate::prelude::*;
use crate::{Builder, Element, Error, Node, Op, Tensor, TensorId, Window};

impl Builder {
    /// Adds a convolution of `input` to `channels`, and returns its output.
    pub fn conv(
        &mut self,
        name: impl Into<String>,
        input: TensorId,
        channels: u32,
        window: Window,
    ) -> Result<TensorId, Error> {
        self.layer(
            Node::new(name, Op::Conv { window, groups: 1 }, [input]),
            channels,
        )
    }

    /// Adds a depthwise convolution of `input`, and returns its output.
    pub fn depthwise(
        &mut self,
        name: impl Into<String>,
        input: TensorId,
        window: Window,
    ) -> Result<TensorId, Error> {
        let channels = self.depth(input);
        self.layer(Node::new(name, Op::Depthwise { window }, [input]), channels)
    }

    /// Adds a fully connected layer over the last axis of `input`, and returns its output.
    pub fn dense(
        &mut self,
        name: impl Into<String>,
        input: TensorId,
        units: u32,
    ) -> Result<TensorId, Error> {
        let op = Op::FullyConnected { keep_dims: true };
        self.layer(Node::new(name, op, [input]), units)
    }

    /// Adds `node`, which [has weights](Op::has_weights) but names only its data, with weights and
    /// a bias for this many output `channels`. Integer data gets 8-bit weights. Returns its output.
    pub fn layer(&mut self, mut node: Node, channels: u32) -> Result<TensorId, Error> {
        self.all_or_nothing(|builder| {
            for tensor in builder
                .constants(&node, channels)
                .map_err(|error| builder.place(error, &node))?
            {
                let id = builder
                    .tensor(tensor)
                    .map_err(|error| builder.place(error, &node))?;
                node.inputs.push(id);
            }
            let id = builder.push(node)?;
            Ok(builder[id].outputs[0])
        })
    }

    fn constants(&self, node: &Node, channels: u32) -> Result<[Tensor; 2], Error> {
        let [input] = node.inputs[..] else {
            return Err(Error::new("1 input", node.inputs.len()));
        };
        let depth = self.depth(input);
        let filter =
            |outputs, Window { kernel, .. }, inputs| vec![outputs, kernel[0], kernel[1], inputs];
        let shape: Vec<u32> = match node.op {
            Op::Conv { window, groups } => filter(channels, window, depth.div_ceil(groups.max(1))),
            Op::TransposedConv { window, .. } => filter(channels, window, depth),
            Op::Depthwise { window } => filter(1, window, channels),
            Op::FullyConnected { .. } => vec![channels, depth],
            _ => return Err(Error::new("an operator with weights", "another")),
        };
        let (weights, bias) = match self.get(input)?.element {
            float if float.is_float() => (float, float),
            Element::Int16 => (Element::Int8, Element::Int64),
            _ => (Element::Int8, Element::Int32),
        };
        Ok([
            Tensor::constant("", shape, weights),
            Tensor::constant("", [channels], bias),
        ])
    }

    fn depth(&self, input: TensorId) -> u32 {
        let tensor = self.get(input).ok();
        tensor
            .and_then(|tensor| tensor.shape.last().copied())
            .unwrap_or(1)
    }
}
