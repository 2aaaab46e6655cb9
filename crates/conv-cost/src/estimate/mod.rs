//! What one layer costs.

#[cfg(feature = "serde")]
mod json;
mod text;

#[cfg(feature = "ethos-u")]
pub(crate) use text::unvalidated_warning;

use crate::prelude::*;
use crate::{Bytes, Cycles};

/// What a layer costs, and where the cycles go.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Estimate {
    /// The time that the layer takes.
    pub cycles: Cycles,
    /// The working memory that it needs, as the model defines it.
    pub memory: Bytes,
    /// Where the vendor's figure for the cycles is likely to lie, if the model's errors were
    /// measured. A layer inside a network has none: the [network](crate::NetworkEstimate) has.
    pub cycles_range: Option<[Cycles; 2]>,
    /// Where the vendor's figure for the memory is likely to lie, if that was measured.
    pub sram_range: Option<[Bytes; 2]>,
    /// The multiply-accumulates that the layer asks for.
    pub macs: u64,
    /// The most multiply-accumulates that the hardware does in a cycle, for these types.
    pub peak_macs_per_cycle: u64,
    /// The time of each resource or stage.
    pub parts: Vec<Part>,
    /// How the parts make up the whole.
    pub timing: Timing,
    /// Why the layer lies outside what the model was validated on, if it does.
    pub unvalidated: Option<&'static str>,
}

/// The time of one resource or stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Part {
    /// What the model calls it.
    pub name: &'static str,
    /// How long it is busy.
    pub cycles: Cycles,
}

/// How the parts of an [`Estimate`] make up the whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Timing {
    /// They work at once, so the layer takes at least as long as the slowest.
    Overlapped,
    /// They follow one another, so the layer takes their sum.
    Sequential,
}

impl Part {
    /// A part with this name and time.
    pub const fn new(name: &'static str, cycles: Cycles) -> Self {
        Self { name, cycles }
    }
}

impl Estimate {
    /// An estimate whose cycles are the largest or the sum of `parts`, as `timing` says. It starts
    /// with no memory and as validated; a model sets those fields afterwards.
    pub fn new(macs: u64, peak_macs_per_cycle: u64, timing: Timing, parts: Vec<Part>) -> Self {
        let combine = match timing {
            Timing::Overlapped => u64::max,
            Timing::Sequential => u64::saturating_add,
        };
        Self {
            cycles: Cycles(parts.iter().map(|part| part.cycles.0).fold(0, combine)),
            memory: Bytes(0),
            cycles_range: None,
            sram_range: None,
            macs,
            peak_macs_per_cycle,
            parts,
            timing,
            unvalidated: None,
        }
    }

    /// The part that takes longest; of equals, the first.
    pub fn bottleneck(&self) -> Option<&Part> {
        self.parts.iter().rev().max_by_key(|part| part.cycles)
    }

    /// The share of the hardware's peak rate that the layer reaches: 1 at the peak.
    pub fn utilisation(&self) -> f64 {
        let possible = self.cycles.0 as f64 * self.peak_macs_per_cycle as f64;
        self.macs as f64 / possible.max(1.0)
    }
}
