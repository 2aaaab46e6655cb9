//! An LSTM, which Vela unrolls. All time steps cost the same, so one is lowered and repeated.

use super::Access;
use super::builder::Builder;
use super::work::copy;
use crate::ethos_u::graph::Node;
use crate::ethos_u::operation::Arithmetic::{Add, Multiply};
use crate::ethos_u::operation::rows_as_plane;
use crate::ethos_u::shape::Shape;

/// The gates, and the cell state, have 16 bits.
const GATE_BYTES: u64 = 2;
/// Where the inputs of the node are: the first of four weights each, and the two states.
const FORWARD_WEIGHTS: usize = 1;
const RECURRENT_WEIGHTS: usize = 5;
const HIDDEN: usize = 13;
const CELL: usize = 14;

#[derive(Clone, Copy, PartialEq)]
enum Gate {
    Input,
    Forget,
    Cell,
    Output,
}

/// What one time step works on.
#[derive(Clone, Copy)]
struct TimeStep {
    input: Access,
    hidden: Access,
    cell: Access,
}

impl Builder<'_> {
    /// With time first, a step takes the whole batch. Otherwise each sample runs on its own.
    pub(super) fn lstm(&mut self, node: &Node<'_>, time_major: bool) {
        let (input, output) = (self.rows(node.inputs[0]), self.rows(node.outputs[0]));
        let (rows, times) = match time_major {
            true => (input.shape.width, input.shape.height),
            false => (1, input.shape.area()),
        };
        let mut part = |access: Access| {
            self.maps[access.map].needs_nhwc |= times > 1;
            access.seen_as(Shape::new(1, rows, access.shape.depth))
        };
        let (input_part, output_part) = (part(input), part(output));
        let [hidden, cell] =
            [HIDDEN, CELL].map(|at| self.rows(node.inputs[at]).seen_as(output_part.shape));
        let step = TimeStep {
            input: input_part,
            hidden,
            cell,
        };
        if !time_major {
            self.repeat(input.shape.height, |builder| {
                builder.push(copy(hidden, hidden));
                builder.push(copy(cell, cell));
            });
        }
        // In a loop the copy of the result may come first, and then the output is there throughout.
        let keep = copy(hidden, output_part);
        self.repeat(times, |builder| {
            if times > 1 {
                builder.push(keep);
            }
            builder.time_step(node, step);
        });
        match times {
            1 => self.push(keep),
            _ => self.hold(input),
        }
    }

    /// Converters have the cell state clipped, so that is taken for granted.
    fn time_step(&mut self, node: &Node<'_>, step: TimeStep) {
        let TimeStep { hidden, cell, .. } = step;
        let [output_gate, input_gate, cell_gate] =
            [Gate::Output, Gate::Input, Gate::Cell].map(|gate| self.gate(node, step, gate));
        let added = self.elementwise_temp(Multiply, cell_gate, Some(input_gate));
        let forget_gate = self.gate(node, step, Gate::Forget);
        let [kept, activated] = [(); 2].map(|()| self.temp(cell.shape, GATE_BYTES));
        self.push_elementwise(Multiply, cell, Some(forget_gate), kept);
        self.push_elementwise(Add, kept, Some(added), cell);
        self.pointwise(cell, cell);
        self.clamp();
        self.look_up(cell, activated, self.sigmoid_bytes());
        self.push_elementwise(Multiply, activated, Some(output_gate), hidden);
    }

    /// The cell gate ends in a tanh, and the others in a sigmoid that is then clamped.
    fn gate(&mut self, node: &Node<'_>, step: TimeStep, gate: Gate) -> Access {
        let shape = step.hidden.shape;
        let sources = [
            (RECURRENT_WEIGHTS, step.hidden),
            (FORWARD_WEIGHTS, step.input),
        ];
        let [recurrent, forward] = sources.map(|(first, source)| {
            let weights = self.weights(node.inputs[first + gate as usize]);
            let product = self.fusable_temp(shape, GATE_BYTES);
            let [source, made] =
                [source, product].map(|it| it.seen_as(rows_as_plane(shape.width, it.shape.depth)));
            self.dense(weights.unwrap_or_default(), source, made);
            product
        });
        let sum = self.elementwise_temp(Add, forward, Some(recurrent));
        let activated = self.fusable_temp(shape, GATE_BYTES);
        // Each of the two functions has its table stored once.
        let table = if gate == Gate::Output {
            self.sigmoid_bytes()
        } else {
            0
        };
        self.look_up(sum, activated, table);
        if gate == Gate::Cell {
            return activated;
        }
        let clamped = self.temp(shape, GATE_BYTES);
        self.pointwise(activated, clamped);
        clamped
    }
}
