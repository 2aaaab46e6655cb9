//! Which way to supply an operation.

use super::{Room, SLICE_UNIT, Supplied, Supply, input};
use crate::ethos_u::block::Blocking;
use crate::ethos_u::job::Run;
use crate::ethos_u::operation::Operation;
use crate::ethos_u::schedule::Buffering;
use crate::ethos_u::weights::Encoded;

/// More slices have to save this share of the cycles to displace fewer.
const LEAST_GAIN: f64 = 0.05;
/// Weights that are read once are buffered only if their transfer takes at most this share of the
/// operation's own time. Also the DMA has to start this share of it early, or there have to be this
/// many blocks for it to overlap with. Like the next, these are fitted to Vela's choices.
const MOST_TRANSFER: f64 = 0.85;
const LEAST_HEAD_START: f64 = 0.3;
const LEAST_BLOCKS: u64 = 4;
/// A transfer that nothing hides has to pay for itself, unless a channel has at most these bytes.
const FEW_BYTES: f64 = 135.0;
/// Within this factor of a threshold, Vela's choice is hard to foretell.
const CLOSE_CALL: f64 = 1.5;

/// The cheapest way to supply `run` in `room`. `choose` gives the blocks of an operation.
pub(in crate::ethos_u) fn cheapest(
    run: &Run<'_>,
    encoded: Encoded,
    room: Room,
    choose: impl FnOnce(&Operation) -> Blocking,
) -> Supplied {
    let in_place = with_weights(run, encoded, room);
    if !room.may_copy_input {
        return in_place;
    }
    let copy_bytes = input::bytes(run.job);
    let Some(bytes) = room.bytes.checked_sub(copy_bytes) else {
        return in_place;
    };
    let need = input::need(run, in_place.cost.pipeline);
    let mut best = in_place;
    if need >= 1.0 {
        let copied = input::after_copy(run, choose, |run, idle_cycles| {
            let room = Room {
                bytes,
                bytes_before: bytes,
                idle_cycles,
                ..room
            };
            with_weights(run, encoded, room)
        });
        if copied.cost.total < in_place.cost.total {
            best = copied;
        }
    }
    if is_close(need) {
        best.doubtful_bytes = copy_bytes.saturating_add(best.constant_bytes);
    }
    best
}

fn is_close(need: f64) -> bool {
    (1.0 / CLOSE_CALL..CLOSE_CALL).contains(&need)
}

/// The cheapest way to supply the weights of `run` in `room`.
fn with_weights(run: &Run<'_>, encoded: Encoded, room: Room) -> Supplied {
    let apply = |buffering| Supply::new(encoded, buffering, room.idle_cycles).apply(run);
    let or_cheaper = |usual: Supplied, other: Supplied| match other.cost.total
        < usual.cost.total * (1.0 - LEAST_GAIN)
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
        if whole.buffer_bytes <= room.bytes {
            return whole;
        }
    }
    let buffered = || {
        let ways = bufferings(run, &encoded, room).map(Some).map(apply);
        ways.reduce(or_cheaper)
    };
    let (best, is_close) = if run.blocks().area() == 1 {
        let need = need_for_one_read(run, &encoded, room, direct.cost.pipeline);
        ((need >= 1.0).then(buffered).flatten(), is_close(need))
    } else if room.idle_cycles > 0 || room.is_striped {
        // The buffer saves traffic, at little or no delay.
        (buffered(), false)
    } else {
        let are_few = encoded.total() <= FEW_BYTES * encoded.depth() as f64;
        let pays = |it: &Supplied| are_few || it.cost.total <= direct.cost.total;
        (buffered().filter(pays), true)
    };
    Supplied {
        doubtful_bytes: if is_close { direct.constant_bytes } else { 0 },
        ..best.unwrap_or(direct)
    }
}

/// From 1 up, a buffer is worth having for weights that `run` reads once, in its own time of
/// `pipeline`. It saves no traffic then, and time only by starting early.
fn need_for_one_read(run: &Run<'_>, encoded: &Encoded, room: Room, pipeline: f64) -> f64 {
    // Vela spends no shared arena on that for a single row of a matrix product.
    if run.job.operation.input.area() == 1 && !run.npu.is_dedicated() {
        return 0.0;
    }
    let bus = &run.npu.bus;
    let transfer = bus.fetch_cycles(encoded.total()) - bus.fetch_cycles(0.0);
    let head_start = room.idle_cycles as f64 / (LEAST_HEAD_START * transfer);
    let overlap = head_start.max(f64::from(run.blocks().depth >= LEAST_BLOCKS));
    overlap.min(MOST_TRANSFER * pipeline / transfer)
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
