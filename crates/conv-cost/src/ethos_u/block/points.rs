//! U85's block for operations with a window of one point and no weights: tables, rescales,
//! transpositions and sums over channels.
//!
//! These rules are inferred from the blocks that Vela prints. They give about its depth and its
//! volume, which is what the cost depends on, and seldom its exact sides.

use super::Problem;
use crate::ethos_u::operation::{Kind, Permutation};
use crate::ethos_u::shape::{BRICK_DEPTH, Shape};

/// No block is deeper than this, or than half of it in a transposition.
const MAX_DEPTH: u64 = 256;
const MAX_SIDE: u64 = 128;
/// A map that is no taller than this is cut into rows, and any other into squares.
const FLAT_HEIGHT: u64 = 4;

/// A block that fills the accumulators: whole planes if it then has half the depth that it may,
/// and otherwise all of that depth.
pub(super) fn search(problem: &Problem<'_>, input_bytes: u64, accumulator_bytes: u64) -> Shape {
    let (micro, operation) = (problem.micro, problem.operation);
    let map = operation.output.padded_to(micro);
    let macs = u64::from(problem.hardware.accelerator.macs());
    let elements = accumulator_bytes / problem.accumulator_bytes();
    let most_depth = map
        .depth
        .next_multiple_of(BRICK_DEPTH)
        .min(macs.min(MAX_DEPTH >> u32::from(operation.permutation.is_some())));
    let positions = |depth: u64| match operation.kind {
        Kind::ReduceSum => {
            let buffers = if operation.output.height == 1 { 2 } else { 1 };
            let read = problem.input_depth(depth) * operation.element_bytes * buffers;
            (elements / depth).min(input_bytes / read)
        }
        _ => elements / depth,
    };

    let (rows, step) = match operation.permutation {
        Some(Permutation::HeightToBricks) => {
            (map.height.next_multiple_of(BRICK_DEPTH), BRICK_DEPTH)
        }
        _ => (map.height, micro.height),
    };
    let planes = elements / (rows * map.width) / BRICK_DEPTH * BRICK_DEPTH;
    let depth = match planes > BRICK_DEPTH && 2 * planes >= most_depth {
        true => planes.min(most_depth),
        false => most_depth,
    };
    let area = positions(depth);
    let width = match operation.permutation {
        // A transposition's block has about the proportions of its map.
        Some(_) => (area * map.width / rows)
            .isqrt()
            .max(area / rows)
            .min(area / step),
        None if rows <= FLAT_HEIGHT => area / step,
        None => area.isqrt().max(area / rows),
    };
    let within = |size: u64, most: u64, step: u64| (size.min(most) / step).max(1) * step;
    let width = within(width, map.width.min(MAX_SIDE), micro.width);
    // The columns of blocks share the width evenly.
    let width = map
        .width
        .div_ceil(map.width.div_ceil(width))
        .next_multiple_of(micro.width);
    Shape::new(within(area / width, rows.min(MAX_SIDE), step), width, depth)
}
