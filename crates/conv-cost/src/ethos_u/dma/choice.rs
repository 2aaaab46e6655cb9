//! Chooses how an operation fetches its weights and its input.
//!
//! **Weights.** A step takes the cheapest of these that fits, where a later one has to save 5%:
//!
//! 1. all weights at once;
//! 2. the channels that arrive during the step before, and then the rest;
//! 3. slices as deep as a block in two buffers or, if there is no room for two, of 16 channels in one.
//!
//! If none fits, it reads its weights where they are stored. Neighbouring steps of layers with the same
//! weights take all at once wherever that fits, without a prefetch.
//!
//! | Weights that are read | Are buffered |
//! |---|---|
//! | More than once, after another step | Whenever they fit |
//! | More than once, with nothing to hide the transfer | If that costs no cycles, or a channel has at most 135 bytes |
//! | Once | If the transfer takes at most 85% of the step's own time, and either 30% of it is hidden or the step has at least 4 blocks. For a one-row matrix product in a shared arena, the memory's latency counts as part of the transfer |
//!
//! **Input.** In a dedicated mode, a step with weights first copies an input of the NPU to the cache if it
//! reads it at least twice, those reads take longer than its own work, and the copy saves cycles.
//!
//! These thresholds are fitted to Vela's choices on generated and published networks. A choice within a
//! factor of 1.5 of one is a close call. So is any buffer whose transfer nothing hides, and one that lacks
//! only an early start.

use super::{SLICE_UNIT, WeightFetch, input};
use crate::ethos_u::block::BlockConfig;
use crate::ethos_u::job::{Job, OpCost, Run};
use crate::ethos_u::npu::EthosU;
use crate::ethos_u::operation::Operation;
use crate::ethos_u::schedule::Buffering;
use crate::ethos_u::weights::EncodedWeights;

/// More slices have to save this share of the cycles to displace fewer.
const MIN_GAIN: f64 = 0.05;
/// Weights that are read once are buffered only if their transfer takes at most this share of the
/// operation's own time. Also the DMA has to start this share of it early, or there have to be this
/// many blocks for it to overlap with. Like the next, these are fitted to Vela's choices.
const MAX_TRANSFER: f64 = 0.85;
const MIN_HEAD_START: f64 = 0.3;
const MIN_BLOCKS: u64 = 4;
/// A transfer that nothing hides has to pay for itself, unless a channel has at most these bytes.
const FEW_BYTES: f64 = 135.0;
/// Within this factor of a threshold, Vela's choice is hard to foretell.
const UNCERTAIN_FACTOR: f64 = 1.5;

/// The SRAM and the DMA time that the schedule around an operation leaves free.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::ethos_u) struct Slack {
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

impl Slack {
    /// The slack that allows every way to fetch for `job`, and hides all of the transfer.
    pub(in crate::ethos_u) fn ample(npu: &EthosU, job: &Job, encoded: &EncodedWeights) -> Self {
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

    pub(in crate::ethos_u) fn within(self, ample: Self) -> Self {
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

/// The cheapest way to fetch the input and the weights of `run`. `choose` gives an operation's block.
pub(in crate::ethos_u) fn cheapest(
    run: &Run<'_>,
    encoded: EncodedWeights,
    slack: Slack,
    choose: impl FnOnce(&Operation) -> BlockConfig,
) -> OpCost {
    let in_place = with_weights(run, encoded, slack);
    if !slack.may_copy_input {
        return in_place;
    }
    let copy_bytes = input::bytes(run.job);
    let Some(bytes) = slack.bytes.checked_sub(copy_bytes) else {
        return in_place;
    };
    let benefit = input::benefit(run, in_place.cost.pipeline);
    let mut best = in_place;
    if benefit >= 1.0 {
        let copied = input::after_copy(run, choose, |run, idle_cycles| {
            let slack = Slack {
                bytes,
                bytes_before: bytes,
                idle_cycles,
                ..slack
            };
            with_weights(run, encoded, slack)
        });
        if copied.cost.total < in_place.cost.total {
            best = copied;
        }
    }
    if is_uncertain(benefit) {
        best.uncertain_bytes = copy_bytes.saturating_add(best.constant_bytes);
    }
    best
}

fn is_uncertain(benefit: f64) -> bool {
    (1.0 / UNCERTAIN_FACTOR..UNCERTAIN_FACTOR).contains(&benefit)
}

/// The cheapest way to fetch the weights of `run` within `slack`.
fn with_weights(run: &Run<'_>, encoded: EncodedWeights, slack: Slack) -> OpCost {
    let apply = |buffering| {
        run.with(&WeightFetch {
            encoded,
            buffering,
            idle_cycles: slack.idle_cycles,
        })
    };
    let or_cheaper = |usual: OpCost, other: OpCost| match other.cost.total
        < usual.cost.total * (1.0 - MIN_GAIN)
    {
        true => other,
        false => usual,
    };
    let direct = apply(None);
    if run.job.weights.is_none() || !run.npu.can_buffer() {
        return direct;
    }
    // Neighbours with the same weights keep one buffer of them, so none needs room for a prefetch.
    if run.job.weights.is_some_and(|it| it.are_reused) {
        let whole = apply(Some(Buffering::whole(encoded.depth())));
        if whole.buffer_bytes <= slack.bytes {
            return whole;
        }
    }
    let buffered = || {
        let ways = bufferings(run, &encoded, slack).map(Some).map(apply);
        ways.reduce(or_cheaper)
    };
    let (best, is_uncertain) = if run.blocks().area() == 1 {
        let [benefit, at_best] = benefit_for_one_read(run, &encoded, slack, direct.cost.pipeline);
        (
            (benefit >= 1.0).then(buffered).flatten(),
            is_uncertain(benefit) || (benefit < 1.0 && at_best >= 1.0 / UNCERTAIN_FACTOR),
        )
    } else if slack.idle_cycles > 0 || slack.is_striped {
        // The buffer saves traffic, at little or no delay.
        (buffered(), false)
    } else {
        let are_few = encoded.total() <= FEW_BYTES * encoded.depth() as f64;
        let pays = |it: &OpCost| are_few || it.cost.total <= direct.cost.total;
        (buffered().filter(pays), true)
    };
    OpCost {
        uncertain_bytes: if is_uncertain {
            direct.constant_bytes
        } else {
            0
        },
        ..best.unwrap_or(direct)
    }
}

/// From 1 up, a buffer is worth having for weights that `run` reads once, in its own time of
/// `pipeline`. It saves no traffic then, and time only by starting early. The second figure is the
/// benefit if it does start early enough.
fn benefit_for_one_read(
    run: &Run<'_>,
    encoded: &EncodedWeights,
    slack: Slack,
    pipeline: f64,
) -> [f64; 2] {
    let bus = &run.npu.bus;
    let mut transfer = bus.fetch_cycles(encoded.total());
    // Vela is more sparing with a shared arena for a single row of a matrix product.
    if run.job.operation.input.area() > 1 || run.npu.is_dedicated() {
        transfer -= bus.fetch_cycles(0.0);
    }
    let head_start = slack.idle_cycles as f64 / (MIN_HEAD_START * transfer);
    let overlap = head_start.max(f64::from(run.blocks().depth >= MIN_BLOCKS));
    let at_best = MAX_TRANSFER * pipeline / transfer;
    [overlap.min(at_best), at_best]
}

/// The ways to buffer the weights that fit in `slack`, from the fewest slices to the most.
fn bufferings(
    run: &Run<'_>,
    encoded: &EncodedWeights,
    slack: Slack,
) -> impl Iterator<Item = Buffering> {
    let (depth, total) = (encoded.depth(), encoded.total());
    let channels_in = |share: f64| {
        let channels = ((share * depth as f64) as u64).min(depth);
        (channels / SLICE_UNIT * SLICE_UNIT).max(SLICE_UNIT)
    };
    // A first slice that arrives during the operation before delays nothing.
    let early = channels_in(slack.idle_cycles as f64 / run.npu.bus.fetch_cycles(total));
    let block = run.blocking.output.depth.next_multiple_of(SLICE_UNIT);
    let slice = block.min(channels_in(slack.bytes as f64 / 2.0 / total));
    let fitting = move |first: u64, rest, double| {
        if first > depth || (first < depth && slack.is_striped) {
            return None;
        }
        let mut buffering = Buffering {
            first,
            rest,
            double,
            prefetch: false,
        };
        let [one, other] = buffering.buffers(encoded);
        buffering.prefetch = slack.idle_cycles > 0 && one <= slack.bytes_before;
        (one.saturating_add(other) <= slack.bytes).then_some(buffering)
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
