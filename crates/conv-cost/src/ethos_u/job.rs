//! What one operation costs where it stands: its pipeline, its weights and its traffic together.

use npu_config::Area;

use super::block::Blocking;
use super::buffering::{Buffer, Choice, Dma};
use super::compute::{Stages, output_cycles};
use super::memory::{Channel, Operand, Placement, Traffic};
use super::npu::{Cost, EthosU, unvalidated};
use super::operation::{Kind, Operation};
use super::shape::{BRICK_DEPTH, SUB_KERNEL, Shape};
use super::weights::{BIAS_BYTES, Encoded, Weights};

/// A fetch of biases waits one latency for this many bytes.
const BIAS_FETCH_BYTES: f64 = 256.0;
const LOOKUP_TABLE_BYTES: f64 = 256.0;
/// Vela seldom copies an input to SRAM unless that saves this share of the work in reads.
const LEAST_STAGING_GAIN: f64 = 0.1;

/// An operation and its data.
#[derive(Clone, Copy, Debug)]
pub(super) struct Job {
    pub operation: Operation,
    pub input: Operand,
    pub second_input: Option<Operand>,
    pub output: Operand,
    pub weights: Option<Weights>,
    /// The elementwise operations that U85 applies to the results before it writes them.
    pub chained: u64,
}

/// The time at the end of a job in which the next one's weights can be fetched.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Slack {
    /// As the scheduler sees it, before it moves feature maps into a dedicated cache.
    pub planned: f64,
    pub actual: f64,
}

/// A job's cost, and what it means for its neighbours.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Outcome {
    pub cost: Cost,
    pub slack: Slack,
    /// The SRAM that holds its weights.
    pub buffer_bytes: u64,
    /// The part of that which is filled during the job before.
    pub early_bytes: u64,
    /// Its weights, biases and table as they are stored.
    pub constant_bytes: u64,
    /// Whether it went without a buffer for lack of room.
    pub lacks_room: bool,
    /// Whether Vela might copy its input to a dedicated cache first.
    may_be_staged: bool,
}

impl Outcome {
    /// Why Vela may run the job in another way, if it may.
    pub(super) fn doubt(&self) -> Option<&'static str> {
        self.may_be_staged.then_some(unvalidated::STAGING)
    }
}

impl Job {
    /// `slack` is that of the job before, and `room` the SRAM that a weight buffer may take.
    pub(super) fn run(
        &self,
        npu: &EthosU,
        blocking: &Blocking,
        slack: Option<Slack>,
        room: u64,
    ) -> Outcome {
        let run = Run {
            job: self,
            npu,
            blocking,
        };
        let mut traffic = Traffic::new(&npu.bus);
        let mut outcome = match self.operation.kind {
            Kind::Elementwise(_) => run.stream(&mut traffic),
            _ => run.in_blocks(&mut traffic, slack, room),
        };
        // Vela counts no write for a chain.
        if self.chained == 0 {
            let bytes = npu.bus.write_bytes(&self.output, blocking.output);
            let elements = self.output.stored_elements() as f64;
            traffic.add(
                self.output.placement.area,
                Channel::Output,
                elements * bytes,
            );
        }
        if self.operation.lookup {
            traffic.add(Area::Constants, Channel::Dma, LOOKUP_TABLE_BYTES);
            outcome.constant_bytes = outcome
                .constant_bytes
                .saturating_add(LOOKUP_TABLE_BYTES as u64);
        }
        outcome.cost.traffic = traffic.cycles();
        outcome.cost.total = outcome
            .cost
            .traffic
            .into_iter()
            .fold(outcome.cost.total, f64::max);
        outcome
    }
}

struct Run<'a> {
    job: &'a Job,
    npu: &'a EthosU,
    blocking: &'a Blocking,
}

impl Run<'_> {
    fn output_cycles(&self) -> f64 {
        output_cycles(&self.npu.hardware, &self.job.operation, self.job.chained)
    }

    /// An elementwise operation, which has no pipeline to fill.
    fn stream(&self, traffic: &mut Traffic<'_>) -> Outcome {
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
            traffic.add(area, Channel::Input, bytes);
        }
        let cycles = job.output.stored_elements() as f64 * self.output_cycles();
        Outcome {
            cost: Cost {
                total: cycles,
                output: cycles,
                ..Cost::default()
            },
            slack: Slack {
                planned: cycles,
                actual: cycles,
            },
            ..Outcome::default()
        }
    }

    fn read_once(&self, input: &Operand) -> f64 {
        input.stored_elements() as f64 * self.npu.bus.read_bytes(input, self.blocking.input)
    }

    /// An operation that passes through the MAC array.
    fn in_blocks(&self, traffic: &mut Traffic<'_>, slack: Option<Slack>, room: u64) -> Outcome {
        let (job, npu, blocking) = (self.job, self.npu, self.blocking);
        let blocks = job.operation.output.in_units_of(blocking.output);
        let input_reads = self.input_reads(blocks);
        let input_bytes = input_reads * npu.bus.read_bytes(&job.input, blocking.input);
        traffic.add(job.input.placement.area, Channel::Input, input_bytes);

        let stages = Stages::new(
            &npu.hardware,
            &job.operation,
            blocking,
            self.output_cycles(),
        );
        let [fill, drain] = self.ends(job.input, job.output);
        let [planned_fill, planned_drain] = match npu.bus.shares(Area::Arena, Area::Cache) {
            true => [fill, drain],
            false => self.ends(in_arena(job.input), in_arena(job.output)),
        };
        let planned = |area| stages.pipeline(self.bias_cycles(area), planned_fill, planned_drain);

        let in_sram = npu.bus.shares(Area::Constants, Area::Cache);
        let encoded = job
            .weights
            .map(|weights| weights.encode(&npu.hardware, &job.operation, blocking, in_sram));
        let reads = blocks.area() as f64;
        let wanted = encoded
            .filter(|_| !in_sram)
            .and_then(|encoded| self.choice(encoded, reads, slack, planned).buffer());
        let encoded = encoded.unwrap_or_default();
        let buffer =
            wanted.filter(|buffer| buffer.bytes(&encoded).iter().sum::<f64>() <= room as f64);

        let (source, slices, last) = match buffer {
            Some(buffer) => (Area::Cache, buffer.slices, buffer.last),
            None => (Area::Constants, 1, 1.0),
        };
        traffic.add(source, Channel::Weights, reads * encoded.weights(slices));
        // Vela charges biases to their own memory, even when they are read from the buffer.
        traffic.add(Area::Constants, Channel::Bias, reads * encoded.bias);
        let mut outcome = Outcome {
            cost: Cost {
                total: stages.pipeline(self.bias_cycles(source), fill, drain),
                mac: stages.mac * stages.blocks,
                output: stages.output * stages.blocks,
                bias: self.bias_cycles(source) * stages.blocks,
                ..Cost::default()
            },
            constant_bytes: encoded.total(slices) as u64,
            lacks_room: wanted.is_some() && buffer.is_none(),
            may_be_staged: self.may_be_staged(input_reads, planned),
            ..Outcome::default()
        };
        if let Some(buffer) = buffer {
            self.prefetch(&mut outcome, traffic, buffer, &encoded, slack);
        }
        outcome.slack = Slack {
            planned: planned(source) * last,
            actual: outcome.cost.total * last,
        };
        outcome
    }

    /// The elements that are read: the input block for each output block and sub-kernel, overlaps
    /// and all.
    fn input_reads(&self, blocks: Shape) -> f64 {
        let Job {
            operation, input, ..
        } = self.job;
        let passes = if operation.is_per_channel() {
            blocks.area()
        } else {
            blocks.elements()
        };
        let [down, across] = operation
            .window
            .kernel
            .map(|size| size.div_ceil(SUB_KERNEL));
        let patch = self.blocking.input.clipped_to(input.shape).area() * input.stored_depth();
        patch as f64 * passes as f64 * (down * across) as f64
    }

    /// Whether the input is outside a dedicated cache, and is read so often that a copy could pay.
    fn may_be_staged(&self, reads: f64, planned: impl Fn(Area) -> f64) -> bool {
        let (input, bus) = (&self.job.input, &self.npu.bus);
        let is_outside = input.placement.area == Area::Arena && !self.npu.is_sram(Area::Arena);
        let elements = input.stored_elements() as f64;
        if !is_outside || input.shape.depth < BRICK_DEPTH || reads <= elements {
            return false;
        }
        let pace = |channel| bus.pace(Area::Arena, channel) * input.element_bytes as f64;
        let saved = reads * pace(Channel::Input) - elements * pace(Channel::Dma);
        saved > LEAST_STAGING_GAIN * planned(Area::Cache)
    }

    /// The time to read the first block and to write the last.
    fn ends(&self, input: Operand, output: Operand) -> [f64; 2] {
        let bus = &self.npu.bus;
        [
            bus.fill(&input, self.blocking.input),
            bus.drain(&output, self.blocking.output),
        ]
    }

    /// The time to fetch a block's biases from `area`.
    fn bias_cycles(&self, area: Area) -> f64 {
        let depth = self
            .blocking
            .output
            .depth
            .min(self.job.operation.output.depth);
        let bytes = self.job.weights.map_or(0, |_| BIAS_BYTES * depth);
        bytes as f64 / BIAS_FETCH_BYTES * self.npu.bus.read_latency(area)
    }

    fn dma(&self) -> Dma {
        Dma {
            latency: self.npu.bus.read_latency(Area::Constants),
            cycles_per_byte: self.npu.bus.pace(Area::Constants, Channel::Dma),
        }
    }

    fn choice(
        &self,
        encoded: Encoded,
        reads: f64,
        slack: Option<Slack>,
        planned: impl Fn(Area) -> f64,
    ) -> Choice {
        let (dma, pace) = (
            self.dma(),
            self.npu.bus.pace(Area::Constants, Channel::Weights),
        );
        Choice {
            encoded,
            dma,
            depth: self.job.operation.output.depth,
            block_depth: self.blocking.output.depth,
            reads,
            streaming_cycles: dma.latency + reads * encoded.total(1) * pace,
            unbuffered_cycles: planned(Area::Constants),
            buffered_cycles: planned(Area::Cache),
            slack: slack.map(|slack| slack.planned),
        }
    }

    /// Adds the DMA that fills `buffer`. The first slice travels during the job before.
    fn prefetch(
        &self,
        outcome: &mut Outcome,
        traffic: &mut Traffic<'_>,
        buffer: Buffer,
        encoded: &Encoded,
        slack: Option<Slack>,
    ) {
        let hidden = slack.map_or(0.0, |slack| slack.actual);
        let early = slack.map_or(0.0, |_| buffer.first_bytes(encoded));
        let late = (encoded.weights(buffer.slices) - early).max(0.0);
        traffic.add(Area::Constants, Channel::Dma, late);
        traffic.add(Area::Cache, Channel::Dma, late);

        let cost = &mut outcome.cost;
        cost.total = buffer.cycles(encoded, self.dma(), cost.total, hidden);
        cost.prefetch = buffer.cycles(encoded, self.dma(), 0.0, hidden);
        let [first, second] = buffer.bytes(encoded).map(|bytes| bytes as u64);
        outcome.buffer_bytes = first.saturating_add(second);
        outcome.early_bytes = slack.map_or(0, |_| first);
    }
}

fn in_arena(operand: Operand) -> Operand {
    let area = match operand.placement.area {
        Area::Cache => Area::Arena,
        other => other,
    };
    let placement = Placement {
        area,
        ..operand.placement
    };
    Operand {
        placement,
        ..operand
    }
}
