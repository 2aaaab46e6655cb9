//! Replacing the leading estimates with Vela's figures.

use itertools::Itertools;
use npu_config::{Accelerator, Budget, Layout, Optimise, Resource, Setup, Usage};

use crate::fit::NOISE;
use crate::{Candidate, Doubt, Fit};

/// How many setups are measured at once.
const ROUND: usize = 4;
/// How many rounds follow the first that finds a winner.
const EXTRA_ROUNDS: usize = 2;
/// How many setups are measured although their estimates are just over budget.
const MOST_OVER_BUDGET: usize = 8;

impl Fit {
    /// Has `measure` compile the leading candidates, a few at a time, until the winner is one that
    /// really fits or none is left that could. Afterwards a [`winner`](Self::winner) is measured.
    ///
    /// `measure` gives the usage of each setup in turn, or `None` where Vela fails. Such a
    /// candidate is [ruled out](Doubt::RuledOut), and so is an estimate that is no better than one
    /// that proved too low.
    ///
    /// # Errors
    /// Those of `measure`, which leave the search as it was before that round.
    pub fn confirm<E>(
        &mut self,
        mut measure: impl FnMut(&[&Setup]) -> Result<Vec<Option<Usage>>, E>,
    ) -> Result<(), E> {
        let mut rounds_left = EXTRA_ROUNDS;
        let mut round = self.next_round();
        if round.is_empty() && self.best().is_pending() {
            // Nothing is close to fitting, but by how much is worth knowing.
            round.push(0);
        }
        while !round.is_empty() {
            let setups = round.iter().map(|&it| &self.tried[it].setup).collect_vec();
            let measured = measure(&setups)?;
            self.record(&round, &measured);
            if self.confirmed_winner().is_some() {
                let Some(fewer) = rounds_left.checked_sub(1) else {
                    break;
                };
                rounds_left = fewer;
            }
            round = self.next_round();
        }
        if self.confirmed_winner().is_some() {
            self.trace_curve();
        }
        Ok(())
    }

    fn confirmed_winner(&self) -> Option<&Candidate> {
        self.winner().filter(|it| it.measured.is_some())
    }

    /// The indices of the best unmeasured candidates that may fit, and may beat the confirmed winner.
    fn next_round(&self) -> Vec<usize> {
        let budget = self.budget();
        let rank = |it: &Candidate, factor: f64| it.rank(budget, factor);
        let to_beat = self.confirmed_winner().map(|it| rank(it, 1.0 - NOISE));
        let measured = self.tried.iter().filter(|it| it.measured.is_some());
        let settled = measured.clone().filter(|it| it.fits());
        let settled = settled.map(schedule).collect_vec();
        let promising = self.tried.iter().enumerate().filter(|(_, it)| {
            it.is_pending()
                && !settled.contains(&schedule(it))
                && self.may_fit(it)
                && to_beat.is_none_or(|winner| rank(it, 1.0) < winner)
        });
        let distinct = promising
            .sorted_by_key(|(_, it)| rank(it, 1.0))
            .unique_by(|(_, it)| schedule(it));

        // Where a miss is likely, one of a kind is enough, because it may rule out the others.
        let all_missed = settled.is_empty() && measured.clone().next().is_some();
        let mut over_budget = measured.filter(|it| it.is_estimated_over(budget)).count();
        let mut round = Vec::<usize>::new();
        for (index, candidate) in distinct {
            let is_estimated_over = candidate.is_estimated_over(budget);
            let has_alike = (round.iter()).any(|&it| self.tried[it].kind() == candidate.kind());
            let waits = has_alike && (is_estimated_over || all_missed);
            if round.len() < ROUND
                && !waits
                && !(is_estimated_over && over_budget >= MOST_OVER_BUDGET)
            {
                over_budget += usize::from(is_estimated_over);
                round.push(index);
            }
        }
        round
    }

    /// Whether `candidate` fits if its estimate is as much too high as estimates get.
    fn may_fit(&self, candidate: &Candidate) -> bool {
        let (budget, setup) = (self.budget(), &candidate.setup);
        // The trade-off has sizes beyond the budget, and Vela would make use of them.
        let allows_more_than_budget = self.platforms[candidate.platform].size_is_open()
            && setup.optimise() == Optimise::Performance
            && (budget.sram_bytes).is_some_and(|sram| candidate.arena_size() > sram);
        !allows_more_than_budget && budget.excesses(&candidate.range[0], setup).is_empty()
    }

    fn record(&mut self, round: &[usize], measured: &[Option<Usage>]) {
        let budget = *self.budget();
        for (position, &index) in round.iter().enumerate() {
            let candidate = &mut self.tried[index];
            candidate.measured = measured.get(position).copied().flatten();
            candidate.doubts.retain(|it| matches!(it, Doubt::OnCpu(_)));
            match candidate.measured {
                Some(usage) => {
                    candidate.doubts = Vec::from_iter(Doubt::on_cpu(usage.cpu_operator_count));
                    candidate.judge(&budget);
                }
                None => candidate.doubts.push(Doubt::RuledOut),
            }
        }
        let is_ruled_out = |it: &Candidate| {
            it.is_pending() && round.iter().any(|&index| self.tried[index].rules_out(it))
        };
        for index in self.tried.iter().positions(is_ruled_out).collect_vec() {
            self.tried[index].doubts.push(Doubt::RuledOut);
        }
        self.sort();
    }
}

/// What two candidates have in common if Vela is expected to make the same of both.
fn schedule(candidate: &Candidate) -> ((Accelerator, Layout), u64) {
    (
        candidate.kind(),
        candidate.estimated.slower_latency_s().to_bits(),
    )
}

impl Candidate {
    /// Whether Vela has yet to settle it.
    fn is_pending(&self) -> bool {
        self.measured.is_none() && !self.is_ruled_out()
    }

    fn is_estimated_over(&self, budget: &Budget) -> bool {
        !budget.excesses(&self.estimated, &self.setup).is_empty()
    }

    /// Whether `other` would miss a budget that this one has missed: it is alike, and was expected
    /// to take no less.
    fn rules_out(&self, other: &Self) -> bool {
        // Vela may overrun a target that it would meet if told to take the least.
        let tries_harder = self.usage().arena_cache_bytes > self.estimated.arena_cache_bytes
            && self.setup.optimise() == Optimise::Performance
            && other.setup.optimise() == Optimise::Size;
        let expected = |it: &Self, resource| match resource {
            Resource::Sram if tries_harder => None,
            Resource::Sram => Some(it.estimated.sram_bytes as f64),
            Resource::Flash => Some(it.estimated.flash_bytes as f64),
            Resource::Dram => Some(it.estimated.dram_bytes as f64),
            Resource::Latency => Some(it.estimated.slower_latency_s()),
            // Each candidate has an arena size of its own.
            _ => None,
        };
        // The file and the runtime's records are much the same under any schedule.
        let beside = |it: &Usage| it.sram_bytes.saturating_sub(it.arena_cache_bytes);
        let least_sram = other.range[0]
            .arena_cache_bytes
            .saturating_add(beside(self.usage()));
        let is_crowded = beside(self.usage()) > beside(&self.range[1]);
        let family = |it: &Self| it.setup.accelerator().family();
        self.measured.is_some()
            && self.excesses.iter().any(|missed| {
                let both = expected(self, missed.resource).zip(expected(other, missed.resource));
                match missed.resource {
                    Resource::CpuOperators | Resource::Obstacles => family(self) == family(other),
                    _ if self.kind() != other.kind() => false,
                    Resource::Sram if is_crowded && least_sram as f64 > missed.limit => true,
                    _ => both.is_some_and(|(own, others)| others >= own),
                }
            })
    }
}
