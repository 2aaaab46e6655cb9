//! The time of the MAC array and of the output unit, which work on successive blocks at once.

use super::block::{BlockConfig, Traversal};
use super::hardware::Hardware;
use super::operation::{Arithmetic, Kind, Operation, Permutation};
use super::shape::Shape;

/// U85 divides one element at a time, a bit in each cycle.
const DIVISION_CYCLES: f64 = 33.0;

/// The cycles of each stage for one block.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stages {
    /// How many blocks there are. Those at the edges count as fractions.
    pub blocks: f64,
    pub mac: f64,
    pub output: f64,
}

impl Stages {
    /// `output_cycles` is the output unit's time for an element.
    pub(super) fn new(
        hardware: &Hardware,
        operation: &Operation,
        blocking: &BlockConfig,
        output_cycles: f64,
    ) -> Self {
        let micro = working_micro_block(hardware, operation, blocking);
        let block = blocking.output.clipped_to(operation.output);
        let micro_blocks = block.in_units_of(micro);
        let in_output = operation.output.in_units_of(micro).elements();
        let mac = match operation.kind {
            Kind::Convolution | Kind::Depthwise | Kind::MatMul => {
                convolve(hardware, operation, blocking, micro_blocks)
            }
            Kind::ReduceSum => reduce(hardware, operation, blocking, micro_blocks),
            _ => pool(hardware, operation, micro_blocks),
        };
        Self {
            blocks: in_output as f64 / micro_blocks.elements() as f64,
            mac: mac / hardware.cores() as f64,
            output: block.elements() as f64 * output_cycles,
        }
    }

    /// The time of all blocks: the slower stage for each, and the faster once. The output stage
    /// also waits `bias` cycles for a block's biases. `fill` is the time to read the first block,
    /// and `drain` to write the last.
    pub(super) fn pipeline(&self, bias: f64, fill: f64, drain: f64) -> f64 {
        let output = self.output.max(bias);
        let gap = if self.blocks > 1.0 {
            (fill - drain).abs()
        } else {
            0.0
        };
        let least = (self.mac + output + gap) / 4.0;
        let (mac, output) = (self.mac.max(least), output.max(least));
        mac.max(output) * self.blocks + mac.min(output) + fill + drain
    }
}

/// The output unit's time for an element of `result_bytes`, when `chained` further operations follow
/// in it. They all go at the pace of the slowest.
pub(super) fn output_cycles(
    hardware: &Hardware,
    operation: &Operation,
    result_bytes: u64,
    chained: u64,
) -> f64 {
    let (plain, wide) = (hardware.output_cycles, hardware.wide_cycles);
    let read_bytes = match operation.kind {
        Kind::Elementwise(_) => operation.element_bytes,
        _ => 0,
    };
    let own = match (operation.kind, hardware.is_u85()) {
        (Kind::Elementwise(Arithmetic::Divide), _) => DIVISION_CYCLES,
        _ if operation.divides => DIVISION_CYCLES,
        (Kind::Elementwise(Arithmetic::Count), _) => plain,
        (Kind::Elementwise(Arithmetic::Resize), _) => plain * read_bytes as f64,
        _ if read_bytes == 4 || operation.has_wide_chain => wide,
        (_, true) => plain,
        _ if operation.has_wide_sums() => 1.5 * plain,
        (Kind::Elementwise(Arithmetic::Add), _) => 3.0 * plain,
        (Kind::Elementwise(Arithmetic::Multiply), _) => 1.5 * plain,
        (Kind::MaxPool, _) => plain / 2.0,
        _ => plain,
    };
    // U85 takes two bytes of an input at a time, and only the last link writes.
    let (own, written) = match hardware.is_u85() {
        true if operation.lookup => (own, 0),
        true => (
            own.max(read_bytes.min(2) as f64 * hardware.byte_cycles),
            result_bytes.min(4),
        ),
        false if operation.kind == Kind::Elementwise(Arithmetic::Multiply) => (own, result_bytes),
        false => (own, 0),
    };
    let passes = if operation
        .permutation
        .is_some_and(|permutation| permutation != Permutation::WidthToDepth)
    {
        2.0
    } else {
        1.0
    };
    let last = (passes * own).max(written as f64 * hardware.byte_cycles);
    // A table that is fused into another operation gives each core one element a cycle.
    let looking_up = match operation.lookup && !operation.only_looks_up() && !hardware.is_u85() {
        true => 1.0 / hardware.cores() as f64,
        false => 0.0,
    };
    let link = if operation.divides { wide } else { own };
    (last + link * chained as f64).max(looking_up)
}

/// The 2x2 parts of U55 and U65 flatten their micro-block for a single row.
fn working_micro_block(
    hardware: &Hardware,
    operation: &Operation,
    blocking: &BlockConfig,
) -> Shape {
    let is_even_row = operation.output.height == 1 && operation.output.width.is_multiple_of(2);
    let can_flatten = !hardware.is_u85() && blocking.micro.height == 2;
    let suits = operation.kind == Kind::Convolution && operation.window.kernel[0] == 1;
    match can_flatten && suits && is_even_row {
        true => Shape::new(1, 4, blocking.micro.depth),
        false => blocking.micro,
    }
}

/// A step applies one group of weights to every position of a micro-block of depth.
fn convolve(
    hardware: &Hardware,
    operation: &Operation,
    blocking: &BlockConfig,
    micro_blocks: Shape,
) -> f64 {
    let input_depth = blocking.input.depth.min(operation.input.depth);
    // The array takes a byte of an element at a time.
    let bytes = operation.element_bytes.min(4);
    let (positions_per_step, steps_per_position, cycles_per_micro_block) = match blocking.traversal
    {
        Traversal::DepthFirst if hardware.is_u85() => (1, 1, input_depth / 8 * bytes),
        Traversal::DepthFirst => (1, 1, 4),
        Traversal::PartKernel => (4 / bytes, input_depth.div_ceil(8), 4),
        Traversal::PerChannel => (4, 1, 4 * bytes),
    };
    let decoding = 4 * blocking.micro.depth / hardware.decoders;
    let step = decoding.max(cycles_per_micro_block * micro_blocks.area());
    let sub_kernel = |(area, count): (u64, u64)| {
        let groups = area.div_ceil(positions_per_step);
        let busy = step * groups * steps_per_position * micro_blocks.depth;
        (busy + stalls(hardware, groups, micro_blocks)) as f64 * count as f64
    };
    let cycles: f64 = operation.window.sub_kernels().map(sub_kernel).sum();
    let input_blocks = match blocking.traversal {
        Traversal::PerChannel => 1,
        _ => operation.input.depth.div_ceil(input_depth),
    };
    cycles * input_blocks as f64 / if operation.sparse { 2.0 } else { 1.0 }
}

/// A block of one position waits for its accumulators between groups of weights.
fn stalls(hardware: &Hardware, groups: u64, micro_blocks: Shape) -> u64 {
    let wait = if hardware.accelerator.macs() == 32 {
        3
    } else {
        2
    };
    match (micro_blocks.area(), micro_blocks.depth) {
        (1, 1) => wait * groups,
        (1, depth) => wait * (groups - 1) * depth,
        _ => 0,
    }
}

/// A pool takes a step for each kernel position, and at least four.
fn pool(hardware: &Hardware, operation: &Operation, micro_blocks: Shape) -> f64 {
    let step = if hardware.accelerator.macs() == 32 {
        1
    } else {
        4 * operation.element_bytes.min(4)
    };
    let sub_kernel = |(area, count): (u64, u64)| {
        let busy = area.max(4) * step * micro_blocks.elements();
        (busy + stalls(hardware, 1, micro_blocks)) as f64 * count as f64
    };
    operation.window.sub_kernels().map(sub_kernel).sum()
}

/// A sum of channels is a convolution of one point. U85 runs all of it once for each byte.
fn reduce(
    hardware: &Hardware,
    operation: &Operation,
    blocking: &BlockConfig,
    micro_blocks: Shape,
) -> f64 {
    let input_depth = blocking.input.depth.min(operation.input.depth);
    let (passes, cycles_per_micro_block) = match hardware.is_u85() {
        true => (operation.element_bytes, input_depth / 8),
        false => (1, 4),
    };
    let decoding = 4 * blocking.micro.depth / hardware.decoders;
    let step = passes * decoding.max(cycles_per_micro_block * micro_blocks.area());
    let input_blocks = operation.input.depth.div_ceil(input_depth);
    (step + stalls(hardware, 1, micro_blocks)) as f64 * input_blocks as f64
}
