//! The shapes that an operator makes of its inputs, or why it cannot take them.

mod computing;
mod moving;

use core::ops::RangeInclusive;

use crate::error::{Dims, ensure};
use crate::prelude::*;
use crate::{Error, Op, Tensor};

type Shape = Vec<u32>;

/// At least as many as [`shapes`] would make, without making them.
pub(crate) fn output_count(op: &Op, inputs: &[&Tensor]) -> usize {
    match (op, inputs) {
        (Op::Unstack { axis }, [input]) => input.shape.get(*axis).map_or(0, |&size| size as usize),
        (Op::Split { sizes, .. }, _) => sizes.len(),
        _ => 0,
    }
}

/// The shape of each output, or `None` if they have to be declared.
pub(crate) fn shapes(op: &Op, inputs: &[&Tensor]) -> Result<Option<Vec<Shape>>, Error> {
    let arity = arity(op);
    if !arity.contains(&inputs.len()) {
        let expected = match arity.into_inner() {
            (1, 1) => "1 input".into(),
            (least, most) if least == most => format!("{least} inputs"),
            (least, usize::MAX) => format!("at least {least} input"),
            (least, most) => format!("{least} or {most} inputs"),
        };
        return Err(Error::new(expected, inputs.len()));
    }
    let shapes = match op {
        Op::ReadVariable | Op::Call { .. } | Op::Opaque(_) => return Ok(None),
        Op::AssignVariable => Vec::new(),
        Op::VariableHandle { .. } => vec![Shape::new()],
        _ if inputs.iter().any(|input| input.elements() == 0) => vec![vec![0]],
        Op::Split { axis, sizes } => moving::split(&inputs[0].shape, *axis, sizes)?,
        Op::Unstack { axis } => {
            let mut part = inputs[0].shape.clone();
            let count = part.remove(checked_axis(*axis, &part)?);
            vec![part; count as usize]
        }
        _ => vec![match computing::shape(op, inputs)? {
            Some(shape) => shape,
            None => moving::shape(op, inputs)?,
        }],
    };
    ensure(
        !shapes.iter().flatten().any(|&size| size == 0),
        "sizes of at least 1",
        0,
    )?;
    Ok(Some(shapes))
}

fn arity(op: &Op) -> RangeInclusive<usize> {
    match op {
        _ if op.has_weights() => 2..=3,
        Op::Call { .. } | Op::Opaque(_) => 0..=usize::MAX,
        Op::Concat { .. } | Op::Stack { .. } => 1..=usize::MAX,
        Op::VariableHandle { .. } => 0..=0,
        Op::MatMul { .. }
        | Op::Binary(_)
        | Op::Gather { .. }
        | Op::Scatter { .. }
        | Op::AssignVariable => 2..=2,
        Op::Select => 3..=3,
        Op::Lstm { .. } => 15..=15,
        _ => 1..=1,
    }
}

fn checked_axis(axis: usize, shape: &[u32]) -> Result<usize, Error> {
    ensure(
        axis < shape.len(),
        format_args!("an axis of {}", Dims(shape)),
        axis,
    )
    .map(|()| axis)
}

/// Checks that `axes` are axes of `shape`, and rise.
fn check_axes(axes: &[usize], shape: &[u32]) -> Result<(), Error> {
    ensure(
        axes.is_sorted_by(|a, b| a < b),
        "axes that rise",
        format_args!("{axes:?}"),
    )?;
    axes.last()
        .map_or(Ok(()), |&last| checked_axis(last, shape).map(drop))
}

fn ranked<const N: usize>(what: &str, shape: &[u32]) -> Result<[u32; N], Error> {
    let wrong = |_| Error::new(format_args!("{what} of {N} dimensions"), shape.len());
    shape.try_into().map_err(wrong)
}

fn size(wide: u64) -> Result<u32, Error> {
    u32::try_from(wide).map_err(|_| Error::new("a size that fits in 32 bits", wide))
}
