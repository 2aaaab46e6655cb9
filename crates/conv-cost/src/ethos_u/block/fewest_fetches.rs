//! The search for the block that fetches the fewest elements, which need not be the fastest.
//!
//! Many blocks fetch the same, and all of a copy's do. Vela counts in single precision, so rounding
//! picks among them, and the winner can be several times slower than its equals. The counts here
//! round alike: keep them in `f32`, and their factors in order.

use super::Problem;
use crate::ethos_u::hardware::Ram;
use crate::ethos_u::shape::{BRICK_DEPTH, SUB_KERNEL, Shape};

const LARGEST: Shape = Shape::new(32, 64, 128);
const LARGEST_ON_U85: Shape = Shape::new(128, 128, 1024);
const ACCUMULATOR_BYTES: u64 = 4;
const BANK_BYTES: u64 = 1024;

pub(super) fn search(problem: &Problem<'_>) -> Shape {
    let (micro, u85) = (problem.micro, problem.hardware.is_u85());
    let largest = if u85 { LARGEST_ON_U85 } else { LARGEST };
    let most = problem
        .operation
        .output
        .clipped_to(largest)
        .padded_to(micro);
    // A depth is a multiple of the step unless it covers all channels.
    let step = micro.depth.max(BRICK_DEPTH);
    let deepest = if u85 {
        most.depth.max(BRICK_DEPTH)
    } else {
        most.depth
    };

    let mut search = Search::new(problem, most);
    for steps in 1..=deepest.div_ceil(step) {
        search.try_depth(deepest.min(steps * step));
    }
    search.best
}

struct Search<'a> {
    problem: &'a Problem<'a>,
    most: Shape,
    /// How many blocks of each width, counted in micro-blocks, cover a row: whole, and exactly.
    across: [(f32, f32); LARGEST_ON_U85.width as usize / 2],
    best: Shape,
    /// For each element of the output.
    fetches: f32,
    /// The input's area that the best block sees, if it won a tie.
    seen_area: u64,
}

impl<'a> Search<'a> {
    fn new(problem: &'a Problem<'a>, most: Shape) -> Self {
        let mut across = [(0.0, 0.0); _];
        for (entry, width) in across
            .iter_mut()
            .zip(multiples(problem.micro.width, most.width))
        {
            *entry = covering(problem.operation.output.width, width);
        }
        Self {
            problem,
            most,
            across,
            best: problem.micro,
            fetches: f32::INFINITY,
            seen_area: 0,
        }
    }

    fn try_depth(&mut self, depth: u64) {
        let Problem {
            operation, micro, ..
        } = *self.problem;
        let (input, output, window) = (operation.input, operation.output, operation.window);
        let input_depth = self.problem.input_depth(depth);
        let tile = self.problem.input_tile(input_depth);
        let weights = operation.weights_per_channel() as f32;
        let sub_kernels = window.span(0).div_ceil(SUB_KERNEL) * window.span(1).div_ceil(SUB_KERNEL);
        let per_position = input.depth as f32 * sub_kernels as f32;
        let (whole_deep, deep) = covering(output.depth, depth);
        let (passes, channels) = match operation.is_per_channel() {
            true => (1.0, output.depth as f32),
            false => (whole_deep, deep * depth as f32),
        };

        for height in multiples(micro.height, self.most.height) {
            let (whole_down, down) = covering(output.height, height);
            let input_height = self.problem.input_extent(0, height, tile);
            for (index, width) in multiples(micro.width, self.most.width).enumerate() {
                let block = Shape::new(height, width, depth);
                let input_width = self.problem.input_extent(1, width, tile);
                let patch = Shape::new(input_height, input_width, input_depth);
                if !self.fits(block, patch) {
                    match index {
                        0 => return,
                        _ => break,
                    }
                }
                let (whole_across, across) = self.across[index];
                let per_block = patch.area() as f32 * per_position;
                let per_pass = match self.problem.hardware.is_u85() {
                    true => per_block * (across * down),
                    false => per_block * across * down,
                };
                let all = per_pass * passes + weights * (whole_down * whole_across) * channels;
                let fetches = all / output.elements() as f32;
                // An input that stays in the RAM is worth more.
                let resident = input.elements() < 2 * patch.elements();
                self.offer(block, patch, if resident { fetches / 2.0 } else { fetches });
            }
        }
    }

    fn offer(&mut self, block: Shape, patch: Shape, fetches: f32) {
        if fetches < self.fetches {
            (self.best, self.fetches, self.seen_area) = (block, fetches, 0);
        } else if fetches == self.fetches {
            // The first keeps a tie, but among small blocks the last to see the most of the input wins.
            let seen_area = patch.clipped_to(self.problem.operation.input).area();
            if block.height <= 4 && block.width <= 4 && seen_area >= self.seen_area {
                (self.best, self.seen_area) = (block, seen_area);
            }
        }
    }

    /// Whether the RAM holds two of the block's accumulators and two of its input.
    fn fits(&self, block: Shape, patch: Shape) -> bool {
        let operation = self.problem.operation;
        let bytes = |shape: Shape, step, element| {
            shape.area() * shape.depth.next_multiple_of(step) * element
        };
        let input = bytes(patch, 8, operation.element_bytes.min(2));
        match self.problem.hardware.ram {
            Ram::Split {
                input_bytes,
                accumulator_bytes,
                ..
            } => {
                2 * input <= input_bytes
                    && 2 * bytes(block, 16, ACCUMULATOR_BYTES) <= accumulator_bytes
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
                let taken = |bytes: u64, step: u64| {
                    (2 * bytes.div_ceil(BANK_BYTES) + step - 1) & !(step - 1)
                };
                let reserved = if banks > 16 || operation.lookup { 4 } else { 2 };
                taken(input, input_step) + taken(accumulators, accumulator_step) + reserved <= banks
            }
        }
    }
}

fn multiples(step: u64, most: u64) -> impl Iterator<Item = u64> {
    (1..)
        .map(move |count| count * step)
        .take_while(move |&size| size <= most)
}

fn covering(extent: u64, block: u64) -> (f32, f32) {
    (extent.div_ceil(block) as f32, extent as f32 / block as f32)
}
