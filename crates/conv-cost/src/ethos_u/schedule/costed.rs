//! What a schedule takes, step by step.

use super::Schedule;
use super::evaluator::Evaluator;
use super::moves::Evaluated;
use super::setbacks::Setbacks;
use super::usage::Location;
use crate::ethos_u::npu::Cost;
use crate::ethos_u::program::Program;
use crate::prelude::*;

pub(in crate::ethos_u) struct ScheduleCost {
    pub steps: Vec<StepCost>,
    /// The peak of maps in DRAM, and that if all which compete for the cache end up there, whole.
    pub dram_bytes: [u64; 2],
    /// The cycles that it takes on top if doubtful choices go the other way.
    pub setback: f64,
    /// Whether the schedule is not the one that unlimited SRAM would give, or passes the limit.
    pub is_tight: bool,
}

/// What one step takes.
pub(in crate::ethos_u) struct StepCost {
    pub layer: usize,
    pub cost: Cost,
    pub sram_bytes: u64,
    pub constant_bytes: u64,
    /// The SRAM without the uncertain buffers, and with them, with all that the step wants, or with
    /// a longer cascade.
    pub sram_bounds: [u64; 2],
    /// Whether it is in a cascade, or takes other cycles than it would with unlimited SRAM.
    pub is_constrained: bool,
    /// Whether Vela may give its weights a buffer.
    pub may_buffer: bool,
}

impl ScheduleCost {
    /// `unlimited` is the schedule with unlimited SRAM.
    pub(super) fn new(
        evaluator: &mut Evaluator<'_>,
        evaluated: &Evaluated,
        unlimited: &Evaluated,
    ) -> Self {
        let (npu, program) = (evaluator.npu, evaluator.program);
        let [(locations, sram), (_, wanted)] = [evaluated, unlimited].map(|it| {
            let locations = it.schedule.locations(npu, program);
            let sram = it.schedule.sram_bytes(program, &locations, &it.costs);
            (locations, sram)
        });
        Self::placed(
            evaluator,
            evaluated,
            unlimited,
            &locations,
            [&sram, &wanted],
        )
    }

    /// Takes the `locations` of the stores, and the SRAM of the steps of both schedules, from a
    /// caller that has them already.
    pub(super) fn placed(
        evaluator: &mut Evaluator<'_>,
        evaluated: &Evaluated,
        unlimited: &Evaluated,
        locations: &[Location],
        [sram, wanted]: [&[u64]; 2],
    ) -> Self {
        let (npu, program) = (evaluator.npu, evaluator.program);
        let Evaluated { schedule, costs } = evaluated;
        let setbacks = Setbacks {
            evaluated,
            unlimited,
            locations,
            wanted,
            limit: npu.sram_limit,
        };
        let (mut evicted, mut dram_bytes) = (None, [0; 2]);
        if npu.is_dedicated() {
            evicted = setbacks.evicted(program);
            let least = schedule.dram_bytes(program, locations);
            let most = evicted.as_ref().map(|it| setbacks.dram_bytes(program, it));
            dram_bytes = [least, most.unwrap_or(least)];
        }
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
            let more = [
                own.map(|bytes| bytes.saturating_sub(op_cost.buffer_bytes)),
                next.map(|bytes| bytes.saturating_sub(costs[index + 1].prefetch_bytes)),
            ];
            let more = more.into_iter().flatten();
            let mut most = more.fold(sram_bytes, u64::saturating_add);
            // Vela may find a use for more of what a step wants.
            if !npu.wants_least_sram() {
                most = most.max(wanted[index]);
            }
            let most = most.min(npu.sram_limit);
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
                may_buffer: own.is_some()
                    || choice.buffering.is_some()
                    || (unlimited.buffering.is_some() && !npu.wants_least_sram()),
                is_constrained: choice.stripe.is_some()
                    || op_cost.cost.total != unlimited.cost.total,
            }
        });
        Self {
            steps: steps.collect(),
            dram_bytes,
            setback: setbacks.cycles(evaluator, evicted.as_deref()),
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
