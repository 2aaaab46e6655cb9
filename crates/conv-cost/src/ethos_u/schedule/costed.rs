//! What a schedule takes, step by step.

use super::Schedule;
use super::moves::Evaluated;
use super::usage::Location;
use crate::ethos_u::npu::{Cost, EthosU};
use crate::ethos_u::program::Program;
use crate::prelude::*;

pub(in crate::ethos_u) struct ScheduleCost {
    pub steps: Vec<StepCost>,
    pub dram_bytes: u64,
    /// Whether the schedule is not the one that unlimited SRAM would give, or passes the limit.
    pub is_tight: bool,
}

/// What one step takes.
pub(in crate::ethos_u) struct StepCost {
    pub layer: usize,
    pub cost: Cost,
    pub sram_bytes: u64,
    pub constant_bytes: u64,
    /// The SRAM without the uncertain buffers, and with them or with a longer cascade.
    pub sram_bounds: [u64; 2],
    /// Whether it is in a cascade, or takes other cycles than it would with unlimited SRAM.
    pub is_constrained: bool,
    /// Whether it buffers its weights in a cascade.
    pub has_striped_buffer: bool,
}

impl ScheduleCost {
    /// `unlimited` is the schedule with unlimited SRAM.
    pub(super) fn new(
        npu: &EthosU,
        program: &Program,
        evaluated: &Evaluated,
        unlimited: &Evaluated,
    ) -> Self {
        let locations = evaluated.schedule.locations(npu, program);
        let sram = evaluated
            .schedule
            .sram_bytes(program, &locations, &evaluated.costs);
        Self::placed(npu, program, evaluated, unlimited, &locations, &sram)
    }

    /// Takes the `locations` of the stores and the `sram` of the steps from a caller that has them
    /// already.
    pub(super) fn placed(
        npu: &EthosU,
        program: &Program,
        evaluated: &Evaluated,
        unlimited: &Evaluated,
        locations: &[Location],
        sram: &[u64],
    ) -> Self {
        let Evaluated { schedule, costs } = evaluated;
        let dram = npu
            .is_dedicated()
            .then(|| schedule.dram_bytes(program, locations));
        let uncertain = |index: usize| {
            let bytes = unlimited.costs.get(index).map(|it| it.uncertain_bytes);
            // With `Size` no buffer raises the peak.
            bytes.filter(|&bytes| bytes > 0 && !npu.wants_least_sram())
        };
        let steps = sram.iter().enumerate().map(|(index, &sram_bytes)| {
            let (choice, op_cost, unlimited) = (
                &schedule.steps[index],
                &costs[index],
                &unlimited.costs[index],
            );
            // An uncertain buffer takes SRAM in its own step, and in the one that prefetches it.
            let (own, next) = (uncertain(index), uncertain(index + 1));
            let taken = [
                own.map(|_| op_cost.buffer_bytes),
                next.map(|_| evaluated.costs[index + 1].prefetch_bytes),
            ];
            let least = taken
                .into_iter()
                .flatten()
                .fold(sram_bytes, u64::saturating_sub);
            let more = own.map_or(0, |bytes| bytes.saturating_sub(op_cost.buffer_bytes));
            let most = sram_bytes.saturating_add(more).min(npu.sram_limit);
            let most = match choice.stripe.is_some() && !npu.is_dedicated() {
                true => most.max(sram_bytes.saturating_add(merged_bytes(program, schedule, index))),
                false => most,
            };
            StepCost {
                layer: choice.node,
                cost: op_cost.cost,
                sram_bytes,
                constant_bytes: op_cost.constant_bytes,
                sram_bounds: [least, most.max(sram_bytes)],
                has_striped_buffer: choice.stripe.is_some() && choice.buffering.is_some(),
                is_constrained: choice.stripe.is_some()
                    || op_cost.cost.total != unlimited.cost.total,
            }
        });
        Self {
            steps: steps.collect(),
            dram_bytes: dram.unwrap_or(0),
            is_tight: *schedule != unlimited.schedule
                || sram.iter().any(|&bytes| bytes > npu.sram_limit),
        }
    }
}

/// What a cascade that starts at `index` would take on top if it started a step sooner, where that
/// step merges two maps for it alone. Vela may do so, although it then has to keep both.
fn merged_bytes(program: &Program, schedule: &Schedule, index: usize) -> u64 {
    let bytes = || {
        let before = index.checked_sub(1)?;
        let work = program.work(before)?;
        let [second, output] = [work.second_input?, work.output].map(|map| program.store(map));
        let could_join = schedule.steps[before].stripe.is_none()
            && work.is_stripable
            && second.takes_memory()
            && (output.readers, output.until) == (1, index + 1);
        could_join.then_some(second.bytes)
    };
    bytes().unwrap_or(0)
}
