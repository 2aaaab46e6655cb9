//! Which operations each computing operator becomes.
//!
//! Each becomes the operations that Vela 5.2.0 prints for it with `--verbose-performance`. None of it
//! was measured on hardware.
//!
//! A *step* is one elementwise operation of the output unit. A *pass* is a pool of one point,
//! which takes longer.
//!
//! # Where the model is off
//!
//! | Case | What the model does |
//! |---|---|
//! | `SUM` over several axes | Vela 5.2.0 compiles a sum over the first axis alone, so its result is wrong. The estimate is for what it compiles, and is flagged. Write one `SUM` for each axis. |
//! | Slopes of a `PRELU` that are 16-bit or have no statistics | The largest is taken to be the top of the type's range, and they are taken to differ. |
//! | The cell state of an LSTM | It is taken to be clipped, as converters have it. Without that a time step has one pass less. |
//! | A long stride with many weights on U85 | Vela copies the weights to SRAM for each position even where reading them in place is faster. The model then reads them in place, and can be a quarter too fast. |
//! | A U85 layer that reads DRAM and writes transposed | Vela can take a block that reads much more than the model's. The model can give less than half of its cycles. |
//! | Blocks that fetch equally much | Vela's choice among them varies with the shape, and the model takes the largest of up to 4x4 positions. A matrix product on U55 and U65, or a copy from DRAM, can then be a quarter off or more. |

use nn_graph::{Op, Reduction, TensorId};

use super::Access;
use super::builder::Builder;
use super::maps::Role;
use crate::ethos_u::graph::Node;
use crate::ethos_u::operation::Kind;
use crate::ethos_u::shape::{HUGE_MAPS, Shape};
use crate::reason::first_reason;

impl<'a> Builder<'a> {
    pub(super) fn lower_compute(&mut self, node: &Node<'_>) {
        let (input, output) = (self.whole(node.inputs[0].0), self.whole(node.outputs[0].0));
        let is_huge = input.shape.is_huge() || output.shape.is_huge();
        let is_long = |stride: [u32; 2]| {
            (0..2).any(|axis| stride[axis] > 3 && output.shape.plane()[axis] > 1)
        };
        self.status.unvalidated = first_reason! {
            is_huge && node.op.has_weights() => HUGE_MAPS,
            matches!(*node.op, Op::Conv { window, .. } if is_long(window.stride))
                => "with a stride above 3, a convolution can be a factor of two off",
        };
        match *node.op {
            Op::Conv { window, groups } => self.convolution(node, window.into(), groups.into()),
            Op::Depthwise { window } => self.depthwise(node, window.into()),
            Op::TransposedConv { window, .. } => self.transposed_convolution(node, window.into()),
            Op::AveragePool { window } => self.pooling(node, Kind::AveragePool, window.into()),
            Op::MaxPool { window } => self.pooling(node, Kind::MaxPool, window.into()),
            _ => {
                // All else sees a batch as more rows.
                self.batch = 1;
                self.on_rows(node);
            }
        }
    }

    fn on_rows(&mut self, node: &Node<'_>) {
        match *node.op {
            Op::FullyConnected { .. } => self.fully_connected(node),
            Op::MatMul { transposed } => self.matrix_product(node, transposed),
            Op::Lstm { time_major } => self.lstm(node, time_major),
            Op::Unary(function) => self.unary(node, function),
            Op::Binary(function) => self.binary(node, function),
            Op::Select => self.select(node),
            Op::Rescale(_) => self.rescale(node),
            Op::Cast(_) => self.cast(node),
            Op::Softmax => self.softmax(self.rows(node.inputs[0]), self.rows(node.outputs[0])),
            Op::Reduce { kind, ref axes, .. } => match kind {
                Reduction::Mean => self.mean(node, axes),
                _ => self.reduce(node, kind, axes),
            },
            Op::ArgMax { axis } => self.arg_max(node, axis),
            _ => self.status.has_no_model = true,
        }
    }

    pub(super) fn tensor(&self, id: TensorId) -> &'a nn_graph::Tensor {
        &self.graph.graph[id]
    }

    /// All of a tensor, with its batch as more rows.
    pub(super) fn rows(&self, id: TensorId) -> Access {
        let whole = self.whole(id.0);
        let Shape { width, depth, .. } = whole.shape;
        let height = self.tensor(id).elements() / (width * depth).max(1);
        whole.seen_as(Shape::new(height.max(1), width, depth))
    }

    /// A new map that one step reads, which may therefore be fused with the step that makes it.
    pub(super) fn fusable_temp(&mut self, shape: Shape, element_bytes: u64) -> Access {
        let made = self.temp(shape, element_bytes);
        self.maps[made.map].readers = 1;
        made
    }

    /// A new map that is written to memory.
    pub(super) fn temp(&mut self, shape: Shape, element_bytes: u64) -> Access {
        let made = self.new_map(shape, element_bytes, Role::Inner);
        // On a deeper view, it still takes the room of the shape that the node has.
        if self.deeper == Some(shape) {
            let own = self.maps[self.graph.nodes[self.layer].outputs[0].0].tensor;
            let tensor = &mut self.maps[made.map].tensor;
            (tensor.shape, tensor.batch) = (own.shape, own.batch);
        }
        made
    }

    pub(super) fn scalar(&mut self, element_bytes: u64) -> Option<Access> {
        Some(self.new_map(Shape::ONE, element_bytes, Role::Constant))
    }

    /// Runs the steps that `append` adds so many `times`.
    pub(super) fn repeat(&mut self, times: u64, append: impl FnOnce(&mut Self)) {
        let first = self.steps.len();
        append(self);
        for work in self.steps[first..]
            .iter_mut()
            .flat_map(|step| &mut step.work)
        {
            work.repeats = work.repeats.saturating_mul(times);
            work.is_stripable &= times == 1;
        }
    }

    /// Keeps `access` in memory during the step that was appended last.
    pub(super) fn hold(&mut self, access: Access) {
        if let Some(step) = self.steps.last_mut() {
            step.held.push(access.map);
        }
    }
}
