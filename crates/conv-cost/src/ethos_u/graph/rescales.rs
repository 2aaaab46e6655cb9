//! TOSA spells out the changes of scale and the clamps that are part of an NPU's operation.

use nn_graph::{Binary, Op, Reduction, Role, TensorId, Unary};

use super::{PlacedGraph, Uses};

impl PlacedGraph<'_> {
    pub(super) fn fuse_rescales(&mut self) {
        let mut uses = Uses::of(self);
        for index in 0..self.nodes.len() {
            if self.nodes[index].on_cpu.is_none() {
                self.read_narrow(index, &mut uses);
                self.fuse_into_producer(index, &mut uses);
            }
        }
    }

    /// Has the node at `index` read its inputs as they were before they were widened for it, if all
    /// were. One that was rescaled again in 32 bits keeps the others wide as well.
    fn read_narrow(&mut self, index: usize, uses: &mut Uses) {
        use Binary::{Add, Maximum, Minimum, Mul, Sub};
        let op = &*self.nodes[index].op;
        // All of these take off a zero point. Only some also scale.
        let scales = |rounds_bytes_twice: bool| match op {
            Op::Binary(Add | Sub) => self.u85 || !rounds_bytes_twice,
            Op::Binary(Maximum | Minimum) | Op::Unary(Unary::Abs | Unary::Neg) => self.u85,
            _ => false,
        };
        let widens = matches!(
            op,
            Op::Binary(Add | Sub | Mul | Maximum | Minimum)
                | Op::Unary(Unary::Abs | Unary::Neg)
                | Op::Reduce {
                    kind: Reduction::Sum,
                    ..
                }
        );
        let is_ready = |&input: &TensorId| match self.widening(input, uses) {
            Some((producer, narrow)) => self.graph.nodes()[producer].rescaling.is_none_or(|how| {
                how.keeps_scale
                    || scales(how.rounds_twice && self.graph[narrow].element.bytes() == 1)
            }),
            None => self.graph[input].role == Role::Constant,
        };
        if !widens || !self.nodes[index].inputs.iter().all(is_ready) {
            return;
        }
        for position in 0..self.nodes[index].inputs.len() {
            let wide = self.nodes[index].inputs[position];
            if let Some((producer, narrow)) = self.widening(wide, uses) {
                self.nodes[index].inputs.to_mut()[position] = narrow;
                uses.readers[wide.0] -= 1;
                match uses.readers[wide.0] {
                    0 => self.nodes[producer].fold(),
                    _ => uses.readers[narrow.0] += 1,
                }
            }
        }
    }

    /// The node that makes `wide` of narrower data, and that data.
    fn widening(&self, wide: TensorId, uses: &Uses) -> Option<(usize, TensorId)> {
        let producer = uses.producer(wide)?;
        let (Op::Rescale(_) | Op::Cast(_), &[narrow]) =
            (&*self.nodes[producer].op, &self.nodes[producer].inputs[..])
        else {
            return None;
        };
        (self.graph[narrow].element.bytes() < self.graph[wide].element.bytes())
            .then_some((producer, narrow))
    }

    /// The matrix product whose result the node at `index` only gives more axes of size 1.
    fn product_behind(&self, index: usize, uses: &Uses) -> Option<usize> {
        let (Op::Reshape { shape }, &[input]) =
            (&*self.nodes[index].op, &self.nodes[index].inputs[..])
        else {
            return None;
        };
        let is_product = |&producer: &usize| matches!(*self.nodes[producer].op, Op::MatMul { .. });
        uses.sole_producer(input)
            .filter(is_product)
            .filter(|_| shape.ends_with(&self.graph[input].shape))
    }

    /// Whether the operation of the node at `index` can scale and clamp what it writes.
    fn scales_output(&self, index: usize) -> bool {
        let node = &self.nodes[index];
        let bytes = |&tensor: &TensorId| self.graph[tensor].element.bytes();
        match *node.op {
            // U55 and U65 do not scale a sum of 32-bit data.
            Op::Binary(Binary::Add | Binary::Sub) => {
                self.u85 || node.inputs.iter().any(|it| bytes(it) <= 2)
            }
            Op::Binary(function) => {
                matches!(function, Binary::Mul | Binary::Maximum | Binary::Minimum)
            }
            Op::Unary(function) => matches!(function, Unary::Abs | Unary::Neg | Unary::Table),
            Op::TransposedConv { window, .. } => window.stride == [1, 1],
            Op::Resize { .. } => node.outputs.iter().all(|it| bytes(it) <= 4),
            Op::MatMul { .. } | Op::Reduce { .. } => true,
            ref op => op.has_weights() || op.window().is_some(),
        }
    }

    /// Has the operation that makes the input of a rescale or a clamp do that as well.
    fn fuse_into_producer(&mut self, index: usize, uses: &mut Uses) {
        let node = &self.nodes[index];
        let Some(nearest) = node
            .inputs
            .first()
            .and_then(|&input| uses.sole_producer(input))
        else {
            return;
        };
        let producer = self.product_behind(nearest, uses).unwrap_or(nearest);
        let before = &self.nodes[producer];
        let joins = match *node.op {
            Op::Unary(Unary::Clamp) => {
                self.scales_output(producer) || matches!(*before.op, Op::Rescale(_))
            }
            Op::Rescale(_) => {
                self.graph[node.inputs[0]].element.bytes() > 2 && self.scales_output(producer)
            }
            _ => false,
        };
        let clamps = *node.op == Op::Unary(Unary::Clamp);
        if joins && before.on_cpu.is_none() && !before.clamps {
            let outputs = node.outputs.clone();
            uses.producers[outputs[0].0] = Some(producer);
            (self.nodes[producer].outputs, self.nodes[producer].clamps) = (outputs, clamps);
            self.nodes[index].fold();
            if nearest != producer {
                self.nodes[nearest].fold();
            }
        }
    }
}
