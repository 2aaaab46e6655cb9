//! TOSA spells out the changes of scale and the clamps that are part of an NPU's operation.

use nn_graph::{Binary, Op, Reduction, Unary};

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

    /// Has the node at `index` read its inputs as they were before they were widened for it.
    fn read_narrow(&mut self, index: usize, uses: &mut Uses) {
        use Binary::{Add, Maximum, Minimum, Mul, Sub};
        let scales_inputs = matches!(
            *self.nodes[index].op,
            Op::Binary(Add | Sub | Mul | Maximum | Minimum)
                | Op::Reduce {
                    kind: Reduction::Sum,
                    ..
                }
                | Op::Unary(Unary::Abs | Unary::Neg)
        );
        for position in 0..self.nodes[index].inputs.len() * usize::from(scales_inputs) {
            let wide = self.nodes[index].inputs[position];
            let Some(maker) = uses.maker(wide) else {
                continue;
            };
            if let (Op::Rescale(_) | Op::Cast(_), &[narrow]) =
                (&*self.nodes[maker].op, &self.nodes[maker].inputs[..])
                && self.graph[narrow].element.bytes() < self.graph[wide].element.bytes()
            {
                self.nodes[index].inputs.to_mut()[position] = narrow;
                uses.readers[narrow.0] += 1;
                uses.readers[wide.0] -= 1;
                if uses.readers[wide.0] == 0 {
                    uses.readers[narrow.0] -= 1;
                    self.nodes[maker].fold();
                }
            }
        }
    }

    /// Has the operation that makes the input of a rescale or a clamp do that as well.
    fn join_maker(&mut self, index: usize, uses: &mut Uses) {
        let node = &self.nodes[index];
        let Some(maker) = node
            .inputs
            .first()
            .and_then(|&input| uses.sole_maker(input))
        else {
            return;
        };
        let before = &self.nodes[maker];
        let computes = before.op.has_weights()
            || before.op.window().is_some()
            || matches!(
                *before.op,
                Op::MatMul { .. }
                    | Op::Binary(_)
                    | Op::Reduce { .. }
                    | Op::Rescale(_)
                    | Op::Resize { .. }
                    | Op::Unary(Unary::Abs | Unary::Neg)
            );
        let clamps = *node.op == Op::Unary(Unary::Clamp);
        let narrows =
            matches!(*node.op, Op::Rescale(_)) && self.graph[node.inputs[0]].element.bytes() > 2;
        if computes && before.on_cpu.is_none() && !before.clamps && (clamps || narrows) {
            let outputs = node.outputs.clone();
            uses.makers[outputs[0].0] = Some(maker);
            (self.nodes[maker].outputs, self.nodes[maker].clamps) = (outputs, clamps);
            self.nodes[index].fold();
        }
    }
}
