//! Forms of convolutions and pools.

use nn_graph::{Graph, Node, Op, Padding, Span, TensorId, Unary, Window};

use crate::draft::{Draft, divisor};
use crate::subject::Subject;

const LONGEST_STRIDE: u32 = 3;
const LARGEST_POOL: u32 = 256;

/// The layer's operator with `window`.
fn with_window(draft: &Draft<'_>, window: Window) -> Op {
    match draft.node.op {
        Op::Conv { groups, .. } => Op::Conv { window, groups },
        Op::Depthwise { .. } => Op::Depthwise { window },
        Op::AveragePool { .. } => Op::AveragePool { window },
        _ => Op::MaxPool { window },
    }
}

pub(super) fn plane(shape: &[u32]) -> Option<[u32; 2]> {
    match *shape {
        [_, height, width, _] => Some([height, width]),
        _ => None,
    }
}

pub(super) fn pad(
    draft: &mut Draft<'_>,
    tensor: TensorId,
    [rows, columns]: [[u32; 2]; 2],
) -> Option<TensorId> {
    let amounts = vec![[0, 0], rows, columns, [0, 0]];
    match [rows, columns] == [[0; 2]; 2] {
        true => Some(tensor),
        false => draft.add(
            Op::Pad {
                amounts,
                mirror: false,
            },
            &[tensor],
        ),
    }
}

pub(super) fn pool_twice(draft: &mut Draft<'_>) -> Option<TensorId> {
    let (whole, size) = (*draft.node.op.window()?, plane(&draft.shape(draft.data()))?);
    let first = whole.kernel.map(|side| divisor(side, LARGEST_POOL));
    let mut second = Window::valid(1);
    for axis in 0..2 {
        let is_global = whole.kernel[axis] == size[axis];
        let is_aligned = is_global || whole.stride[axis].is_multiple_of(first[axis]);
        if !is_aligned || whole.margins(axis, size[axis]) != [0, 0] {
            return None;
        }
        second.kernel[axis] = whole.kernel[axis] / first[axis];
        second.stride[axis] = if is_global {
            1
        } else {
            whole.stride[axis] / first[axis]
        };
    }
    let first = Window {
        kernel: first,
        stride: first,
        ..Window::valid(1)
    };
    let pooled = draft.add(with_window(draft, first), &[draft.data()])?;
    draft.compute(with_window(draft, second), &[pooled])
}

pub(super) fn padded_first(draft: &mut Draft<'_>) -> Option<TensorId> {
    let (window, size) = (*draft.node.op.window()?, plane(&draft.shape(draft.data()))?);
    let margins = [0, 1].map(|axis| window.margins(axis, size[axis]).map(|it| it as u32));
    let padded = pad(draft, draft.data(), margins)?;
    draft.compute_on(
        with_window(
            draft,
            Window {
                padding: Padding::Valid,
                ..window
            },
        ),
        padded,
    )
}

/// Only a convolution pads with zeros.
pub(super) fn convolve_padded(draft: &mut Draft<'_>) -> Option<TensorId> {
    draft.node.op.has_weights().then(|| padded_first(draft))?
}

pub(super) fn subsampled(draft: &mut Draft<'_>) -> Option<TensorId> {
    let (long, size) = (*draft.node.op.window()?, plane(&draft.shape(draft.data()))?);
    let (mut short, mut parts) = (long, Vec::new());
    for (axis, size) in size.into_iter().enumerate() {
        let before = |window: &Window| window.margins(axis, size)[0];
        let skipped = |stride: u32| {
            short.stride[axis] = stride;
            let shift = before(&short).checked_sub(before(&long))? as u32;
            (long.stride[axis].is_multiple_of(stride) && shift.is_multiple_of(stride))
                .then(|| shift / stride)
        };
        let start = (1..=LONGEST_STRIDE).rev().find_map(skipped)?;
        let step = (long.stride[axis] / short.stride[axis]).cast_signed();
        parts.push((
            axis + 1,
            Span {
                start,
                count: draft.output.shape[axis + 1],
                step,
            },
        ));
    }
    let dense = draft.compute_on(with_window(draft, short), draft.data())?;
    draft.slice(dense, &parts)
}

pub(super) fn is_blocking(node: &Node) -> bool {
    matches!(node.op, Op::SpaceToBatch { .. } | Op::BatchToSpace { .. })
}

/// Moves the activation of each layer before one of `layers` to after that.
pub(super) fn activating_last(subject: &Subject<'_>, layers: &[usize]) -> Option<Graph> {
    let is_end = |layer: &usize| {
        layers.binary_search(layer).is_ok()
            && matches!(subject.node(*layer).op, Op::BatchToSpace { .. })
    };
    let moves = |layer: usize| {
        let node = subject.node(layer);
        node.activation.is_some()
            && node
                .outputs
                .first()
                .and_then(|&it| subject.sole_reader(it))
                .as_ref()
                .is_some_and(is_end)
    };
    let rewritten = subject.graph.rewrite(|builder, id, node| {
        if moves(id.0) {
            node.activation = None;
        }
        if !is_end(&id.0)
            || !subject
                .producer(subject.node(id.0).inputs[0])
                .is_some_and(moves)
        {
            return Ok(None);
        }
        let whole = builder.add(node.name.clone(), node.op.clone(), &node.inputs)?;
        builder
            .add(node.name.clone(), Op::Unary(Unary::Clamp), &[whole])
            .map(Some)
    });
    rewritten.ok()
}
