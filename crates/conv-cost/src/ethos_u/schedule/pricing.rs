//! What one step of a program costs, once the schedule has placed its maps.

use alloc::vec::Vec;

use npu_config::Area;

use super::Choice;
use crate::ethos_u::cache::{BlockCache, Situation, Task};
use crate::ethos_u::job::{Job, Run};
use crate::ethos_u::memory::{Operand, Placement};
use crate::ethos_u::npu::EthosU;
use crate::ethos_u::program::{Access, Program, Residence, Work};
use crate::ethos_u::supply::{Room, Supplied, Supply, after_copy};

/// The cost function of the search and of pinned schedules alike.
pub(super) struct Pricing<'a> {
    pub npu: &'a EthosU,
    pub program: &'a Program,
    pub is_dedicated: bool,
    cache: &'a mut BlockCache,
    /// One for each step. Those on the CPU have none.
    tasks: Vec<Option<Task>>,
    /// How many steps were costed so far.
    pub count: u64,
}

impl<'a> Pricing<'a> {
    pub(super) fn new(npu: &'a EthosU, program: &'a Program, cache: &'a mut BlockCache) -> Self {
        let setup = cache.setup(npu, program.steps.len());
        let works = program.steps.iter().map(|step| step.work.as_ref());
        let tasks = works
            .map(|work| Some(cache.task(npu, setup, job(program, work?))))
            .collect();
        Self {
            npu,
            program,
            is_dedicated: npu.is_dedicated(),
            cache,
            tasks,
            count: 0,
        }
    }

    /// The step at `index` with the cheapest supply that fits in `room`. `in_sram` is asked about
    /// stores.
    pub(super) fn cheapest(
        &mut self,
        index: usize,
        stripe: Option<u64>,
        in_sram: impl Fn(usize) -> bool,
        room: Room,
    ) -> Supplied {
        let npu = self.npu;
        self.price(index, stripe, in_sram, |cache, task, situation| {
            *cache.cheapest(npu, task, situation, room)
        })
    }

    /// The step at `index` as `choice` has it, after one that left the DMA `idle_cycles`.
    pub(super) fn pinned(
        &mut self,
        index: usize,
        choice: &Choice,
        in_sram: impl Fn(usize) -> bool,
        idle_cycles: u64,
    ) -> Supplied {
        let npu = self.npu;
        self.price(index, choice.stripe, in_sram, |cache, task, situation| {
            cache.with_run(npu, task, situation, |run, encoded, cache| {
                let supply = |run: &Run<'_>, idle_cycles| {
                    Supply::new(encoded, choice.buffering, idle_cycles).apply(run)
                };
                match choice.copies_input {
                    true => after_copy(run, |copy| cache.blocking(&npu.hardware, copy), supply),
                    false => supply(run, idle_cycles),
                }
            })
        })
    }

    fn price(
        &mut self,
        index: usize,
        stripe: Option<u64>,
        in_sram: impl Fn(usize) -> bool,
        supply: impl FnOnce(&mut BlockCache, Task, Situation) -> Supplied,
    ) -> Supplied {
        self.count += 1;
        let program = self.program;
        let (Some(work), Some(task)) = (&program.steps[index].work, self.tasks[index]) else {
            return Supplied::default();
        };
        let is_in = |access: &Access| in_sram(program.store_of[access.map]);
        let second = work.second_input.as_ref().is_some_and(is_in);
        let in_sram = [is_in(&work.input), second, is_in(&work.output)];
        let mut supplied = supply(self.cache, task, Situation { in_sram, stripe });
        let times = work.repeats.saturating_mul(work.groups);
        if times != 1 {
            let once = core::mem::take(&mut supplied.cost);
            supplied.cost.add(&once, times);
        }
        let copies = work.groups * u64::from(!work.shares_constants);
        supplied.constant_bytes = supplied.constant_bytes.saturating_mul(copies);
        supplied
    }
}

/// `work` with its maps in the arena.
fn job(program: &Program, work: &Work) -> Job {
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
        operation: work.operation,
        input: operand(work.input),
        second_input: work.second_input.map(operand),
        output: operand(work.output),
        weights: work.weights,
        chained: work.chained,
    }
}
