//! How an operation gets its weights: straight from their memory, or through a buffer in SRAM.

use npu_config::Area;

use super::job::{Job, Run};
use super::memory::{Bus, Channel, Traffic};
use super::npu::{Cost, EthosU};
use super::schedule::Buffering;
use super::weights::Encoded;

/// A slice that is not the last has a multiple of this many output channels.
pub(super) const SLICE_UNIT: u64 = 16;

/// More slices have to save this share of the cycles to displace fewer.
const LEAST_GAIN: f64 = 0.05;
/// Weights that are read once are buffered only if the DMA can start this share of their transfer
/// early, and if reading them takes at most this share of the operation's time without a buffer.
/// Both are fitted to the layers that Vela buffers.
const LEAST_HEAD_START: f64 = 0.5;
const MOST_READING: f64 = 0.9;
/// Within this factor of either, Vela's choice is hard to foretell.
const CLOSE_CALL: f64 = 2.0;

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
}

impl Room {
    /// Enough for any way to supply `job`, and to hide all of its fetch.
    pub(super) fn ample(npu: &EthosU, job: &Job, encoded: &Encoded) -> Self {
        let depth = encoded.depth();
        let bytes = 2.0
            * (encoded.weights(depth / SLICE_UNIT + 2) + encoded.biases(depth + 2 * SLICE_UNIT));
        let may_buffer = job.weights.is_some() && npu.can_buffer();
        let ample = |amount: f64| if may_buffer { amount as u64 } else { 0 };
        Self {
            bytes: ample(bytes),
            bytes_before: ample(bytes),
            idle_cycles: ample(npu.bus.fetch_cycles(bytes) + 1.0)
                .max(libm::ceil(job.table_cycles(npu)) as u64),
            is_striped: false,
        }
    }

    pub(super) fn within(self, ample: Self) -> Self {
        Self {
            bytes: self.bytes.min(ample.bytes),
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
    pub cost: Cost,
    pub buffer_bytes: u64,
    /// The part of the buffer that the operation before has to leave free.
    pub prefetch_bytes: u64,
    pub constant_bytes: u64,
    /// Those bytes, if it was a close call whether to buffer them.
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

/// The cheapest way to supply the weights of `run` in `room`.
pub(super) fn cheapest(run: &Run<'_>, encoded: Encoded, room: Room) -> Supplied {
    let apply = |buffering| Supply::new(encoded, buffering, room.idle_cycles).apply(run);
    let or_cheaper = |usual: Supplied, other: Supplied| match other.cost.total
        < usual.cost.total * (1.0 - LEAST_GAIN)
    {
        true => other,
        false => usual,
    };
    let buffered = || {
        bufferings(run, &encoded, room)
            .map(Some)
            .map(apply)
            .reduce(or_cheaper)
    };
    let direct = apply(None);
    if run.job.weights.is_none() || !run.npu.can_buffer() {
        return direct;
    }
    // A buffer saves traffic if the weights are read more than once.
    if run.blocks().area() > 1 {
        return buffered().unwrap_or(direct);
    }
    // Otherwise it can only save time, by starting early. Vela spends no shared arena on that for
    // a single row of a matrix product.
    if run.job.operation.input.area() == 1 && !run.npu.is_dedicated() {
        return direct;
    }
    let bus = &run.npu.bus;
    let transfer = bus.fetch_cycles(encoded.total()) - bus.fetch_cycles(0.0);
    let read = |bytes| bus.read_cycles(Area::Constants, Channel::Weights, bytes);
    // U85's DMA is slower than its own reads, which matters unless it starts long before.
    let reading = match room.idle_cycles as f64 > 2.0 * transfer {
        true => read(encoded.total()) - read(0.0),
        false => transfer,
    };
    let head_start = room.idle_cycles as f64 / (LEAST_HEAD_START * transfer);
    let margin = head_start.min(MOST_READING * direct.cost.total / reading);
    let is_close = (1.0 / CLOSE_CALL..CLOSE_CALL).contains(&margin);
    let pays =
        |it: &Supplied| transfer < room.idle_cycles as f64 || it.cost.total < direct.cost.total;
    let best = (margin >= 1.0)
        .then(buffered)
        .flatten()
        .filter(pays)
        .unwrap_or(direct);
    Supplied {
        doubtful_bytes: if is_close { direct.constant_bytes } else { 0 },
        ..best
    }
}

/// The ways to buffer the weights that fit in `room`, from the fewest slices to the most.
fn bufferings(run: &Run<'_>, encoded: &Encoded, room: Room) -> impl Iterator<Item = Buffering> {
    let (depth, total) = (encoded.depth(), encoded.total());
    let channels_in = |share: f64| {
        let channels = ((share * depth as f64) as u64).min(depth);
        (channels / SLICE_UNIT * SLICE_UNIT).max(SLICE_UNIT)
    };
    // A first slice that arrives during the operation before delays nothing.
    let early = channels_in(room.idle_cycles as f64 / run.npu.bus.fetch_cycles(total));
    let block = run.blocking.output.depth.next_multiple_of(SLICE_UNIT);
    let slice = block.min(channels_in(room.bytes as f64 / 2.0 / total));
    let fitting = move |first: u64, rest, double| {
        if first > depth || (first < depth && room.is_striped) {
            return None;
        }
        let mut buffering = Buffering {
            first,
            rest,
            double,
            prefetch: false,
        };
        let [one, other] = buffering.buffers(encoded);
        buffering.prefetch = room.idle_cycles > 0 && one <= room.bytes_before;
        (one.saturating_add(other) <= room.bytes).then_some(buffering)
    };
    let sliced = |first: u64, rest, double| fitting(first, rest, double).filter(|_| first < depth);
    let in_two = sliced(early, depth.saturating_sub(early).max(1), true);
    let in_blocks = sliced(early.min(slice), slice, true);
    let smallest = || sliced(SLICE_UNIT, SLICE_UNIT, false).filter(|_| in_two.is_none());
    [
        fitting(depth, depth, false),
        in_two,
        in_blocks.or_else(smallest),
    ]
    .into_iter()
    .flatten()
}
