//! The memory that a schedule takes during each step.

use core::ops::Range;

use super::cascade::rolling_bytes;
use super::{Destination, Schedule};
use crate::ethos_u::job::OpCost;
use crate::ethos_u::npu::EthosU;
use crate::ethos_u::program::{Program, Store};
use crate::prelude::*;

/// Where a schedule keeps a store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Location {
    Sram,
    Dram,
    /// A rolling buffer holds a part of it.
    Rolling,
    /// It is a constant, or nothing uses it.
    Nowhere,
}

impl Location {
    pub(super) const fn is_on_chip(self) -> bool {
        matches!(self, Self::Sram | Self::Rolling)
    }
}

impl Schedule {
    /// The location of each store.
    pub(super) fn locations(&self, npu: &EthosU, program: &Program) -> Vec<Location> {
        let arena = if npu.is_dedicated() {
            Location::Dram
        } else {
            Location::Sram
        };
        let location = |store: &Store| {
            if store.takes_memory() {
                arena
            } else {
                Location::Nowhere
            }
        };
        let mut locations: Vec<_> = program.stores.iter().map(location).collect();
        for (index, choice) in self.steps.iter().enumerate() {
            match (program.written(index), choice.output) {
                (Some(store), Destination::Cache) => locations[store] = Location::Sram,
                (Some(store), Destination::Next) => locations[store] = Location::Rolling,
                _ => {}
            }
        }
        locations
    }

    /// The steps that run together: each cascade, and each step that is in none.
    fn stages(&self) -> impl Iterator<Item = Range<usize>> {
        let stages = self
            .steps
            .chunk_by(|choice, _| choice.output == Destination::Next);
        stages.scan(0, |end, stage| {
            *end += stage.len();
            Some(*end - stage.len()..*end)
        })
    }

    /// For each step, the bytes of whole maps in `location`. A cascade needs all of its maps at once.
    pub(super) fn map_bytes(
        &self,
        program: &Program,
        locations: &[Location],
        location: Location,
    ) -> Vec<u64> {
        let mut changes = vec![[0_u128; 2]; self.steps.len() + 1];
        let stores = program.stores.iter().zip(locations);
        for (store, _) in stores.filter(|&(_, &its)| its == location) {
            let is_in_place = store
                .replaces
                .is_some_and(|input| locations[input] == location)
                && self.steps[store.from].stripe.is_none();
            let from = store.from + usize::from(is_in_place);
            if from < store.until {
                changes[from][0] += u128::from(store.bytes);
                changes[store.until - 1][1] += u128::from(store.bytes);
            }
        }
        let (mut bytes, mut alive) = (Vec::with_capacity(self.steps.len()), 0);
        for stage in self.stages() {
            let changes = &changes[stage.clone()];
            alive += changes.iter().map(|[made, _]| made).sum::<u128>();
            bytes.resize(stage.end, u64::try_from(alive).unwrap_or(u64::MAX));
            alive -= changes.iter().map(|[_, freed]| freed).sum::<u128>();
        }
        bytes
    }

    /// The most DRAM that maps take at one time.
    pub(super) fn dram_bytes(&self, program: &Program, locations: &[Location]) -> u64 {
        let steps = self
            .map_bytes(program, locations, Location::Dram)
            .into_iter();
        let bytes = steps.enumerate().map(|(index, bytes)| {
            // After its copy, an input that is read no more makes way for the output.
            let shared = program
                .work(index)
                .filter(|_| self.steps[index].copies_input)
                .and_then(|work| {
                    let [input, output] = [work.input, work.output].map(|map| program.store(map));
                    let is_apart = input.until == index + 1
                        && output.from == index
                        && output.replaces.is_none()
                        && self.steps[index].output == Destination::Arena;
                    is_apart.then_some(input.bytes.min(output.bytes))
                });
            bytes - shared.unwrap_or(0)
        });
        bytes.max().unwrap_or(0)
    }

    /// For each step, all the SRAM in use: maps, rolling buffers, weight buffers and a copied input.
    pub(super) fn sram_bytes(
        &self,
        program: &Program,
        locations: &[Location],
        costs: &[OpCost],
    ) -> Vec<u64> {
        let mut bytes = self.map_bytes(program, locations, Location::Sram);
        for stage in self.stages() {
            let rows = |index: usize| self.steps[index].stripe.unwrap_or(1);
            let prefetch = costs.get(stage.end).map_or(0, |it| it.prefetch_bytes);
            let mut all = bytes[stage.start].saturating_add(prefetch);
            for index in stage.clone() {
                all = all.saturating_add(costs[index].buffer_bytes);
                if index > stage.start {
                    let rolling = rolling_bytes(program, index, rows(index - 1), rows(index));
                    all = all.saturating_add(rolling);
                }
            }
            bytes[stage].fill(all);
        }
        bytes
    }
}
