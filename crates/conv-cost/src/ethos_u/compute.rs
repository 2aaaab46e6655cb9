//! The time of the MAC array and of the output unit, which work on successive blocks at once.

use super::block::{Blocking, Traversal};
use super::hardware::Hardware;
use super::operation::{Arithmetic, Kind, Operation};
use super::shape::Shape;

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
        blocking: &Blocking,
        output_cycles: f64,
    ) -> Self {
        let micro = working_micro_block(hardware, operation, blocking);
        let block = blocking.output.clipped_to(operation.output);
        let micro_blocks = block.in_units_of(micro);
        let in_output = operation.output.in_units_of(micro).elements();
        // The array multiplies 16 bits in two passes.
        let passes = operation.element_bytes.min(2) as f64;
        let mac = match operation.kind {
            Kind::Convolution | Kind::Depthwise => {
                passes * convolve(hardware, operation, blocking, micro_blocks)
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

/// The output unit's time for an element, when `chained` further operations follow in it.
pub(super) fn output_cycles(hardware: &Hardware, operation: &Operation, chained: u64) -> f64 {
    let plain = hardware.output_cycles;
    let is_wide = matches!(operation.kind, Kind::Elementwise(_)) && operation.element_bytes == 4;
    if hardware.is_u85() {
        return if is_wide { hardware.wide_cycles } else { plain } * (1 + chained) as f64;
    }
    let own = match operation.kind {
        _ if is_wide => hardware.wide_cycles,
        Kind::Elementwise(Arithmetic::Add) => 3.0 * plain,
        Kind::Elementwise(Arithmetic::Multiply) => 1.5 * plain,
        Kind::Elementwise(Arithmetic::Simple) | Kind::MaxPool => plain / 2.0,
        _ => plain,
    };
    // A table that is fused into another operation gives each core one element a cycle.
    let only_looks_up = operation.kind == Kind::AveragePool && operation.window.area() == 1;
    match operation.lookup && !only_looks_up {
        true => own.max(1.0 / hardware.cores() as f64),
        false => own,
    }
}

/// The 2x2 parts of U55 and U65 flatten their micro-block for a single row.
fn working_micro_block(hardware: &Hardware, operation: &Operation, blocking: &Blocking) -> Shape {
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
    blocking: &Blocking,
    micro_blocks: Shape,
) -> f64 {
    let input_depth = blocking.input.depth.min(operation.input.depth);
    let (positions_per_step, steps_per_position, cycles_per_micro_block) = match blocking.traversal
    {
        Traversal::DepthFirst if hardware.is_u85() => (1, 1, input_depth / 8),
        Traversal::DepthFirst => (1, 1, 4),
        Traversal::PartKernel => (4, input_depth.div_ceil(8), 4),
        Traversal::PerChannel => (4, 1, 4),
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
        4
    };
    let sub_kernel = |(area, count): (u64, u64)| {
        let busy = area.max(4) * step * micro_blocks.elements();
        (busy + stalls(hardware, 1, micro_blocks)) as f64 * count as f64
    };
    operation.window.sub_kernels().map(sub_kernel).sum()
}

/// A sum of 32-bit channels is a convolution of one point, for which U85 takes a byte at a time.
fn reduce(
    hardware: &Hardware,
    operation: &Operation,
    blocking: &Blocking,
    micro_blocks: Shape,
) -> f64 {
    let passes = if hardware.is_u85() { 4 } else { 1 };
    let step = passes
        * 4
        * micro_blocks
            .area()
            .max(blocking.micro.depth / hardware.decoders);
    let input_blocks = operation.input.depth.div_ceil(blocking.input.depth);
    (step + stalls(hardware, 1, micro_blocks)) as f64 * input_blocks as f64
}
