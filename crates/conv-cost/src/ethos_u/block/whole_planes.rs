//! U85's block for depthwise convolutions and pools.
//!
//! These rules are inferred from the blocks that Vela prints, and give its exact block for about
//! three shapes in four. Most of the others cost nearly the same.

use super::Problem;
use crate::ethos_u::shape::{BRICK_DEPTH, Shape};

const MOST_SIDE: u64 = 128;
const ACCUMULATOR_BYTES: u64 = 4;
/// The share of the input RAM that Vela's blocks fill at most, as a rule.
const FILL: f64 = 0.88;

/// Whole planes, as many as fit; or else one brick's depth of nearly square columns.
pub(super) fn search(problem: &Problem<'_>, input_bytes: u64, accumulator_bytes: u64) -> Shape {
    let micro = problem.micro;
    let output = problem.operation.output.padded_to(micro);
    let fits_in = |share: f64, block: Shape| {
        let patch = problem.input_block(block).elements() * problem.operation.element_bytes;
        block.elements() * ACCUMULATOR_BYTES <= accumulator_bytes
            && (patch as f64) < share * input_bytes as f64
    };
    let fits = |block| fits_in(FILL, block);

    if fits(output.with_depth(BRICK_DEPTH)) {
        let macs = u64::from(problem.hardware.accelerator.macs());
        let depth = largest(BRICK_DEPTH, output.depth.min(macs), |depth| {
            fits(output.with_depth(depth))
        });
        let in_whole_rows = macs >= 512 && depth > 64;
        return output.with_depth(if in_whole_rows {
            depth / 64 * 64
        } else {
            depth
        });
    }

    let brick = |height, width| Shape::new(height, width, BRICK_DEPTH);
    let side = largest(1, MOST_SIDE, |side| fits_in(1.0, brick(side, side)));
    let columns = output.width.div_ceil(side);
    let width = output.width.div_ceil(columns).next_multiple_of(micro.width);
    let most = output.clipped_to(brick(MOST_SIDE, MOST_SIDE));
    let height = largest(micro.height, most.height, |height| {
        fits(brick(height, width))
    });
    if height < output.height {
        return brick(height, width);
    }
    let widest = largest(micro.width, most.width, |width| fits(brick(height, width)));
    brick(height, width.max(widest))
}

/// The largest multiple of `step`, up to `most`, that `fits`. It is at least `step`.
fn largest(step: u64, most: u64, fits: impl Fn(u64) -> bool) -> u64 {
    let sizes = (2..=most / step).map(|count| count * step);
    sizes.take_while(|&size| fits(size)).last().unwrap_or(step)
}
