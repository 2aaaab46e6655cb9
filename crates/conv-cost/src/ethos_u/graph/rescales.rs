//! TOSA spells out the changes of scale and the clamps that are part of an NPU's operation.

use nn_graph::{Binary, Op, Reduction, Role, TensorId, Unary};

use super::{Placed, Uses};

impl Placed<'_> {
    pub(super) fn fuse_rescales(&mut self) {
        let mut uses = Uses::of(self);
        for index in 0..self.nodes.len() {
            if self.nodes[index].on_cpu.is_none() {
                self.read_narrow(index, &mut uses);
                self.join_maker(index, &mut uses);
            }
        }
    }

    /// Has the node at `index` read its inputs as they were before they were widened for it, if all
    /// were. One that was rescaled again in 32 bits keeps the others wide as well.
    fn read_narrow(&mut self, index: usize, uses: &mut Uses) {
        use Binary::{Add, Maximum, Minimum, Mul, Sub};
        let scales_inputs = match *self.nodes[index].op {
            Op::Binary(Maximum | Minimum) => self.u85,
            Op::Binary(Add | Sub | Mul) | Op::Unary(Unary::Abs | Unary::Neg) => true,
            Op::Reduce { kind, .. } => kind == Reduction::Sum,
            _ => false,
        };
        let is_ready = |&input: &TensorId| {
            self.graph[input].role == Role::Constant || self.widening(input, uses).is_some()
        };
        if !scales_inputs || !self.nodes[index].inputs.iter().all(is_ready) {
            return;
        }
        for position in 0..self.nodes[index].inputs.len() {
            let wide = self.nodes[index].inputs[position];
            if let Some((maker, narrow)) = self.widening(wide, uses) {
                self.nodes[index].inputs.to_mut()[position] = narrow;
                uses.readers[wide.0] -= 1;
                match uses.readers[wide.0] {
                    0 => self.nodes[maker].fold(),
                    _ => uses.readers[narrow.0] += 1,
                }
            }
        }
    }

    /// The node that makes `wide` of narrower data, and that data.
    fn widening(&self, wide: TensorId, uses: &Uses) -> Option<(usize, TensorId)> {
        let maker = uses.maker(wide)?;
        let (Op::Rescale(_) | Op::Cast(_), &[narrow]) =
            (&*self.nodes[maker].op, &self.nodes[maker].inputs[..])
        else {
            return None;
        };
        (self.graph[narrow].element.bytes() < self.graph[wide].element.bytes())
            .then_some((maker, narrow))
    }

    /// The matrix product whose result the node at `index` only gives more axes of size 1.
    fn product_behind(&self, index: usize, uses: &Uses) -> Option<usize> {
        let (Op::Reshape { shape }, &[input]) =
            (&*self.nodes[index].op, &self.nodes[index].inputs[..])
        else {
            return None;
        };
        let is_product = |&maker: &usize| matches!(*self.nodes[maker].op, Op::MatMul { .. });
        uses.sole_maker(input)
            .filter(is_product)
            .filter(|_| shape.ends_with(&self.graph[input].shape))
    }

    /// Has the operation that makes the input of a rescale or a clamp do that as well.
    fn join_maker(&mut self, index: usize, uses: &mut Uses) {
        let node = &self.nodes[index];
        let Some(nearest) = node
            .inputs
            .first()
            .and_then(|&input| uses.sole_maker(input))
        else {
            return;
        };
        let maker = self.product_behind(nearest, uses).unwrap_or(nearest);
        let before = &self.nodes[maker];
        let computes = before.op.has_weights()
            || before.op.window().is_some()
            || matches!(
                *before.op,
                Op::MatMul { .. }
                    | Op::Binary(_)
                    | Op::Reduce { .. }
                    | Op::Resize { .. }
                    | Op::Unary(Unary::Abs | Unary::Neg)
            );
        let rescales = matches!(*before.op, Op::Rescale(_));
        let clamps = *node.op == Op::Unary(Unary::Clamp);
        let narrows =
            matches!(*node.op, Op::Rescale(_)) && self.graph[node.inputs[0]].element.bytes() > 2;
        // U55 and U65 do not scale a sum of 32-bit data.
        let is_wide_sum = matches!(*before.op, Op::Binary(Binary::Add | Binary::Sub))
            && before
                .inputs
                .iter()
                .all(|&input| self.graph[input].element.bytes() > 2);
        let joins =
            computes && narrows && (self.u85 || !is_wide_sum) || (computes || rescales) && clamps;
        if joins && before.on_cpu.is_none() && !before.clamps {
            let outputs = node.outputs.clone();
            uses.makers[outputs[0].0] = Some(maker);
            (self.nodes[maker].outputs, self.nodes[maker].clamps) = (outputs, clamps);
            self.nodes[index].fold();
            if nearest != maker {
                self.nodes[nearest].fold();
            }
        }
    }
}
