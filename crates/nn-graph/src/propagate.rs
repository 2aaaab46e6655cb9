//! How a node's settings and constants follow a change in the shape of its data.

use crate::error::Dims;
use crate::{Error, Op, Span};

/// Makes `op`, which suited data of the shape `old`, do the same to `new`.
pub(crate) fn settings(op: &mut Op, old: &[u32], new: &[u32]) -> Result<(), Error> {
    let stuck = || {
        Error::new(
            format_args!("the {} input that its settings are for", Dims(old)),
            Dims(new),
        )
    };
    let follows = matches!(
        op,
        Op::Slice { .. } | Op::Resize { .. } | Op::TransposedConv { .. }
    );
    if !follows || old == new {
        return Ok(());
    }
    if old.len() != new.len() {
        return Err(stuck());
    }
    let sizes = old
        .iter()
        .zip(new)
        .map(|(&old, &new)| (i64::from(old), i64::from(new)));
    let narrow = |size: Option<i64>| {
        size.and_then(|size| u32::try_from(size).ok())
            .ok_or_else(stuck)
    };
    match op {
        // Only a span from one end to the other says what it would take of more.
        Op::Slice { spans, .. } => {
            for (Span { start, count, step }, (old, new)) in spans
                .iter_mut()
                .zip(sizes)
                .filter(|(_, (old, new))| old != new)
            {
                let (start, step) = (i64::from(*start), i64::from(*step));
                let covering = |size: i64| (size - start + step - 1) / step;
                let is_whole = start < step && i64::from(*count) == covering(old);
                *count = narrow(is_whole.then(|| covering(new)))?;
            }
        }
        Op::Resize {
            size,
            align_corners,
            ..
        } => {
            let corner = i64::from(*align_corners);
            for (size, (old, new)) in size
                .iter_mut()
                .zip(sizes.skip(1))
                .filter(|(_, (old, new))| old != new)
            {
                let scaled = (i64::from(*size) - corner).checked_mul(new - corner);
                let is_exact = |scaled: &i64| scaled.checked_rem(old - corner) == Some(0);
                *size = narrow(
                    scaled
                        .filter(is_exact)
                        .map(|scaled| scaled / (old - corner) + corner),
                )?;
            }
        }
        Op::TransposedConv { window, size } => {
            for ((size, stride), (old, new)) in
                size.iter_mut().zip(window.stride).zip(sizes.skip(1))
            {
                *size = narrow(Some(i64::from(*size) + (new - old) * i64::from(stride)))?;
            }
        }
        _ => {}
    }
    Ok(())
}

/// Fits the `weights` of `op` to its kernel, and to data of the `new` depth in place of the `old`.
pub(crate) fn weights(op: &Op, weights: &mut [u32], old: u32, new: u32) {
    if let (
        Op::Conv { window, .. } | Op::Depthwise { window } | Op::TransposedConv { window, .. },
        [_, height, width, _],
    ) = (op, &mut *weights)
    {
        [*height, *width] = window.kernel;
    }
    if let Some(depth) = weights.last_mut() {
        *depth = match *op {
            Op::Conv { groups, .. } => new / groups.max(1),
            _ if *depth == old => new,
            Op::Depthwise { .. } => (*depth / old.max(1)).saturating_mul(new),
            _ => *depth,
        };
    }
}

/// The output channels that such `weights` make.
pub(crate) fn channels(op: &Op, weights: &[u32]) -> Option<u32> {
    match op {
        Op::Depthwise { .. } => weights.last().copied(),
        _ => weights.first().copied(),
    }
}
