//! The cost of the operations that read their inputs as streams, and not in patches.

use npu_config::Area;

use super::compute::{Stages, output_cycles};
use super::job::Run;
use super::memory::{Channel, Operand, Traffic};
use super::npu::Cost;
use super::operation::{Arithmetic, Kind, Operation};
use super::shape::Shape;

/// What Vela counts for writing and reading a term of a product of two maps.
const TERM_BYTES: f64 = 2.0;

impl Run<'_> {
    /// An elementwise operation. It has no pipeline to fill, but like one it takes at least a
    /// quarter of its own time and that of the slowest transfer of each block.
    pub(super) fn stream(&self, traffic: &mut Traffic<'_>) -> Cost {
        let (job, bus, block) = (self.job, &self.npu.bus, self.blocking.output);
        self.add_streamed(&job.input, self.blocking.input, traffic);
        self.add_second_input(traffic);

        let results = job.results();
        let inputs = [&job.input].into_iter().chain(&job.second_input);
        let slowest = inputs
            .filter(|input| !self.is_in_register(input))
            .map(|input| bus.fill(input, block))
            .fold(bus.drain(&results, block), f64::max);
        let elements = results.stored_elements() as f64;
        let cycles = elements * job.output_cycles(self.npu);
        let waiting = slowest * elements / block.elements() as f64;
        Cost {
            total: cycles.max((cycles + waiting) / 4.0),
            output: cycles,
            ..Cost::default()
        }
    }

    /// Each row takes a burst to read its position and one to read the table.
    pub(super) fn gather(&self, traffic: &mut Traffic<'_>) -> Cost {
        let rows = self.job.operation.input.area() as f64;
        for input in [self.job.input].iter().chain(&self.job.second_input) {
            let area = input.placement.area;
            traffic.add(
                area,
                Channel::Input,
                rows * f64::from(self.npu.bus.memories[area].burst_length),
            );
        }
        Cost::default()
    }

    /// For each column of a product of two maps, U55 and U65 multiply all elements of the first by
    /// a row of the second, and add up the terms. Those pass through the arena.
    pub(super) fn by_columns(&self, traffic: &mut Traffic<'_>) -> Cost {
        let (job, bus, hardware) = (self.job, &self.npu.bus, &self.npu.hardware);
        let (columns, terms) = (
            job.output.shape.depth as f64,
            job.input.shape.elements() as f64,
        );
        let multiply = Operation {
            kind: Kind::Elementwise(Arithmetic::Multiply),
            ..job.operation
        };
        let products = terms * output_cycles(hardware, &multiply, 4, 0);
        let sum = job.operation.column_sum();
        let stages = Stages::new(hardware, &sum, self.blocking, hardware.output_cycles);
        let block = self.blocking.input;
        let patch_bytes = block.clipped_to(job.input.shape).elements() as f64 * TERM_BYTES;
        let fill = bus.read_cycles(Area::Arena, Channel::Input, patch_bytes);
        let drain = bus.drain(&job.output, self.blocking.output);

        let first = columns * terms * bus.read_bytes(&job.input, block);
        traffic.add(job.input.placement.area, Channel::Streamed, first);
        traffic.add(Area::Arena, Channel::Streamed, columns * terms * TERM_BYTES);
        if let Some(second) = &job.second_input {
            traffic.add(
                second.placement.area,
                Channel::Streamed,
                second.stored_elements() as f64,
            );
        }
        Cost {
            total: columns * (products + stages.pipeline(0.0, fill, drain)),
            mac: columns * stages.mac * stages.blocks,
            output: columns * products,
            ..Cost::default()
        }
    }

    pub(super) fn add_second_input(&self, traffic: &mut Traffic<'_>) {
        let Some(second) = &self.job.second_input else {
            return;
        };
        let mut block = self.blocking.output;
        // Beside bricks, U85 reads a shallow input one position at a time.
        let is_beside_bricks = self.npu.hardware.is_u85() && self.job.input.placement.bricks;
        if is_beside_bricks && !second.placement.bricks && second.shape.depth < block.depth {
            block = Shape::ONE.with_depth(second.shape.depth);
        }
        self.add_streamed(second, block, traffic);
    }

    /// U85 reads a broadcast input once. For U55 and U65, Vela counts as many elements as the first
    /// input would have in the output's shape, or those of one position if either is a scalar.
    pub(super) fn add_streamed(&self, input: &Operand, block: Shape, traffic: &mut Traffic<'_>) {
        let first = self.job.input;
        let like_first = |shape| Operand { shape, ..first }.stored_elements();
        let elements = match [input.shape, first.shape].map(|shape| shape == Shape::ONE) {
            _ if self.is_in_register(input) => 0,
            _ if self.npu.hardware.is_u85() => input.stored_elements(),
            [true, true] => 0,
            [false, false] => like_first(self.job.output.shape),
            _ => like_first(Shape::ONE),
        };
        let bytes = elements as f64 * self.npu.bus.read_bytes(input, block);
        traffic.add(input.placement.area, Channel::Streamed, bytes);
    }

    /// Whether `input` is a scalar that the NPU does not have to fetch.
    fn is_in_register(&self, input: &Operand) -> bool {
        input.shape == Shape::ONE && (self.npu.hardware.is_u85() || input.element_bytes == 1)
    }
}
