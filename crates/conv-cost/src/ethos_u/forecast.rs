//! A job as Vela's scheduler sees it while it decides.
//!
//! That view is coarser than the final cost: it knows nothing of bursts, and in a dedicated mode it
//! takes every feature map to be in DRAM.

use npu_config::{Area, Optimise};

use super::block::Blocking;
use super::compute::Stages;
use super::job::{Job, Run};
use super::memory::Channel;
use super::npu::EthosU;
use super::operation::Operation;
use super::shape::{BRICK_DEPTH, Shape};
use super::slices::{Buffer, Slices};
use super::weights::Encoded;

/// A job that makes its output some rows at a time, or all at once.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pass {
    pub job: Job,
    /// The work for one stripe of rows, for which the block is chosen.
    pub stripe: Operation,
    pub blocking: Blocking,
    pub encoded: Option<Encoded>,
    /// Those of the whole job.
    stages: Stages,
}

/// Times are in cycles, over all stripes.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Forecast {
    pub busy: f64,
    /// The time in which the NPU waits for the DMA.
    pub waiting: f64,
    pub reading_weights: f64,
    pub reading_input: f64,
    /// The bytes that one stripe reads of the input.
    pub input_bytes: f64,
    /// The time of one stripe's last slice.
    pub closing: f64,
}

impl Forecast {
    pub(super) fn is_bound_by_the_npu(&self) -> bool {
        self.busy > self.reading_weights.max(self.reading_input)
    }
}

impl Pass {
    pub(super) fn new(
        npu: &EthosU,
        mut job: Job,
        rows: u64,
        choose: impl FnOnce(&Operation) -> Blocking,
    ) -> Self {
        // Sparsity that is only the padding of a few channels saves time, but no space.
        job.operation.sparse &= npu.optimise != Optimise::Size || job.operation.input.depth > 2;
        let stripe = job.operation.stripe(rows);
        let blocking = choose(&stripe);
        Self {
            encoded: job
                .weights
                .map(|weights| weights.encode(npu, &stripe, &blocking)),
            stages: job.stages(npu, &blocking),
            job,
            stripe,
            blocking,
        }
    }

    pub(super) const fn run<'a>(&'a self, npu: &'a EthosU) -> Run<'a> {
        Run {
            job: &self.job,
            npu,
            blocking: &self.blocking,
            stages: self.stages,
        }
    }

    /// The run of `job`, which is this one or a part of it, with its data wherever they are.
    pub(super) fn run_as<'a>(&'a self, npu: &'a EthosU, job: &'a Job) -> Run<'a> {
        let stages = match job.operation.output == self.job.operation.output {
            true => self.stages,
            false => job.stages(npu, &self.blocking),
        };
        Run {
            job,
            stages,
            ..self.run(npu)
        }
    }

    /// The size of one stripe's input.
    pub(super) const fn input_bytes(&self) -> u64 {
        self.stripe.input.elements() * self.job.input.element_bytes
    }

    /// The time that it leaves to the next job's DMA, if it has no buffer itself. The scheduler
    /// counts none for a [staging](Self::staging) copy, which alone writes to the cache so early.
    pub(super) fn unbuffered_slack(&self, npu: &EthosU) -> f64 {
        match self.job.output.placement.area {
            Area::Cache => 0.0,
            _ => self.run(npu).busy_cycles(Area::Constants),
        }
    }

    /// With weights that are read where they are stored.
    pub(super) fn unbuffered(&self, npu: &EthosU) -> Forecast {
        let slices = Slices::whole(self.stripe.output.depth);
        self.forecast(
            npu,
            self.job.input.placement.area,
            Area::Constants,
            slices,
            |_, _| 0.0,
        )
    }

    /// With the input in `input`. The DMA has a head start of `slack` cycles.
    pub(super) fn buffered(
        &self,
        npu: &EthosU,
        input: Area,
        buffer: &Buffer,
        slack: f64,
    ) -> Forecast {
        let encoded = self.encoded.unwrap_or_default();
        self.forecast(
            npu,
            input,
            Area::Cache,
            buffer.slices,
            |channels, before| {
                let hidden =
                    before.map_or(slack, |busy| if buffer.is_double() { busy } else { 0.0 });
                (npu.bus.fetch_cycles(encoded.slice(channels)) - hidden).max(0.0)
            },
        )
    }

    /// The NPU's time for the first `channels` of the whole output, from a buffer.
    pub(super) fn opening_cycles(&self, npu: &EthosU, channels: u64) -> f64 {
        let job = narrowed(&self.job, &self.job.operation, channels);
        self.run_as(npu, &job).pipeline(Area::Cache, [true, false])
    }

    /// The `copy` of its input into the cache, if that saves more reading time than it takes.
    pub(super) fn staging(&self, npu: &EthosU, copy: impl FnOnce() -> Self) -> Option<Self> {
        let (own, bus) = (self.unbuffered(npu), &npu.bus);
        if own.input_bytes <= self.input_bytes() as f64 || own.is_bound_by_the_npu() {
            return None;
        }
        // It is no gain if the weights would hold the job up for longer, even from a buffer.
        let weights = self.encoded.unwrap_or_default();
        let bricks = self.stripe.output.depth.div_ceil(BRICK_DEPTH) as f64;
        let start = match own.reading_weights > own.reading_input {
            true => bus.fetch_cycles(weights.weights(1) / bricks),
            false => 0.0,
        };
        let weight_bytes = weights.total() * self.run(npu).blocks().area() as f64;
        if bus.read_cycles(Area::Cache, Channel::Weights, weight_bytes) > start + own.reading_input
        {
            return None;
        }
        let saved =
            own.reading_input - bus.read_cycles(Area::Cache, Channel::Input, own.input_bytes);
        Some(copy()).filter(|copy| copy.run(npu).busy_cycles(Area::Constants) < saved)
    }

    /// `wait` gives the delay of a slice from its channels and the time of the slice before.
    fn forecast(
        &self,
        npu: &EthosU,
        input: Area,
        source: Area,
        slices: Slices,
        wait: impl Fn(u64, Option<f64>) -> f64,
    ) -> Forecast {
        let (bus, last) = (&npu.bus, slices.count() - 1);
        let whole = Job {
            input: self.job.input.moved_to(input),
            ..self.job
        };
        let mut sum = Forecast::default();
        let mut before = None;
        for (index, count) in slices.kinds() {
            let (channels, count) = (slices.channels(index), count as f64);
            let job = narrowed(&whole, &self.stripe, channels);
            let run = self.run_as(npu, &job);
            let busy = run.pipeline(source, [index == 0, index == last]);
            sum.busy += busy * count;
            sum.waiting += wait(channels, before) + wait(channels, Some(busy)) * (count - 1.0);
            sum.input_bytes += run.input_reads() * job.input.element_bytes as f64 * count;
            if let Some(encoded) = &self.encoded {
                let once = bus.read_cycles(source, Channel::Weights, encoded.slice(channels));
                sum.reading_weights += once * run.blocks().area() as f64 * count;
            }
            (sum.closing, before) = (busy, Some(busy));
        }
        let stripes = self.job.operation.output.height as f64 / self.stripe.output.height as f64;
        Forecast {
            busy: sum.busy * stripes,
            reading_weights: sum.reading_weights * stripes,
            reading_input: bus.read_cycles(input, Channel::Input, sum.input_bytes) * stripes,
            ..sum
        }
    }
}

/// `job`, cut down to `channels` of the output of `part`.
fn narrowed(job: &Job, part: &Operation, channels: u64) -> Job {
    let mut job = Job {
        operation: *part,
        ..*job
    };
    job.operation.output.depth = channels;
    job.output.shape = job.operation.output;
    job.input.shape = Shape {
        height: part.input.height.min(job.input.shape.height),
        ..job.input.shape
    };
    job
}
