//! The operators that work element by element, and how they fuse into the step before.

use super::builder::{Builder, Role};
use super::work::copy;
use super::{Access, Work};
use crate::ethos_u::operation::{Arithmetic, Kind, Operation};
use crate::ethos_u::shape::{Shape, Window};

/// U85's output unit applies up to this many further operations.
const MOST_CHAINED: u64 = 3;
/// The operations that make the reciprocal in a softmax.
const RECIPROCAL_STEPS: u64 = 21;

impl Builder<'_> {
    pub(super) fn elementwise(
        &mut self,
        arithmetic: Arithmetic,
        first: Access,
        second: Option<Access>,
        output: Access,
    ) {
        let is_chained = self.chain(first, second, output)
            || second.is_some_and(|second| self.chain(second, Some(first), output));
        if !is_chained {
            self.stream(arithmetic, first, second, output, 1);
        }
    }

    /// On U85, lets the step that has just made `input` go on to make `output`, if it can.
    pub(super) fn chain(&mut self, input: Access, other: Option<Access>, output: Access) -> bool {
        let may_chain = self.u85 && input.shape.elements() == output.shape.elements();
        let Some(step) = self.maker(input).filter(|_| may_chain) else {
            return false;
        };
        let Some(work) = step
            .work
            .as_mut()
            .filter(|work| work.chained < MOST_CHAINED)
        else {
            return false;
        };
        work.output.map = output.map;
        work.chained += 1;
        (work.is_activated, work.may_overwrite) = (false, false);
        step.held.extend(other.map(|other| other.map));
        self.maps[output.map].is_written = true;
        true
    }

    /// Appends an operation of the output unit alone.
    pub(super) fn stream(
        &mut self,
        arithmetic: Arithmetic,
        input: Access,
        second_input: Option<Access>,
        output: Access,
        repeats: u64,
    ) {
        let operation = Operation::new(
            Kind::Elementwise(arithmetic),
            input.shape,
            output.shape,
            Window::POINT,
        );
        self.push(Work {
            second_input,
            repeats,
            may_overwrite: true,
            is_stripable: true,
            ..Work::new(operation, input, output)
        });
    }

    pub(super) fn look_up(&mut self, input: Access, output: Access) {
        let Some(work) = self
            .maker(input)
            .and_then(|step| step.work.as_mut())
            .filter(|work| !work.is_activated)
        else {
            return self.pointwise(input, output, true);
        };
        work.output.map = output.map;
        (work.is_activated, work.operation.lookup) = (true, true);
        self.maps[output.map].is_written = true;
    }

    /// A function of each element, as an operation of its own.
    pub(super) fn pointwise(&mut self, input: Access, output: Access, lookup: bool) {
        let mut work = copy(input, output);
        work.operation.kind = Kind::AveragePool;
        (work.operation.lookup, work.is_activated, work.may_overwrite) = (lookup, lookup, true);
        self.push(work);
    }

    /// Adds the fused activation of the node that has just been lowered.
    pub(super) fn clamp(&mut self) {
        if self
            .steps
            .last()
            .is_some_and(|step| step.layer == self.layer)
        {
            self.amend(|work| work.is_activated = true);
        }
    }

    /// In 32-bit fixed point: exponentials of the differences from each row's maximum, their sum,
    /// its reciprocal by Newton's method, and the rounded product.
    pub(super) fn softmax(&mut self, input: Access, output: Access) {
        let (shape, rows) = (input.shape, input.shape.with_depth(1));
        let packed_rows = match self.u85 {
            true => Shape::ONE.with_depth(rows.area()),
            false => Shape::new(rows.height, 1, rows.width),
        };
        let [exponentials, shifted, product, rounded] =
            [shape; 4].map(|shape| self.new_map(shape, 4, Role::Inner));
        let reciprocals = self.new_map(packed_rows, 4, Role::Inner);
        let maxima = self.new_map(rows, input.element_bytes, Role::Inner);
        let sums = self.new_map(rows, 4, Role::Inner);
        let constant = Some(self.new_map(Shape::ONE, 4, Role::Constant));
        for linear in [shifted, sums] {
            self.maps[linear.map].linear = linear.shape != Shape::ONE;
        }

        let by_row = self.view(input, Shape::new(shape.area(), shape.depth, 1));
        let column = self.view(maxima, Shape::new(shape.area(), 1, 1));
        self.pool(
            Window::of([1, shape.depth.min(Window::MOST_EXTENT)]),
            true,
            by_row,
            column,
        );
        let subtract = Operation::new(
            Kind::Elementwise(Arithmetic::Add),
            shape,
            shape,
            Window::POINT,
        );
        let subtract = Operation {
            lookup: true,
            ..subtract
        };
        self.push(Work {
            second_input: Some(maxima),
            is_stripable: true,
            ..Work::new(subtract, input, exponentials)
        });
        self.stream(Arithmetic::Simple, exponentials, constant, shifted, 1);
        let sum = Operation::new(Kind::ReduceSum, shape, rows, Window::POINT);
        self.push(Work::new(sum, shifted, sums));

        self.stream(
            Arithmetic::Multiply,
            sums.seen_as(packed_rows),
            None,
            reciprocals,
            RECIPROCAL_STEPS,
        );
        if self.u85 {
            return self.stream(
                Arithmetic::Multiply,
                exponentials,
                Some(reciprocals),
                output,
                2,
            );
        }
        self.stream(
            Arithmetic::Multiply,
            exponentials,
            Some(reciprocals),
            product,
            1,
        );
        let halves = self.new_map(shape, 4, Role::Constant);
        self.stream(Arithmetic::Add, halves, Some(product), rounded, 1);
        self.stream(Arithmetic::Simple, rounded, Some(reciprocals), output, 1);
    }
}
