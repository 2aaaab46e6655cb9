//! Whether and how a DMA copies an operation's weights into SRAM ahead of their use.
//!
//! The rules and their constants are inferred from the schedules that Vela prints, and give its
//! choice for about 97 layers in 100.

use super::shape::BRICK_DEPTH;
use super::weights::Encoded;

/// The delay that the scheduler overlooks at the start of a command stream.
const START_UP_CYCLES: f64 = 1000.0;
/// A buffer is kept even if it makes an operation this much slower: the first, and any other.
const TOLERANCES: [f64; 2] = [1.01, 1.04];
/// Weights that are read once are buffered if their transfer takes at most this share of the work,
const MOST_TRANSFER_SHARE: f64 = 0.83;
/// and if at least this share of it hides under the work before.
const LEAST_HIDDEN_SHARE: f64 = 0.42;

/// A DMA from the memory of the constants.
#[derive(Clone, Copy, Debug)]
pub(super) struct Dma {
    pub latency: f64,
    pub cycles_per_byte: f64,
}

impl Dma {
    pub(super) fn cycles(&self, bytes: f64) -> f64 {
        self.latency + bytes * self.cycles_per_byte
    }
}

/// What the scheduler knows when it decides.
pub(super) struct Choice {
    pub encoded: Encoded,
    pub dma: Dma,
    pub depth: u64,
    pub block_depth: u64,
    /// How often the operation reads its weights.
    pub reads: f64,
    /// The time to read them that often where they are stored.
    pub streaming_cycles: f64,
    /// The NPU's time without a buffer, and with one that is already full.
    pub unbuffered_cycles: f64,
    pub buffered_cycles: f64,
    /// The time of the work before, under which a transfer can hide.
    pub slack: Option<f64>,
}

/// The output channels, cut into slices that take turns in two buffers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Buffer {
    pub slices: u64,
    /// The shares of the channels that are in the first slice, in a further one, and in the last.
    first: f64,
    further: f64,
    pub last: f64,
}

impl Choice {
    pub(super) fn buffer(&self) -> Option<Buffer> {
        let transfer = self.dma.cycles(self.encoded.total(1));
        let buffer = self.slices(transfer);
        if self.reads <= 1.0 {
            let is_short = transfer <= MOST_TRANSFER_SHARE * self.unbuffered_cycles;
            let hides = self.slack? >= LEAST_HIDDEN_SHARE * transfer;
            return (is_short && hides).then_some(buffer);
        }
        let slack = self.slack.unwrap_or(START_UP_CYCLES);
        let with = buffer.cycles(&self.encoded, self.dma, self.buffered_cycles, slack);
        let without = self.unbuffered_cycles.max(self.streaming_cycles);
        let tolerance = TOLERANCES[usize::from(self.slack.is_some())];
        (with <= without * tolerance).then_some(buffer)
    }

    /// The first slice is what arrives during the slack; each further one, during the first.
    fn slices(&self, transfer: f64) -> Buffer {
        let (depth, slack) = (self.depth, self.slack.unwrap_or(0.0));
        if transfer <= slack || depth <= BRICK_DEPTH {
            return Buffer {
                slices: 1,
                first: 1.0,
                further: 0.0,
                last: 1.0,
            };
        }
        let hidden = (depth as f64 * slack / transfer) as u64;
        let half = (depth / 2).next_multiple_of(BRICK_DEPTH);
        let first = (hidden / BRICK_DEPTH * BRICK_DEPTH).clamp(BRICK_DEPTH, half);
        let rest = depth - first;
        let fetched = (self.buffered_cycles * first as f64 / transfer) as u64;
        let further = fetched
            .clamp(1, rest)
            .next_multiple_of(self.block_depth)
            .min(rest);
        let share = |channels: u64| channels as f64 / depth as f64;
        Buffer {
            slices: 1 + rest.div_ceil(further),
            first: share(first),
            further: share(further),
            last: share((rest - 1) % further + 1),
        }
    }
}

impl Buffer {
    /// The time of `work` cycles that wait for the first slice, and cannot end before the last
    /// has arrived and been used.
    pub(super) fn cycles(&self, encoded: &Encoded, dma: Dma, work: f64, slack: f64) -> f64 {
        let first = dma.cycles(self.first_bytes(encoded));
        let all = dma.cycles(encoded.total(self.slices));
        let hidden = slack.min(first);
        (first + work).max(all + work * self.last) - hidden
    }

    pub(super) fn first_bytes(&self, encoded: &Encoded) -> f64 {
        encoded.slice(self.first)
    }

    /// The sizes of the buffer that is filled first, and of the other.
    pub(super) fn bytes(&self, encoded: &Encoded) -> [f64; 2] {
        let third = match self.slices {
            1 => return [encoded.total(1), 0.0],
            2 => 0.0,
            3 => self.last,
            _ => self.further,
        };
        [self.first.max(third), self.further].map(|share| encoded.slice(share))
    }
}
