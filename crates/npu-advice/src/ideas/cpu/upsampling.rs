//! Forms of transposed convolutions and resizes.

use nn_graph::{Op, Padding, Span, TensorId, Window};

use super::moves::into_plane;
use super::windows::{pad, plane};
use crate::draft::{Draft, product};
use crate::widths::depth;

/// The top left of `tensor`, as large as the layer's result.
fn crop(draft: &mut Draft<'_>, tensor: TensorId) -> Option<TensorId> {
    let [height, width] = plane(&draft.output.shape)?;
    draft.slice(
        tensor,
        &[(1, Span::run(0, height)), (2, Span::run(0, width))],
    )
}

/// A convolution of this `kernel` to `channels`, with weights like the layer's own.
fn convolve(
    draft: &mut Draft<'_>,
    data: TensorId,
    kernel: [u32; 2],
    channels: u32,
) -> Option<TensorId> {
    let statistics = draft.builder[draft.node.inputs[1]].statistics;
    let shape = [channels, kernel[0], kernel[1], depth(&draft.builder[data])];
    let constants = draft.weights(&shape, channels, statistics)?;
    let op = Op::Conv {
        window: Window {
            kernel,
            ..Window::same(1)
        },
        groups: 1,
    };
    draft.compute(op, &[&[data], &constants[..]].concat())
}

pub(super) fn sub_pixel(draft: &mut Draft<'_>) -> Option<TensorId> {
    let Op::TransposedConv { window, size } = draft.node.op else {
        return None;
    };
    let input = plane(&draft.shape(draft.data()))?;
    let is_scaled = |axis: usize| input[axis].checked_mul(window.stride[axis]) == Some(size[axis]);
    // How many inputs to either side add to the outputs within one stride.
    let kernel = [0, 1].map(|axis| {
        let (kernel, stride) = (window.kernel[axis], window.stride[axis]);
        let before = kernel.saturating_sub(stride) / 2;
        2 * ((kernel - 1 - before) / stride).max(before.div_ceil(stride)) + 1
    });
    let channels = product(&[window.stride[0], window.stride[1], depth(draft.output)]);
    let deep = convolve(
        draft,
        draft.data(),
        kernel,
        channels.filter(|_| is_scaled(0) && is_scaled(1))?,
    )?;
    into_plane(draft, deep)
}

pub(super) fn enlarge_then_convolve(draft: &mut Draft<'_>) -> Option<TensorId> {
    let Op::TransposedConv { window, size } = draft.node.op else {
        return None;
    };
    let input = plane(&draft.shape(draft.data()))?;
    let large = repeated(draft, [0, 1].map(|axis| size[axis].div_ceil(input[axis])))?;
    let large = crop(draft, large)?;
    convolve(draft, large, window.kernel, depth(draft.output))
}

pub(super) fn upsample_whole(draft: &mut Draft<'_>) -> Option<TensorId> {
    let Op::TransposedConv {
        window,
        size: wanted,
    } = draft.node.op
    else {
        return None;
    };
    let mut size = plane(&draft.shape(draft.data()))?;
    for (axis, size) in size.iter_mut().enumerate() {
        let extra = match window.padding {
            Padding::Valid => window.kernel[axis].saturating_sub(window.stride[axis]),
            _ => 0,
        };
        *size = size.checked_mul(window.stride[axis])?.checked_add(extra)?;
    }
    let whole = draft.compute_on(Op::TransposedConv { window, size }, draft.data())?;
    let padded = pad(
        draft,
        whole,
        [0, 1].map(|axis| [0, wanted[axis].saturating_sub(size[axis])]),
    )?;
    crop(draft, padded)
}

pub(super) fn with_centres(draft: &mut Draft<'_>) -> Option<TensorId> {
    let Op::Resize { size, bilinear, .. } = draft.node.op else {
        return None;
    };
    let op = Op::Resize {
        size,
        bilinear,
        align_corners: false,
        half_pixel: true,
    };
    draft.compute(op, &[draft.data()])
}

pub(super) fn unresized(draft: &mut Draft<'_>) -> Option<TensorId> {
    Some(draft.data())
}

pub(super) fn repeat_pixels(draft: &mut Draft<'_>) -> Option<TensorId> {
    let Op::Resize {
        size,
        bilinear: false,
        align_corners: false,
        ..
    } = draft.node.op
    else {
        return None;
    };
    let input = plane(&draft.shape(draft.data()))?;
    repeated(draft, [0, 1].map(|axis| size[axis] / input[axis]))
}

/// The layer's data with each row and each column so many times.
fn repeated(draft: &mut Draft<'_>, [rows, columns]: [u32; 2]) -> Option<TensorId> {
    let [batch, height, width, channels] = draft.shape(draft.data())[..] else {
        return None;
    };
    let wide = draft.add(
        Op::Tile {
            multiples: vec![1, 1, 1, columns],
        },
        &[draft.data()],
    )?;
    let wide = draft.reshape(
        wide,
        &[batch, height, 1, product(&[width, columns, channels])?],
    )?;
    let tall = draft.add(
        Op::Tile {
            multiples: vec![1, 1, rows, 1],
        },
        &[wide],
    )?;
    draft.reshape(
        tall,
        &[batch, height.checked_mul(rows)?, width * columns, channels],
    )
}

pub(super) fn by_doubling(draft: &mut Draft<'_>) -> Option<TensorId> {
    let Op::Resize {
        size: wanted,
        bilinear,
        half_pixel,
        ..
    } = draft.node.op
    else {
        return None;
    };
    let (mut data, mut size) = (draft.data(), plane(&draft.shape(draft.data()))?);
    while size[0] < wanted[0] || size[1] < wanted[1] {
        size = [size[0].checked_mul(2)?, size[1].checked_mul(2)?];
        data = draft.add(
            Op::Resize {
                size,
                bilinear,
                align_corners: false,
                half_pixel,
            },
            &[data],
        )?;
    }
    let kernel = [0, 1].map(|axis| size[axis] / wanted[axis]);
    if kernel != [1, 1] {
        let window = Window {
            kernel,
            stride: kernel,
            ..Window::valid(1)
        };
        data = draft.add(Op::AveragePool { window }, &[data])?;
    }
    crop(draft, data)
}
