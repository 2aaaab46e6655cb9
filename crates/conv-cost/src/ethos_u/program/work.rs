//! One operation of the NPU on its feature maps.

use crate::ethos_u::operation::{Kind, Operation};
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
    /// An operation on all of `input` and `output`, in the shapes that they are seen as.
    pub(super) fn new(kind: Kind, window: Window, input: Access, output: Access) -> Self {
        let operation = Operation::new(kind, input.shape, output.shape, window);
        Self::with_operation(operation, input, output)
    }

    pub(super) fn with_operation(operation: Operation, input: Access, output: Access) -> Self {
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

    /// Whether it is one command, and not one for each sample, group or position.
    pub(in crate::ethos_u) const fn runs_once(&self) -> bool {
        self.repeats == 1 && self.groups == 1
    }

    pub(in crate::ethos_u) fn inputs(&self) -> impl Iterator<Item = Access> + use<> {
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

/// A pool of one point, which moves each element once.
pub(super) fn copy(input: Access, output: Access) -> Work {
    Work::new(Kind::Copy, Window::POINT, input, output)
}
