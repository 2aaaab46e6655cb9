//! How an operation gets its weights and its input: straight from their memory, or through a buffer
//! in SRAM.

mod choice;
mod input;

use npu_config::Area;

pub(super) use choice::{Slack, cheapest};
pub(super) use input::after_copy;

use super::memory::{Bus, Channel, Traffic};
use super::npu::Cost;
use super::schedule::Buffering;
use super::weights::EncodedWeights;

/// A slice that is not the last has a multiple of this many output channels.
pub(super) const SLICE_UNIT: u64 = 16;

/// One way to fetch an operation's weights.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct WeightFetch {
    pub encoded: EncodedWeights,
    pub buffering: Option<Buffering>,
    /// The cycles before the operation in which the DMA can already fetch for it.
    pub idle_cycles: u64,
}

impl WeightFetch {
    /// The area from which the NPU reads the weights.
    pub(super) const fn source(&self) -> Area {
        match self.buffering {
            Some(_) => Area::Cache,
            None => Area::Constants,
        }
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
    pub(super) fn last_share(&self) -> f64 {
        let depth = self.encoded.depth();
        self.buffering
            .map_or(1.0, |it| it.last(depth) as f64 / depth as f64)
    }

    /// The SRAM that its buffers take, and the part of it that is filled during the operation before.
    pub(super) fn buffer_bytes(&self) -> [u64; 2] {
        self.buffering.map_or([0; 2], |buffering| {
            let [one, other] = buffering.buffers(&self.encoded);
            [
                one.saturating_add(other),
                one * u64::from(buffering.prefetch),
            ]
        })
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
    fn buffers(&self, encoded: &EncodedWeights) -> [u64; 2] {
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
}
