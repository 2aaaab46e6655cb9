//! A graph that Python builds, quantised as a converter would leave it.

use anyhow::{Result, ensure};
use nn_graph::{Binary, Element, Graph, Node, Op, Quantization, Role, Tensor, TensorId, Unary};
use pyo3::prelude::*;

use crate::answer::error;
use crate::tflite;

/// The scale of every map whose operator does not prescribe one.
const SCALE: f32 = 1.0 / 16.0;
/// Real 8-bit maps seldom have their zero at 0, where a mean costs less.
const ZERO_POINT: i64 = -16;
const WEIGHT_SCALE: f32 = 1.0 / 512.0;

/// A tensor's number and shape.
type Made = (usize, Vec<u32>);

#[pyclass(module = "accelkit._native", from_py_object)]
#[derive(Clone)]
pub(crate) struct Builder(nn_graph::Builder);

#[pymethods]
impl Builder {
    #[new]
    fn new() -> Self {
        Self(nn_graph::Builder::new())
    }

    fn __len__(&self) -> usize {
        self.0.node_count()
    }

    fn tensor(
        &mut self,
        name: &str,
        shape: Vec<u32>,
        dtype: &str,
        is_constant: bool,
    ) -> PyResult<Made> {
        let element = match dtype {
            "int8" => Element::Int8,
            "int16" => Element::Int16,
            _ => return Err(error(format!("expected int8 or int16, found {dtype:?}"))),
        };
        let mut tensor = Tensor::input(name, shape, element);
        if is_constant {
            tensor.role = Role::Constant;
        }
        tensor.quantization = Some(usual(element));
        let id = self.0.tensor(tensor).map_err(error)?;
        Ok(self.made(id))
    }

    /// `op` is an [`Op`] as JSON. With `channels`, the node gets weights and a bias.
    fn add(
        &mut self,
        name: &str,
        op: &str,
        inputs: Vec<usize>,
        channels: Option<u32>,
        relu: bool,
    ) -> PyResult<Made> {
        let op: Op = serde_json::from_str(op).map_err(|why| {
            let why = why.to_string();
            let why = why.rsplit_once(" at line ").map_or(&*why, |it| it.0);
            error(format_args!("{name}: {why}"))
        })?;
        let node = Node::new(name, op, Vec::from_iter(inputs.into_iter().map(TensorId)));
        let output = self.push(if relu { node.clamped() } else { node }, channels);
        Ok(self.made(output.map_err(error)?))
    }

    fn output(&mut self, tensor: usize) -> PyResult<()> {
        self.0.output(TensorId(tensor)).map_err(error)
    }

    fn to_tflite(&self, py: Python) -> PyResult<Vec<u8>> {
        py.detach(|| tflite::write(&self.graph()?)).map_err(error)
    }
}

impl Builder {
    pub(crate) fn graph(&self) -> Result<Graph> {
        let is_empty = "expected a graph with an operator, found none";
        ensure!(self.0.node_count() > 0, is_empty);
        Ok(self.0.clone().finish()?)
    }

    fn made(&self, id: TensorId) -> Made {
        (id.0, self.0[id].shape.clone())
    }

    fn push(&mut self, node: Node, channels: Option<u32>) -> Result<TensorId, nn_graph::Error> {
        let (id, builder) = (nn_graph::NodeId(self.0.node_count()), &mut self.0);
        match channels {
            Some(channels) => drop(builder.layer(node, channels)?),
            None => drop(builder.push(node)?),
        }
        let Node {
            op,
            inputs,
            outputs,
            ..
        } = builder[id].clone();
        if let (true, &[data, weights, bias]) = (op.has_weights(), &inputs[..]) {
            let data = builder[data].quantization.map_or(SCALE, |it| it.scale);
            for (constant, scale) in [(weights, WEIGHT_SCALE), (bias, WEIGHT_SCALE * data)] {
                let mut quantization = Quantization::new(scale, 0);
                quantization.is_per_channel = !matches!(op, Op::FullyConnected { .. });
                builder.retype(constant, builder[constant].element, Some(quantization))?;
            }
        }
        let element = builder[outputs[0]].element;
        if let Some(own) = of_output(&op, element) {
            builder.retype(outputs[0], element, Some(own))?;
        }
        Ok(outputs[0])
    }
}

fn usual(element: Element) -> Quantization {
    match element {
        Element::Int8 => Quantization::new(SCALE, ZERO_POINT),
        _ => Quantization::new(SCALE / 256.0, 0),
    }
}

/// An operator that only moves or picks values has none of its own.
fn of_output(op: &Op, element: Element) -> Option<Quantization> {
    let prescribed = |steps: f32, zero_point| match element {
        Element::Int8 => Quantization::new(1.0 / steps, zero_point),
        _ => Quantization::new(1.0 / 32768.0, 0),
    };
    match op {
        Op::Softmax | Op::Unary(Unary::Logistic) => Some(prescribed(256.0, -128)),
        Op::Unary(Unary::Tanh) => Some(prescribed(128.0, 0)),
        Op::Binary(Binary::Add | Binary::Sub | Binary::Mul) | Op::MatMul { .. } => {
            Some(usual(element))
        }
        _ => op.has_weights().then(|| usual(element)),
    }
}
