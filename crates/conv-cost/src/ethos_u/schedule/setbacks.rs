//! What a schedule would lose where Vela is known to choose otherwise at times.
//!
//! Where Vela was seen to choose otherwise, the step is costed that way too, and the loss goes on the top of the
//! range of cycles. A step is *crowded* if it wants more SRAM than there is, counting a buffer that is a close call.
//!
//! | Where | What Vela may do |
//! |---|---|
//! | A cascade that ends in stripes of under 12 rows | Keep its thinnest stripes |
//! | A step whose maps do not fit in a shared arena beside its weight buffer | Cascade it with a neighbour, in the thinnest stripes |
//! | A buffer in a cascade, one that had to shrink, or a copy of an input | Do without it |
//! | A crowded step in a dedicated cache | Move its maps to DRAM, and fetch nothing early for the next |
//! | Buffered weights, with a micro-block of over 16 channels | Cut them inside a micro-block, which then runs twice |
//!
//! The losses of one cascade add up, and so do those of neighbours that leave the cache. The rest add up as
//! the root of their squares. Any step may take all the SRAM that it wants, up to the limit. The top for DRAM has
//! the maps of crowded steps and of cascades in it, whole.

use super::Choice;
use super::cascade::CascadeLinks;
use super::evaluator::Evaluator;
use super::moves::Evaluated;
use super::space::counts_before;
use super::usage::Location;
use crate::ethos_u::dma::SLICE_UNIT;
use crate::ethos_u::program::Program;
use crate::prelude::*;

/// A cascade that has room to end in stripes of this many rows was not seen to stay thin.
const SAFE_ROWS: u64 = 12;

/// A schedule beside the one that unlimited SRAM would give.
pub(super) struct Setbacks<'a> {
    pub evaluated: &'a Evaluated,
    pub unlimited: &'a Evaluated,
    /// Where `evaluated` has each store.
    pub locations: &'a [Location],
    /// The SRAM of each step of `unlimited`.
    pub wanted: &'a [u64],
    pub limit: u64,
}

impl Setbacks<'_> {
    /// Whether the step at `index` may want more SRAM than there is.
    fn is_crowded(&self, index: usize) -> bool {
        let cost = &self.unlimited.costs[index];
        let more = cost.uncertain_bytes.saturating_sub(cost.buffer_bytes);
        self.wanted[index].saturating_add(more) > self.limit
    }

    /// The locations in a dedicated mode if every map that is alive in a crowded step lost its place
    /// in the cache, unless no step is crowded.
    pub(super) fn evicted(&self, program: &Program) -> Option<Vec<Location>> {
        let before = counts_before((0..self.wanted.len()).map(|index| self.is_crowded(index)));
        let stores = program.stores.iter().zip(self.locations);
        let moved = stores.map(|(store, &location)| match location {
            Location::Sram if before[store.until] > before[store.from] => Location::Dram,
            _ => location,
        });
        (before.last() > Some(&0)).then(|| moved.collect())
    }

    /// The peak of maps in DRAM once they are `evicted`, if Vela also does without the cascades.
    pub(super) fn dram_bytes(&self, program: &Program, evicted: &[Location]) -> u64 {
        let whole = Vec::from_iter(evicted.iter().map(|&location| match location {
            Location::Rolling => Location::Dram,
            _ => location,
        }));
        let cascaded = self.evaluated.schedule.dram_bytes(program, evicted);
        cascaded.max(self.unlimited.schedule.dram_bytes(program, &whole))
    }

    /// The cycles that they add. Neighbours are evicted together, and a cascade stays thin as a whole.
    /// Other setbacks seldom come together, so they add up as independent errors do.
    pub(super) fn cycles(
        &self,
        evaluator: &mut Evaluator<'_>,
        evicted: Option<&[Location]>,
    ) -> f64 {
        let (mut squares, mut together) = (self.thin_stripes(evaluator), 0.0);
        for index in 0..self.wanted.len() {
            let lost = self.lost_buffer(evaluator, index);
            let lost = lost.max(self.thin_slice(evaluator, index).unwrap_or(0.0));
            squares += lost * lost;
            match evicted.and_then(|it| self.eviction(evaluator, index, it)) {
                Some(cycles) => together += cycles,
                None => squares += libm::pow(core::mem::take(&mut together), 2.0),
            }
        }
        libm::sqrt(squares + together * together)
    }

    /// The step at `index` has its maps where they are `evicted` to, and if the one before is crowded,
    /// its weights are not fetched early.
    fn eviction(
        &self,
        evaluator: &mut Evaluator<'_>,
        index: usize,
        evicted: &[Location],
    ) -> Option<f64> {
        let (program, choice) = (evaluator.program, self.evaluated.schedule.steps[index]);
        let maps = program.work(index).into_iter().flat_map(|work| work.maps());
        let mut stores = maps.map(|access| program.store_of[access.map]);
        let is_late = index > 0 && self.is_crowded(index - 1) && choice.buffering.is_some();
        let is_moved = stores.any(|store| self.locations[store] != evicted[store]);
        (is_late || is_moved).then(|| self.extra(evaluator, index, choice, evicted, is_late))
    }

    /// The step at `index` goes without the copy of its input, or without a buffer that is in a
    /// cascade or has had to shrink.
    fn lost_buffer(&self, evaluator: &mut Evaluator<'_>, index: usize) -> f64 {
        let choice = self.evaluated.schedule.steps[index];
        let [has, wants] = [self.evaluated, self.unlimited].map(|it| it.costs[index].buffer_bytes);
        let is_at_risk = choice.buffering.is_some() && (choice.stripe.is_some() || has < wants);
        let bare = Choice {
            buffering: None,
            copies_input: false,
            ..choice
        };
        match is_at_risk || choice.copies_input {
            true => self.extra(evaluator, index, bare, self.locations, false),
            false => 0.0,
        }
    }

    /// The step at `index` has its weights cut inside a micro-block, which then runs twice.
    fn thin_slice(&self, evaluator: &Evaluator<'_>, index: usize) -> Option<f64> {
        let cost = &self.evaluated.costs[index];
        let is_whole = self.evaluated.schedule.steps[index].stripe.is_none();
        cost.buffering.filter(|_| is_whole)?;
        let micro = evaluator.micro_depth(index)?;
        let depth = evaluator.program.work(index)?.operation.output.depth;
        (micro.min(depth) > SLICE_UNIT).then(|| cost.cost.total / depth.div_ceil(micro) as f64)
    }

    /// Each cascade keeps its thinnest stripes. In a shared arena, a step whose maps do not fit beside
    /// its weight buffer is in one too. Gives the sum of the squares of what each cascade loses.
    fn thin_stripes(&self, evaluator: &mut Evaluator<'_>) -> f64 {
        let (program, steps) = (evaluator.program, &self.evaluated.schedule.steps);
        let is_squeezed = |index: usize| {
            let next = self.unlimited.costs.get(index + 1);
            let own = self.wanted[index].saturating_sub(next.map_or(0, |it| it.prefetch_bytes));
            // Vela's buffer may be a quarter larger.
            let most = own.saturating_add(self.unlimited.costs[index].buffer_bytes / 4);
            most > self.limit && !evaluator.is_dedicated && !evaluator.npu.wants_least_sram()
        };
        let is_doubtful = |index: usize| steps[index].stripe.is_some() || is_squeezed(index);
        if !(0..steps.len()).any(is_doubtful) {
            return 0.0;
        }
        let links = CascadeLinks::new(program, evaluator.is_dedicated);
        let mut is_thin = Vec::from_iter(steps.iter().map(|it| it.stripe.is_some()));
        for index in (0..steps.len()).filter(|&index| is_squeezed(index)) {
            let mut pairs = index.saturating_sub(1)..=index;
            if let Some(first) = pairs.find(|&first| links.stride(first).is_some()) {
                is_thin[first..first + 2].fill(true);
            }
        }
        let (mut squares, mut cascade) = (0.0, 0.0);
        for index in (0..steps.len()).filter(|&index| is_thin[index]) {
            let stride = links.stride(index).filter(|_| is_thin[index + 1]);
            let thin = Choice {
                stripe: Some(stride.unwrap_or(1)),
                buffering: steps[index].stripe.and(steps[index].buffering),
                ..steps[index]
            };
            if thin != steps[index] {
                cascade += self.extra(evaluator, index, thin, self.locations, false);
            }
            if stride.is_none() {
                if steps[index].stripe < Some(SAFE_ROWS) {
                    squares += cascade * cascade;
                }
                cascade = 0.0;
            }
        }
        squares
    }

    /// The cycles that the step at `index` takes on top as `choice` and `locations` have it. If it
    /// `is_late`, the DMA has no head start.
    fn extra(
        &self,
        evaluator: &mut Evaluator<'_>,
        index: usize,
        choice: Choice,
        locations: &[Location],
        is_late: bool,
    ) -> f64 {
        let costs = &self.evaluated.costs;
        let before = index.checked_sub(1).filter(|_| !is_late);
        let idle_cycles = before.map_or(0, |before| costs[before].idle_cycles);
        let in_sram = |store: usize| locations[store].is_on_chip();
        let other = evaluator.pinned(index, &choice, in_sram, idle_cycles);
        (other.cost.total - costs[index].cost.total).max(0.0)
    }
}
