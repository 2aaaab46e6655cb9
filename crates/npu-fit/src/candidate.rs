//! One setup, and what the model takes under it.

use npu_config::{Budget, Excess, Resource, Setup, Usage};

use crate::Doubt;

/// A setup that was tried.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Candidate {
    /// The setup, with the arena size and the strategy that were chosen.
    pub setup: Setup,
    /// The cost model's figures.
    pub estimated: Usage,
    /// Vela's figures, if it has [confirmed](crate::Fit::confirm) this candidate.
    pub measured: Option<Usage>,
    /// The limits that the [best known figures](Self::usage) exceed.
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

    /// Whether those meet every budget and the arena size, and Vela has not ruled it out.
    pub fn fits(&self) -> bool {
        self.excesses.is_empty() && !self.is_ruled_out()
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

    /// Holds the best known figures to `budget`.
    pub(crate) fn judge(&mut self, budget: &Budget) {
        self.excesses = budget.excesses(self.usage(), &self.setup);
        // An arena size that stands for the SRAM budget would only say the same again.
        if self.excesses.iter().any(|it| it.resource == Resource::Sram) {
            let size = self.setup.memory_mode().arena_cache_size;
            if constants_in_sram(self.usage()) > 0 || size >= budget.sram_bytes {
                (self.excesses).retain(|it| it.resource != Resource::ArenaCache);
            }
        }
    }
}

pub(crate) fn constants_in_sram(usage: &Usage) -> u64 {
    usage.sram_bytes.saturating_sub(usage.arena_cache_bytes)
}
