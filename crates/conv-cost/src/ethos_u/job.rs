//! What one operation costs where it stands: its pipeline, its weights and its traffic together.

use npu_config::Area;

use super::block::BlockConfig;
use super::compute::{Stages, output_cycles};
use super::dma::WeightFetch;
use super::memory::{Channel, Operand, Traffic};
use super::npu::{Cost, EthosU};
use super::operation::{Kind, Operation};
use super::schedule::Buffering;
use super::shape::{SUB_KERNEL, Shape};
use super::weights::{BIAS_BYTES, Weights};

/// A fetch of biases waits one latency for this many bytes.
const BIAS_FETCH_BYTES: f64 = 256.0;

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
    pub blocking: &'a BlockConfig,
    pub stages: Stages,
}

/// What an operation costs with one way to fetch its weights.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct OpCost {
    pub buffering: Option<Buffering>,
    pub copies_input: bool,
    pub cost: Cost,
    /// The SRAM of its buffers, for the weights and for a copy of the input.
    pub buffer_bytes: u64,
    /// The part of the buffer that the operation before has to leave free.
    pub prefetch_bytes: u64,
    /// The weights, biases and table as they are stored.
    pub constant_bytes: u64,
    /// What its buffers would take, if it is hard to tell whether Vela gives it any. Otherwise it is
    /// 0.
    pub uncertain_bytes: u64,
    /// The cycles at its end in which the DMA can fetch for the next operation.
    pub idle_cycles: u64,
}

impl Job {
    pub(super) fn output_cycles(&self, npu: &EthosU) -> f64 {
        let result_bytes = self.output.element_bytes;
        output_cycles(&npu.hardware, &self.operation, result_bytes, self.chained)
    }

    /// The time to load a table, at most a byte a cycle. Vela counts none for a fused one.
    pub(super) fn table_cycles(&self, npu: &EthosU) -> f64 {
        let bytes = self.operation.table_bytes as f64;
        match self.operation.only_looks_up() && bytes > 0.0 {
            true => bytes.max(npu.bus.read_cycles(Area::Constants, Channel::Dma, bytes)),
            false => 0.0,
        }
    }

    /// Vela chooses a block before the results are transposed, and counts blocks after.
    const fn as_written(&self) -> Operation {
        let mut operation = self.operation;
        if operation.permutation.is_some() {
            operation.output = self.output.shape;
        }
        operation
    }

    /// The results as Vela times them. It takes those that enter a chain for bricks in the arena.
    pub(super) const fn results(&self) -> Operand {
        let mut results = self.output;
        if self.chained > 0 {
            results = results.moved_to(Area::Arena);
            results.placement.bricks = true;
        }
        results
    }
}

impl<'a> Run<'a> {
    pub(super) fn new(npu: &'a EthosU, job: &'a Job, blocking: &'a BlockConfig) -> Self {
        let output_cycles = job.output_cycles(npu);
        let stages = Stages::new(&npu.hardware, &job.as_written(), blocking, output_cycles);
        Self {
            job,
            npu,
            blocking,
            stages,
        }
    }

    pub(super) fn with(&self, fetch: &WeightFetch) -> OpCost {
        let (cost, [buffer_bytes, prefetch_bytes]) = (self.cost(fetch), fetch.buffer_bytes());
        let table_bytes = self.job.operation.table_bytes as f64;
        OpCost {
            buffering: fetch.buffering,
            copies_input: false,
            cost,
            buffer_bytes,
            prefetch_bytes,
            uncertain_bytes: 0,
            constant_bytes: (fetch.weight_bytes() + fetch.bias_bytes() + table_bytes) as u64,
            idle_cycles: (cost.pipeline.max(cost.output) * fetch.last_share()) as u64,
        }
    }

    fn cost(&self, fetch: &WeightFetch) -> Cost {
        let (job, bus) = (self.job, &self.npu.bus);
        let mut traffic = Traffic::new(bus);
        let mut cost = match job.operation.kind {
            Kind::Elementwise(_) => self.stream(&mut traffic),
            Kind::Gather => self.gather(&mut traffic),
            Kind::Copy if job.operation.permutation.is_some() && !self.npu.hardware.is_u85() => {
                self.add_streamed(&job.input, self.blocking.input, &mut traffic);
                Cost::default()
            }
            Kind::MatMul if !self.npu.hardware.is_u85() => self.by_columns(&mut traffic),
            _ => self.in_blocks(&mut traffic, fetch),
        };
        // Vela counts no write for a chain.
        if job.chained == 0 {
            let bytes = bus.write_bytes(&job.output, self.blocking.output);
            let elements = job.output.stored_elements() as f64;
            traffic.add(job.output.placement.area, Channel::Output, elements * bytes);
        }
        cost.total += (job.table_cycles(self.npu) - fetch.idle_cycles as f64).max(0.0);
        cost.traffic = traffic.cycles();
        cost.total = cost.traffic.into_iter().fold(cost.total, f64::max);
        cost
    }

    /// The NPU's own time, with weights that are ready in `source`.
    fn pipeline(&self, source: Area) -> f64 {
        let (job, bus) = (self.job, &self.npu.bus);
        let fill = bus.fill(&job.input, self.blocking.input);
        let drain = bus.drain(&job.results(), self.blocking.output);
        self.stages.pipeline(self.bias_cycles(source), fill, drain)
    }

    /// How many blocks make the output, in each direction.
    pub(super) fn blocks(&self) -> Shape {
        self.job
            .as_written()
            .output
            .in_units_of(self.blocking.output)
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

    /// An operation that passes through the MAC array.
    fn in_blocks(&self, traffic: &mut Traffic<'_>, fetch: &WeightFetch) -> Cost {
        let job = self.job;
        let bytes = self.input_reads() * self.npu.bus.read_bytes(&job.input, self.blocking.input);
        traffic.add(job.input.placement.area, Channel::Input, bytes);

        let source = fetch.source();
        let reads = self.blocks().area() as f64;
        match job
            .second_input
            .filter(|_| job.operation.kind == Kind::MatMul)
        {
            Some(matrix) => {
                let each = self.npu.bus.read_bytes(&matrix, self.blocking.input);
                let bytes = reads * matrix.stored_elements() as f64 * each;
                traffic.add(matrix.placement.area, Channel::Streamed, bytes);
            }
            None => self.add_second_input(traffic),
        }
        traffic.add(source, Channel::Weights, reads * fetch.weight_bytes());
        // Vela charges biases to their own memory, even when they are read from the buffer.
        traffic.add(Area::Constants, Channel::Bias, reads * fetch.bias_bytes());

        let stages = self.stages;
        let mut cost = Cost {
            total: self.pipeline(source),
            mac: stages.mac * stages.blocks,
            output: stages.output * stages.blocks,
            bias: self.bias_cycles(source) * stages.blocks,
            ..Cost::default()
        };
        fetch.add_transfer(&self.npu.bus, &mut cost, traffic);
        // However early each fetch starts, a series of runs cannot overtake the DMA.
        if job.operation.is_steady_state && source == Area::Cache {
            let bytes = fetch.weight_bytes() + fetch.bias_bytes();
            let transfer = self.npu.bus.fetch_cycles(bytes);
            if transfer > cost.pipeline {
                (cost.total, cost.prefetch) = (cost.total.max(transfer), transfer);
            }
        }
        cost
    }

    /// The time to fetch a block's biases from `area`.
    fn bias_cycles(&self, area: Area) -> f64 {
        let block = self
            .blocking
            .output
            .clipped_to(self.job.as_written().output);
        let bytes = self.job.weights.map_or(0, |_| BIAS_BYTES * block.depth);
        bytes as f64 / BIAS_FETCH_BYTES * self.npu.bus.read_latency(area)
    }
}
