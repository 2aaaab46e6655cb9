//! What a schedule takes, step by step.

use alloc::vec::Vec;

use super::Schedule;
use super::moves::Priced;
use super::usage::Home;
use crate::ethos_u::npu::{Cost, EthosU};
use crate::ethos_u::program::Program;

pub(in crate::ethos_u) struct Costed {
    pub outcomes: Vec<Outcome>,
    pub dram_bytes: u64,
    /// Whether the schedule is not the one that unlimited SRAM would give, or passes the limit.
    pub is_tight: bool,
}

/// What one step takes.
pub(in crate::ethos_u) struct Outcome {
    pub layer: usize,
    pub cost: Cost,
    pub sram_bytes: u64,
    pub constant_bytes: u64,
    /// The SRAM without the buffers that were close calls, for weights or an input, and with them
    /// or with a longer cascade.
    pub sram_bounds: [u64; 2],
    /// Whether it is in a cascade, or takes other cycles than it would with unlimited SRAM.
    pub is_squeezed: bool,
    /// Whether it buffers its weights in a cascade.
    pub has_striped_buffer: bool,
}

impl Costed {
    /// `roomy` is the schedule with unlimited SRAM.
    pub(super) fn new(npu: &EthosU, program: &Program, priced: &Priced, roomy: &Priced) -> Self {
        let homes = priced.schedule.homes(npu, program);
        let sram = priced
            .schedule
            .sram_bytes(program, &homes, &priced.supplied);
        Self::placed(npu, program, priced, roomy, &homes, &sram)
    }

    /// The same, given the `homes` of the stores and the `sram` of the steps.
    pub(super) fn placed(
        npu: &EthosU,
        program: &Program,
        priced: &Priced,
        roomy: &Priced,
        homes: &[Home],
        sram: &[u64],
    ) -> Self {
        let Priced { schedule, supplied } = priced;
        let dram = npu
            .is_dedicated()
            .then(|| schedule.dram_bytes(program, homes));
        let doubt = |index: usize| {
            let bytes = roomy.supplied.get(index).map(|it| it.doubtful_bytes);
            // With `Size` no buffer raises the peak.
            bytes.filter(|&bytes| bytes > 0 && !npu.wants_least_sram())
        };
        let outcomes = sram.iter().enumerate().map(|(index, &sram_bytes)| {
            let (choice, supplied, roomy) = (
                &schedule.steps[index],
                &supplied[index],
                &roomy.supplied[index],
            );
            // A buffer that is in doubt takes SRAM in its own step, and in the one that prefetches.
            let (own, next) = (doubt(index), doubt(index + 1));
            let taken = [
                own.map(|_| supplied.buffer_bytes),
                next.map(|_| priced.supplied[index + 1].prefetch_bytes),
            ];
            let least = taken
                .into_iter()
                .flatten()
                .fold(sram_bytes, u64::saturating_sub);
            let more = own.map_or(0, |bytes| bytes.saturating_sub(supplied.buffer_bytes));
            let most = sram_bytes.saturating_add(more).min(npu.sram_limit);
            let most = match choice.stripe.is_some() && !npu.is_dedicated() {
                true => most.max(sram_bytes.saturating_add(merged_bytes(program, schedule, index))),
                false => most,
            };
            Outcome {
                layer: choice.node,
                cost: supplied.cost,
                sram_bytes,
                constant_bytes: supplied.constant_bytes,
                sram_bounds: [least, most.max(sram_bytes)],
                has_striped_buffer: choice.stripe.is_some() && choice.buffering.is_some(),
                is_squeezed: choice.stripe.is_some() || supplied.cost.total != roomy.cost.total,
            }
        });
        Self {
            outcomes: outcomes.collect(),
            dram_bytes: dram.unwrap_or(0),
            is_tight: *schedule != roomy.schedule
                || sram.iter().any(|&bytes| bytes > npu.sram_limit),
        }
    }
}

/// What a cascade that starts at `index` would take on top if it started a step sooner, where that
/// step merges two maps for it alone. Vela may do so, although it then has to keep both.
fn merged_bytes(program: &Program, schedule: &Schedule, index: usize) -> u64 {
    let bytes = || {
        let before = index.checked_sub(1)?;
        let work = program.steps[before].work.as_ref()?;
        let [second, output] = [work.second_input?, work.output].map(|map| program.store(map));
        let could_join = schedule.steps[before].stripe.is_none()
            && work.is_stripable
            && second.takes_memory()
            && (output.readers, output.until) == (1, index + 1);
        could_join.then_some(second.bytes)
    };
    bytes().unwrap_or(0)
}
