//! What the NPU's internal RAM has room for.

use super::Problem;
use crate::ethos_u::hardware::Ram;

pub(super) const BANK_BYTES: u64 = 1024;

/// The NPU's internal RAM, as blocks of one depth use it.
pub(super) struct BlockRam {
    ram: Ram,
    /// The bytes for one position of the input block, and of the output block.
    input_bytes: u64,
    accumulator_bytes: u64,
    /// The shared banks that hold output and tables.
    reserved_banks: u64,
}

impl BlockRam {
    pub(super) fn new(problem: &Problem<'_>, depth: u64) -> Self {
        let (mut ram, operation) = (problem.hardware.ram, problem.operation);
        let accumulator = problem.accumulator_bytes();
        if let Ram::Shared {
            accumulator_step, ..
        } = &mut ram
        {
            *accumulator_step = (*accumulator_step * accumulator / 4).next_multiple_of(4);
        }
        let depth_step = if problem.hardware.is_u85() { 16 } else { 8 };
        let input_depth = problem.input_depth(depth).next_multiple_of(8);
        Self {
            ram,
            input_bytes: input_depth * operation.element_bytes,
            accumulator_bytes: depth.next_multiple_of(depth_step) * accumulator,
            reserved_banks: problem.reserved_banks(),
        }
    }

    /// Whether it holds two input blocks and two output blocks, of so many positions each.
    pub(super) fn holds(&self, inputs: u64, outputs: u64) -> bool {
        let (input, sums) = (inputs * self.input_bytes, outputs * self.accumulator_bytes);
        match self.ram {
            Ram::Split {
                input_bytes,
                accumulator_bytes,
                ..
            } => 2 * input <= input_bytes && 2 * sums <= accumulator_bytes,
            Ram::Shared {
                banks,
                input_step,
                accumulator_step,
            } => {
                let taken =
                    |bytes: u64, step: u64| (2 * bytes.div_ceil(BANK_BYTES)).next_multiple_of(step);
                taken(input, input_step) + taken(sums, accumulator_step) + self.reserved_banks
                    <= banks
            }
        }
    }

    /// Bounds on the positions of an input block and of an output block.
    pub(super) fn most_positions(&self) -> [u64; 2] {
        let [input, sums] = match self.ram {
            Ram::Split {
                input_bytes,
                accumulator_bytes,
                ..
            } => [input_bytes, accumulator_bytes],
            Ram::Shared {
                banks,
                input_step,
                accumulator_step,
            } => [accumulator_step, input_step]
                .map(|other| (banks - self.reserved_banks - other) * BANK_BYTES),
        };
        [
            input / (2 * self.input_bytes),
            sums / (2 * self.accumulator_bytes),
        ]
    }
}
