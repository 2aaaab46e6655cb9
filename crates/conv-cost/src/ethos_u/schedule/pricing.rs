//! What one step of a program costs, once the schedule has placed its maps.

use npu_config::Area;

use crate::ethos_u::cache::BlockCache;
use crate::ethos_u::job::{Job, Run};
use crate::ethos_u::memory::{Operand, Placement};
use crate::ethos_u::npu::{Cost, EthosU};
use crate::ethos_u::program::{Access, Program, Residence, Work};
use crate::ethos_u::supply::{Room, Supplied, Supply, cheapest};
use crate::ethos_u::weights::Encoded;

use super::Choice;

/// The cost function of the search and of pinned schedules alike.
pub(super) struct Pricing<'a> {
    pub npu: &'a EthosU,
    pub program: &'a Program,
    cache: &'a mut BlockCache,
    /// How many steps were costed so far.
    pub count: u64,
}

impl<'a> Pricing<'a> {
    pub(super) fn new(npu: &'a EthosU, program: &'a Program, cache: &'a mut BlockCache) -> Self {
        Self {
            npu,
            program,
            cache,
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
        self.price(index, stripe, in_sram, |run, encoded| {
            cheapest(run, encoded, room)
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
        self.price(index, choice.stripe, in_sram, |run, encoded| {
            Supply::new(encoded, choice.buffering, idle_cycles).apply(run)
        })
    }

    fn price(
        &mut self,
        index: usize,
        stripe: Option<u64>,
        in_sram: impl Fn(usize) -> bool,
        supply: impl FnOnce(&Run<'_>, Encoded) -> Supplied,
    ) -> Supplied {
        self.count += 1;
        let Some(work) = &self.program.steps[index].work else {
            return Supplied::default();
        };
        let (npu, job) = (self.npu, self.job(work, in_sram));
        // Like Vela, this costs stripes as the whole operation in the block of one stripe.
        let part = stripe.map_or(job.operation, |rows| job.operation.stripe(rows));
        let blocking = self.cache.blocking(&npu.hardware, &part);
        let encoded = job
            .weights
            .map(|it| it.encode(npu, &job.operation, &blocking));
        let once = supply(&Run::new(npu, &job, &blocking), encoded.unwrap_or_default());
        let mut cost = Cost::default();
        cost.add(&once.cost, work.repeats.saturating_mul(work.groups));
        Supplied {
            cost,
            constant_bytes: once.constant_bytes.saturating_mul(work.groups),
            ..once
        }
    }

    fn job(&self, work: &Work, in_sram: impl Fn(usize) -> bool) -> Job {
        let operand = |access: Access| {
            let store = self.program.store(access);
            let area = match store.residence {
                Residence::Constant => Area::Constants,
                _ if in_sram(self.program.store_of[access.map]) => Area::Cache,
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
}
