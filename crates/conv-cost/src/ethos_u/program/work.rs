//! One operation of the NPU on its maps, and how it joins a program.

use alloc::vec::Vec;

use super::Step;
use super::builder::Builder;
use crate::ethos_u::operation::{Kind, Operation, Second};
use crate::ethos_u::shape::{Shape, Window};
use crate::ethos_u::weights::Weights;

#[derive(Clone, Copy, Debug)]
pub(in crate::ethos_u) struct Work {
    pub operation: Operation,
    pub input: Access,
    pub second_input: Option<Access>,
    pub output: Access,
    pub weights: Option<Weights>,
    pub chained: u64,
    pub repeats: u64,
    /// It also runs once for each group of channels, with that group's weights.
    pub groups: u64,
    /// Whether its constants are those of the step before.
    pub shares_constants: bool,
    /// Whether the output unit's one activation is taken.
    pub(super) is_activated: bool,
    /// Whether the output may overwrite an input that is not needed afterwards.
    pub may_overwrite: bool,
    /// Whether this kind of work can run in stripes of rows.
    pub is_stripable: bool,
}

/// A feature map, seen as `shape`.
#[derive(Clone, Copy, Debug)]
pub(in crate::ethos_u) struct Access {
    pub map: usize,
    pub shape: Shape,
    pub element_bytes: u64,
}

impl Work {
    pub(super) fn new(operation: Operation, input: Access, output: Access) -> Self {
        Self {
            operation: Operation {
                element_bytes: input.element_bytes,
                ..operation
            },
            input,
            second_input: None,
            output,
            weights: None,
            chained: 0,
            repeats: 1,
            groups: 1,
            shares_constants: false,
            is_activated: false,
            may_overwrite: false,
            is_stripable: false,
        }
    }

    pub(super) fn inputs(&self) -> impl Iterator<Item = Access> + use<> {
        [self.input].into_iter().chain(self.second_input)
    }

    pub(in crate::ethos_u) fn maps(&self) -> impl Iterator<Item = Access> + use<> {
        self.inputs().chain([self.output])
    }
}

impl Access {
    pub(super) const fn seen_as(self, shape: Shape) -> Self {
        Self { shape, ..self }
    }
}

impl Builder<'_> {
    /// Appends `work`, once for each sample of the batch.
    pub(super) fn push(&mut self, mut work: Work) {
        let (operation, positions) = work.operation.within_stride_limit();
        if positions > 1 {
            work.input = self.view(work.input, operation.input);
            work.output.shape = operation.output;
        }
        let sparse = self.u85
            && work
                .weights
                .is_some_and(|weights| weights.are_sparse(&operation));
        let second = work.second_input.filter(|_| operation.is_per_channel());
        work.operation = Operation {
            sparse,
            second: second.map_or(Second::None, |it| Second::of(work.input.shape, it.shape)),
            ..operation
        };
        work.repeats = work
            .repeats
            .saturating_mul(positions)
            .saturating_mul(self.batch);
        self.maps[work.output.map].is_written = true;
        self.steps.push(Step {
            layer: self.layer,
            work: Some(work),
            held: Vec::new(),
        });
    }

    /// Changes the work that was appended last.
    pub(super) fn amend(&mut self, change: impl FnOnce(&mut Work)) {
        if let Some(work) = self.steps.last_mut().and_then(|step| step.work.as_mut()) {
            change(work);
        }
    }
}

/// A pool of one point, which moves each element once.
pub(super) fn copy(input: Access, output: Access) -> Work {
    let operation = Operation::new(Kind::Copy, input.shape, output.shape, Window::POINT);
    Work::new(operation, input, output)
}
