//! What one operation costs where it stands: its pipeline, its weights and its traffic together.

use npu_config::Area;

use super::block::Blocking;
use super::compute::{Stages, output_cycles};
use super::memory::{Channel, Operand, Traffic};
use super::npu::{Cost, EthosU};
use super::operation::{Kind, Operation};
use super::shape::{SUB_KERNEL, Shape};
use super::supply::Supply;
use super::weights::{BIAS_BYTES, Weights};

/// A fetch of biases waits one latency for this many bytes.
const BIAS_FETCH_BYTES: f64 = 256.0;
const LOOKUP_TABLE_BYTES: f64 = 256.0;

/// An operation and its data.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub(super) struct Job {
    pub operation: Operation,
    pub input: Operand,
    pub second_input: Option<Operand>,
    pub output: Operand,
    pub weights: Option<Weights>,
    /// The elementwise operations that U85 applies to the results before it writes them.
    pub chained: u64,
}

/// A job on an NPU, in the blocks that were chosen for it.
#[derive(Clone, Copy)]
pub(super) struct Run<'a> {
    pub job: &'a Job,
    pub npu: &'a EthosU,
    pub blocking: &'a Blocking,
    pub stages: Stages,
}

impl Job {
    fn output_cycles(&self, npu: &EthosU) -> f64 {
        output_cycles(&npu.hardware, &self.operation, self.chained)
    }

    /// The weights, biases and table as they are stored.
    pub(super) fn constant_bytes(&self, supply: &Supply) -> u64 {
        let table = f64::from(u8::from(self.operation.lookup)) * LOOKUP_TABLE_BYTES;
        (supply.weight_bytes() + supply.bias_bytes() + table) as u64
    }
}

impl<'a> Run<'a> {
    pub(super) fn new(npu: &'a EthosU, job: &'a Job, blocking: &'a Blocking) -> Self {
        let output_cycles = job.output_cycles(npu);
        let stages = Stages::new(&npu.hardware, &job.operation, blocking, output_cycles);
        Self {
            job,
            npu,
            blocking,
            stages,
        }
    }

    pub(super) fn cost(&self, supply: &Supply) -> Cost {
        let (job, bus) = (self.job, &self.npu.bus);
        let mut traffic = Traffic::new(bus);
        let mut cost = match job.operation.kind {
            Kind::Elementwise(_) => self.stream(&mut traffic),
            _ => self.in_blocks(&mut traffic, supply),
        };
        // Vela counts no write for a chain.
        if job.chained == 0 {
            let bytes = bus.write_bytes(&job.output, self.blocking.output);
            let elements = job.output.stored_elements() as f64;
            traffic.add(job.output.placement.area, Channel::Output, elements * bytes);
        }
        cost.traffic = traffic.cycles();
        cost.total = cost.traffic.into_iter().fold(cost.total, f64::max);
        cost
    }

    /// The NPU's own time, with weights that are ready in `source`.
    fn pipeline(&self, source: Area) -> f64 {
        let (job, bus) = (self.job, &self.npu.bus);
        let fill = bus.fill(&job.input, self.blocking.input);
        let drain = bus.drain(&job.output, self.blocking.output);
        self.stages.pipeline(self.bias_cycles(source), fill, drain)
    }

    /// How many blocks make the output, in each direction.
    pub(super) fn blocks(&self) -> Shape {
        self.job.operation.output.in_units_of(self.blocking.output)
    }

    /// The elements that are read: the input block for each output block and sub-kernel, overlaps
    /// and all.
    pub(super) fn input_reads(&self) -> f64 {
        let Job {
            operation, input, ..
        } = self.job;
        let passes = match operation.is_per_channel() {
            true => self.blocks().area(),
            false => self.blocks().elements(),
        };
        let [down, across] = operation
            .window
            .kernel
            .map(|size| size.div_ceil(SUB_KERNEL));
        let patch = self.blocking.input.clipped_to(input.shape).area() * input.stored_depth();
        patch as f64 * passes as f64 * (down * across) as f64
    }

    /// An elementwise operation, which has no pipeline to fill.
    fn stream(&self, traffic: &mut Traffic<'_>) -> Cost {
        let (job, u85) = (self.job, self.npu.hardware.is_u85());
        for input in [Some(&job.input), job.second_input.as_ref()]
            .into_iter()
            .flatten()
        {
            let area = input.placement.area;
            let is_scalar = input.shape == Shape::ONE && area == Area::Constants;
            // Only U85 reads a broadcast input once, and it keeps a scalar in a register.
            let repeated = Operand {
                shape: job.output.shape,
                ..*input
            };
            let bytes = match (is_scalar, u85) {
                (true, true) => 0.0,
                (true, false) => self.npu.bus.memories[area].burst_length.into(),
                (false, true) => self.read_once(input),
                (false, false) => self.read_once(&repeated),
            };
            traffic.add(area, Channel::Streamed, bytes);
        }
        let cycles = job.output.stored_elements() as f64 * job.output_cycles(self.npu);
        Cost {
            total: cycles,
            output: cycles,
            ..Cost::default()
        }
    }

    fn read_once(&self, input: &Operand) -> f64 {
        input.stored_elements() as f64 * self.npu.bus.read_bytes(input, self.blocking.input)
    }

    /// An operation that passes through the MAC array.
    fn in_blocks(&self, traffic: &mut Traffic<'_>, supply: &Supply) -> Cost {
        let job = self.job;
        let bytes = self.input_reads() * self.npu.bus.read_bytes(&job.input, self.blocking.input);
        traffic.add(job.input.placement.area, Channel::Input, bytes);

        let source = supply.source();
        let reads = self.blocks().area() as f64;
        traffic.add(source, Channel::Weights, reads * supply.weight_bytes());
        // Vela charges biases to their own memory, even when they are read from the buffer.
        traffic.add(Area::Constants, Channel::Bias, reads * supply.bias_bytes());

        let stages = self.stages;
        let mut cost = Cost {
            total: self.pipeline(source),
            mac: stages.mac * stages.blocks,
            output: stages.output * stages.blocks,
            bias: self.bias_cycles(source) * stages.blocks,
            ..Cost::default()
        };
        supply.add_transfer(&self.npu.bus, &mut cost, traffic);
        cost
    }

    /// The time to fetch a block's biases from `area`.
    fn bias_cycles(&self, area: Area) -> f64 {
        let block = self.blocking.output.clipped_to(self.job.operation.output);
        let bytes = self.job.weights.map_or(0, |_| BIAS_BYTES * block.depth);
        bytes as f64 / BIAS_FETCH_BYTES * self.npu.bus.read_latency(area)
    }
}
