//! Forms of the operators that combine the elements along an axis.

use nn_graph::{Op, Reduction, TensorId, Unary};

use crate::draft::{Draft, divisor, in_parts, product};

const MOST_ROWS: u32 = 1 << 16;
const MOST_AVERAGED: u32 = 4096;
/// A softmax is not cut into more parts.
const MOST_PARTS: u32 = 64;

pub(super) fn softmax_in_parts(draft: &mut Draft<'_>) -> Option<TensorId> {
    let shape = draft.shape(draft.data());
    let plane = shape.len().saturating_sub(3)..shape.len().checked_sub(1)?;
    let axis = plane.clone().max_by_key(|&axis| shape[axis])?;
    let most = MOST_ROWS / (product(&shape[plane])? / shape[axis]);
    let parts = shape[axis].div_ceil(most.max(1));
    (parts <= MOST_PARTS).then(|| in_parts(draft, axis, parts))?
}

fn averaged_axes<'a>(draft: &Draft<'a>) -> Option<&'a [usize]> {
    match &draft.node.op {
        Op::Reduce {
            kind: Reduction::Mean,
            axes,
            ..
        } => Some(axes),
        _ => None,
    }
}

pub(super) fn mean_as_convolution(draft: &mut Draft<'_>) -> Option<TensorId> {
    averaged_axes(draft).filter(|axes| axes.len() == 1)?;
    let mean = draft.mix(draft.data(), 1, |_, _| true)?;
    draft.retype(mean, draft.output.element, draft.output.quantization)?;
    draft.reshape_to_output(mean)
}

pub(super) fn mean_by_axis(draft: &mut Draft<'_>) -> Option<TensorId> {
    let (mut data, mut shape) = (draft.data(), draft.shape(draft.data()));
    for run in averaged_axes(draft)?
        .chunk_by(|one, other| one + 1 == *other)
        .rev()
    {
        let (first, end) = (run[0], run[run.len() - 1] + 1);
        let [outer, mut left, inner] = [
            product(&shape[..first])?,
            product(&shape[first..end])?,
            product(&shape[end..])?,
        ];
        while left > 1 {
            let count = Some(divisor(left, MOST_AVERAGED)).filter(|&count| count > 1)?;
            left /= count;
            let rows = draft.reshape(data, &[1, outer.checked_mul(left)?, count, inner])?;
            let mean = Op::Reduce {
                kind: Reduction::Mean,
                axes: vec![2],
                keep_dims: true,
            };
            data = draft.compute(mean, &[rows])?;
        }
        shape[first..end].fill(1);
    }
    draft.reshape_to_output(data)
}

pub(super) fn arg_max_last(draft: &mut Draft<'_>) -> Option<TensorId> {
    let Op::ArgMax { axis } = draft.node.op else {
        return None;
    };
    let rank = draft.shape(draft.data()).len();
    let order = (0..rank)
        .filter(|&other| other != axis)
        .chain([axis])
        .collect();
    let data = draft.add(Op::Transpose { order }, &[draft.data()])?;
    draft.compute(Op::ArgMax { axis: rank - 1 }, &[data])
}

/// The graph does not hold its axis, but the shapes tell it, or another of the same size.
pub(super) fn arg_min(draft: &mut Draft<'_>) -> Option<TensorId> {
    let shape = (draft.node.op_name == "ARG_MIN").then(|| draft.shape(draft.data()))?;
    let leaves =
        |&axis: &usize| [&shape[..axis], &shape[axis + 1..]].concat() == draft.output.shape;
    let axis = (0..shape.len()).rfind(leaves)?;
    let negated = draft.add(Op::Unary(Unary::Neg), &[draft.data()])?;
    draft.compute(Op::ArgMax { axis }, &[negated])
}
