//! Which operations each computing operator becomes.

use nn_graph::{Binary, Op, Reduction, Role, Unary};

use super::builder::Builder;
use super::windows::Filter;
use super::work::copy;
use crate::ethos_u::graph::Node;
use crate::ethos_u::npu::unvalidated;
use crate::ethos_u::operation::Arithmetic;
use crate::ethos_u::shape::Window;
use crate::ethos_u::weights::Weights;

impl Builder<'_> {
    pub(super) fn computing(&mut self, node: &Node<'_>) {
        let (input, output) = (self.whole(node.inputs[0].0), self.whole(node.outputs[0].0));
        let second = node.inputs.get(1).map(|map| self.whole(map.0));
        let constants = node.inputs.get(1).map(|&id| &self.graph.graph[id]);
        let statistics = constants.and_then(|tensor| tensor.statistics);
        let weights = statistics.map(Weights::from).unwrap_or_default();
        let filter = |window, groups: u32| Filter {
            window: sliding(window),
            groups: groups.into(),
            weights,
        };
        self.doubt(input.element_bytes > 1, unvalidated::WIDE);
        let varies = constants.is_some_and(|tensor| tensor.role != Role::Constant);
        self.doubt(
            node.op.has_weights() && varies,
            unvalidated::VARYING_WEIGHTS,
        );
        match *node.op {
            Op::Conv { window, groups } => self.convolution(filter(window, groups), input, output),
            Op::Depthwise { window } => self.depthwise(filter(window, 1), input, output),
            Op::TransposedConv { window, .. } => {
                self.transposed_convolution(filter(window, 1), input, output)
            }
            Op::FullyConnected { .. } => self.fully_connected(weights, input, output),
            Op::AveragePool { window } => self.pool(sliding(window), false, input, output),
            Op::MaxPool { window } => self.pool(sliding(window), true, input, output),
            Op::Reduce {
                kind: Reduction::Mean,
                ..
            } => self.mean(input, output),
            Op::Binary(Binary::Add | Binary::Sub) | Op::Unary(Unary::Neg) => {
                self.elementwise(Arithmetic::Add, input, second, output)
            }
            Op::Binary(Binary::Mul) => {
                self.elementwise(Arithmetic::Multiply, input, second, output)
            }
            Op::Binary(Binary::Maximum | Binary::Minimum) | Op::Unary(Unary::Abs) => {
                self.elementwise(Arithmetic::Simple, input, second, output)
            }
            Op::Unary(Unary::Clamp) | Op::Rescale(_) => self.pointwise(input, output, false),
            Op::Unary(_) => self.look_up(input, output),
            Op::Softmax => self.softmax(input, output),
            Op::MatMul { .. }
            | Op::Lstm { .. }
            | Op::Binary(_)
            | Op::Select
            | Op::Cast(_)
            | Op::Reduce { .. }
            | Op::ArgMax { .. } => {
                // For now.
                self.doubt(true, unvalidated::ROUGH);
                self.push(copy(input.seen_as(output.shape), output));
            }
            _ => self.summary.has_no_model = true,
        }
    }
}

fn sliding(window: nn_graph::Window) -> Window {
    Window {
        kernel: window.kernel.map(u64::from),
        stride: window.stride.map(u64::from),
        dilation: window.dilation.map(u64::from),
    }
}
