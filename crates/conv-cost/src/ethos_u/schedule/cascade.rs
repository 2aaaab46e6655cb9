//! Which steps are joined in cascades.
//!
//! The steps of a cascade take turns, a stripe of rows each, so the maps between them shrink to
//! rolling buffers. Its first input and its last output stay whole.

use alloc::vec::Vec;
use core::ops::Range;

use super::Planner;
use crate::ethos_u::program::{Access, Residence, Work};
use crate::ethos_u::shape::{BRICK_DEPTH, Shape};

/// Keeps the search linear in the length of a network. Real cascades have under fifty.
const MOST_STEPS: usize = 256;

#[derive(Clone, Debug)]
pub(super) struct Cascade {
    pub steps: Range<usize>,
    /// For each step: the height of its stripes, and the SRAM that is kept for its weights.
    pub rows: Vec<u64>,
    pub reserved: Vec<u64>,
    /// The size of the rolling buffer after each step but the last. It is 0 where the step works
    /// in place in the buffer before.
    pub rolling: Vec<u64>,
    /// The SRAM that it takes, and that it expects others to hold meanwhile.
    pub own_bytes: u64,
    pub other_bytes: u64,
}

/// A run of steps to be joined, and what is known of each.
pub(super) struct Stretch<'a> {
    pub steps: Range<usize>,
    pub rows: &'a [u64],
    pub reserved: &'a [u64],
    /// The SRAM in use if a step runs alone.
    pub alone: &'a dyn Fn(usize) -> u64,
    /// In a cascade from the first argument on: what others hold during the second.
    pub others: &'a dyn Fn(usize, usize) -> u64,
}

impl Cascade {
    pub(super) const fn bytes(&self) -> u64 {
        self.own_bytes.saturating_add(self.other_bytes)
    }
}

impl Stretch<'_> {
    fn rows(&self, index: usize) -> u64 {
        self.rows[index - self.steps.start]
    }
}

impl Planner<'_> {
    /// The cascades of the thinnest stripes that bring the maps under `limit`, or near it.
    pub(super) fn cascades(&self, limit: u64) -> Vec<Cascade> {
        let (program, steps) = (self.program, self.program.steps.len());
        let maps = self.maps_in_sram(&[], &self.homes);
        // A stripe feeds one row of the next step's output.
        let thinnest = |index: usize| {
            let next = program
                .steps
                .get(index + 1)
                .and_then(|step| step.work.as_ref());
            let rows = next.map_or(1, |work| work.operation.window.stride[0]);
            let own = program.steps[index].work.as_ref();
            rows.next_multiple_of(own.map_or(1, |work| work.operation.upscaling()))
        };
        let stretch = Stretch {
            steps: 0..steps,
            rows: &(0..steps).map(thinnest).collect::<Vec<_>>(),
            reserved: &alloc::vec![0; steps],
            alone: &|index| maps[index],
            others: &|start, index| maps[index].saturating_sub(self.own_maps_bytes(start, index)),
        };
        self.join(&stretch, limit)
    }

    /// Of the whole maps in SRAM during step `index`, those that belong to a cascade from `start`:
    /// the step's input and output, and the cascade's input for as long as it lives.
    fn own_maps_bytes(&self, start: usize, index: usize) -> u64 {
        let (program, work, source) = (self.program, self.work(index), self.work(start).primary());
        let replaced = program.store(work.output).replaces;
        let overwrites = |input: Access| replaced == Some(program.store_of[input.map]);
        let holds_source = (start + 1..program.store(source).until).contains(&index);
        let maps = [
            Some(work.primary()),
            (!overwrites(work.primary())).then_some(work.output),
            (holds_source && !overwrites(source)).then_some(source),
        ];
        let sizes = maps.into_iter().flatten().map(|map| self.sram_bytes(map));
        sizes.sum()
    }

    /// Goes through `stretch` once. A shared arena cannot be smaller than any step so far has
    /// needed, so that is all that later steps aim for.
    pub(super) fn join(&self, stretch: &Stretch<'_>, mut limit: u64) -> Vec<Cascade> {
        let (mut cascades, mut index) = (Vec::new(), stretch.steps.start);
        while index < stretch.steps.end {
            let cascade = self.grow(stretch, index, limit);
            if !self.npu.is_dedicated() && self.program.steps[index].work.is_some() {
                limit = limit.max(
                    cascade
                        .as_ref()
                        .map_or_else(|| (stretch.alone)(index), Cascade::bytes),
                );
            }
            index = cascade
                .as_ref()
                .map_or(index + 1, |cascade| cascade.steps.end);
            cascades.extend(cascade);
        }
        cascades
    }

    /// The cascade that starts at `start`, if one does.
    ///
    /// In a dedicated mode it runs on for as long as it fits and the next step alone would not. In
    /// a shared one it ends at the last step where it has saved memory, and is not tried further
    /// once it fits and the steps alone do too.
    fn grow(&self, stretch: &Stretch<'_>, start: usize, limit: u64) -> Option<Cascade> {
        let first = self.stripable(stretch, start)?;
        let reserved = &stretch.reserved[start - stretch.steps.start..];
        let mut held = self.sram_bytes(first.primary()).saturating_add(reserved[0]);
        let mut others = (stretch.others)(start, start);
        let (mut rolling, mut before) = (Vec::new(), None);
        // The best last step so far, with the cascade's own bytes and those of others.
        let mut best = None;
        let mut least = (stretch.alone)(start);

        for index in start + 1..stretch.steps.end.min(start + MOST_STEPS) {
            let Some(work) = self
                .stripable(stretch, index)
                .filter(|work| self.feeds(index - 1, work))
            else {
                break;
            };
            let buffer = rolling_buffer(stretch.rows(index - 1), work, stretch.rows(index));
            let is_in_place =
                before.replace(buffer) == Some(buffer) && self.work(index - 1).may_overwrite;
            let bytes = match is_in_place {
                true => 0,
                false => buffer.elements() * work.primary().element_bytes,
            };
            rolling.push(bytes);
            held = held
                .saturating_add(bytes)
                .saturating_add(reserved[index - start]);
            others = others.max((stretch.others)(start, index));

            if self.npu.is_dedicated() {
                let alone = self
                    .whole_maps_bytes(work)
                    .saturating_add((stretch.others)(index, index));
                if alone < limit || held.saturating_add(others) > limit {
                    break;
                }
                best = Some((index, held, others));
            } else {
                let (own, alone) = (
                    held.saturating_add(self.sram_bytes(work.output)),
                    (stretch.alone)(index),
                );
                if own.saturating_add(others) < least.max(alone) {
                    (best, least) = (Some((index, own, others)), own.saturating_add(others));
                }
                if least.max(alone) < limit || held.saturating_add(others) > least {
                    break;
                }
            }
        }
        let (last, own_bytes, other_bytes) = best?;
        rolling.truncate(last - start);
        Some(Cascade {
            steps: start..last + 1,
            rows: (start..=last).map(|index| stretch.rows(index)).collect(),
            reserved: reserved[..=last - start].to_vec(),
            rolling,
            own_bytes,
            other_bytes,
        })
    }

    /// The work of a step that can run in several stripes.
    fn stripable(&self, stretch: &Stretch<'_>, index: usize) -> Option<&Work> {
        let work = self.program.steps[index].work.as_ref()?;
        let is_constant = self.program.store(work.primary()).residence == Residence::Constant;
        let is_cut = stretch.rows(index) < work.operation.output.height;
        (work.may_cascade() && is_cut && !is_constant).then_some(work)
    }

    /// Whether the output of step `index` could be a rolling buffer into `next`.
    fn feeds(&self, index: usize, next: &Work) -> bool {
        let (output, input) = (self.work(index).output, next.primary());
        let store = self.program.store(output);
        self.program.store_of[output.map] == self.program.store_of[input.map]
            && output.shape == input.shape
            && store.bricks
            && (store.writers, store.readers) == (1, 1)
    }

    /// What the input and the output of `work` would take in the cache.
    fn whole_maps_bytes(&self, work: &Work) -> u64 {
        let [input, output] =
            [work.primary(), work.output].map(|map| self.program.store(map).bytes);
        match work.may_overwrite && input == output {
            true => input,
            false => input + output,
        }
    }
}

/// It holds whole multiples of what the reader needs for a stripe, with room for one of the writer.
fn rolling_buffer(written_rows: u64, reader: &Work, rows: u64) -> Shape {
    let read = reader.operation.stripe(rows).input.height;
    let map = reader.primary().shape;
    Shape::new(
        (written_rows + read).next_multiple_of(read),
        map.width,
        map.depth.next_multiple_of(BRICK_DEPTH),
    )
}
