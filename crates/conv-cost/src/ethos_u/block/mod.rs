//! The block in which the NPU makes an operation's output, and its way through the kernel.

mod fewest_fetches;
mod points;
mod ram;
mod streamed;
mod whole_planes;

use npu_config::Accelerator;

use super::hardware::{Hardware, Ram};
use super::operation::{Arithmetic, Kind, Operation};
use super::shape::{BRICK_DEPTH, SUB_KERNEL, Shape, Window};

const LARGEST: Shape = Shape::new(32, 64, 128);
const LARGEST_ON_U85: Shape = Shape::new(128, 128, 1024);
/// A block that is no taller or wider than this is small: it has too little work to spare any.
const SMALL_SIDE: u64 = 4;
/// U85-256 also has this micro-block for 16-bit convolutions of one point, 32 channels at a time.
const WIDE_MICRO_BLOCK: Shape = Shape::new(1, 2, 16);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct BlockConfig {
    pub traversal: Traversal,
    pub micro: Shape,
    pub output: Shape,
    pub input: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Traversal {
    /// One kernel position at a time, over many channels.
    DepthFirst,
    /// Several kernel positions at a time, over few channels.
    PartKernel,
    /// No sum over channels.
    PerChannel,
}

impl BlockConfig {
    pub(super) fn choose(hardware: &Hardware, operation: &Operation) -> Self {
        if operation.kind == Kind::MatMul && !hardware.is_u85() {
            return Self::choose(hardware, &operation.column_sum());
        }
        let problem = Problem::new(hardware, operation);
        let output = match (operation.kind, hardware.ram) {
            (Kind::Gather, _) => Shape::ONE,
            (Kind::Elementwise(Arithmetic::Resize), _) => resized_row(hardware, operation),
            (Kind::Elementwise(_), _) => streamed::search(&problem),
            (Kind::Convolution | Kind::MatMul | Kind::Copy, _) | (_, Ram::Shared { .. }) => {
                fewest_fetches::search(&problem)
            }
            (
                kind,
                Ram::Split {
                    input_bytes,
                    accumulator_bytes,
                    ..
                },
            ) => match kind != Kind::Depthwise && operation.window == Window::POINT {
                true => points::search(&problem, input_bytes, accumulator_bytes),
                false => whole_planes::search(&problem, input_bytes, accumulator_bytes),
            },
        };
        Self {
            traversal: problem.traversal,
            micro: problem.micro,
            output,
            input: problem.input_block(output),
        }
    }
}

/// U85 resizes a brick's depth of one row at a time, from as many pixels as it has room for.
fn resized_row(hardware: &Hardware, operation: &Operation) -> Shape {
    let pixels =
        u64::from(hardware.accelerator.macs()) / 16 / operation.element_bytes.clamp(1, 2) - 2;
    let factor = operation.output.width.div_ceil(operation.input.width);
    Shape::new(1, (pixels * factor).min(128), BRICK_DEPTH)
}

/// An operation with the choices that come before its block's.
struct Problem<'a> {
    hardware: &'a Hardware,
    operation: &'a Operation,
    traversal: Traversal,
    micro: Shape,
}

impl<'a> Problem<'a> {
    fn new(hardware: &'a Hardware, operation: &'a Operation) -> Self {
        // The smaller parts take 16-bit data in their ordinary micro-blocks, and the larger ones
        // sum over channels in their shallow ones.
        let is_small = hardware.accelerator.macs() <= 256;
        let is_per_channel = match operation.kind {
            Kind::Elementwise(_) => true,
            Kind::ReduceSum => !is_small,
            Kind::Preload => false,
            _ => operation.is_per_channel() && !(is_small && operation.element_bytes == 2),
        };
        let allowed = match is_per_channel {
            true => hardware.per_channel_micro_blocks,
            false => hardware.micro_blocks,
        };
        let traversal = traversal(hardware, operation);
        let wide =
            has_wide_micro_block(hardware, operation, traversal).then_some(&WIDE_MICRO_BLOCK);
        let padded = |micro: &Shape| operation.output.padded_to(*micro).elements();
        Self {
            hardware,
            operation,
            traversal,
            micro: wide
                .into_iter()
                .chain(allowed)
                .copied()
                .min_by_key(padded)
                .unwrap_or(Shape::ONE),
        }
    }

    /// No block is larger. Past a multiple of 16 channels, it has at most one more micro-block.
    fn largest_block(&self) -> Shape {
        let limit = if self.hardware.is_u85() {
            LARGEST_ON_U85
        } else {
            LARGEST
        };
        let most = self
            .operation
            .output
            .padded_to(self.micro)
            .clipped_to(limit);
        let rest = most.depth % BRICK_DEPTH;
        match most.depth > BRICK_DEPTH && rest > self.micro.depth {
            true => most.with_depth(most.depth - rest),
            false => most,
        }
    }

    /// Wide sums have 40 bits on U55 and U65, and on U85 take the room of two ordinary ones.
    fn accumulator_bytes(&self) -> u64 {
        match (self.operation.has_wide_sums(), self.hardware.is_u85()) {
            (false, _) => 4,
            (true, false) => 5,
            (true, true) => 8,
        }
    }

    /// The banks of a shared RAM that hold the output and tables.
    const fn reserved_banks(&self) -> u64 {
        match self.hardware.ram {
            Ram::Shared { banks, .. } if banks > 16 || self.operation.lookup => 4,
            _ => 2,
        }
    }

    /// The patch of the input that feeds the block `output`.
    fn input_block(&self, output: Shape) -> Shape {
        let depth = self.input_depth(output.depth);
        let tile = self.input_tile(depth);
        let extent = |axis: usize| self.input_extent(axis, output.plane()[axis], tile);
        Shape::new(extent(0), extent(1), depth)
    }

    fn input_extent(&self, axis: usize, output: u64, tile: [u64; 2]) -> u64 {
        let window = &self.operation.window;
        let reach = (output - 1) * window.stride[axis] + window.span(axis).min(SUB_KERNEL);
        let read = if self.operation.upscaled {
            reach / 2 + 1
        } else {
            reach
        };
        // Tiles are powers of two, and this is the search's inner loop.
        (read + tile[axis] - 1) & !(tile[axis] - 1)
    }

    fn input_depth(&self, output_depth: u64) -> u64 {
        let operation = self.operation;
        let at_most = |most: u64| operation.input.depth.min(most).next_multiple_of(8);
        let bytes = operation.element_bytes;
        match (self.traversal, self.hardware.is_u85()) {
            (Traversal::PerChannel, true) if output_depth > 32 => match operation.kind {
                Kind::Elementwise(_) => output_depth,
                _ => output_depth.next_multiple_of(64),
            },
            (Traversal::PerChannel, _) => output_depth,
            (_, false) if bytes == 2 => operation.input.depth.min(16).next_multiple_of(4),
            (Traversal::PartKernel, false) => at_most(16),
            (Traversal::DepthFirst, false) => at_most(32),
            (Traversal::PartKernel, true) => 16,
            (Traversal::DepthFirst, true) if bytes == 4 => 32,
            (Traversal::DepthFirst, true) if bytes == 2 && self.micro == WIDE_MICRO_BLOCK => 32,
            (Traversal::DepthFirst, true) if operation.sparse => 128,
            (Traversal::DepthFirst, true) => 64,
        }
    }

    /// What the input block's height and width are padded to. U85's RAM has rows of a fixed size,
    /// so deeper blocks have smaller tiles.
    fn input_tile(&self, depth: u64) -> [u64; 2] {
        let Ram::Split { tile, .. } = self.hardware.ram else {
            return self.micro.plane();
        };
        let covers_a_row = self.micro.area() >= tile[0] * tile[1];
        let [mut height, mut width] = if covers_a_row {
            self.micro.plane()
        } else {
            tile
        };
        for _ in 0..(depth / BRICK_DEPTH).clamp(1, 4).ilog2() {
            match width > height {
                true => width /= 2,
                false => height = height.div_ceil(2),
            }
        }
        [height, width]
    }
}

fn has_wide_micro_block(hardware: &Hardware, operation: &Operation, traversal: Traversal) -> bool {
    hardware.accelerator == Accelerator::U85_256
        && (operation.kind, operation.element_bytes) == (Kind::Convolution, 2)
        && operation.window.area() == 1
        && traversal == Traversal::DepthFirst
}

/// The traversal that wastes least on padding.
pub(super) fn traversal(hardware: &Hardware, operation: &Operation) -> Traversal {
    // U55 and U65 read a map that they transpose in runs as short as a convolution's.
    let reads_in_runs = operation.permutation.is_some() && !hardware.is_u85();
    if operation.is_per_channel() && !reads_in_runs {
        return Traversal::PerChannel;
    }
    let (depth, area) = (operation.input.depth, operation.window.area());
    let work =
        |channels, positions: u64| depth.next_multiple_of(channels) as f64 * positions as f64;
    let part_kernel_wins = match hardware.is_u85() {
        true => work(16, area / 5 * 5 + (area % 5).max(2)) <= work(64, area),
        false => {
            depth <= 8
                || work(8, area.next_multiple_of(4))
                    <= work(32 / operation.element_bytes.min(2), area)
        }
    };
    match part_kernel_wins && operation.kind == Kind::Convolution {
        true => Traversal::PartKernel,
        false => Traversal::DepthFirst,
    }
}
