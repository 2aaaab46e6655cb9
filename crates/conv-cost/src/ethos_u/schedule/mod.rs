//! For now nothing is scheduled: each step runs whole, with its maps in the arena.

use alloc::vec;
use alloc::vec::Vec;

use npu_config::Area;

use super::cache::BlockCache;
use super::job::{Job, Run};
use super::memory::{Operand, Placement};
use super::npu::{Cost, EthosU};
use super::program::{Access, Program, Residence};
use super::supply::Supply;

pub(super) struct Costed {
    pub outcomes: Vec<Outcome>,
    pub dram_bytes: u64,
    pub is_tight: bool,
}

/// What one step takes.
pub(super) struct Outcome {
    pub layer: usize,
    pub cost: Cost,
    pub sram_bytes: u64,
    pub constant_bytes: u64,
}

pub(super) fn schedule(npu: &EthosU, program: &Program, cache: &mut BlockCache) -> Costed {
    let mut changes = vec![0_i64; program.steps.len() + 1];
    for store in program
        .stores
        .iter()
        .filter(|store| store.from < store.until)
    {
        if store.residence != Residence::Constant {
            let from = store.from + usize::from(store.replaces.is_some());
            changes[from] += store.bytes.cast_signed();
            changes[store.until] -= store.bytes.cast_signed();
        }
    }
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
    let (mut outcomes, mut alive, mut peak) = (Vec::new(), 0, 0);
    for (step, change) in program.steps.iter().zip(changes) {
        alive += change;
        peak = peak.max(alive.cast_unsigned());
        let (mut cost, mut constant_bytes) = (Cost::default(), 0);
        if let Some(work) = step.work {
            let job = Job {
                operation: work.operation,
                input: operand(work.input),
                second_input: work.second_input.map(operand),
                output: operand(work.output),
                weights: work.weights,
                chained: work.chained,
            };
            let blocking = cache.blocking(&npu.hardware, &job.operation);
            let encoded = job
                .weights
                .map(|it| it.encode(npu, &job.operation, &blocking));
            let supply = Supply::new(encoded.unwrap_or_default());
            let times = work.repeats.saturating_mul(work.groups);
            cost.add(&Run::new(npu, &job, &blocking).cost(&supply), times);
            constant_bytes = job.constant_bytes(&supply).saturating_mul(work.groups);
        }
        let sram_bytes = if npu.is_dedicated() {
            0
        } else {
            alive.cast_unsigned()
        };
        outcomes.push(Outcome {
            layer: step.layer,
            cost,
            sram_bytes,
            constant_bytes,
        });
    }
    let dram_bytes = if npu.is_dedicated() { peak } else { 0 };
    Costed {
        outcomes,
        dram_bytes,
        is_tight: !npu.is_dedicated() && peak > npu.sram_limit,
    }
}
