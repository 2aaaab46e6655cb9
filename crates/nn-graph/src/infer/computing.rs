//! The shapes that come of arithmetic.

use super::{Shape, check_axes, checked_axis, ranked, size};
use crate::error::{Dims, ensure};
use crate::prelude::*;
use crate::{Error, Op, Tensor, Window};

/// `None` if `op` only moves data.
pub(super) fn shape(op: &Op, inputs: &[&Tensor]) -> Result<Option<Shape>, Error> {
    let data = &inputs[0].shape;
    let shape = match op {
        Op::Conv { window, .. } | Op::Depthwise { window } | Op::TransposedConv { window, .. } => {
            convolution(op, window, data, &inputs[1].shape)?
        }
        Op::AveragePool { window } | Op::MaxPool { window } => {
            let [batch, height, width, depth] = ranked("data", data)?;
            let [height, width] = window.slide([height, width])?;
            vec![batch, size(height)?, size(width)?, depth]
        }
        Op::FullyConnected { keep_dims } => fully_connected(inputs[0], inputs[1], *keep_dims)?,
        Op::MatMul { transposed } => matrix_product([data, &inputs[1].shape], *transposed)?,
        Op::Lstm { time_major } => lstm(inputs, *time_major)?,
        Op::Unary(_) | Op::Rescale(_) | Op::Cast(_) | Op::Softmax => data.clone(),
        Op::Binary(_) => broadcast(data, &inputs[1].shape)?,
        Op::Select => broadcast(data, &broadcast(&inputs[1].shape, &inputs[2].shape)?)?,
        Op::Reduce {
            axes, keep_dims, ..
        } => {
            check_axes(axes, data)?;
            let reduced = |(axis, &size)| match axes.contains(&axis) {
                true => keep_dims.then_some(1),
                false => Some(size),
            };
            data.iter().enumerate().filter_map(reduced).collect()
        }
        Op::ArgMax { axis } => [&data[..checked_axis(*axis, data)?], &data[axis + 1..]].concat(),
        _ => return Ok(None),
    };
    if let (true, Some(bias), Some(&channels)) = (op.has_weights(), inputs.get(2), shape.last()) {
        let holds = [1, channels.into()].contains(&bias.elements());
        ensure(holds, format_args!("{channels} biases"), bias.elements())?;
    }
    Ok(Some(shape))
}

fn convolution(op: &Op, window: &Window, data: &[u32], weights: &[u32]) -> Result<Shape, Error> {
    window.check()?;
    let [batch, height, width, depth] = ranked("data", data)?;
    let [outer, rows, columns, inner] = ranked("weights", weights)?;
    let expected = format_args!("weights for a {} kernel", Dims(&window.kernel));
    ensure([rows, columns] == window.kernel, expected, Dims(weights))?;
    let multiple = |channels: u32, of: u32| {
        let expected = format_args!("a multiple of {of} output channels");
        ensure(channels.is_multiple_of(of), expected, channels).map(|()| channels)
    };
    let channels = match *op {
        Op::Depthwise { .. } => {
            ensure(outer == 1, "weights whose first size is 1", Dims(weights))?;
            multiple(inner, depth)?
        }
        _ => {
            let groups = if let Op::Conv { groups, .. } = *op {
                groups
            } else {
                1
            };
            let spanned = u64::from(inner) * u64::from(groups);
            let expected = format_args!("the {spanned} input channels that its weights are for");
            ensure(spanned == depth.into(), expected, depth)?;
            multiple(outer, groups)?
        }
    };
    let [height, width] = match *op {
        Op::TransposedConv { size, .. } => size.map(u64::from),
        _ => window.slide([height, width])?,
    };
    Ok(vec![batch, size(height)?, size(width)?, channels])
}

fn fully_connected(data: &Tensor, weights: &Tensor, keep_dims: bool) -> Result<Shape, Error> {
    let [units, .., depth] = weights.shape[..] else {
        return Err(Error::new("weights of 2 dimensions", weights.shape.len()));
    };
    let is_matrix = weights.elements() == u64::from(units) * u64::from(depth);
    ensure(is_matrix, "weights that are a matrix", Dims(&weights.shape))?;
    let holds = match keep_dims {
        true => data.shape.last() == Some(&depth),
        false => data.elements().is_multiple_of(depth.into()),
    };
    ensure(
        holds,
        format_args!("data in rows of {depth}"),
        Dims(&data.shape),
    )?;
    Ok(match keep_dims {
        true => [&data.shape[..data.shape.len() - 1], &[units]].concat(),
        false => vec![size(data.elements() / u64::from(depth))?, units],
    })
}

fn matrix_product(shapes: [&[u32]; 2], transposed: [bool; 2]) -> Result<Shape, Error> {
    let matrices = |side: usize| match *shapes[side] {
        [ref stack @ .., rows, columns] if transposed[side] => Ok((stack, columns, rows)),
        [ref stack @ .., rows, columns] => Ok((stack, rows, columns)),
        _ => Err(Error::new("at least 2 dimensions", shapes[side].len())),
    };
    let ((left, rows, inner), (right, other, columns)) = (matrices(0)?, matrices(1)?);
    let found = format_args!("{} and {}", Dims(shapes[0]), Dims(shapes[1]));
    ensure(inner == other, "matrices that can be multiplied", found)?;
    Ok([&broadcast(left, right)?[..], &[rows, columns]].concat())
}

fn lstm(inputs: &[&Tensor], time_major: bool) -> Result<Shape, Error> {
    let [first, second, features] = ranked("data", &inputs[0].shape)?;
    let [units, _] = ranked("weights", &inputs[1].shape)?;
    let batch = if time_major { second } else { first };
    for (position, input) in inputs.iter().enumerate().skip(1) {
        let (shape, is_exact): (&[u32], _) = match position {
            1..=4 => (&[units, features], true),
            5..=8 => (&[units, units], true),
            9..=12 => (&[units], false),
            _ => (&[batch, units], false),
        };
        let is_alike = !is_exact && input.elements() == crate::tensor::elements(shape);
        let expected = format_args!("{} as input {position}", Dims(shape));
        ensure(
            input.shape == shape || is_alike,
            expected,
            Dims(&input.shape),
        )?;
    }
    Ok(vec![first, second, units])
}

fn broadcast(left: &[u32], right: &[u32]) -> Result<Shape, Error> {
    let (long, short) = if left.len() < right.len() {
        (right, left)
    } else {
        (left, right)
    };
    let mut shape = long.to_vec();
    for (size, &other) in shape.iter_mut().rev().zip(short.iter().rev()) {
        let found = format_args!("{} and {}", Dims(left), Dims(right));
        ensure(
            *size == other || *size == 1 || other == 1,
            "shapes that broadcast",
            found,
        )?;
        *size = other.max(*size);
    }
    Ok(shape)
}
