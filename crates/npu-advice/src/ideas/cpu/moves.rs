//! Forms of the operators that only move data.

use nn_graph::{Op, Role, Span, Statistics, TensorId, Window};

use crate::draft::{Draft, product};
use crate::widths::depth;

/// A gather of more positions is not written out as slices.
const MOST_SLICES: u64 = 32;

pub(super) fn space_to_depth(draft: &mut Draft<'_>) -> Option<TensorId> {
    let data = draft.shape(draft.data());
    let ([_, height, _, inputs], [_, rows, _, channels], "SPACE_TO_DEPTH") =
        (&data[..], &draft.output.shape[..], &*draft.node.op_name)
    else {
        return None;
    };
    let (block, ones) = (height / rows, 1.0 / f64::from(*channels));
    let bits = -ones * ones.log2() - (1.0 - ones) * (-ones).ln_1p() / std::f64::consts::LN_2;
    let statistics = Statistics::new(bits, 1.0 - ones).ok();
    let constants = draft.weights(&[*channels, block, block, *inputs], *channels, statistics)?;
    let op = Op::Conv {
        window: Window::valid(block).with_stride(block),
        groups: 1,
    };
    draft.compute(op, &[&[draft.data()], &constants[..]].concat())
}

pub(super) fn depth_to_space(draft: &mut Draft<'_>) -> Option<TensorId> {
    (draft.node.op_name == "DEPTH_TO_SPACE").then(|| into_plane(draft, draft.data()))?
}

/// Moves the channels of `deep`, which run through the rows and columns of a block, into the plane
/// of the layer's result.
pub(super) fn into_plane(draft: &mut Draft<'_>, deep: TensorId) -> Option<TensorId> {
    let ([batch, height, width, channels], [_, rows, _, _]) =
        (&draft.shape(deep)[..], &draft.output.shape[..])
    else {
        return None;
    };
    let block = rows / height;
    let shape = [
        batch.checked_mul(*height)?,
        *width,
        block,
        channels.checked_div(block)?,
    ];
    let split = draft.reshape(deep, &shape)?;
    let moved = draft.add(
        Op::Transpose {
            order: vec![0, 2, 1, 3],
        },
        &[split],
    )?;
    draft.reshape_to_output(moved)
}

/// The axis of a gather that has no batch dimensions.
fn gather_axis(draft: &Draft<'_>) -> Option<usize> {
    match draft.node.op {
        Op::Gather {
            axis,
            batch_dims: 0,
        } => Some(axis),
        _ => None,
    }
}

/// The axis of a gather whose positions are constant, and how many those are.
fn constant_gather(draft: &Draft<'_>) -> Option<(usize, u64)> {
    let axis = gather_axis(draft)?;
    let positions = &draft.builder[draft.node.inputs[1]];
    (positions.role == Role::Constant).then(|| (axis, positions.elements()))
}

pub(super) fn gather_one(draft: &mut Draft<'_>) -> Option<TensorId> {
    let (axis, _) = constant_gather(draft).filter(|it| it.1 == 1)?;
    let part = draft.slice(draft.data(), &[(axis, Span::run(0, 1))])?;
    draft.reshape_to_output(part)
}

/// The graph does not hold the positions. Which they are makes little difference to the cost.
pub(super) fn gather_slices(draft: &mut Draft<'_>) -> Option<TensorId> {
    let (axis, count) = constant_gather(draft).filter(|it| (2..=MOST_SLICES).contains(&it.1))?;
    let size = draft.shape(draft.data())[axis];
    let part = |at| draft.slice(draft.data(), &[(axis, Span::run(at % size, 1))]);
    let parts: Vec<_> = (0..count as u32).map(part).collect::<Option<_>>()?;
    let joined = draft.add(Op::Concat { axis }, &parts)?;
    draft.reshape_to_output(joined)
}

pub(super) fn gather_first(draft: &mut Draft<'_>) -> Option<TensorId> {
    let axis = gather_axis(draft)?;
    let shape = draft.shape(draft.data());
    let sizes = [
        product(&shape[..axis])?,
        shape[axis],
        product(&shape[axis + 1..])?,
    ];
    let (positions, swap) = (
        draft.node.inputs[1],
        Op::Transpose {
            order: vec![1, 0, 2],
        },
    );
    let count = product(&draft.shape(positions))?;
    let data = draft.reshape(draft.data(), &sizes)?;
    let data = draft.add(swap.clone(), &[data])?;
    let picked = draft.add(
        Op::Gather {
            axis: 0,
            batch_dims: 0,
        },
        &[data, positions],
    )?;
    let picked = draft.reshape(picked, &[count, sizes[0], sizes[2]])?;
    let picked = draft.add(swap, &[picked])?;
    draft.reshape_to_output(picked)
}

pub(super) fn pick_channels(draft: &mut Draft<'_>) -> Option<TensorId> {
    let last = draft.shape(draft.data()).len().checked_sub(1)?;
    let (data, channels) = match &draft.node.op {
        Op::Slice { spans, .. } if spans[last].step != 1 => {
            let others = Vec::from_iter(spans[..last].iter().copied().enumerate());
            (draft.slice(draft.data(), &others)?, spans[last].count)
        }
        Op::Reverse { axes } if axes[..] == [last] => (draft.data(), depth(draft.output)),
        _ => {
            let (_, count) = constant_gather(draft).filter(|it| it.0 == last)?;
            (draft.data(), count.try_into().ok()?)
        }
    };
    let picked = draft.select(data, channels)?;
    draft.reshape_to_output(picked)
}

pub(super) fn reverse_then_slice(draft: &mut Draft<'_>) -> Option<TensorId> {
    let Op::Slice { spans, .. } = &draft.node.op else {
        return None;
    };
    let (shape, mut axes, mut parts) = (draft.shape(draft.data()), Vec::new(), Vec::new());
    for (axis, mut span) in spans.iter().copied().enumerate() {
        if span.step < 0 {
            axes.push(axis);
            (span.start, span.step) = (shape[axis] - 1 - span.start, span.step.checked_neg()?);
        }
        parts.push((axis, span));
    }
    let reversed = draft.add(Op::Reverse { axes }, &[draft.data()])?;
    let part = draft.slice(reversed, &parts)?;
    draft.reshape_to_output(part)
}

pub(super) fn broadcast(draft: &mut Draft<'_>) -> Option<TensorId> {
    let own = (draft.node.op_name == "BROADCAST_TO").then(|| draft.shape(draft.data()))?;
    let shape = [
        vec![1; draft.output.shape.len().checked_sub(own.len())?],
        own,
    ]
    .concat();
    let multiples = draft
        .output
        .shape
        .iter()
        .zip(&shape)
        .map(|(all, one)| all / one)
        .collect();
    let data = draft.reshape(draft.data(), &shape)?;
    draft.add(Op::Tile { multiples }, &[data])
}
