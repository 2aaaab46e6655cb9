//! U85's block for depthwise convolutions and pools.
//!
//! These rules are inferred from the blocks that Vela prints, and give its exact block for about
//! five shapes in six. Most of the others cost nearly the same.

use super::Problem;
use crate::ethos_u::shape::{BRICK_DEPTH, Shape};

const MAX_SIDE: u64 = 128;
/// The share of the input RAM that a block fills when its plane is chosen, and at most.
const USUAL_FILL: f64 = 0.76;
const MAX_FILL: f64 = 0.88;
/// On the larger parts, a block that is deeper than this is a multiple of it.
const DEPTH_STEP: u64 = 64;

/// The whole output; or whole planes, as many as fit; or one brick's depth of nearly square columns.
pub(super) fn search(problem: &Problem<'_>, input_bytes: u64, accumulator_bytes: u64) -> Shape {
    let (micro, operation) = (problem.micro, problem.operation);
    let output = operation.output.padded_to(micro);
    let macs = u64::from(problem.hardware.accelerator.macs());
    let holds = |block: Shape, patch: Shape, share: f64| {
        let patch_bytes = patch.elements() as f64 * operation.element_bytes as f64;
        block.elements() * problem.accumulator_bytes() <= accumulator_bytes
            && patch_bytes <= share * input_bytes as f64
    };
    let fits = |block, share| holds(block, problem.input_block(block), share);
    let allowed_depth = |depth: u64| match macs >= 512 && depth > DEPTH_STEP {
        true => depth.min(macs) / DEPTH_STEP * DEPTH_STEP,
        false => depth.min(macs),
    };

    // A single block needs no room for the padding round the input.
    let patch = problem.input_block(output);
    let unpadded = patch.clipped_to(operation.input).with_depth(patch.depth);
    if allowed_depth(output.depth) == output.depth && holds(output, unpadded, 1.0) {
        return output;
    }
    let planes_fit = |depth| fits(output.with_depth(depth), USUAL_FILL);
    if planes_fit(BRICK_DEPTH) {
        return output.with_depth(allowed_depth(largest(
            BRICK_DEPTH,
            output.depth.min(macs),
            planes_fit,
        )));
    }

    let brick = |height, width| Shape::new(height, width, BRICK_DEPTH);
    let side = largest(1, MAX_SIDE, |side| fits(brick(side, side), USUAL_FILL));
    let columns = output.width.div_ceil(side);
    let width = output.width.div_ceil(columns).next_multiple_of(micro.width);
    let most_height = output.height.min(MAX_SIDE);
    let height = largest(micro.height, most_height, |height| {
        fits(brick(height, width), MAX_FILL)
    });
    brick(height, width)
}

/// The largest multiple of `step`, up to `most`, that `fits`. It is at least `step`.
fn largest(step: u64, most: u64, fits: impl Fn(u64) -> bool) -> u64 {
    let sizes = (2..=most / step).map(|count| count * step);
    sizes.take_while(|&size| fits(size)).last().unwrap_or(step)
}
