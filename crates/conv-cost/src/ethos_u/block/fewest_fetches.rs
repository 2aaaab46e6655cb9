//! The search for the block that fetches the fewest elements, which need not be the fastest.
//!
//! The count has two terms, for the weights and for the input. Each is a product of one factor for
//! the block's height, one for its width and one for its depth, so the factors are tabulated once.
//! At a given depth the blocks that fit form a staircase, since a taller one must be narrower. The
//! search walks its edge, and looks behind it only as far as a lower bound leaves any hope.

use super::ram::BlockRam;
use super::{Problem, SMALL_SIDE};
use crate::ethos_u::operation::Kind;
use crate::ethos_u::shape::{BRICK_DEPTH, SUB_KERNEL, Shape};
use crate::prelude::*;

/// Counts that differ by less than this factor are equal but for rounding.
const ROUNDING: f64 = 1.0 + 1e-9;

/// Ties go to the shallowest block, then the shortest, then the narrowest. If that is a small block,
/// the largest small one with the same count wins instead.
pub(super) fn search(problem: &Problem<'_>) -> Shape {
    let search = Search::new(problem);
    let mut best = Best {
        block: problem.micro,
        fetches: f64::INFINITY,
    };
    let mut passes_before = 0;
    for depth in search.depths() {
        // More depth leaves less room, so it must save a pass or take in more of the input.
        let passes = search.passes(depth);
        if passes != passes_before || (search.may_stay && problem.operation.is_per_channel()) {
            search.improve(&search.level(depth), &mut best);
        }
        passes_before = passes;
    }
    let Best { block, fetches } = best;
    // A copy has no weights to tell its blocks apart, and as a rule takes a small one that ties.
    let is_small = block.height.max(block.width) <= SMALL_SIDE;
    if !(is_small || problem.operation.kind == Kind::Copy) || fetches.is_infinite() {
        return block;
    }
    search.largest_small(fetches).unwrap_or(block)
}

struct Best {
    block: Shape,
    fetches: f64,
}

/// A height or a width that a block may have.
struct Side {
    output: u64,
    input: u64,
    /// The blocks along this axis, a partial one counted whole.
    blocks: f64,
    /// The input positions that are read along this axis, overlaps and all.
    reads: f64,
    /// The fewest `reads` of this side and the shorter ones.
    fewest_reads: f64,
}

struct Search<'a> {
    problem: &'a Problem<'a>,
    /// The heights and the widths, each in rising order.
    sides: [Vec<Side>; 2],
    most_depth: u64,
    depth_step: u64,
    weights: f64,
    /// The elements that one pass fetches for an input position.
    per_read: f64,
    /// Whether the whole input may be small enough to stay in the two input blocks.
    may_stay: bool,
    /// Whether the accumulators of a micro-block's other rows go unused.
    is_one_row: bool,
}

/// What the blocks of one depth share.
struct Level {
    depth: u64,
    ram: BlockRam,
    per_read: f64,
    /// The input stays in the RAM if the input block has more positions than this.
    stays_above: u64,
}

impl<'a> Search<'a> {
    fn new(problem: &'a Problem<'a>) -> Self {
        let (operation, micro) = (problem.operation, problem.micro);
        let is_u85 = problem.hardware.is_u85();
        let most = problem.largest_block();
        // A transposition of U55 and U65 takes all the depth that it may.
        let depth_step = match operation.permutation.is_some() && !is_u85 {
            true => most.depth,
            false => micro.depth.max(BRICK_DEPTH),
        };
        let shallowest = depth_step.min(most.depth);
        let input_depth = problem.input_depth(shallowest);
        let tile = problem.input_tile(input_depth);
        let [most_inputs, _] = BlockRam::new(problem, shallowest).most_positions();
        let [down, across] = [0, 1].map(|axis| operation.window.span(axis).div_ceil(SUB_KERNEL));
        Self {
            problem,
            sides: [0, 1].map(|axis| sides(problem, axis, most.plane()[axis], tile)),
            most_depth: most.depth,
            depth_step,
            weights: operation.weights_per_channel() * operation.output.depth as f64,
            per_read: operation.input.depth as f64 * (down * across) as f64,
            may_stay: operation.input.elements() < 2 * (most_inputs + 1) * input_depth,
            is_one_row: !is_u85 && operation.output.height == 1 && operation.window.kernel[0] == 1,
        }
    }

    fn depths(&self) -> impl Iterator<Item = u64> {
        let (step, most) = (self.depth_step, self.most_depth);
        (1..=most.div_ceil(step)).map(move |count| most.min(count * step))
    }

    /// How often each input channel is read for a column of blocks.
    fn passes(&self, depth: u64) -> u64 {
        match self.problem.operation.is_per_channel() {
            true => 1,
            false => self.problem.operation.output.depth.div_ceil(depth),
        }
    }

    fn level(&self, depth: u64) -> Level {
        let input = self.problem.operation.input;
        Level {
            depth,
            ram: BlockRam::new(self.problem, depth),
            per_read: self.per_read * self.passes(depth) as f64,
            stays_above: input.elements() / (2 * self.problem.input_depth(depth)),
        }
    }

    fn fits(&self, ram: &BlockRam, row: &Side, column: &Side) -> bool {
        let rows = if self.is_one_row { 1 } else { row.output };
        ram.holds(row.input * column.input, rows * column.output)
    }

    /// Replaces `best` if a block of this depth fetches less.
    fn improve(&self, level: &Level, best: &mut Best) {
        if self.lower_bound(level) * ROUNDING >= best.fetches {
            return;
        }
        let [rows, columns] = &self.sides;
        let mut columns = columns.as_slice();
        for row in rows {
            while let [narrower @ .., widest] = columns {
                if self.fits(&level.ram, row, widest) {
                    break;
                }
                columns = narrower;
            }
            if columns.is_empty() {
                return;
            }
            let (per_block, per_read) = (self.weights * row.blocks, level.per_read * row.reads);
            let mut limit = best.fetches / ROUNDING;
            for column in columns.iter().rev() {
                let share = level.share(row.input * column.input);
                let count = |reads: f64| share * (per_block * column.blocks + per_read * reads);
                if count(column.fewest_reads) >= limit {
                    break;
                }
                let fetches = count(column.reads);
                if fetches < limit {
                    let block = Shape::new(row.output, column.output, level.depth);
                    *best = Best { block, fetches };
                    limit = fetches * ROUNDING;
                }
            }
        }
    }

    /// The small block with the most positions, and then depth, of those with so many `fetches`.
    fn largest_small(&self, fetches: f64) -> Option<Shape> {
        let [rows, columns] = self
            .sides
            .each_ref()
            .map(|sides| &sides[..sides.partition_point(|side| side.output <= SMALL_SIDE)]);
        let mut largest: Option<Shape> = None;
        for level in self.depths().map(|depth| self.level(depth)) {
            for (row, column) in rows
                .iter()
                .flat_map(|row| columns.iter().map(move |it| (row, it)))
            {
                let block = Shape::new(row.output, column.output, level.depth);
                let count = self.weights * row.blocks * column.blocks
                    + level.per_read * row.reads * column.reads;
                if level.share(row.input * column.input) * count <= fetches * ROUNDING
                    && largest.is_none_or(|it| it.area() <= block.area())
                    && self.fits(&level.ram, row, column)
                {
                    largest = Some(block);
                }
            }
        }
        largest
    }

    /// No block of this depth fetches less.
    fn lower_bound(&self, level: &Level) -> f64 {
        let [inputs, outputs] = level.ram.most_positions();
        let blocks = self
            .problem
            .operation
            .output
            .area()
            .div_ceil(outputs.max(1));
        let fewest = |sides: &Vec<Side>| sides.last().map_or(0.0, |side| side.fewest_reads);
        let reads: f64 = self.sides.iter().map(fewest).product();
        level.share(inputs) * (self.weights * blocks as f64 + level.per_read * reads)
    }
}

impl Level {
    /// The share of the fetches that counts, for an input block of so many `positions`.
    const fn share(&self, positions: u64) -> f64 {
        if positions > self.stays_above {
            0.5
        } else {
            1.0
        }
    }
}

/// The multiples of the micro-block along `axis`, up to `most`.
fn sides(problem: &Problem<'_>, axis: usize, most: u64, tile: [u64; 2]) -> Vec<Side> {
    let whole = problem.operation.output.plane()[axis];
    let step = problem.micro.plane()[axis];
    let mut fewest_reads = f64::INFINITY;
    let side = |index: u32| {
        let output = u64::from(index + 1) * step;
        let input = problem.input_extent(axis, output, tile);
        let reads = whole as f64 * input as f64 / output as f64;
        fewest_reads = fewest_reads.min(reads);
        Side {
            output,
            input,
            blocks: whole.div_ceil(output) as f64,
            reads,
            fewest_reads,
        }
    };
    (0..(most / step) as u32).map(side).collect()
}

#[cfg(test)]
mod tests {
    use npu_config::Accelerator;

    use super::*;
    use crate::ethos_u::hardware::Hardware;
    use crate::ethos_u::operation::{Kind, Operation};
    use crate::ethos_u::shape::Window;

    /// The count for `block`, worked out on its own, if it fits.
    fn fetches(problem: &Problem<'_>, block: Shape) -> Option<f64> {
        let (operation, patch) = (problem.operation, problem.input_block(block));
        let blocks = operation.output.in_units_of(block);
        let passes = match operation.is_per_channel() {
            true => 1,
            false => blocks.depth,
        };
        let weights = operation.weights_per_channel() * operation.output.depth as f64;
        let reads = patch.area() * operation.input.depth * passes * operation.output.area();
        let count = weights * blocks.area() as f64 + reads as f64 / block.area() as f64;
        let stays = operation.input.elements() < 2 * patch.elements();
        let fits = BlockRam::new(problem, block.depth).holds(patch.area(), block.area());
        fits.then_some(if stays { count / 2.0 } else { count })
    }

    #[test]
    fn no_block_fetches_less_than_the_one_found() {
        for (number, &accelerator) in (0..330_u64).zip(Accelerator::ALL.iter().cycle()) {
            let hardware = Hardware::of(accelerator);
            let draw = |prime: u64, most: u64| 1 + (number * number * prime + number) % most;
            let output = Shape::new(1 + draw(7, 29), draw(11, 37), draw(13, 97));
            let (kind, depth) = match number % 3 == 0 && !hardware.is_u85() {
                true => (Kind::Depthwise, output.depth),
                false => (Kind::Convolution, draw(17, 101)),
            };
            let window = Window {
                stride: [draw(19, 3); 2],
                ..Window::of([draw(23, 5), draw(29, 7)])
            };
            let [height, width] = output.plane().map(|side| side * window.stride[0]);
            let operation = Operation::new(kind, Shape::new(height, width, depth), output, window);
            let problem = Problem::new(&hardware, &operation);

            let (micro, mut least) = (problem.micro, f64::INFINITY);
            for depth in Search::new(&problem).depths() {
                for rows in 1..=output.height.div_ceil(micro.height) {
                    for columns in 1..=output.width.div_ceil(micro.width) {
                        let block = Shape::new(rows * micro.height, columns * micro.width, depth);
                        least = least.min(fetches(&problem, block).unwrap_or(least));
                    }
                }
            }
            let found = fetches(&problem, search(&problem));
            assert!(
                found.is_some_and(|found| found <= least * ROUNDING),
                "{accelerator} {operation:?}: {found:?}, not {least}"
            );
        }
    }
}
