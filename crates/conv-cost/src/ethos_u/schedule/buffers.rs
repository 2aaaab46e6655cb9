//! How the SRAM that the maps leave is shared out among the steps' weights.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use super::cascade::Cascade;
use super::{Plan, Planner, slots};
use crate::ethos_u::buffering::{Decision, Link, Site, Wake};
use crate::ethos_u::forecast::Pass;

impl Planner<'_> {
    /// Gives each step's weights the room that is left under `limit`, first come, first served.
    pub(super) fn buffer(&mut self, cascades: Vec<Cascade>, limit: u64) -> Plan {
        let steps = self.program.steps.len();
        let mut rows = vec![u64::MAX; steps];
        for cascade in &cascades {
            rows[cascade.steps.clone()].copy_from_slice(&cascade.rows);
        }
        let passes: Vec<_> = (0..steps)
            .map(|index| self.pass(index, rows[index]))
            .collect();
        Plan {
            decisions: self.decisions(&cascades, &passes, limit),
            cascades,
            passes,
            limit,
        }
    }

    /// Whether a shared arena cannot hold all the buffers that are wanted, or a dedicated cache
    /// leaves a step with none.
    pub(super) fn rations_buffers(&self, plan: &Plan) -> bool {
        let loses_one = || {
            let wanted = self.decisions(&plan.cascades, &plan.passes, u64::MAX);
            let mut pairs = wanted.iter().zip(&plan.decisions);
            pairs.any(|(wanted, got)| wanted.supply.buffer.is_some() && got.supply.buffer.is_none())
        };
        plan.limit < u64::MAX && (!self.npu.is_dedicated() || loses_one())
    }

    fn decisions(
        &self,
        cascades: &[Cascade],
        passes: &[Option<Pass>],
        limit: u64,
    ) -> Vec<Decision> {
        let maps = self.maps_in_sram(cascades, &self.homes);
        let mut decisions: Vec<Decision> = Vec::with_capacity(passes.len());
        for (slot, reserved) in slots(cascades, passes.len()) {
            let before = decisions.last().map(|decision| decision.wake);
            let room = limit.saturating_sub(maps[slot.start]);
            decisions.extend(self.decide(slot, passes, 0, reserved, room, before));
        }
        decisions
    }

    /// Decides for the steps of one slot, which share `room`. `passes` starts at step `offset`.
    pub(super) fn decide<'b>(
        &'b self,
        slot: Range<usize>,
        passes: &'b [Option<Pass>],
        offset: usize,
        reserved: &'b [u64],
        room: u64,
        mut before: Option<Wake>,
    ) -> impl Iterator<Item = Decision> + 'b {
        let pass = move |index: usize| passes.get(index.checked_sub(offset)?)?.as_ref();
        // A reserve is not given back when its step has decided.
        let mut taken = reserved.iter().copied().fold(0, u64::saturating_add);
        slot.clone().map(move |index| {
            let link = match index - slot.start {
                0 if slot.len() == 1 => Link::Alone,
                0 => Link::First,
                _ => Link::Later,
            };
            let own = reserved.get(index - slot.start).unwrap_or(&0);
            let site = pass(index)
                .zip(self.program.steps[index].work.as_ref())
                .map(|(own_pass, work)| Site {
                    npu: self.npu,
                    pass: own_pass,
                    link,
                    room: room.saturating_sub(taken - own),
                    before,
                    has_rivals: self.npu.is_dedicated()
                        && link != Link::Later
                        && self.program.store(work.input).is_computed,
                    reader: self.program.store(work.output).first_reader.and_then(pass),
                });
            let decision = site.map(|site| site.decide()).unwrap_or_default();
            taken = taken.saturating_add(decision.supply.buffer.map_or(0, |it| it.bytes()));
            before = Some(decision.wake);
            decision
        })
    }
}
