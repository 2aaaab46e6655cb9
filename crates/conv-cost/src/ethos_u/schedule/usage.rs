//! The memory that a schedule takes during each step.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use super::cascade::rolling_bytes;
use super::{Destination, Schedule};
use crate::ethos_u::npu::EthosU;
use crate::ethos_u::program::{Program, Residence, Store};
use crate::ethos_u::supply::Supplied;

/// Where a schedule keeps a store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Home {
    Sram,
    Dram,
    /// A rolling buffer holds a part of it.
    Rolling,
    /// It is a constant, or nothing uses it.
    Nowhere,
}

impl Store {
    pub(super) fn takes_memory(&self) -> bool {
        self.from < self.until && self.residence != Residence::Constant
    }
}

impl Program {
    /// The store that the step at `index` writes on the NPU.
    pub(super) fn written(&self, index: usize) -> Option<usize> {
        let work = self.steps[index].work.as_ref();
        work.map(|work| self.store_of[work.output.map])
    }
}

impl Schedule {
    /// One for each store.
    pub(super) fn homes(&self, npu: &EthosU, program: &Program) -> Vec<Home> {
        let arena = if npu.is_dedicated() {
            Home::Dram
        } else {
            Home::Sram
        };
        let home = |store: &Store| {
            if store.takes_memory() {
                arena
            } else {
                Home::Nowhere
            }
        };
        let mut homes: Vec<_> = program.stores.iter().map(home).collect();
        for (index, choice) in self.steps.iter().enumerate() {
            match (program.written(index), choice.output) {
                (Some(store), Destination::Cache) => homes[store] = Home::Sram,
                (Some(store), Destination::Next) => homes[store] = Home::Rolling,
                _ => {}
            }
        }
        homes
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

    /// For each step, the bytes of whole maps in `home`. A cascade needs all of its maps at once.
    pub(super) fn map_bytes(&self, program: &Program, homes: &[Home], home: Home) -> Vec<u64> {
        let mut changes = vec![[0_u128; 2]; self.steps.len() + 1];
        let stores = program.stores.iter().zip(homes);
        for (store, _) in stores.filter(|&(_, &its)| its == home) {
            let is_in_place = store.replaces.is_some_and(|input| homes[input] == home)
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
    pub(super) fn dram_bytes(&self, program: &Program, homes: &[Home]) -> u64 {
        let steps = self.map_bytes(program, homes, Home::Dram).into_iter();
        let bytes = steps.enumerate().map(|(index, bytes)| {
            // After its copy, an input that is read no more makes way for the output.
            let work = program.steps[index].work.as_ref();
            let shared = work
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
        homes: &[Home],
        supplied: &[Supplied],
    ) -> Vec<u64> {
        let mut bytes = self.map_bytes(program, homes, Home::Sram);
        for stage in self.stages() {
            let rows = |index: usize| self.steps[index].stripe.unwrap_or(1);
            let prefetch = supplied.get(stage.end).map_or(0, |it| it.prefetch_bytes);
            let mut all = bytes[stage.start].saturating_add(prefetch);
            for index in stage.clone() {
                all = all.saturating_add(supplied[index].buffer_bytes);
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
