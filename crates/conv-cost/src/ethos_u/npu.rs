//! An accelerator with its memories, and the costs that it reports.

use npu_config::{Area, Memory, Optimise, Setup, SizeOrigin};

use super::hardware::Hardware;
use super::memory::{Bus, part_name};
use crate::prelude::*;
use crate::{Cycles, Estimate, Part, Timing};

/// The cost model of one Ethos-U setup.
///
/// As a [`CostModel`](crate::CostModel) it costs a layer as Vela would a model of that layer alone,
/// with typical weights. An estimate's memory is the SRAM for feature maps and weight buffers.
#[derive(Clone, Debug)]
pub struct EthosU {
    pub(super) hardware: Hardware,
    pub(super) bus: Bus,
    /// The cap on a dedicated cache, or the target for a shared arena.
    pub(super) sram_limit: u64,
    pub(super) optimise: Optimise,
    pub(super) budget: u64,
}

impl EthosU {
    /// The operations that the search for a schedule may cost unless told otherwise, which is a few
    /// seconds' worth.
    pub const DEFAULT_BUDGET: u64 = 20_000_000;

    /// The model of `setup`, with the memory timings that Vela's core reads from it.
    ///
    /// A dedicated cache has the [setup's size](Setup::memory_mode), which is 384 KiB if it was
    /// given none. That is what Vela compiles for with the arguments that the setup emits.
    pub fn new(setup: &Setup) -> Self {
        let hardware = Hardware::of(setup.accelerator());
        Self {
            bus: Bus::new(&hardware, setup.core().areas),
            hardware,
            sram_limit: setup.memory_mode().arena_cache_size.unwrap_or(u64::MAX),
            optimise: setup.optimise(),
            budget: Self::DEFAULT_BUDGET,
        }
    }

    /// The model of Vela run with only the options that `setup` was made from. It differs from
    /// [`new`](Self::new) in one way: a dedicated cache that was given no size has no limit.
    pub fn as_given(setup: &Setup) -> Self {
        let mut npu = Self::new(setup);
        let read = setup.resolution().front_end();
        if read.is_some_and(|read| read.arena_cache_size_from == SizeOrigin::Default) {
            npu.sram_limit = u64::MAX;
        }
        npu
    }

    /// Has the search for a schedule finish in the quickest way once it has costed so many
    /// [operations](super::schedule::Search::steps). The schedule is then still valid.
    #[must_use]
    pub const fn with_budget(mut self, steps: u64) -> Self {
        self.budget = steps;
        self
    }

    /// Whether the constants are off the chip, so that a copy in SRAM can be of use.
    pub(super) fn can_buffer(&self) -> bool {
        let memory = self.bus.memories[Area::Constants].memory;
        matches!(memory, Memory::Dram | Memory::OffChipFlash)
    }

    /// Whether the aim is the least SRAM. A dedicated cache is there to be used, even with `Size`.
    pub(super) fn wants_least_sram(&self) -> bool {
        self.optimise == Optimise::Size && !self.is_dedicated()
    }

    /// Whether the arena is in DRAM, and SRAM only a cache.
    pub(super) fn is_dedicated(&self) -> bool {
        !self.is_sram(Area::Arena)
    }

    pub(super) fn is_sram(&self, area: Area) -> bool {
        area != Area::Constants && self.bus.shares(area, Area::Cache)
    }

    /// `cost` as an estimate, without the parts that take no time.
    pub(super) fn report(&self, cost: &Cost, macs: u64) -> Estimate {
        let stages = [
            ("MAC array", cost.mac),
            ("output unit", cost.output),
            ("bias fetch", cost.bias),
            ("weight prefetch", cost.prefetch),
        ];
        let names = Area::ALL
            .iter()
            .map(|&area| part_name(self.bus.memories[area].memory));
        let mut parts = Vec::with_capacity(stages.len() + cost.traffic.len());
        for (name, cycles) in stages.into_iter().chain(names.zip(cost.traffic)) {
            if cycles >= 1.0 {
                parts.push(Part::new(name, Cycles(cycles as u64)));
            }
        }
        let peak = self.hardware.accelerator.macs().into();
        let mut estimate = Estimate::new(macs, peak, Timing::Overlapped, parts);
        estimate.cycles = estimate.cycles.max(Cycles(cost.total as u64));
        estimate
    }
}

/// The cycles of one or more operations, in all and for each resource.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cost {
    pub total: f64,
    /// The NPU's own time for work in blocks, if it never waited for weights or a memory.
    pub pipeline: f64,
    pub mac: f64,
    pub output: f64,
    pub bias: f64,
    pub prefetch: f64,
    /// The cycles that each area's memory is busy.
    pub traffic: [f64; 3],
}

impl Cost {
    /// Adds `other`, run `times` times.
    pub(super) fn add(&mut self, other: &Self, times: u64) {
        let times = times as f64;
        self.total += other.total * times;
        self.pipeline += other.pipeline * times;
        self.mac += other.mac * times;
        self.output += other.output * times;
        self.bias += other.bias * times;
        self.prefetch += other.prefetch * times;
        for (own, other) in self.traffic.iter_mut().zip(other.traffic) {
            *own += other * times;
        }
    }
}
