//! A finished graph and its nodes.

use alloc::borrow::Cow;
use core::ops::{Index, Range};

use crate::prelude::*;
use crate::{NodeId, Op, Tensor, TensorId};

/// A network whose shapes agree and whose nodes are in an order in which they can run. A
/// [`Builder`](crate::Builder) makes one. Index it by a [`TensorId`] or a [`NodeId`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Graph {
    pub(crate) tensors: Vec<Tensor>,
    pub(crate) nodes: Vec<Node>,
    pub(crate) subgraphs: Vec<Subgraph>,
    pub(crate) is_fragment: bool,
    pub(crate) dialect: Dialect,
}

/// The form in which a graph goes to a vendor's compiler, whose rules differ between them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize),
    serde(rename_all = "snake_case")
)]
#[non_exhaustive]
pub enum Dialect {
    /// Operators take and give quantised data. What an accelerator cannot run goes to the CPU.
    #[default]
    TensorFlowLite,
    /// Sums have 32 bits until they are rescaled, and there is no CPU to fall back on.
    Tosa,
}

/// The main function of a network, or one that its control flow calls.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Subgraph {
    /// Its name, which may be empty.
    pub name: String,
    /// Its part of [`Graph::nodes`].
    pub nodes: Range<usize>,
    /// Its part of [`Graph::tensors`].
    pub tensors: Range<usize>,
    /// What its caller gets.
    pub outputs: Vec<TensorId>,
}

/// An operator on its tensors.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Node {
    /// Its name, which need not be unique and may be empty.
    pub name: String,
    /// What it does.
    pub op: Op,
    /// What its source calls the operator. It starts as [`Op::name`].
    pub op_name: Cow<'static, str>,
    /// Its inputs, in the order that its [`Op`] lists them.
    pub inputs: Vec<TensorId>,
    /// Its outputs. The builder checks their shapes if they are declared, and else makes them.
    pub outputs: Vec<TensorId>,
    /// The tensors from which it takes a setting, such as the shape of a reshape, as the network
    /// runs. `op` has the setting that the outputs were declared for.
    pub parameters: Vec<TensorId>,
    /// The function that is applied to its results.
    pub activation: Option<Activation>,
    /// How a [`Rescale`](Op::Rescale) computes in TOSA, whose tensors have no scales to say so.
    pub rescaling: Option<Rescaling>,
}

/// How a TOSA `RESCALE` computes, which decides whether its neighbour can do that for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Rescaling {
    /// Whether its factor is 1, so that it only moves the zero point.
    pub keeps_scale: bool,
    /// Whether it rounds twice, as TensorFlow Lite does.
    pub rounds_twice: bool,
}

/// A function that is fused into a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize),
    serde(rename_all = "snake_case")
)]
#[non_exhaustive]
pub enum Activation {
    /// Any ReLU with or without an upper bound.
    Clamp,
    /// Any other, such as `tanh`.
    Other,
}

impl Node {
    /// A node without an activation, whose outputs are still to be inferred.
    pub fn new(name: impl Into<String>, op: Op, inputs: impl Into<Vec<TensorId>>) -> Self {
        Self {
            name: name.into(),
            op_name: op.name().into(),
            op,
            inputs: inputs.into(),
            outputs: Vec::new(),
            parameters: Vec::new(),
            activation: None,
            rescaling: None,
        }
    }

    /// The same node with a ReLU fused into it.
    #[must_use]
    pub fn clamped(mut self) -> Self {
        self.activation = Some(Activation::Clamp);
        self
    }

    /// The same node, writing tensors that were declared before.
    #[must_use]
    pub fn with_outputs(mut self, outputs: impl Into<Vec<TensorId>>) -> Self {
        self.outputs = outputs.into();
        self
    }

    /// All that it reads: its inputs, then its parameters.
    pub fn operands(&self) -> impl Iterator<Item = TensorId> + Clone {
        self.inputs.iter().chain(&self.parameters).copied()
    }
}

impl Graph {
    /// The tensors of all subgraphs.
    pub fn tensors(&self) -> &[Tensor] {
        &self.tensors
    }

    /// The nodes of all subgraphs, in the order in which they were added.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The main subgraph, then those that control flow calls.
    pub fn subgraphs(&self) -> &[Subgraph] {
        &self.subgraphs
    }

    /// What the main subgraph returns.
    pub fn outputs(&self) -> &[TensorId] {
        &self.subgraphs[0].outputs
    }

    /// Whose rules apply to it.
    pub const fn dialect(&self) -> Dialect {
        self.dialect
    }

    /// Whether it is [a part of a larger graph](crate::Builder::finish_fragment).
    pub const fn is_fragment(&self) -> bool {
        self.is_fragment
    }

    /// The multiply-accumulates of `node`, which is one of this graph. Only convolutions, matrix
    /// products and LSTMs have any.
    pub fn macs(&self, node: &Node) -> u64 {
        let input = |position: usize| &self[node.inputs[position]];
        let outputs = || self[node.outputs[0]].elements();
        let per_output = |weights: &Tensor| weights.elements() / u64::from(weights.shape[0]);
        let (count, each) = match node.op {
            Op::Conv { .. } | Op::FullyConnected { .. } => (outputs(), per_output(input(1))),
            Op::Depthwise { window } => (outputs(), crate::tensor::elements(&window.kernel)),
            Op::TransposedConv { .. } => {
                let positions = input(0).elements() / u64::from(input(0).shape[3]);
                (positions, input(1).elements())
            }
            Op::MatMul { transposed } => {
                let shape = &input(0).shape;
                (
                    outputs(),
                    shape[shape.len() - 1 - usize::from(transposed[0])].into(),
                )
            }
            Op::Lstm { .. } => (outputs(), 4 * (per_output(input(1)) + per_output(input(5)))),
            _ => (0, 0),
        };
        count.saturating_mul(each)
    }
}

impl Index<TensorId> for Graph {
    type Output = Tensor;

    fn index(&self, id: TensorId) -> &Tensor {
        &self.tensors[id.0]
    }
}

impl Index<NodeId> for Graph {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0]
    }
}
