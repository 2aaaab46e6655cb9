//! The operators that work element by element.
//!
//! Steps and passes are as in `computing`.
//!
//! | Operator | Operations |
//! |---|---|
//! | `ADD`, `SUB`, `MUL`, `MAXIMUM`, `MINIMUM`, `ABS`, `NEG`; on U85 `DIV`, comparisons, logic, `CAST` | One step. U85 takes 33 cycles to divide an element. Truth values from or to the CPU take one more step. |
//! | `SELECT`, `SELECT_V2` (U85) | Three steps. |
//! | `SQUARED_DIFFERENCE` | For each input a pass to 32 bits and a step, then three steps. Below four dimensions U55 and U65 add a constant as large as the output. |
//! | `QUANTIZE`, TOSA's `RESCALE` | One pass. U55 and U65 take one step from 32 bits, and two steps to 32 bits. |
//! | `RELU` and its bounded forms | Fused if it keeps the scale. Otherwise one pass. |
//! | `LOGISTIC`, `TANH`, `HARD_SWISH`, `LEAKY_RELU`, `GELU`, `ELU`, `EXP`, `LOG`, `RSQRT` | A table of 256 bytes, or 2,048 for 16-bit data. It is fused, or takes a pass and the time to load the table. A 16-bit `LOGISTIC` or `TANH` is never fused, and needs no table on U55 and U65. |
//! | `LEAKY_RELU` of 16-bit data | One step. Like `PRELU` if its slope is negative, or if it rescales on U55 or U65. |
//! | `PRELU` | Equal slopes: a table. Slopes below 1: two steps, and a third if it rescales. Otherwise a pass and three steps. |

use nn_graph::{Binary, Element, TensorId, Unary};

use super::builder::Builder;
use super::maps::Role;
use super::work::copy;
use super::{Access, Residence};
use crate::ethos_u::graph::Node;
use crate::ethos_u::operation::Arithmetic::{self, Add, Compare, Count, Divide, Multiply};
use crate::ethos_u::shape::Shape;

/// A table has 256 entries for 8-bit data, and 512 bases and slopes for 16-bit data.
pub(super) const TABLE_BYTES: u64 = 256;
pub(super) const WIDE_TABLE_BYTES: u64 = 2048;

impl Builder<'_> {
    pub(super) fn unary(&mut self, node: &Node<'_>, function: Unary) {
        let (input, output) = (self.operand(node.inputs[0]), self.rows(node.outputs[0]));
        let is_wide = input.element_bytes > 1;
        match function {
            Unary::Abs | Unary::Not | Unary::BitwiseNot => {
                self.elementwise_output(node, Compare, input, None)
            }
            Unary::LeadingZeros => self.elementwise_output(node, Count, input, None),
            Unary::Neg => {
                let zero = self.new_map(Shape::ONE, input.element_bytes, Role::Constant);
                self.elementwise_output(node, Add, zero, Some(input));
            }
            Unary::Clamp => self.relu(node, input, output),
            Unary::LeakyRelu { alpha }
                if is_wide && alpha >= 0.0 && (self.u85 || self.keeps_scale(node)) =>
            {
                self.elementwise_output(node, Compare, input, None);
            }
            Unary::LeakyRelu { alpha } if is_wide => {
                let slope = self.scalar(input.element_bytes);
                self.leaky_relu(node, input, slope, (0.0..1.0).contains(&alpha));
            }
            Unary::Logistic | Unary::Tanh if is_wide => {
                // These rescale their input, so they cannot be fused.
                self.pointwise(input, output);
                self.add_table(self.sigmoid_bytes());
            }
            _ if is_wide => self.look_up(input, output, WIDE_TABLE_BYTES),
            _ => self.look_up(input, output, TABLE_BYTES),
        }
    }

    pub(super) fn binary(&mut self, node: &Node<'_>, function: Binary) {
        let [first, second] = [0, 1].map(|index| self.operand(node.inputs[index]));
        let arithmetic = match function {
            Binary::Prelu => return self.prelu(node, first, second),
            Binary::SquaredDifference => return self.squared_difference(node, first, second),
            Binary::Add | Binary::Sub => Add,
            Binary::Mul => Multiply,
            Binary::Div => Divide,
            _ => Compare,
        };
        self.elementwise_output(node, arithmetic, first, Some(second));
    }

    /// The condition masks each of the values, and the two are merged.
    pub(super) fn select(&mut self, node: &Node<'_>) {
        let output = self.rows(node.outputs[0]);
        let mask = self.operand(node.inputs[0]);
        // Two steps read it.
        self.maps[mask.map].readers += 1;
        self.keep_in_arena(mask, self.rows(node.inputs[1]));
        let parts = [2, 1].map(|index| {
            let part = self.fusable_temp(output.shape, output.element_bytes);
            self.push_elementwise(Compare, self.rows(node.inputs[index]), Some(mask), part);
            part
        });
        self.elementwise(Compare, parts[1], Some(parts[0]), output);
    }

    /// A rescale is a pool of one point. U55 and U65 multiply 32-bit data instead, after a sum that
    /// widens it.
    pub(super) fn rescale(&mut self, node: &Node<'_>) {
        let (mut input, output) = (self.rows(node.inputs[0]), self.rows(node.outputs[0]));
        if self.u85 || input.element_bytes.max(output.element_bytes) < 4 {
            self.pointwise(input, output);
            return self.overwrite_only_its_type(node);
        }
        if input.element_bytes < 4 {
            let wide = self.temp(input.shape, 4);
            self.with_scalar(Add, input, wide);
            input = wide;
        }
        self.with_scalar(Multiply, input, output);
    }

    /// A cast is a sum with zero, or for truth values a mask.
    pub(super) fn cast(&mut self, node: &Node<'_>) {
        let input = self.operand(node.inputs[0]);
        let zero = self.scalar(input.element_bytes);
        self.elementwise_output(node, Add, input, zero);
    }

    /// The tensor as an input. The CPU's truth values are 0 and 1, and the NPU's have all bits alike.
    pub(super) fn operand(&mut self, id: TensorId) -> Access {
        let access = self.rows(id);
        if !self.is_cpu_bool(id) {
            return access;
        }
        let native = self.fusable_temp(access.shape, 1);
        self.with_scalar(Compare, access, native);
        native
    }

    /// Lets `append` make the tensor, or the truth values that are then converted for the CPU.
    pub(super) fn write_output(&mut self, id: TensorId, append: impl FnOnce(&mut Self, Access)) {
        let output = self.rows(id);
        if !self.is_cpu_bool(id) {
            return append(self, output);
        }
        let native = self.fusable_temp(output.shape, 1);
        append(self, native);
        self.with_scalar(Compare, native, output);
    }

    fn is_cpu_bool(&self, id: TensorId) -> bool {
        let residence = self.maps[self.whole(id.0).map].residence;
        self.tensor(id).element == Element::Bool && residence == Residence::External
    }

    /// Appends the operation that makes the node's output.
    fn elementwise_output(
        &mut self,
        node: &Node<'_>,
        arithmetic: Arithmetic,
        first: Access,
        second: Option<Access>,
    ) {
        self.write_output(node.outputs[0], |builder, output| {
            builder.elementwise(arithmetic, first, second, output);
            // A chain that has taken in a second map has no place for the mask of truth values.
            let is_link = builder.steps.last().and_then(|step| step.work);
            let is_link = is_link.is_some_and(|work| work.chained > 0);
            if is_link && second.is_some() && builder.is_cpu_bool(node.outputs[0]) {
                builder.maps[output.map].readers = 0;
            }
        });
        self.overwrite_only_its_type(node);
    }

    fn overwrite_only_its_type(&mut self, node: &Node<'_>) {
        let [input, output] = [node.inputs[0], node.outputs[0]].map(|id| self.tensor(id).element);
        self.edit_last(|work| work.may_overwrite &= input == output);
    }

    /// The table of a 16-bit sigmoid or tanh. U55 and U65 have both wired in.
    pub(super) const fn sigmoid_bytes(&self) -> u64 {
        if self.u85 { WIDE_TABLE_BYTES } else { 0 }
    }

    /// Whether the output is quantised as the first input is.
    fn keeps_scale(&self, node: &Node<'_>) -> bool {
        self.tensor(node.inputs[0]).quantization == self.tensor(node.outputs[0]).quantization
    }

    /// A ReLU fuses into the step before only if it does not rescale.
    fn relu(&mut self, node: &Node<'_>, input: Access, output: Access) {
        if !(self.keeps_scale(node) && self.fuse_activation(input, output)) {
            self.pointwise(input, output);
            self.clamp();
        }
    }

    /// Slopes that are all the same make a ReLU or a table.
    fn prelu(&mut self, node: &Node<'_>, input: Access, slopes: Access) {
        let (output, tensor) = (self.rows(node.outputs[0]), self.tensor(node.inputs[1]));
        let (scale, zero) = tensor
            .quantization
            .map_or((1.0, 0), |it| (it.scale, it.zero_point));
        // If the values were not seen, assume that the converter scaled the largest to the top of the
        // range.
        let top: i32 = match tensor.element {
            Element::Int16 => i16::MAX.into(),
            Element::UInt8 => u8::MAX.into(),
            _ => i8::MAX.into(),
        };
        let range = tensor.statistics.and_then(|it| it.range());
        let [least, most] = range.unwrap_or([-top, top]);
        let steepest = scale * (most as f32 - zero as f32);
        match least == most && input.shape == output.shape {
            true if steepest == 0.0 => self.relu(node, input, output),
            true => self.look_up(input, output, TABLE_BYTES),
            false => {
                let is_below_one = steepest < 1.0 && tensor.role == nn_graph::Role::Constant;
                self.leaky_relu(node, input, Some(slopes), is_below_one);
            }
        }
    }

    /// With slopes below 1, the result is the greater of the input and its product. With any other,
    /// it is the positive part plus the product of the negative part.
    fn leaky_relu(
        &mut self,
        node: &Node<'_>,
        input: Access,
        slopes: Option<Access>,
        is_below_one: bool,
    ) {
        let output = self.rows(node.outputs[0]);
        let (bytes, scalar) = (input.element_bytes, self.scalar(input.element_bytes));
        let product = self.fusable_temp(output.shape, bytes);
        let mut positive = self.temp(input.shape, bytes);
        if !is_below_one {
            self.pointwise(input, positive);
            let negative = self.fusable_temp(input.shape, bytes);
            self.push_elementwise(Compare, input, scalar, negative);
            self.elementwise(Multiply, negative, slopes, product);
            return self.elementwise(Add, product, Some(positive), output);
        }
        match self.keeps_scale(node) {
            true => positive = input,
            false => self.push_elementwise(Multiply, input, scalar, positive),
        }
        self.push_elementwise(Multiply, input, slopes, product);
        self.elementwise(Compare, product, Some(positive), output);
    }

    /// This runs in 32 bits, with both inputs brought to one scale.
    fn squared_difference(&mut self, node: &Node<'_>, first: Access, second: Access) {
        let output = self.rows(node.outputs[0]);
        let [second, first] = [second, first].map(|input| {
            let (wide, factor) = (self.fusable_temp(input.shape, 4), self.scalar(4));
            self.maps[wide.map].needs_nhwc = true;
            let (from, _, to) = self.on_deeper_view(input, None, wide);
            self.push(copy(from, to));
            self.elementwise_temp(Multiply, wide, factor)
        });
        let [difference, square] = [
            self.temp(output.shape, 4),
            self.fusable_temp(output.shape, 4),
        ];
        self.elementwise(Add, first, Some(second), difference);
        self.push_elementwise(Multiply, difference, Some(difference), square);
        // Vela adds that constant only below four dimensions.
        let rounded = match self.tensor(node.outputs[0]).shape.len() < 4 {
            true => self.rounded(square),
            false => square,
        };
        let factor = self.scalar(4);
        self.elementwise(Multiply, rounded, factor, output);
    }

    /// U55 and U65 prepare 32-bit values for rounding by adding a constant as large as they are.
    pub(super) fn rounded(&mut self, values: Access) -> Access {
        if self.u85 {
            return values;
        }
        let halves = self.new_map(values.shape, 4, Role::Constant);
        self.elementwise_temp(Add, halves, Some(values))
    }
}
