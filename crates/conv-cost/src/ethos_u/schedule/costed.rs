//! What a schedule takes, step by step.

use alloc::vec::Vec;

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
    /// The SRAM without a buffer for its weights and with one, if that was a close call.
    pub sram_bounds: [u64; 2],
    /// Whether it is in a cascade, or takes other cycles than it would with unlimited SRAM.
    pub is_squeezed: bool,
}

impl Costed {
    /// `roomy` is the schedule with unlimited SRAM.
    pub(super) fn new(npu: &EthosU, program: &Program, priced: &Priced, roomy: &Priced) -> Self {
        let Priced { schedule, supplied } = priced;
        let homes = schedule.homes(npu, program);
        let sram = schedule.sram_bytes(program, &homes, supplied);
        let dram = npu
            .is_dedicated()
            .then(|| schedule.map_bytes(program, &homes, Home::Dram));
        let outcomes = sram.iter().enumerate().map(|(index, &sram_bytes)| {
            let (choice, supplied, roomy) = (
                &schedule.steps[index],
                &supplied[index],
                &roomy.supplied[index],
            );
            let without = sram_bytes - supplied.buffer_bytes.min(sram_bytes);
            let with = without
                .saturating_add(roomy.doubtful_bytes)
                .min(npu.sram_limit);
            Outcome {
                layer: choice.node,
                cost: supplied.cost,
                sram_bytes,
                constant_bytes: supplied.constant_bytes,
                sram_bounds: match roomy.doubtful_bytes {
                    0 => [sram_bytes; 2],
                    _ => [without, with.max(sram_bytes)],
                },
                is_squeezed: choice.stripe.is_some() || supplied.cost.total != roomy.cost.total,
            }
        });
        Self {
            outcomes: outcomes.collect(),
            dram_bytes: dram.into_iter().flatten().max().unwrap_or(0),
            is_tight: *schedule != roomy.schedule
                || sram.iter().any(|&bytes| bytes > npu.sram_limit),
        }
    }
}
