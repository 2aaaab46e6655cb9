//! The memory in use during each step.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use npu_config::Area;

use super::cascade::Cascade;
use super::{Plan, Planner, slots};
use crate::ethos_u::program::{Access, Work};
use crate::ethos_u::slices::Buffer;

/// For each step, the steps that run together with it.
pub(super) struct Timeline(Vec<Range<usize>>);

impl Timeline {
    pub(super) fn new(cascades: &[Cascade], steps: usize) -> Self {
        let slots = slots(cascades, steps);
        Self(
            slots
                .flat_map(|(slot, _)| core::iter::repeat_n(slot.clone(), slot.len()))
                .collect(),
        )
    }

    pub(super) fn is_cascaded(&self, step: usize) -> bool {
        self.0[step].len() > 1
    }

    /// Whether the step's input is a rolling buffer.
    pub(super) fn is_fed(&self, step: usize) -> bool {
        self.0[step].start < step
    }

    /// `steps`, which are not empty, with all of each cascade that they touch.
    pub(super) fn covering(&self, steps: Range<usize>) -> Range<usize> {
        self.0[steps.start].start..self.0[steps.end - 1].end
    }
}

impl Planner<'_> {
    /// The work of a step that is known to be on the NPU.
    pub(super) fn work(&self, index: usize) -> &Work {
        self.program.steps[index]
            .work
            .as_ref()
            .expect("a step on the NPU")
    }

    /// What a whole map takes of the SRAM until the cache is shared out.
    pub(super) fn sram_bytes(&self, access: Access) -> u64 {
        match self
            .npu
            .is_sram(self.homes[self.program.store_of[access.map]])
        {
            true => self.program.store(access).bytes,
            false => 0,
        }
    }

    /// The stores that are rolling buffers, with their sizes.
    pub(super) fn rolling_buffers(
        &self,
        cascades: &[Cascade],
    ) -> impl Iterator<Item = (usize, u64)> {
        let buffers = cascades
            .iter()
            .flat_map(|it| it.steps.clone().zip(&it.rolling));
        buffers.map(|(index, &bytes)| (self.program.store_of[self.work(index).output.map], bytes))
    }

    /// For each step: the feature maps and rolling buffers, with each store in its area.
    pub(super) fn maps_in_sram(&self, cascades: &[Cascade], areas: &[Area]) -> Vec<u64> {
        let in_sram = |store: usize| self.npu.is_sram(areas[store]);
        self.levels(cascades, in_sram, self.rolling_buffers(cascades))
    }

    /// The size of an arena in DRAM.
    pub(super) fn peak_in_dram(&self, cascades: &[Cascade], areas: &[Area]) -> u64 {
        let in_dram = |store: usize| self.npu.is_dedicated() && areas[store] == Area::Arena;
        let levels = self.levels(cascades, in_dram, core::iter::empty());
        levels.into_iter().max().unwrap_or(0)
    }

    /// For each step: the live stores that a memory `holds` whole, and its `rolling` buffers.
    fn levels(
        &self,
        cascades: &[Cascade],
        holds: impl Fn(usize) -> bool,
        rolling: impl Iterator<Item = (usize, u64)>,
    ) -> Vec<u64> {
        let (stores, steps) = (&self.program.stores, self.program.steps.len());
        let timeline = Timeline::new(cascades, steps);
        let whole = |index: usize| if holds(index) { stores[index].bytes } else { 0 };
        let mut sizes: Vec<_> = (0..stores.len()).map(whole).collect();
        for (index, bytes) in rolling {
            sizes[index] = bytes;
        }

        let mut changes = vec![0_i128; steps + 1];
        for (store, bytes) in stores.iter().zip(sizes).filter(|&(_, bytes)| bytes > 0) {
            let life = timeline.covering(store.from..store.until);
            let is_in_place =
                store.replaces.is_some_and(&holds) && !timeline.is_cascaded(store.from);
            changes[life.start + usize::from(is_in_place)] += i128::from(bytes);
            changes[life.end] -= i128::from(bytes);
        }
        let levels = changes[..steps].iter().scan(0, |level, change| {
            *level += change;
            Some(u64::try_from(*level).unwrap_or(u64::MAX))
        });
        levels.collect()
    }

    pub(super) fn peak_of_maps(&self, cascades: &[Cascade]) -> u64 {
        self.maps_in_sram(cascades, &self.homes)
            .into_iter()
            .max()
            .unwrap_or(0)
    }

    /// The least that the maps ever take without cascades, be it after the last step.
    pub(super) fn least_occupancy(&self) -> u64 {
        let stores = self.program.stores.iter().zip(&self.homes);
        let results = stores.filter(|&(store, &area)| store.is_result && self.npu.is_sram(area));
        let at_the_end = results
            .map(|(store, _)| store.bytes)
            .fold(0, u64::saturating_add);
        self.maps_in_sram(&[], &self.homes)
            .into_iter()
            .fold(at_the_end, u64::min)
    }

    /// For each step: the maps, and the weights when it starts or when it ends, whichever is more.
    pub(super) fn occupancy(&self, plan: &Plan, areas: &[Area]) -> Vec<u64> {
        let mut levels = self.maps_in_sram(&plan.cascades, areas);
        let sum = |steps: Range<usize>, size: fn(&Buffer) -> u64| {
            let decisions = plan.decisions.get(steps).into_iter().flatten();
            let buffers = decisions.filter_map(|decision| decision.supply.buffer.as_ref());
            buffers.map(size).fold(0, u64::saturating_add)
        };
        for (slot, _) in slots(&plan.cascades, levels.len()) {
            let next = sum(slot.end..slot.end + 1, Buffer::early_bytes);
            let closing = sum(slot.clone(), Buffer::closing_bytes).saturating_add(next);
            let weights = sum(slot.clone(), Buffer::bytes).max(closing);
            for level in &mut levels[slot] {
                *level = level.saturating_add(weights);
            }
        }
        levels
    }
}
