//! How an operation gets its weights and its input: straight from their memory, or through a buffer
//! in SRAM.

mod choice;
mod input;

use npu_config::Area;

pub(super) use choice::cheapest;
pub(super) use input::after_copy;

use super::job::{Job, Run};
use super::memory::{Bus, Channel, Traffic};
use super::npu::{Cost, EthosU};
use super::schedule::Buffering;
use super::weights::Encoded;

/// A slice that is not the last has a multiple of this many output channels.
pub(super) const SLICE_UNIT: u64 = 16;

/// What the schedule around an operation leaves for its weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Room {
    /// The SRAM that is free while it runs.
    pub bytes: u64,
    /// The SRAM that is free during the operation before.
    pub bytes_before: u64,
    /// The cycles at the end of that one in which the DMA has nothing to do.
    pub idle_cycles: u64,
    /// An operation in stripes needs all its weights for each, so slices would save nothing.
    pub is_striped: bool,
    /// Whether its input is one in DRAM that may be copied to the cache first.
    pub may_copy_input: bool,
}

impl Room {
    /// Enough for any way to supply `job`, and to hide all of its fetch.
    pub(super) fn ample(npu: &EthosU, job: &Job, encoded: &Encoded) -> Self {
        let depth = encoded.depth();
        let bytes = 2.0
            * (encoded.weights(depth / SLICE_UNIT + 2) + encoded.biases(depth + 2 * SLICE_UNIT));
        let may_buffer = job.weights.is_some() && npu.can_buffer();
        let may_copy_input = job.weights.is_some() && npu.is_dedicated();
        let copy_bytes = if may_copy_input { input::bytes(job) } else { 0 };
        let ample = |amount: f64| if may_buffer { amount as u64 } else { 0 };
        Self {
            bytes: ample(bytes).saturating_add(copy_bytes),
            bytes_before: ample(bytes),
            idle_cycles: ample(npu.bus.fetch_cycles(bytes) + 1.0)
                .max(libm::ceil(job.table_cycles(npu)) as u64),
            is_striped: false,
            may_copy_input,
        }
    }

    pub(super) fn within(self, ample: Self) -> Self {
        let may_copy_input = self.may_copy_input && ample.may_copy_input;
        Self {
            may_copy_input,
            bytes: self.bytes.min(if may_copy_input {
                ample.bytes
            } else {
                ample.bytes_before
            }),
            bytes_before: self.bytes_before.min(ample.bytes_before),
            idle_cycles: self.idle_cycles.min(ample.idle_cycles),
            ..self
        }
    }
}

/// One way to supply an operation's weights.
#[derive(Clone, Copy, Debug)]
pub(super) struct Supply {
    encoded: Encoded,
    buffering: Option<Buffering>,
    idle_cycles: u64,
}

/// What an operation takes with one supply.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Supplied {
    pub buffering: Option<Buffering>,
    pub copies_input: bool,
    pub cost: Cost,
    /// Those for the weights and for the copy of the input.
    pub buffer_bytes: u64,
    /// The part of the buffer that the operation before has to leave free.
    pub prefetch_bytes: u64,
    pub constant_bytes: u64,
    /// What its buffers would take, if it was a close call whether to have one. Otherwise 0.
    pub doubtful_bytes: u64,
    /// The cycles at its end in which the DMA can fetch for the next operation.
    pub idle_cycles: u64,
}

impl Supply {
    pub(super) const fn new(
        encoded: Encoded,
        buffering: Option<Buffering>,
        idle_cycles: u64,
    ) -> Self {
        Self {
            encoded,
            buffering,
            idle_cycles,
        }
    }

    /// The area from which the NPU reads the weights.
    pub(super) const fn source(&self) -> Area {
        match self.buffering {
            Some(_) => Area::Cache,
            None => Area::Constants,
        }
    }

    /// The cycles before the operation in which the DMA can already fetch for it.
    pub(super) const fn idle_cycles(&self) -> f64 {
        self.idle_cycles as f64
    }

    pub(super) fn weight_bytes(&self) -> f64 {
        let slices = self.buffering.map(|it| it.slices(self.encoded.depth()));
        self.encoded.weights(slices.unwrap_or(1))
    }

    pub(super) fn bias_bytes(&self) -> f64 {
        self.encoded.biases(self.encoded.depth())
    }

    /// Adds what it takes to bring the weights to their source. The DMA starts as soon as it is
    /// idle. The NPU cannot start before the first slice is there, and still has the last one to
    /// apply when the DMA is done.
    pub(super) fn add_transfer(&self, bus: &Bus, cost: &mut Cost, traffic: &mut Traffic<'_>) {
        cost.pipeline = cost.total;
        let Some(buffering) = self.buffering else {
            return;
        };
        let first = self.encoded.slice(buffering.first);
        let arrival = |bytes| bus.fetch_cycles(bytes) - self.idle_cycles as f64;
        let all = arrival(self.weight_bytes() + self.bias_bytes());
        let end = (cost.total + arrival(first).max(0.0)).max(all + cost.total * self.last_share());
        cost.prefetch = if end > cost.total { all } else { 0.0 };
        cost.total = end;

        // Vela charges a prefetched slice to neither operation, and counts no biases here.
        let early = if buffering.prefetch { first } else { 0.0 };
        let bytes = (self.weight_bytes() - early).max(0.0);
        traffic.add(Area::Constants, Channel::Dma, bytes);
        traffic.add(Area::Cache, Channel::Output, bytes);
    }

    /// The share of the work that follows the last transfer.
    fn last_share(&self) -> f64 {
        let depth = self.encoded.depth();
        self.buffering
            .map_or(1.0, |it| it.last(depth) as f64 / depth as f64)
    }

    pub(super) fn apply(&self, run: &Run<'_>) -> Supplied {
        let cost = run.cost(self);
        let prefetched = self.buffering.filter(|it| it.prefetch);
        Supplied {
            buffering: self.buffering,
            copies_input: false,
            cost,
            buffer_bytes: self.buffering.map_or(0, |it| it.bytes(&self.encoded)),
            prefetch_bytes: prefetched.map_or(0, |it| it.buffers(&self.encoded)[0]),
            doubtful_bytes: 0,
            constant_bytes: run.job.constant_bytes(self),
            idle_cycles: (cost.pipeline.max(cost.output) * self.last_share()) as u64,
        }
    }
}

impl Buffering {
    fn slices(&self, depth: u64) -> u64 {
        1 + (depth - self.first).div_ceil(self.rest)
    }

    /// The channels of the last slice.
    fn last(&self, depth: u64) -> u64 {
        match depth - self.first {
            0 => depth,
            left => (left - 1) % self.rest + 1,
        }
    }

    /// The bytes of the buffer that takes the first slice, and of the other.
    fn buffers(&self, encoded: &Encoded) -> [u64; 2] {
        let second = self.rest.min(encoded.depth() - self.first);
        let third = self.rest.min(encoded.depth() - self.first - second);
        let channels = match self.double {
            true => [self.first.max(third), second],
            false => [self.first.max(second), 0],
        };
        channels.map(|channels| match channels {
            0 => 0,
            _ => (encoded.slice(channels) as u64).saturating_add(15) & !15,
        })
    }

    fn bytes(&self, encoded: &Encoded) -> u64 {
        let [one, other] = self.buffers(encoded);
        one.saturating_add(other)
    }
}
