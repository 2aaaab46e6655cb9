//! The shapes that come of moving data.

use super::{Shape, check_axes, checked_axis, ranked, size};
use crate::error::{Dims, ensure};
use crate::prelude::*;
use crate::tensor::{check_limits, elements};
use crate::{Error, Op, Span, Tensor};

pub(super) fn shape(op: &Op, inputs: &[&Tensor]) -> Result<Shape, Error> {
    let data = &inputs[0].shape;
    match op {
        Op::Resize {
            size: [height, width],
            ..
        } => {
            let [batch, _, _, depth] = ranked("data", data)?;
            Ok(vec![batch, *height, *width, depth])
        }
        Op::Pad { amounts, .. } => by_axis(data, amounts, |old, [before, after]| {
            size(u64::from(*before) + old + u64::from(*after))
        }),
        Op::Tile { multiples } => {
            by_axis(data, multiples, |old, &times| size(old * u64::from(times)))
        }
        Op::Reshape { shape } => reshaped(data, shape),
        Op::Concat { axis } => concatenation(inputs, checked_axis(*axis, data)?),
        Op::Stack { axis } => {
            ensure(
                *axis <= data.len(),
                format_args!("an axis up to {}", data.len()),
                axis,
            )?;
            if let Some(other) = inputs.iter().find(|part| part.shape != *data) {
                return Err(Error::new(
                    format_args!("parts of {}", Dims(data)),
                    Dims(&other.shape),
                ));
            }
            Ok([
                &data[..*axis],
                &[size(inputs.len() as u64)?],
                &data[*axis..],
            ]
            .concat())
        }
        Op::Slice {
            spans,
            reshaped: shape,
        } => {
            let part = by_axis(data, spans, slice)?;
            shape
                .as_ref()
                .map_or(Ok(part.clone()), |shape| reshaped(&part, shape))
        }
        Op::Transpose { order } => {
            let is_whole =
                order.len() == data.len() && (0..data.len()).all(|axis| order.contains(&axis));
            let expected = format_args!("an order of {} axes", data.len());
            ensure(
                is_whole,
                expected,
                format_args!("{:?}", &order[..order.len().min(17)]),
            )?;
            Ok(order.iter().map(|&axis| data[axis]).collect())
        }
        Op::Reverse { axes } => check_axes(axes, data).map(|()| data.clone()),
        Op::Gather { axis, batch_dims } => {
            let (axis, positions) = (checked_axis(*axis, data)?, &inputs[1].shape);
            let shares = *batch_dims <= axis && positions.starts_with(&data[..*batch_dims]);
            let expected = format_args!(
                "positions with the first {batch_dims} axes of {}",
                Dims(data)
            );
            ensure(shares, expected, Dims(positions))?;
            Ok([&data[..axis], &positions[*batch_dims..], &data[axis + 1..]].concat())
        }
        Op::Scatter { shape } => Ok(shape.clone()),
        Op::SpaceToBatch { block, padding } => blocked(data, block, padding, true),
        Op::BatchToSpace { block, crops } => blocked(data, block, crops, false),
        _ => Ok(vec![data.len() as u32]),
    }
}

pub(super) fn split(data: &[u32], axis: usize, sizes: &[u32]) -> Result<Vec<Shape>, Error> {
    let whole = data[checked_axis(axis, data)?];
    let sum: u64 = sizes.iter().map(|&size| u64::from(size)).sum();
    ensure(
        sum == whole.into(),
        format_args!("parts that add up to {whole}"),
        sum,
    )?;
    let part = |&size| [&data[..axis], &[size], &data[axis + 1..]].concat();
    Ok(sizes.iter().map(part).collect())
}

/// The sizes that `change` makes of each axis and its setting.
fn by_axis<T>(
    data: &[u32],
    settings: &[T],
    change: impl Fn(u64, &T) -> Result<u32, Error>,
) -> Result<Shape, Error> {
    let expected = format_args!("settings for {} axes", data.len());
    ensure(settings.len() == data.len(), expected, settings.len())?;
    let axes = data.iter().zip(settings);
    axes.map(|(&old, setting)| change(old.into(), setting))
        .collect()
}

fn slice(whole: u64, span: &Span) -> Result<u32, Error> {
    let last = i128::from(span.start) + (i128::from(span.count) - 1).max(0) * i128::from(span.step);
    let inside = 0..i128::from(whole);
    let holds = span.step != 0 && inside.contains(&span.start.into()) && inside.contains(&last);
    let found = format_args!("{} to {last} in steps of {}", span.start, span.step);
    ensure(
        holds,
        format_args!("a slice within {whole} positions"),
        found,
    )
    .map(|()| span.count)
}

fn reshaped(data: &[u32], shape: &[u32]) -> Result<Shape, Error> {
    check_limits(shape)?;
    let expected = format_args!("a shape of {} elements", elements(data));
    ensure(elements(shape) == elements(data), expected, Dims(shape)).map(|()| shape.to_vec())
}

fn concatenation(parts: &[&Tensor], axis: usize) -> Result<Shape, Error> {
    let (mut shape, mut sum) = (parts[0].shape.clone(), 0);
    for part in parts {
        let mut sizes = shape.iter().zip(&part.shape).enumerate();
        let lines_up =
            part.shape.len() == shape.len() && sizes.all(|(at, (a, b))| at == axis || a == b);
        let expected = format_args!(
            "parts that differ from {} only on axis {axis}",
            Dims(&shape)
        );
        ensure(lines_up, expected, Dims(&part.shape))?;
        sum += u64::from(part.shape[axis]);
    }
    shape[axis] = size(sum)?;
    Ok(shape)
}

/// Moves each position within a `block` to the batch, or back.
fn blocked(
    data: &[u32],
    block: &[u32],
    margins: &[[u32; 2]],
    to_batch: bool,
) -> Result<Shape, Error> {
    let holds = block.len() < data.len() && margins.len() == block.len() && !block.contains(&0);
    let misfit = || {
        Error::new(
            format_args!("a block that suits {}", Dims(data)),
            Dims(&block[..block.len().min(17)]),
        )
    };
    let divide = |whole: u64, by: u64| {
        whole
            .is_multiple_of(by)
            .then(|| whole / by)
            .ok_or_else(misfit)
    };
    if !holds {
        return Err(misfit());
    }
    let mut shape = data.to_vec();
    shape[0] = size(match to_batch {
        true => u64::from(data[0]).saturating_mul(elements(block)),
        false => divide(data[0].into(), elements(block))?,
    })?;
    for ((old, &side), [before, after]) in shape[1..].iter_mut().zip(block).zip(margins) {
        let (extent, side, margin) = (
            u64::from(*old),
            u64::from(side),
            u64::from(*before) + u64::from(*after),
        );
        *old = size(match to_batch {
            true => divide(extent + margin, side)?,
            false => (extent * side).saturating_sub(margin),
        })?;
    }
    Ok(shape)
}
