//! What Vela leaves on the CPU, after the constraints in its `--supported-ops-report`.

use super::{Op, Tensor};
use crate::ethos_u::shape::Window;

/// Operators that every Ethos-U runs but that have no [`Op`] of their own.
const ALSO_SUPPORTED: &[&str] = &[
    "ARG_MAX",
    "BATCH_MATMUL",
    "MIRROR_PAD",
    "PRELU",
    "REDUCE_MAX",
    "REDUCE_MIN",
    "REVERSE_V2",
    "SQUARED_DIFFERENCE",
    "SUM",
    "TILE",
    "UNIDIRECTIONAL_SEQUENCE_LSTM",
];
const SUPPORTED_ON_U85: &[&str] = &[
    "ASSIGN_VARIABLE",
    "CAST",
    "DIV",
    "EQUAL",
    "GATHER",
    "GREATER",
    "GREATER_EQUAL",
    "LESS",
    "LESS_EQUAL",
    "LOGICAL_AND",
    "LOGICAL_NOT",
    "LOGICAL_OR",
    "NOT_EQUAL",
    "READ_VARIABLE",
    "REDUCE_ALL",
    "REDUCE_ANY",
    "SCATTER_ND",
    "SELECT",
    "SELECT_V2",
];
/// Of the operators with an [`Op`], only these take 32-bit data on U55 and U65.
const WIDE_ON_U55: &[&str] = &[
    "ADD",
    "SUB",
    "MUL",
    "NEG",
    "RESHAPE",
    "SQUEEZE",
    "EXPAND_DIMS",
    "TRANSPOSE",
    "FULLY_CONNECTED",
];

/// An operator, and its first input and output.
pub(super) struct Candidate<'a> {
    pub name: &'a str,
    pub op: Op,
    pub input: Tensor,
    pub output: Tensor,
    pub align_corners: bool,
}

impl Candidate<'_> {
    /// Why it stays on the CPU with a U55 or U65, and with a U85.
    pub(super) fn obstacles(&self) -> [Option<&'static str>; 2] {
        [false, true].map(|u85| self.obstacle(u85))
    }

    fn obstacle(&self, u85: bool) -> Option<&'static str> {
        let is_wide = self.input.element_bytes.max(self.output.element_bytes) > 2;
        let refuse = |applies: bool, why| applies.then_some(why);
        match self.op {
            Op::Other if ALSO_SUPPORTED.contains(&self.name) => None,
            Op::Other if SUPPORTED_ON_U85.contains(&self.name) => {
                refuse(!u85, "only Ethos-U85 runs it")
            }
            Op::Other => Some("no Ethos-U runs it"),
            _ if is_wide && !u85 && !WIDE_ON_U55.contains(&self.name) => {
                Some("its data has 32 bits")
            }
            Op::Pool {
                window,
                padded,
                max,
            } if !pool_fits(window, padded && !max) => Some("its window is too large"),
            Op::Convolution(_) | Op::Depthwise(_) | Op::Pool { .. } => {
                refuse(!u85 && !self.stride_fits_u55(), "its stride is above 3")
            }
            Op::TransposedConvolution(filter) => refuse(
                filter.window.stride.iter().any(|&step| step > 2),
                "its stride is above 2",
            ),
            Op::Mean => refuse(self.input.batch > 1, "its batch is above 1"),
            Op::Softmax => refuse(
                !u85 && self.input.shape.area() >= 1 << 16,
                "it has too many rows",
            ),
            Op::Resize {
                bilinear,
                half_pixel,
            } => refuse(
                !self.resize_fits(u85, bilinear, half_pixel),
                "the NPU cannot resize by this factor",
            ),
            _ => None,
        }
    }

    fn stride_fits_u55(&self) -> bool {
        self.op.sliding().is_none_or(|(window, padded)| {
            let (input, output) = (self.input.shape.plane(), self.output.shape.plane());
            let reach = |axis: usize| {
                output[axis].saturating_sub(1) * window.stride[axis] + window.span(axis)
            };
            let overhangs = padded && (0..2).any(|axis| reach(axis) > input[axis]);
            let can_be_cut_up =
                !overhangs && window.dilation == [1, 1] && !matches!(self.op, Op::Depthwise(_));
            can_be_cut_up || !window.simplified(self.output.shape).has_long_stride()
        })
    }

    fn resize_fits(&self, u85: bool, bilinear: bool, half_pixel: bool) -> bool {
        let (input, output) = (self.input.shape.plane(), self.output.shape.plane());
        if input == output || input == [1, 1] || (u85 && !bilinear) {
            return true;
        }
        // A direction of size 1 that stays so has no say.
        let corner = u64::from(self.align_corners);
        let resized = (0..2).filter(|&axis| input[axis] > 1 || output[axis] > 1);
        let mut factors = resized.map(|axis| {
            let [from, to] = [input[axis], output[axis]].map(|size| size.saturating_sub(corner));
            to.checked_div(from).filter(|_| to.is_multiple_of(from))
        });
        if u85 {
            return factors.all(|factor| factor.is_some_and(u64::is_power_of_two));
        }
        let allowed: &[u64] = if bilinear && half_pixel {
            &[2]
        } else {
            &[2, 4, 8]
        };
        let first = factors.next().flatten();
        first.is_some_and(|factor| allowed.contains(&factor))
            && factors.all(|factor| factor == first)
    }
}

fn pool_fits(window: Window, averages_padding: bool) -> bool {
    match averages_padding {
        true => window.kernel.iter().all(|&size| size <= 8),
        false => window.kernel[0] <= 256 && window.area() <= 256 * 256,
    }
}
