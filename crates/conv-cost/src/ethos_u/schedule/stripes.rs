//! How tall a cascade's stripes are. Taller ones reread less, and take more SRAM.

use alloc::vec;
use alloc::vec::Vec;

use super::Planner;
use super::cascade::{Cascade, Stretch};
use crate::ethos_u::buffering::Wake;

/// Above this many rows, heights are tried in steps of this share, to bound the search.
const FINEST_SHARE: u64 = 256;

impl Planner<'_> {
    /// Spends what each cascade leaves of `limit`: first on its weights, then on taller stripes.
    pub(super) fn widen(&mut self, cascades: Vec<Cascade>, limit: u64) -> Vec<Cascade> {
        if cascades.is_empty() {
            return cascades;
        }
        let maps = self.maps_in_sram(&cascades, &self.homes);
        let widen = |cascade: Cascade| {
            let reserved = self.reserves(&cascade, &maps, limit);
            let others = maps[cascade.steps.start].saturating_sub(cascade.own_bytes);
            self.tallest(&cascade, &reserved, others, limit)
                .unwrap_or_else(|| vec![cascade])
        };
        cascades.into_iter().flat_map(widen).collect()
    }

    /// The weight buffers that the steps of `cascade` would take as it is.
    fn reserves(&mut self, cascade: &Cascade, maps: &[u64], limit: u64) -> Vec<u64> {
        let (steps, start) = (cascade.steps.clone(), cascade.steps.start);
        let before = start
            .checked_sub(1)
            .map(|index| match self.pass(index, u64::MAX) {
                Some(pass) => Wake {
                    cycles: pass.unbuffered_slack(self.npu),
                    room: limit.saturating_sub(maps[index]),
                    is_on_npu: true,
                },
                None => Wake::default(),
            });
        let stripes = steps.clone().zip(&cascade.rows);
        let passes: Vec<_> = stripes
            .map(|(index, &rows)| self.pass(index, rows))
            .collect();
        let room = limit.saturating_sub(maps[start]);
        let decisions = self.decide(steps, &passes, start, &[], room, before);
        decisions
            .map(|it| it.supply.buffer.map_or(0, |buffer| buffer.bytes()))
            .collect()
    }

    /// The steps of `cascade`, joined anew for ever taller stripes until that no longer fits or
    /// falls into more pieces. `None` if even the next height does not fit.
    fn tallest(
        &self,
        cascade: &Cascade,
        reserved: &[u64],
        others: u64,
        limit: u64,
    ) -> Option<Vec<Cascade>> {
        let steps = cascade.steps.clone();
        let input = self.work(steps.start).primary();
        let kept_input = match self.program.store(input).readers > 1 && !self.npu.is_dedicated() {
            true => self.sram_bytes(input),
            false => 0,
        };
        let others = |start: usize, _| {
            others.saturating_add(if start > steps.start { kept_input } else { 0 })
        };
        let alone = |index: usize| {
            let work = self.work(index);
            (self.sram_bytes(work.primary()) + self.sram_bytes(work.output))
                .saturating_add(others(index, index))
        };
        // Vela checks a step that drops out as if all its maps were in SRAM.
        let fits_alone = |index: usize| {
            let maps = self
                .work(index)
                .maps()
                .map(|map| self.program.store(map).bytes);
            maps.fold(others(index, index), u64::saturating_add) <= limit
        };

        let last = &self.work(steps.end - 1).operation;
        let grow =
            |&rows: &u64| Some((rows + 1 + rows / FINEST_SHARE).next_multiple_of(last.upscaling()));
        let heights = core::iter::successors(cascade.rows.last().and_then(grow), grow);
        let (mut best, mut most_pieces) = (None, None);
        for height in heights.take_while(|&rows| rows <= last.output.height.div_ceil(2)) {
            let stretch = Stretch {
                steps: steps.clone(),
                rows: &self.rows_ending_in(cascade, height),
                reserved,
                alone: &alone,
                others: &others,
            };
            let pieces = self.join(&stretch, limit);
            let mut dropped = steps
                .clone()
                .filter(|index| !pieces.iter().any(|it| it.steps.contains(index)));
            let fits = pieces.iter().all(|piece| piece.bytes() <= limit) && dropped.all(fits_alone);
            if !fits || pieces.len() > *most_pieces.get_or_insert(pieces.len()) {
                break;
            }
            if best.insert(pieces).is_empty() {
                break;
            }
        }
        best
    }

    /// Each step makes the rows that the next one advances by.
    fn rows_ending_in(&self, cascade: &Cascade, mut height: u64) -> Vec<u64> {
        let mut rows = vec![0; cascade.steps.len()];
        for (rows, index) in rows.iter_mut().zip(cascade.steps.clone()).rev() {
            let operation = &self.work(index).operation;
            *rows = height
                .min(operation.output.height)
                .next_multiple_of(operation.upscaling());
            height = *rows / operation.upscaling() * operation.window.stride[0];
        }
        rows
    }
}
