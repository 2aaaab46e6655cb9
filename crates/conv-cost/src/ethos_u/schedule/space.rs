//! What the search can move into SRAM or out of it, and what has to be there.

use core::ops::Range;

use super::cascade::CascadeLinks;
use crate::ethos_u::npu::EthosU;
use crate::ethos_u::program::{Program, Residence};
use crate::prelude::*;

/// A set of the optional stores that are alive at one time, each under its
/// [bit](SramPolicy::Optional).
pub(super) type StoreSet = u64;

/// Whether a store is kept in SRAM.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SramPolicy {
    Never,
    Always,
    /// The search decides. Stores that are never alive together can have the same bit.
    Optional(StoreSet),
}

pub(super) struct SearchSpace<'a> {
    program: &'a Program,
    /// The policy for each store.
    pub policies: Vec<SramPolicy>,
    /// The bytes that are always in SRAM, of the stores made before each step and of those freed
    /// before it.
    sums: Vec<[u128; 2]>,
    /// The optional stores, sorted by the step before which they are freed.
    optional: Vec<usize>,
}

impl<'a> SearchSpace<'a> {
    /// Puts every map in SRAM that can be there.
    pub(super) fn unlimited(npu: &EthosU, program: &'a Program) -> Self {
        let is_shared = !npu.is_dedicated();
        // The cache is scratch memory, whose contents do not outlast a step of the CPU.
        let on_cpu_before = counts_before(program.steps.iter().map(|step| step.work.is_none()));
        let stores = program.stores.iter().enumerate();
        let policies = stores.map(|(index, store)| {
            let can_be_cached = || {
                store.residence == Residence::Internal
                    && !store.is_uncached
                    && program.written(store.from) == Some(index)
                    && on_cpu_before[store.from] == on_cpu_before[store.until]
            };
            match store.takes_memory() && (is_shared || can_be_cached()) {
                true => SramPolicy::Always,
                false => SramPolicy::Never,
            }
        });
        Self::new(program, policies.collect(), Vec::new())
    }

    /// Leaves to the search each store that is alive during a step that would take more than
    /// `limit`. `wanted` is what each step takes in this space.
    pub(super) fn optional(self, wanted: &[u64], limit: u64) -> Self {
        let (program, mut policies) = (self.program, self.policies);
        let overflows_before = counts_before(wanted.iter().map(|&bytes| bytes > limit));
        // For each bit, the step from which it is free again.
        let mut taken_until = [0; StoreSet::BITS as usize];
        let mut optional = Vec::new();
        for step in 0..program.steps.len() {
            let Some(index) = program.written(step) else {
                continue;
            };
            let store = &program.stores[index];
            let overflows = overflows_before[store.until] > overflows_before[step];
            if policies[index] == SramPolicy::Always && store.from == step && overflows {
                let bit = taken_until.iter().position(|&until| until <= step);
                policies[index] = bit.map_or(SramPolicy::Never, |bit| {
                    taken_until[bit] = store.until;
                    optional.push(index);
                    SramPolicy::Optional(1 << bit)
                });
            }
        }
        optional.sort_by_key(|&index| program.stores[index].until);
        Self::new(program, policies, optional)
    }

    fn new(program: &'a Program, policies: Vec<SramPolicy>, optional: Vec<usize>) -> Self {
        let mut sums = vec![[0; 2]; program.steps.len() + 1];
        let stores = program.stores.iter().zip(&policies);
        for (store, _) in stores.filter(|&(_, &policy)| policy == SramPolicy::Always) {
            sums[store.from + 1][0] += u128::from(store.bytes);
            sums[store.until][1] += u128::from(store.bytes);
        }
        for step in 1..sums.len() {
            sums[step] = [0, 1].map(|side| sums[step][side] + sums[step - 1][side]);
        }
        Self {
            program,
            policies,
            sums,
            optional,
        }
    }

    pub(super) fn is_in_sram(&self, store: usize, cached: StoreSet) -> bool {
        match self.policies[store] {
            SramPolicy::Never => false,
            SramPolicy::Always => true,
            SramPolicy::Optional(bit) => cached & bit != 0,
        }
    }

    /// The bit and the bytes of the optional store that the step at `index` starts, if any.
    pub(super) fn started(&self, index: usize) -> Option<(StoreSet, u64)> {
        let store = self.program.written(index)?;
        let is_new = self.program.stores[store].from == index;
        self.bit_and_bytes(store).filter(|_| is_new)
    }

    /// The bit and the bytes of each optional store that is last used by `steps`.
    pub(super) fn ended(&self, steps: Range<usize>) -> impl Iterator<Item = (StoreSet, u64)> {
        let until = |&store: &usize| self.program.stores[store].until;
        let first = self
            .optional
            .partition_point(|store| until(store) <= steps.start);
        let stores = self.optional[first..].iter();
        let stores = stores.take_while(move |store| until(store) <= steps.end);
        // What a cascade makes for itself is not in the cache, and its bit may be in other use.
        let is_older = move |&&store: &&usize| {
            steps.len() == 1 || self.program.stores[store].from < steps.start
        };
        stores
            .filter(is_older)
            .filter_map(|&store| self.bit_and_bytes(store))
    }

    fn bit_and_bytes(&self, store: usize) -> Option<(StoreSet, u64)> {
        match self.policies[store] {
            SramPolicy::Optional(bit) => Some((bit, self.program.stores[store].bytes)),
            _ => None,
        }
    }

    /// The SRAM of whole maps while `steps` run together. `cached` are the optional ones among them,
    /// which take `cached_bytes`.
    pub(super) fn map_bytes(
        &self,
        steps: Range<usize>,
        cached: StoreSet,
        cached_bytes: u64,
    ) -> u64 {
        let program = self.program;
        let size = |store: usize| u128::from(program.stores[store].bytes);
        let all = self.sums[steps.end][0] - self.sums[steps.start][1] + u128::from(cached_bytes);
        let saved: u128 = match steps.len() {
            1 => {
                let is_in_place = |&output: &usize| {
                    let store = &program.stores[output];
                    let both = |input| {
                        [input, output]
                            .iter()
                            .all(|&it| self.is_in_sram(it, cached))
                    };
                    store.from == steps.start && store.replaces.is_some_and(both)
                };
                program
                    .written(steps.start)
                    .filter(is_in_place)
                    .map_or(0, size)
            }
            _ => {
                let rolled = (steps.start..steps.end - 1).filter_map(|step| program.written(step));
                rolled
                    .filter(|&store| self.policies[store] == SramPolicy::Always)
                    .map(size)
                    .sum()
            }
        };
        u64::try_from(all - saved).unwrap_or(u64::MAX)
    }

    /// The least peak of any way to cut the program into cascades and single steps. With it, for
    /// each step, the first of those that run with it in the least of the ways that end there.
    pub(super) fn least_peak(&self, links: &CascadeLinks<'_>) -> (u64, Vec<usize>) {
        let count = self.program.steps.len();
        let (mut peaks, mut starts) = (vec![0_u64], Vec::with_capacity(count));
        for end in 1..=count {
            let mut best = (
                peaks[end - 1].max(self.map_bytes(end - 1..end, 0, 0)),
                end - 1,
            );
            let mut rolling = 0_u64;
            for start in links.starts(end) {
                rolling = rolling.saturating_add(links.thinnest_bytes(start));
                if rolling >= best.0 {
                    break;
                }
                let bytes = self.map_bytes(start..end, 0, 0).saturating_add(rolling);
                let peak = peaks[start].max(bytes);
                if peak < best.0 {
                    best = (peak, start);
                }
            }
            peaks.push(best.0);
            starts.push(best.1);
        }
        (peaks[count], starts)
    }
}

/// For each boundary between steps, how many of the steps before it are marked.
pub(super) fn counts_before(marks: impl Iterator<Item = bool>) -> Vec<usize> {
    let counts = marks.scan(0, |count, is_marked| {
        *count += usize::from(is_marked);
        Some(*count)
    });
    [0].into_iter().chain(counts).collect()
}
