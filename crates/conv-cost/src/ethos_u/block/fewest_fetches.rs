//! The search for the block that fetches the fewest elements, which need not be the fastest.

use super::Problem;
use crate::ethos_u::hardware::Ram;
use crate::ethos_u::shape::Shape;

const ACCUMULATOR_BYTES: u64 = 4;
const BANK_BYTES: u64 = 1024;

/// For now there are two candidates: the whole output, and one micro-block.
pub(super) fn search(problem: &Problem<'_>) -> Shape {
    let whole = problem.operation.output.padded_to(problem.micro);
    match fits(problem, whole, problem.input_block(whole)) {
        true => whole,
        false => problem.micro,
    }
}

/// Whether the RAM holds two of the block's accumulators and two of its input.
fn fits(problem: &Problem<'_>, block: Shape, patch: Shape) -> bool {
    let operation = problem.operation;
    let bytes =
        |shape: Shape, step, element| shape.area() * shape.depth.next_multiple_of(step) * element;
    let input = bytes(patch, 8, operation.element_bytes.min(2));
    match problem.hardware.ram {
        Ram::Split {
            input_bytes,
            accumulator_bytes,
            ..
        } => {
            2 * input <= input_bytes && 2 * bytes(block, 16, ACCUMULATOR_BYTES) <= accumulator_bytes
        }
        Ram::Shared {
            banks,
            input_step,
            accumulator_step,
        } => {
            let is_one_row = operation.output.height == 1 && operation.window.kernel[0] == 1;
            let height = if is_one_row { 1 } else { block.height };
            let accumulators = bytes(Shape { height, ..block }, 8, ACCUMULATOR_BYTES);
            // Steps are powers of two.
            let taken =
                |bytes: u64, step: u64| (2 * bytes.div_ceil(BANK_BYTES) + step - 1) & !(step - 1);
            let reserved = if banks > 16 || operation.lookup { 4 } else { 2 };
            taken(input, input_step) + taken(accumulators, accumulator_step) + reserved <= banks
        }
    }
}
