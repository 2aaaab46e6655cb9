//! What one step of a program costs, once the schedule has placed its maps.
//!
//! The search and a pinned schedule use the same function.
//!
//! - **Transfers.** The DMA starts on a step's weights as soon as it is done with the step before. The
//!   step cannot start before its first slice has arrived, and has the last slice still to apply when the
//!   transfer ends. A prefetched slice counts as traffic for neither step.
//! - **Stripes.** A step in stripes costs what the whole operation does in the block of one stripe.
//! - **SRAM.** A step takes the maps that are alive, its weight buffers, a copied input and the next
//!   step's prefetch. A cascade takes all that for all its steps at once, with a rolling buffer in place of each inner map.
//!   That holds the rows of one stripe written and one read, rounded up to a multiple of those read.

use npu_config::Area;

use super::Choice;
use crate::ethos_u::cache::{BlockCache, JobId, JobPlacement};
use crate::ethos_u::dma::{Slack, WeightFetch, after_copy};
use crate::ethos_u::job::{Job, OpCost, Run};
use crate::ethos_u::memory::{Operand, Placement};
use crate::ethos_u::npu::EthosU;
use crate::ethos_u::program::{Access, Program, Residence, Work};
use crate::prelude::*;

/// The cost function of the search and of pinned schedules alike.
pub(super) struct Evaluator<'a> {
    pub npu: &'a EthosU,
    pub program: &'a Program,
    pub is_dedicated: bool,
    cache: &'a mut BlockCache,
    /// The job of each step. Those on the CPU have none.
    job_ids: Vec<Option<JobId>>,
    /// How many steps the search has costed so far.
    pub count: u64,
}

impl<'a> Evaluator<'a> {
    pub(super) fn new(npu: &'a EthosU, program: &'a Program, cache: &'a mut BlockCache) -> Self {
        let setup = cache.setup(npu, program.steps.len());
        let works = program.steps.iter().map(|step| step.work.as_ref());
        let job_ids = works
            .map(|work| Some(cache.job_id(npu, setup, job(npu, program, work?))))
            .collect();
        Self {
            npu,
            program,
            is_dedicated: npu.is_dedicated(),
            cache,
            job_ids,
            count: 0,
        }
    }

    /// Costs the step at `index` with the cheapest fetch that fits in `slack`. `in_sram` says whether
    /// a store is in SRAM.
    pub(super) fn cheapest(
        &mut self,
        index: usize,
        stripe: Option<u64>,
        in_sram: impl Fn(usize) -> bool,
        slack: Slack,
    ) -> OpCost {
        self.count += 1;
        let npu = self.npu;
        self.evaluate(index, stripe, in_sram, |cache, job_id, placement| {
            *cache.cheapest(npu, job_id, placement, slack)
        })
    }

    /// Costs the step at `index` as `choice` has it, after one that left the DMA `idle_cycles`.
    pub(super) fn pinned(
        &mut self,
        index: usize,
        choice: &Choice,
        in_sram: impl Fn(usize) -> bool,
        idle_cycles: u64,
    ) -> OpCost {
        let npu = self.npu;
        self.evaluate(index, choice.stripe, in_sram, |cache, job_id, placement| {
            cache.with_run(npu, job_id, placement, |run, encoded, cache| {
                let cost_of = |run: &Run<'_>, idle_cycles| {
                    run.with(&WeightFetch {
                        encoded,
                        buffering: choice.buffering,
                        idle_cycles,
                    })
                };
                match choice.copies_input {
                    true => after_copy(run, |copy| cache.blocking(&npu.hardware, copy), cost_of),
                    false => cost_of(run, idle_cycles),
                }
            })
        })
    }

    /// The depth of the micro-block of the step at `index`, unless that is on the CPU.
    pub(super) fn micro_depth(&self, index: usize) -> Option<u64> {
        Some(self.cache.micro_depth(self.job_ids[index]?))
    }

    fn evaluate(
        &mut self,
        index: usize,
        stripe: Option<u64>,
        in_sram: impl Fn(usize) -> bool,
        cost_of: impl FnOnce(&mut BlockCache, JobId, JobPlacement) -> OpCost,
    ) -> OpCost {
        let program = self.program;
        let (Some(work), Some(job_id)) = (&program.steps[index].work, self.job_ids[index]) else {
            return OpCost::default();
        };
        let is_in = |access: &Access| in_sram(program.store_of[access.map]);
        let second = work.second_input.as_ref().is_some_and(is_in);
        let in_sram = [is_in(&work.input), second, is_in(&work.output)];
        let mut op_cost = cost_of(self.cache, job_id, JobPlacement { in_sram, stripe });
        let times = work.repeats.saturating_mul(work.groups);
        if times != 1 {
            let once = core::mem::take(&mut op_cost.cost);
            op_cost.cost.add(&once, times);
        }
        let copies = work.groups * u64::from(!work.shares_constants);
        op_cost.constant_bytes = op_cost.constant_bytes.saturating_mul(copies);
        op_cost
    }
}

/// `work` with its maps in the arena.
fn job(npu: &EthosU, program: &Program, work: &Work) -> Job {
    let operand = |access: Access| {
        let store = program.store(access);
        let area = match store.residence {
            Residence::Constant => Area::Constants,
            _ => Area::Arena,
        };
        Operand {
            shape: access.shape,
            element_bytes: access.element_bytes,
            placement: Placement {
                area,
                bricks: store.bricks,
            },
        }
    };
    Job {
        operation: npu.formatted(work.operation),
        input: operand(work.input),
        second_input: work.second_input.map(operand),
        output: operand(work.output),
        weights: work.weights,
        chained: work.chained,
    }
}
