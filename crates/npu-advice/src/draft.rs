//! Other operators in the place of one layer.

use conv_cost::ethos_u::constraints;
use nn_graph::{
    Builder, Element, Graph, Node, Op, Quantization, Role, Span, Statistics, Tensor, TensorId,
    Window,
};

use crate::subject::Subject;

/// No layer is added that has more weights.
const MOST_WEIGHTS: u64 = 1 << 20;

/// Adds what stands for a layer and returns its result, or gives nothing if it does not suit it.
pub(crate) type Form = fn(&mut Draft<'_>) -> Option<TensorId>;

/// A layer that is being replaced.
pub(crate) struct Draft<'a> {
    pub(crate) builder: &'a mut Builder,
    /// The layer, with its inputs in `builder`. It has at least one.
    pub(crate) node: &'a Node,
    /// Its one output.
    pub(crate) output: &'a Tensor,
}

impl Subject<'_> {
    /// Whether `form` can stand for `layer`, and then runs on the NPU.
    pub(crate) fn suits(&self, layer: usize, form: Form) -> bool {
        let alone = || {
            let (mut node, mut builder) =
                (self.node(layer).clone(), Builder::of(self.graph.dialect()));
            for input in &mut node.inputs {
                let mut tensor = self.graph[*input].clone();
                if tensor.role == Role::Computed {
                    tensor.role = Role::Input;
                }
                *input = builder.tensor(tensor).ok()?;
            }
            node.parameters.clear();
            let made = self.draft(layer, form, &mut builder, &node)?;
            builder.output(made).ok()?;
            builder.finish().ok()
        };
        alone().is_some_and(|graph| constraints(&graph, self.family).iter().all(Option::is_none))
    }

    /// The model with `form` for each of `layers`, which rise.
    pub(crate) fn replacing(&self, layers: &[usize], form: Form) -> Option<Graph> {
        let rewritten = self.graph.rewrite(|builder, id, node| {
            let chosen = layers.binary_search(&id.0).ok();
            Ok(chosen.and_then(|_| self.draft(id.0, form, builder, node)))
        });
        rewritten.ok()
    }

    fn draft(
        &self,
        layer: usize,
        form: Form,
        builder: &mut Builder,
        node: &Node,
    ) -> Option<TensorId> {
        let (&[output], [_, ..]) = (&self.node(layer).outputs[..], &node.inputs[..]) else {
            return None;
        };
        let output = &self.graph[output];
        if node.inputs.iter().any(|&it| builder[it].elements() == 0) || output.elements() == 0 {
            return None;
        }
        let made = form(&mut Draft {
            builder,
            node,
            output,
        })?;
        (builder[made].shape == output.shape).then_some(made)
    }
}

impl Draft<'_> {
    /// The layer's first input.
    pub(crate) fn data(&self) -> TensorId {
        self.node.inputs[0]
    }

    pub(crate) fn shape(&self, tensor: TensorId) -> Vec<u32> {
        self.builder[tensor].shape.clone()
    }

    /// Adds an operator whose result keeps the type and the scale of its first input.
    pub(crate) fn add(&mut self, op: Op, inputs: &[TensorId]) -> Option<TensorId> {
        self.builder.add(self.node.name.clone(), op, inputs).ok()
    }

    /// Adds an operator whose result has the type, the scale and the activation of the layer's.
    pub(crate) fn compute(&mut self, op: Op, inputs: &[TensorId]) -> Option<TensorId> {
        let mut node = Node::new(self.node.name.clone(), op, inputs);
        node.activation = self.node.activation;
        let id = self.builder.push(node).ok()?;
        let made = self.builder[id].outputs[0];
        self.retype(made, self.output.element, self.output.quantization)
    }

    /// As [`compute`](Self::compute), with `data` for the layer's first input and its other ones.
    pub(crate) fn compute_on(&mut self, op: Op, data: TensorId) -> Option<TensorId> {
        self.compute(op, &[&[data], &self.node.inputs[1..]].concat())
    }

    pub(crate) fn retype(
        &mut self,
        tensor: TensorId,
        element: Element,
        quantization: Option<Quantization>,
    ) -> Option<TensorId> {
        let retyped = self.builder.retype(tensor, element, quantization);
        retyped.ok().map(|()| tensor)
    }

    /// `tensor` in this type and scale.
    pub(crate) fn rescale(
        &mut self,
        tensor: TensorId,
        element: Element,
        quantization: Option<Quantization>,
    ) -> Option<TensorId> {
        let mut given = self.builder[tensor].clone();
        if (given.element, given.quantization) == (element, quantization) {
            return Some(tensor);
        }
        if given.role == Role::Constant {
            (given.element, given.quantization) = (element, quantization);
            return self.builder.tensor(given).ok();
        }
        let made = self.add(Op::Rescale(element), &[tensor])?;
        self.retype(made, element, quantization)
    }

    pub(crate) fn reshape(&mut self, tensor: TensorId, shape: &[u32]) -> Option<TensorId> {
        match self.builder[tensor].shape == shape {
            true => Some(tensor),
            false => self.add(
                Op::Reshape {
                    shape: shape.into(),
                },
                &[tensor],
            ),
        }
    }

    /// `tensor` in the shape of the layer's result.
    pub(crate) fn reshape_to_output(&mut self, tensor: TensorId) -> Option<TensorId> {
        self.reshape(tensor, &self.output.shape)
    }

    /// `tensor` with these spans of some axes, and all of the others.
    pub(crate) fn slice(&mut self, tensor: TensorId, parts: &[(usize, Span)]) -> Option<TensorId> {
        let whole = Vec::from_iter(self.shape(tensor).iter().map(|&size| Span::run(0, size)));
        let mut spans = whole.clone();
        for &(axis, span) in parts {
            *spans.get_mut(axis)? = span;
        }
        match spans == whole {
            true => Some(tensor),
            false => self.add(
                Op::Slice {
                    spans,
                    reshaped: None,
                },
                &[tensor],
            ),
        }
    }

    /// A convolution of one point that copies channels of `tensor`, and fills up with zeros to
    /// `channels`. Which it copies makes no difference to the cost.
    pub(crate) fn select(&mut self, tensor: TensorId, channels: u32) -> Option<TensorId> {
        let made = self.mix(tensor, channels, |row, column| row == column)?;
        let Tensor {
            element,
            quantization,
            ..
        } = self.builder[tensor];
        self.retype(made, element, quantization)
    }

    /// A convolution of one point whose weights are 1 where `is_one` of the output's and the input's
    /// channel, and else 0.
    pub(crate) fn mix(
        &mut self,
        tensor: TensorId,
        channels: u32,
        is_one: fn(u32, u32) -> bool,
    ) -> Option<TensorId> {
        let mut shape = self.shape(tensor);
        let depth = std::mem::replace(shape.last_mut()?, channels);
        if u64::from(depth) * u64::from(channels) > MOST_WEIGHTS {
            return None;
        }
        let map = match shape[..] {
            [_, _, _, _] => tensor,
            _ => self.reshape(tensor, &[1, 1, product(&shape[..shape.len() - 1])?, depth])?,
        };
        let row = |row| (0..depth).map(move |column| 127 * u8::from(is_one(row, column)));
        let values = Vec::from_iter((0..channels).flat_map(row));
        let statistics = Statistics::measure(&values, true, 0, depth as usize);
        let op = Op::Conv {
            window: Window::valid(1),
            groups: 1,
        };
        let constants = self.weights(&[channels, 1, 1, depth], channels, Some(statistics))?;
        let made = self.add(op, &[&[map], &constants[..]].concat())?;
        self.reshape(made, &shape)
    }

    /// New weights of `shape`, and their biases.
    pub(crate) fn weights(
        &mut self,
        shape: &[u32],
        channels: u32,
        statistics: Option<Statistics>,
    ) -> Option<[TensorId; 2]> {
        let mut weights = Tensor::constant("", shape, Element::Int8);
        weights.statistics = statistics;
        let wide = match self.builder[self.data()].element {
            Element::Int16 => Element::Int64,
            _ => Element::Int32,
        };
        let biases = Tensor::constant("", [channels], wide);
        Some([
            self.builder.tensor(weights).ok()?,
            self.builder.tensor(biases).ok()?,
        ])
    }
}

pub(crate) fn product(sizes: &[u32]) -> Option<u32> {
    sizes
        .iter()
        .try_fold(1, |all: u32, &size| all.checked_mul(size))
}

/// The largest divisor of `number` up to `most`.
pub(crate) fn divisor(number: u32, most: u32) -> u32 {
    let mut falling = (1..=most.min(number)).rev();
    falling.find(|&it| number.is_multiple_of(it)).unwrap_or(1)
}

/// Does the layer's work on at least `least` equal parts of its data, and joins the results.
pub(crate) fn in_parts(draft: &mut Draft<'_>, axis: usize, least: u32) -> Option<TensorId> {
    let size = *draft.shape(draft.data()).get(axis)?;
    let each = size.div_ceil(least.max(2));
    let mut parts = Vec::new();
    for start in (0..size).step_by(each as usize) {
        let part = draft.slice(
            draft.data(),
            &[(axis, Span::run(start, each.min(size - start)))],
        )?;
        parts.push(draft.compute(draft.node.op.clone(), &[part])?);
    }
    (parts.len() > 1).then(|| draft.add(Op::Concat { axis }, &parts))?
}
