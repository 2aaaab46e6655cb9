//! Which arena sizes and strategies to try on one platform.
//!
//! More SRAM is not always faster under Vela, so sizes are sampled and never bisected.
//!
//! More SRAM is not always faster under Vela, so sizes are sampled: six below the budget on each
//! accelerator's best setups, and sixteen over the whole range on the winner's chip.
//!
//! The time grows in step with the layers, whereas Vela's goes mostly to starting and to the weights. On a
//! model with hundreds of thin layers, a search can therefore take more than a fifth of a Vela run.

use npu_config::{Layout, Optimise, Setup, Usage};

use crate::estimator::Estimator;
use crate::space::Platform;
use crate::{Candidate, Error};

const KIB: u64 = 1024;
/// Shares of the SRAM that the first schedule takes.
const SHARES_BELOW: [f64; 6] = [0.97, 0.92, 0.85, 0.75, 0.62, 0.5];
/// What a dedicated cache gets beyond its estimate, if no budget gives it a size.
const SPARE_CACHE: f64 = 0.08;
const CURVE_STEPS: i32 = 16;
/// A dedicated cache may be of any size, so its curve starts at this share of what it can use.
const LEAST_CACHE_SHARE: u64 = 32;

/// Tries schedules on one platform.
pub(crate) struct Sweep<'a> {
    pub(crate) estimator: &'a mut Estimator,
    pub(crate) platform: &'a Platform,
    pub(crate) index: usize,
}

impl Sweep<'_> {
    /// The schedule with all the SRAM that is allowed. If that may take more, also one that leaves
    /// room for the error of its estimate, and the smallest.
    pub(crate) fn first(&mut self) -> Result<Vec<Candidate>, Error> {
        let Platform { setup, .. } = self.platform;
        let sram = self.estimator.budget.sram_bytes;
        // Vela's size leaves out the runtime's part of the arena, and a model that runs from SRAM.
        let runtime = match setup.layout() {
            Layout::Dedicated => 0,
            _ => self
                .estimator
                .runtime
                .arena_bytes(setup.accelerator().family())[2],
        };
        let mut room = sram.map(|it| it.saturating_sub(runtime));
        let mut tried = vec![self.within(room)?];
        if let Some(rest) = room.filter(|_| setup.layout() == Layout::SramOnly) {
            let beside = |usage: &Usage| rest.saturating_sub(usage.flash_bytes);
            let (boldest, surest) = (beside(&tried[0].estimated), beside(&tried[0].range[1]));
            room = Some(surest);
            tried = vec![self.within(room)?];
            if tried[0].estimated.arena_cache_bytes > surest {
                tried.push(self.within(Some(boldest))?);
            }
        }
        if let (Some(room), Some(sram), true) = (room, sram, tried[0].lacks_sram()) {
            let (first, most) = (&tried[0].estimated, &tried[0].range[1]);
            let share = room as f64 / (room + most.sram_bytes.saturating_sub(sram)).max(1) as f64;
            let size = (first.arena_cache_bytes as f64 * share * SHARES_BELOW[0]) as u64;
            let size = (first.arena_cache_bytes <= room).then_some(size / KIB * KIB);
            tried.extend(self.at_each(size.into_iter()));
        }
        if tried[0].lacks_sram() {
            tried.extend(self.smallest());
        }
        Ok(tried)
    }

    /// Schedules in somewhat less SRAM than `first` takes, and the smallest.
    pub(crate) fn below(&mut self, first: &Candidate) -> Vec<Candidate> {
        let top = first.estimated.arena_cache_bytes as f64;
        let smallest = self.smallest();
        let floor = (smallest.as_ref()).map_or(0, |it| it.estimated.arena_cache_bytes);
        let sizes = SHARES_BELOW.map(|share| (top * share) as u64 / KIB * KIB);
        let mut tried = self.at_each(sizes.into_iter().filter(|&size| size > floor));
        tried.extend(smallest);
        tried
    }

    /// Schedules from the least SRAM to the most that is of use, whatever the budget.
    pub(crate) fn curve(&mut self) -> Vec<Candidate> {
        let (Ok(largest), smallest) = (self.within(None), self.smallest()) else {
            return Vec::new();
        };
        let top = largest.estimated.arena_cache_bytes.max(KIB);
        let bottom = (smallest.as_ref()).map_or(0, |it| it.estimated.arena_cache_bytes);
        let bottom = bottom.max(top / LEAST_CACHE_SHARE) as f64;
        let ratio = (top as f64 / bottom).powf(1.0 / f64::from(CURVE_STEPS));
        let sizes = (0..CURVE_STEPS).map(|step| (bottom * ratio.powi(step)) as u64);
        let sizes = sizes.map(|size| size.next_multiple_of(KIB));
        let mut tried = self.at_each(sizes.filter(|&size| size < top));
        tried.push(largest);
        // A setup must not win with a size that lets Vela, or the firmware, go over the budget.
        let sram = self.estimator.budget.sram_bytes.unwrap_or(u64::MAX);
        tried.retain(|it| it.lacks_sram() || it.arena_size() <= sram);
        tried.extend(smallest);
        tried
    }

    /// The fastest schedule in `sram` bytes, as far as the platform leaves the choice.
    fn within(&mut self, sram: Option<u64>) -> Result<Candidate, Error> {
        let setup = self.platform.setup.clone();
        let size = sram.into_iter().chain(self.platform.size_limit).min();
        match size {
            _ if !self.platform.size_is_open() => self.estimate(setup),
            Some(size) => self.estimate(setup.with_arena_cache_size(size)),
            None if setup.layout() != Layout::Dedicated => self.estimate(setup),
            // The firmware needs a size for its cache: what it can use, and room for an error.
            None => {
                let unlimited = self.estimate(setup.with_arena_cache_size(u64::MAX))?;
                let used = unlimited.estimated.arena_cache_bytes as f64;
                let size = (used * (1.0 + SPARE_CACHE)) as u64 / KIB + 1;
                let size = size.saturating_mul(KIB);
                self.estimate(unlimited.setup.with_arena_cache_size(size))
            }
        }
    }

    /// `--optimise Size`, unless the strategy is fixed or a dedicated cache can simply be smaller.
    fn smallest(&mut self) -> Option<Candidate> {
        let Platform { setup, .. } = self.platform;
        if self.platform.fixed_optimise.is_some() || setup.layout() == Layout::Dedicated {
            return None;
        }
        self.estimate(setup.clone().with_optimise(Optimise::Size))
            .ok()
    }

    /// The schedules that keep to their sizes.
    fn at_each(&mut self, sizes: impl Iterator<Item = u64>) -> Vec<Candidate> {
        let mut sizes = Vec::from_iter(sizes.filter(|_| self.platform.size_is_open()));
        sizes.dedup();
        let tried = sizes.into_iter().filter_map(|size| {
            let candidate = self.within(Some(size)).ok()?;
            (candidate.estimated.arena_cache_bytes <= size).then_some(candidate)
        });
        tried.collect()
    }

    fn estimate(&mut self, setup: Setup) -> Result<Candidate, Error> {
        self.estimator.estimate(self.index, setup)
    }
}
