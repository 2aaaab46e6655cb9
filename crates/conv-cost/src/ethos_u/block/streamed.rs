//! The block of an elementwise operation. It has no accumulators and reads no element twice, so it
//! only decides how long the runs in memory are.
//!
//! These rules are inferred from the blocks that Vela prints.

use super::ram::BANK_BYTES;
use super::{Problem, SMALL_SIDE};
use crate::ethos_u::hardware::Ram;
use crate::ethos_u::operation::Broadcast;
use crate::ethos_u::shape::{BRICK_DEPTH, Shape};

/// U85's buffer for rows, and the width beyond which a row is cut before its depth is.
const MIN_BUFFER_BYTES: u64 = 2048;
const MAX_ROW_WIDTH: u64 = 128;

pub(super) fn search(problem: &Problem<'_>) -> Shape {
    match problem.hardware.ram {
        Ram::Shared {
            banks, input_step, ..
        } => {
            let operation = problem.operation;
            let in_register =
                operation.broadcast == Broadcast::Scalar && operation.element_bytes < 4;
            let inputs = match operation.broadcast == Broadcast::None || in_register {
                true => 1,
                false => 2,
            };
            let each = (banks - problem.reserved_banks()) / inputs / input_step * input_step;
            fullest(problem, each * BANK_BYTES / 2 / operation.element_bytes)
        }
        Ram::Split { .. } => rows(problem),
    }
}

/// The first block, by depth and then height, that has the most elements up to `capacity`; but a
/// small one if it has as many.
fn fullest(problem: &Problem<'_>, capacity: u64) -> Shape {
    let micro = problem.micro;
    let most = problem.largest_block();
    let mut best = micro;
    for bricks in 1..=most.depth.div_ceil(BRICK_DEPTH) {
        let depth = most.depth.min(bricks * BRICK_DEPTH);
        let positions = capacity / depth.next_multiple_of(8);
        for height in (1..=most.height / micro.height).map(|rows| rows * micro.height) {
            // A micro-block's width is a power of two.
            let width = most.width.min(positions / height) & !(micro.width - 1);
            if height * width * depth > best.elements() {
                best = Shape::new(height, width, depth);
            }
        }
        if best.elements() == capacity {
            break;
        }
    }
    let small = most.clipped_to(Shape::new(SMALL_SIDE, SMALL_SIDE, most.depth));
    let depth = best.elements() / small.area();
    let is_allowed = depth <= most.depth && depth.is_multiple_of(BRICK_DEPTH);
    match is_allowed && depth * small.area() == best.elements() {
        true => small.with_depth(depth),
        false => best,
    }
}

/// U85 streams rows through a buffer: whole ones as deep as they fit, unless an input is broadcast
/// and has to stay while the other passes.
fn rows(problem: &Problem<'_>) -> Shape {
    let operation = problem.operation;
    let output = operation.output.padded_to(problem.micro);
    let macs = u64::from(problem.hardware.accelerator.macs());
    let bytes = operation.element_bytes.min(4);
    let capacity = 8 * macs / bytes;
    let in_bricks = |depth: u64| (depth / BRICK_DEPTH).max(1) * BRICK_DEPTH;
    match operation.broadcast {
        Broadcast::PerChannel if operation.output.height > 1 => {
            let row = (macs / 2).clamp(macs.min(256), 512) / bytes;
            let width = output.width.next_power_of_two().min(row / BRICK_DEPTH);
            Shape::new(
                output.height,
                width,
                in_bricks(output.depth.min(row / width)),
            )
        }
        Broadcast::PerPosition => {
            let positions = macs / 16 / bytes;
            let height = problem.micro.height.min(operation.output.height);
            let depth = in_bricks(output.depth.min(capacity / positions));
            Shape::new(height, (positions / height).max(1), depth)
        }
        _ => {
            let capacity = capacity.max(MIN_BUFFER_BYTES / bytes);
            let room = in_bricks(capacity / output.width.min(MAX_ROW_WIDTH));
            let depth = room.min(output.depth.next_multiple_of(BRICK_DEPTH));
            Shape::new(output.height, capacity / depth, depth)
        }
    }
}
