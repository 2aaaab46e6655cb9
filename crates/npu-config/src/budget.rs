//! What a compiled model takes, and whether that is too much.
//!
//! [`Budget::excesses`] is the one place where a budget is judged, for `fit` and `compile` alike.

use core::fmt;

use crate::prelude::*;
use crate::{Area, Areas, Layout, Memory, Setup, Summary};

/// What a model takes under a setup. The runtime and the CPU's operators come on top.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Usage {
    /// NPU cycles for one inference.
    pub cycles: u64,
    /// Those cycles at the system config's clock.
    pub latency_s: f64,
    /// The part of the SRAM that the arena size limits: the arena, or a dedicated cache.
    pub arena_cache_bytes: u64,
    /// The arena or the cache, and the constants if they are in SRAM.
    pub sram_bytes: u64,
    /// The constants, if they are in flash.
    pub flash_bytes: u64,
    /// The constants and the arena, where they are in DRAM.
    pub dram_bytes: u64,
}

impl Usage {
    /// Vela's figures for a model that it compiled with a memory mode of `layout`.
    pub fn reported(summary: &Summary, layout: Layout) -> Self {
        let arena_cache_bytes = summary.used_bytes(Memory::Sram);
        let on_chip = summary.used_bytes(Memory::OnChipFlash);
        let (in_sram, in_flash) = match layout {
            Layout::SramOnly => (on_chip, 0),
            _ => (0, on_chip),
        };
        Self {
            cycles: summary.cycles,
            latency_s: summary.latency_s,
            arena_cache_bytes,
            sram_bytes: arena_cache_bytes.saturating_add(in_sram),
            flash_bytes: in_flash.saturating_add(summary.used_bytes(Memory::OffChipFlash)),
            dram_bytes: summary.used_bytes(Memory::Dram),
        }
    }

    /// The figures of a cost model, which gives the cycles and the bytes of each area. Where the
    /// arena and the cache share SRAM, their common peak is the cache's and the arena has none.
    pub fn estimated(setup: &Setup, cycles: u64, bytes: Areas<u64>) -> Self {
        let in_any_of = |memories: &[Memory]| {
            let placed = |area: &&Area| memories.contains(&setup.core().areas[**area].memory);
            let there = Area::ALL.iter().filter(placed).map(|&area| bytes[area]);
            there.fold(0, u64::saturating_add)
        };
        Self {
            cycles,
            latency_s: cycles as f64 / setup.system_config().core_clock_hz,
            arena_cache_bytes: bytes.cache,
            sram_bytes: in_any_of(&[Memory::Sram]),
            flash_bytes: in_any_of(&[Memory::OnChipFlash, Memory::OffChipFlash]),
            dram_bytes: in_any_of(&[Memory::Dram]),
        }
    }

    /// The name and the bytes of each memory that the model takes any of.
    pub fn memories(&self) -> impl Iterator<Item = (&'static str, u64)> + use<> {
        let bytes = [self.sram_bytes, self.flash_bytes, self.dram_bytes];
        let all = ["SRAM", "flash", "DRAM"].into_iter().zip(bytes);
        all.filter(|&(_, bytes)| bytes > 0)
    }
}

/// The most that a model may take. What is not set has no limit.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Budget {
    /// The limit on [`Usage::sram_bytes`].
    pub sram_bytes: Option<u64>,
    /// The limit on [`Usage::flash_bytes`].
    pub flash_bytes: Option<u64>,
    /// The limit on [`Usage::latency_s`].
    pub latency_s: Option<f64>,
}

/// What a limit is on. The name is that of the field of [`Usage`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(into = "&str"))]
#[derive(strum::Display, strum::IntoStaticStr, strum::VariantArray, strum::VariantNames)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names need no explanation")]
pub enum Resource {
    #[strum(serialize = "arena_cache_bytes")]
    ArenaCache,
    #[strum(serialize = "sram_bytes")]
    Sram,
    #[strum(serialize = "flash_bytes")]
    Flash,
    #[strum(serialize = "latency_s")]
    Latency,
}

impl Resource {
    /// Whether it is SRAM, or the part of it that the arena size limits.
    pub const fn is_sram(self) -> bool {
        matches!(self, Self::Sram | Self::ArenaCache)
    }
}

/// A limit that is exceeded, in the unit of its resource.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Excess {
    /// What there is too little of.
    pub resource: Resource,
    /// How much the model takes.
    pub used: f64,
    /// How much it may take.
    pub limit: f64,
}

impl Budget {
    /// The limits that `usage` exceeds. The arena size of `setup` is one of them, although Vela
    /// takes it only for a target unless the cache is dedicated.
    pub fn excesses(&self, usage: &Usage, setup: &Setup) -> Vec<Excess> {
        let bytes = |used: u64, limit: Option<u64>| (used as f64, limit.map(|limit| limit as f64));
        let arena = setup.memory_mode().arena_cache_size;
        let limits = [
            (Resource::ArenaCache, bytes(usage.arena_cache_bytes, arena)),
            (Resource::Sram, bytes(usage.sram_bytes, self.sram_bytes)),
            (Resource::Flash, bytes(usage.flash_bytes, self.flash_bytes)),
            (Resource::Latency, (usage.latency_s, self.latency_s)),
        ];
        let exceeded = limits.into_iter().filter_map(|(resource, (used, limit))| {
            let limit = limit.filter(|&limit| used > limit)?;
            Some(Excess {
                resource,
                used,
                limit,
            })
        });
        exceeded.collect()
    }

    /// A warning for people, if a limit can have no effect under `setup`.
    pub fn warning(&self, setup: &Setup) -> Option<String> {
        let constants = setup.core().areas.constants.memory;
        (self.flash_bytes.is_some() && matches!(constants, Memory::Sram | Memory::Dram))
            .then(|| format!("the constants are in {constants}, so --flash limits nothing"))
    }

    /// The options of `npu-config compile` that give this budget.
    pub fn arguments(&self) -> Vec<String> {
        let milliseconds = self.latency_s.map(|it| libm::round(it * 1e9) / 1e6);
        let given = [
            self.sram_bytes.map(|bytes| format!("--sram={bytes}")),
            self.flash_bytes.map(|bytes| format!("--flash={bytes}")),
            milliseconds.map(|time| format!("--latency={time}ms")),
        ];
        given.into_iter().flatten().collect()
    }
}

impl fmt::Display for Excess {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (what, scale, digits, unit) = match self.resource {
            Resource::ArenaCache => ("the arena", 1.0, 0, "bytes"),
            Resource::Sram => ("SRAM", 1.0, 0, "bytes"),
            Resource::Flash => ("flash", 1.0, 0, "bytes"),
            Resource::Latency => ("latency", 1e6, 3, "us"),
        };
        let (used, limit) = (self.used * scale, self.limit * scale);
        let over = used - limit;
        write!(
            f,
            "{what} is {over:.digits$} {unit} over its limit: {used:.digits$} for {limit:.digits$}"
        )
    }
}
