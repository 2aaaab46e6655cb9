//! A program on one setup: where its maps go, what each step costs, and the SRAM that it takes.

use alloc::vec;
use alloc::vec::Vec;

use npu_config::Area;

use super::block::BlockCache;
use super::job::{Job, Outcome};
use super::memory::{Operand, Placement};
use super::npu::EthosU;
use super::program::{Access, Program, Residence, Work};

pub(super) struct Schedule {
    /// For each step. One on the CPU has the default.
    pub outcomes: Vec<Outcome>,
    /// The SRAM in use during each step.
    pub sram_bytes: Vec<u64>,
    /// Whether a map or a weight buffer found no room in SRAM.
    pub is_short: bool,
}

impl Schedule {
    pub(super) fn new(npu: &EthosU, program: &Program, cache: &mut BlockCache) -> Self {
        let maps = Maps::place(npu, program);
        let mut outcomes: Vec<Outcome> = Vec::with_capacity(program.steps.len());
        let mut slack = None;
        for (step, &in_use) in program.steps.iter().zip(&maps.sram_bytes) {
            let outcome = step.work.map(|work| {
                let blocking = cache.blocking(&npu.hardware, &work.operation);
                maps.job(&work)
                    .run(npu, &blocking, slack, npu.room_beside(in_use))
            });
            slack = outcome.map(|outcome| outcome.slack);
            outcomes.push(outcome.unwrap_or_default());
        }

        let mut sram_bytes = maps.sram_bytes;
        for (index, bytes) in sram_bytes.iter_mut().enumerate() {
            let early = outcomes.get(index + 1).map_or(0, |next| next.early_bytes);
            *bytes = bytes.saturating_add(outcomes[index].buffer_bytes);
            // Without room to spare, the next weights wait.
            *bytes = bytes.saturating_add(early.min(npu.room_beside(*bytes)));
        }
        let is_over = sram_bytes.iter().any(|&bytes| bytes > npu.sram_limit);
        Self {
            is_short: maps.spills || is_over || outcomes.iter().any(|outcome| outcome.lacks_room),
            outcomes,
            sram_bytes,
        }
    }
}

/// Where a program's feature maps are.
struct Maps<'a> {
    program: &'a Program,
    /// For each store.
    areas: Vec<Area>,
    /// For each step.
    sram_bytes: Vec<u64>,
    /// Whether a dedicated cache was too small for a map.
    spills: bool,
}

impl<'a> Maps<'a> {
    /// Maps that only the NPU uses go into the cache while it has room.
    fn place(npu: &EthosU, program: &'a Program) -> Self {
        let steps = program.steps.len();
        let is_capped = !npu.is_sram(Area::Arena);
        let mut maps = Self {
            program,
            areas: Vec::new(),
            sram_bytes: Vec::new(),
            spills: false,
        };
        let mut freed = vec![0; steps + 1];
        let mut stores = program.stores.iter().peekable();
        let mut in_use = 0_u128;
        for step in 0..=steps {
            in_use -= freed[step];
            while let Some(store) = stores.next_if(|store| store.from <= step || step == steps) {
                let bytes = if step < store.until {
                    store.bytes.into()
                } else {
                    0
                };
                let spills = is_capped && in_use + bytes > npu.sram_limit.into();
                let area = match store.residence {
                    Residence::Constant => Area::Constants,
                    Residence::Internal if !spills => Area::Cache,
                    _ => Area::Arena,
                };
                maps.spills |= spills && store.residence == Residence::Internal;
                maps.areas.push(area);
                if npu.is_sram(area) {
                    in_use += bytes;
                    freed[store.until] += bytes;
                }
            }
            maps.sram_bytes.push(in_use.try_into().unwrap_or(u64::MAX));
        }
        maps.sram_bytes.pop();
        maps
    }

    fn job(&self, work: &Work) -> Job {
        Job {
            operation: work.operation,
            input: self.operand(work.input),
            second_input: work.second_input.map(|access| self.operand(access)),
            output: self.operand(work.output),
            weights: work.weights,
            chained: work.chained,
        }
    }

    fn operand(&self, access: Access) -> Operand {
        let store = self.program.store_of[access.map];
        Operand {
            shape: access.shape,
            element_bytes: access.element_bytes,
            placement: Placement {
                area: self.areas[store],
                bricks: self.program.stores[store].bricks,
            },
        }
    }
}
