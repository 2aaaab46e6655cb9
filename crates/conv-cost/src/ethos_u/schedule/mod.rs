//! A program on one setup: what Vela decides for each step, and what that costs.
//!
//! If the SRAM allows, every step makes its whole output and buffers its weights freely. If not,
//! steps are joined in cascades, and weights get the room that is left. In a dedicated mode,
//! feature maps then get what the weights leave.

mod buffers;
mod cascade;
mod occupancy;
mod placement;
mod stripes;

use alloc::borrow::Cow;
use alloc::vec::Vec;
use core::ops::Range;

use npu_config::{Area, Optimise};

use super::block::BlockCache;
use super::buffering::Decision;
use super::forecast::Pass;
use super::job::Job;
use super::memory::{Operand, Placement};
use super::npu::{Cost, EthosU};
use super::program::{Access, Program, Residence, Work};
use cascade::Cascade;

/// What one step comes to.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Outcome {
    /// The node whose cycles these are.
    pub layer: usize,
    /// Over all its repeats.
    pub cost: Cost,
    /// All the SRAM in use meanwhile.
    pub sram_bytes: u64,
    pub constant_bytes: u64,
}

/// What a program comes to.
pub(super) struct Schedule {
    /// One for each step, and for each copy that Vela adds.
    pub outcomes: Vec<Outcome>,
    pub dram_bytes: u64,
    /// Whether steps are cascaded, or weights or maps go without SRAM for lack of it.
    pub is_tight: bool,
}

/// What is decided for the steps of a program.
struct Plan {
    /// In order.
    cascades: Vec<Cascade>,
    /// For each step. One on the CPU has none.
    passes: Vec<Option<Pass>>,
    decisions: Vec<Decision>,
    /// The SRAM within which the buffers were chosen.
    limit: u64,
}

struct Planner<'a> {
    npu: &'a EthosU,
    program: &'a Program,
    cache: &'a mut BlockCache,
    /// The area of each store until the cache is shared out.
    homes: Vec<Area>,
}

pub(super) fn schedule(npu: &EthosU, program: &Program, cache: &mut BlockCache) -> Schedule {
    let (staged, is_any_copy_denied) = Planner::new(npu, program, cache).staged_steps();
    let program = match staged.is_empty() {
        true => Cow::Borrowed(program),
        false => Cow::Owned(program.with_staged_inputs(&staged)),
    };
    let mut planner = Planner::new(npu, &program, cache);
    let plan = planner.plan();
    let (areas, is_any_map_denied) = planner.place(&plan);
    Schedule {
        outcomes: planner.outcomes(&plan, &areas),
        dram_bytes: planner.peak_in_dram(&plan.cascades, &areas),
        is_tight: is_any_copy_denied
            || is_any_map_denied
            || !plan.cascades.is_empty()
            || planner.rations_buffers(&plan),
    }
}

impl<'a> Planner<'a> {
    fn new(npu: &'a EthosU, program: &'a Program, cache: &'a mut BlockCache) -> Self {
        let homes = program.stores.iter().map(|store| match store.residence {
            Residence::Constant => Area::Constants,
            Residence::Staged => Area::Cache,
            Residence::Internal | Residence::External => Area::Arena,
        });
        Self {
            npu,
            program,
            cache,
            homes: homes.collect(),
        }
    }

    /// The convolutions whose input is copied from DRAM to a dedicated cache first, and whether
    /// such a copy found no room.
    fn staged_steps(&mut self) -> (Vec<usize>, bool) {
        let (npu, program, mut room) = (self.npu, self.program, self.npu.sram_limit);
        let (mut staged, mut is_any_denied) = (Vec::new(), false);
        for index in program.stageable_steps().filter(|_| npu.is_dedicated()) {
            let copy = self.pass(index, u64::MAX).and_then(|pass| {
                pass.staging(npu, || self.striped(Job::staging(pass.job.input), u64::MAX))
            });
            if copy.is_none() {
                continue;
            }
            match room.checked_sub(self.work(index).input.staged_bytes()) {
                Some(left) => {
                    room = left;
                    staged.push(index);
                }
                None => is_any_denied = true,
            }
        }
        (staged, is_any_denied)
    }

    fn plan(&mut self) -> Plan {
        let npu = self.npu;
        let (cascades, limit) = match npu.optimise {
            Optimise::Size => {
                let cascades = self.cascades(self.least_occupancy());
                let peak = self.peak_of_maps(&cascades);
                (cascades, if peak > 0 { peak } else { npu.sram_limit })
            }
            _ => (Vec::new(), npu.sram_limit),
        };
        if !npu.is_dedicated() && self.peak_of_maps(&[]) < limit {
            let roomy = self.buffer(Vec::new(), u64::MAX);
            if self
                .occupancy(&roomy, &self.homes)
                .iter()
                .all(|&bytes| bytes < limit)
            {
                return roomy;
            }
        }
        let cascades = match npu.optimise {
            Optimise::Size => cascades,
            _ => self.cascades(limit),
        };
        let cascades = self.widen(cascades, limit);
        self.buffer(cascades, limit)
    }

    fn outcomes(&self, plan: &Plan, areas: &[Area]) -> Vec<Outcome> {
        let sram = self.occupancy(plan, areas);
        let outcome = |index: usize| {
            let step = &self.program.steps[index];
            let mut outcome = Outcome {
                layer: step.layer,
                sram_bytes: sram[index],
                ..Outcome::default()
            };
            if let (Some(work), Some(pass)) = (&step.work, &plan.passes[index]) {
                let job = Job {
                    operation: pass.job.operation,
                    ..self.job(work, areas)
                };
                let supply = &plan.decisions[index].supply;
                let run = pass.run_as(self.npu, &job);
                outcome
                    .cost
                    .add(&run.cost(supply), work.repeats.saturating_mul(work.groups));
                outcome.constant_bytes = job.constant_bytes(supply).saturating_mul(work.groups);
            }
            outcome
        };
        (0..sram.len()).map(outcome).collect()
    }

    /// The step at `index`, in stripes of at most `rows`.
    fn pass(&mut self, index: usize, rows: u64) -> Option<Pass> {
        let job = self.job(self.program.steps[index].work.as_ref()?, &self.homes);
        Some(self.striped(job, rows))
    }

    fn striped(&mut self, job: Job, rows: u64) -> Pass {
        Pass::new(self.npu, job, rows, |stripe| {
            self.cache.blocking(&self.npu.hardware, stripe)
        })
    }

    fn job(&self, work: &Work, areas: &[Area]) -> Job {
        let operand = |access: Access| Operand {
            shape: access.shape,
            element_bytes: access.element_bytes,
            placement: Placement {
                area: areas[self.program.store_of[access.map]],
                bricks: self.program.store(access).bricks,
            },
        };
        Job {
            operation: work.operation,
            input: operand(work.input),
            second_input: work.second_input.map(operand),
            output: operand(work.output),
            weights: work.weights,
            chained: work.chained,
        }
    }
}

/// The steps that run together: each cascade with its reserves for weights, and each other step.
fn slots(cascades: &[Cascade], steps: usize) -> impl Iterator<Item = (Range<usize>, &[u64])> {
    let (mut cascades, mut next) = (cascades.iter().peekable(), 0);
    core::iter::from_fn(move || {
        let slot = match cascades.next_if(|cascade| cascade.steps.start == next) {
            Some(cascade) => (cascade.steps.clone(), &cascade.reserved[..]),
            None => (next..next + 1, &[][..]),
        };
        next = slot.0.end;
        (next <= steps).then_some(slot)
    })
}
