//! One setup, and what the model takes under it.

use npu_config::{Accelerator, Budget, Excess, Family, Layout, Resource, Setup, Usage};

use crate::Doubt;

/// A setup that was tried.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Candidate {
    /// The setup, with the arena size and the strategy that were chosen.
    pub setup: Setup,
    /// The cost model's figures.
    pub estimated: Usage,
    /// The low and the high end of where Vela's figures are likely to lie.
    pub range: [Usage; 2],
    /// Vela's figures, if it has [confirmed](crate::Fit::confirm) this candidate.
    pub measured: Option<Usage>,
    /// The limits that Vela's figures exceed, or without them the high end of the range.
    pub excesses: Vec<Excess>,
    /// Why those figures are less sure than usual.
    pub doubts: Vec<Doubt>,
    /// The first layer during which the most SRAM is in use, by the cost model.
    pub peak_layer: Layer,
    /// Its index among the platforms of the search.
    pub(crate) platform: usize,
}

/// An operator of the model.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Layer {
    /// Its position among the model's operators, from 0.
    pub index: usize,
    /// The kind of operator, such as `CONV_2D`.
    pub op: String,
    /// The name of its first output, cut at 1,024 bytes.
    pub name: String,
}

impl Candidate {
    /// The best known figures: Vela's, or else the estimates.
    pub fn usage(&self) -> &Usage {
        self.measured.as_ref().unwrap_or(&self.estimated)
    }

    /// Whether it has no [excess](Self::excesses), and Vela has not ruled it out.
    pub fn fits(&self) -> bool {
        self.excesses.is_empty() && !self.is_ruled_out()
    }

    /// Whether only Vela can tell if it fits: each budget that it may exceed lies within the range.
    pub fn is_too_close_to_call(&self) -> bool {
        let is_open = |it: &Excess| self.doubts.contains(&Doubt::NearLimit(it.resource));
        !self.is_ruled_out() && !self.excesses.is_empty() && self.excesses.iter().all(is_open)
    }

    /// The latency that setups are ranked by.
    pub(crate) fn latency_s(&self) -> f64 {
        self.usage().slower_latency_s()
    }

    /// What comes before speed: the NPU's size, but only under a latency budget.
    pub(crate) fn size_class(&self, budget: &Budget) -> Option<(u32, Family)> {
        let accelerator = self.setup.accelerator();
        (budget.latency_s).map(|_| (accelerator.macs(), accelerator.family()))
    }

    /// Its place among setups that fit, if its latency were `factor` times what it is.
    pub(crate) fn rank(&self, budget: &Budget, factor: f64) -> (Option<(u32, Family)>, u64) {
        (
            self.size_class(budget),
            (self.latency_s() * factor).to_bits(),
        )
    }

    /// What two candidates have in common if the cost model errs alike on both.
    pub(crate) fn kind(&self) -> (Accelerator, Layout) {
        (self.setup.accelerator(), self.setup.layout())
    }

    /// What Vela is allowed for the arena, or for a dedicated cache.
    pub(crate) fn arena_size(&self) -> u64 {
        (self.setup.memory_mode().arena_cache_size).unwrap_or(u64::MAX)
    }

    pub(crate) fn overruns_arena(&self) -> bool {
        self.usage().arena_cache_bytes > self.arena_size()
    }

    pub(crate) fn is_ruled_out(&self) -> bool {
        self.doubts.contains(&Doubt::RuledOut)
    }

    /// Whether it is over a limit on SRAM.
    pub(crate) fn lacks_sram(&self) -> bool {
        self.excesses.iter().any(|it| it.resource.is_sram())
    }

    /// Holds Vela's figures to `budget`, or else the range.
    pub(crate) fn judge(&mut self, budget: &Budget) {
        let [least, most] = self.measured.map_or(self.range, |it| [it; 2]);
        self.excesses = budget.excesses(&most, &self.setup);
        let certain = budget.excesses(&least, &self.setup);
        let is_certain = |resource| certain.iter().any(|it| it.resource == resource);
        // An arena size that was taken from the SRAM budget would only say the same again.
        if self.excesses.iter().any(|it| it.resource == Resource::Sram)
            && (is_certain(Resource::Sram) || !is_certain(Resource::ArenaCache))
        {
            (self.excesses).retain(|it| it.resource != Resource::ArenaCache);
        }
        self.doubts.retain(|it| !matches!(it, Doubt::NearLimit(_)));
        let open = self.excesses.iter().filter(|it| !is_certain(it.resource));
        self.doubts
            .extend(open.map(|it| Doubt::NearLimit(it.resource)));
    }
}
