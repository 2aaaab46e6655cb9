//! The work of the output unit, and how it fuses into the step before.
//!
//! - An activation is fused into the operation that has just made its input, if nothing else reads that
//!   input and the operation has no activation yet.
//! - A layer that takes several operations, for its batch, groups or stride, has its activation as a
//!   pass of its own.
//! - U85 chains up to three steps to the operation before, if together they read at most three maps.
//!   The results in between take no memory. The cycles count for the first operator of the chain.
//!   If that operator reads an input of the network, the first other map that the chain reads stays out of a dedicated cache.

use super::builder::Builder;
use super::{Access, Residence, Work};
use crate::ethos_u::operation::{Arithmetic, Kind};
use crate::ethos_u::shape::{Shape, Window};

/// U85's output unit applies up to this many further operations.
const MAX_CHAINED: u64 = 3;
/// An operation and its chain read at most this many maps, besides scalars.
const MAX_MAPS: usize = 3;

impl Builder<'_> {
    /// Appends an elementwise operation, as a link in the chain of the step before if it can be one.
    pub(super) fn elementwise(
        &mut self,
        arithmetic: Arithmetic,
        first: Access,
        second: Option<Access>,
        output: Access,
    ) {
        let (first, second, output) = self.on_deeper_view(first, second, output);
        let is_chained = self.chain(arithmetic, first, second, output)
            || second.is_some_and(|second| self.chain(arithmetic, second, Some(first), output));
        if !is_chained {
            self.push_elementwise(arithmetic, first, second, output);
        }
    }

    /// Appends an elementwise operation whose output is a new map like `first`, which one step reads.
    pub(super) fn elementwise_temp(
        &mut self,
        arithmetic: Arithmetic,
        first: Access,
        second: Option<Access>,
    ) -> Access {
        let output = self.fusable_temp(first.shape, first.element_bytes);
        self.elementwise(arithmetic, first, second, output);
        output
    }

    pub(super) fn with_scalar(&mut self, arithmetic: Arithmetic, input: Access, output: Access) {
        let scalar = self.scalar(input.element_bytes);
        self.elementwise(arithmetic, input, scalar, output);
    }

    /// On U85, lets the step that has just made `input` go on to make `output`, if it can.
    fn chain(
        &mut self,
        arithmetic: Arithmetic,
        input: Access,
        other: Option<Access>,
        output: Access,
    ) -> bool {
        let is_in_register = |access: &Access| {
            access.shape == Shape::ONE && self.maps[access.map].residence == Residence::Constant
        };
        let other = other.filter(|other| !is_in_register(other));
        let second = self.steps.last().and_then(|step| step.work?.second_input);
        let has_register = second.as_ref().is_some_and(is_in_register);
        let has_side = second.is_some_and(|it| self.maps[it.map].residence != Residence::Constant);
        let may_chain = self.u85
            && input.shape == output.shape
            && other.is_none_or(|other| other.map != input.map);
        let Some(step) = self.producer(input).filter(|_| may_chain) else {
            return false;
        };
        let Some(work) = step.work.as_mut() else {
            return false;
        };
        let maps = work.inputs().chain(other).count() + step.held.len() - usize::from(has_register);
        let ends_chain = work.operation.permutation.is_some()
            || matches!(
                work.operation.kind,
                Kind::Gather | Kind::Elementwise(Arithmetic::Resize)
            );
        if work.chained == MAX_CHAINED || maps > MAX_MAPS || ends_chain {
            return false;
        }
        let is_first_side = work.chained == 0 || !has_side;
        // The cost of an operation has a place for the traffic of one more input.
        match other {
            Some(_) if has_register || work.second_input.is_none() => work.second_input = other,
            Some(mut other) => {
                let smaller = |it: &&mut Access| it.shape.elements() < other.shape.elements();
                let is_streamed = work.operation.kind != Kind::MatMul;
                if let Some(second) = work
                    .second_input
                    .as_mut()
                    .filter(smaller)
                    .filter(|_| is_streamed)
                {
                    core::mem::swap(second, &mut other);
                }
                step.held.push(other.map);
            }
            None => {}
        }
        work.output = output;
        work.chained += 1;
        work.operation.has_wide_chain |= input.element_bytes >= 4;
        work.operation.divides |= arithmetic == Arithmetic::Divide;
        work.is_activated = false;
        work.may_overwrite &= other.is_none();
        let head = work.input;
        self.maps[output.map].is_written = true;
        if let Some(other) = other.filter(|it| is_first_side && self.maps[it.map].readers <= 1) {
            self.keep_in_arena(other, head);
        }
        true
    }

    /// The first map that a chain reads beside an input of the network stays in the arena with it.
    pub(super) fn keep_in_arena(&mut self, side: Access, head: Access) {
        self.maps[side.map].is_uncached |= self.maps[head.map].residence == Residence::External;
    }

    /// Appends an operation of the output unit alone.
    pub(super) fn push_elementwise(
        &mut self,
        arithmetic: Arithmetic,
        first: Access,
        second: Option<Access>,
        output: Access,
    ) {
        let (first, second, output) = self.on_deeper_view(first, second, output);
        let (input, second_input) = match second {
            // On U55 and U65 it matters to Vela's count of the traffic that a wide scalar is first.
            _ if first.shape == Shape::ONE && first.element_bytes > 1 && !self.u85 => {
                (first, second)
            }
            Some(second) if second.shape.elements() > first.shape.elements() => {
                (second, Some(first))
            }
            _ => (first, second),
        };
        self.push(Work {
            second_input,
            may_overwrite: true,
            is_stripable: true,
            ..Work::new(Kind::Elementwise(arithmetic), Window::POINT, input, output)
        });
    }

    /// Makes `output` with an activation of the step that has just made `input`, if that has none.
    pub(super) fn fuse_activation(&mut self, input: Access, output: Access) -> bool {
        let (input, _, output) = self.on_deeper_view(input, None, output);
        // The step may have its positions in other rows, as a matrix product does.
        let made = self.steps.last().and_then(|step| step.work.as_ref());
        let is_alike =
            |it: &Shape| (it.area(), it.depth) == (input.shape.area(), input.shape.depth);
        let shape = made
            .map(|work| work.output.shape)
            .filter(is_alike)
            .unwrap_or(input.shape);
        let work = self
            .producer(input.seen_as(shape))
            .and_then(|step| step.work.as_mut());
        let Some(work) = work.filter(|work| !work.is_activated) else {
            return false;
        };
        (work.output, work.is_activated) = (output.seen_as(shape), true);
        self.maps[output.map].is_written = true;
        true
    }

    /// Applies a function by a table of `bytes`, or by one that is wired in if there are none.
    pub(super) fn look_up(&mut self, input: Access, output: Access, bytes: u64) {
        if !self.fuse_activation(input, output) {
            self.pointwise(input, output);
        }
        self.add_table(bytes);
    }

    /// Passes the results of the last step through a table.
    pub(super) fn add_table(&mut self, bytes: u64) {
        self.edit_last(|work| {
            work.is_activated = true;
            work.operation.lookup = true;
            work.operation.table_bytes += bytes;
        });
    }

    /// Appends a pool of one point, which can rescale and clamp.
    pub(super) fn pointwise(&mut self, input: Access, output: Access) {
        let (input, _, output) = self.on_deeper_view(input, None, output);
        let mut work = Work::new(Kind::AveragePool, Window::POINT, input, output);
        work.may_overwrite = true;
        self.push(work);
    }

    /// Adds the fused activation of the node that has just been lowered.
    pub(super) fn clamp(&mut self) {
        self.edit_last(|work| work.is_activated = true);
    }
}
