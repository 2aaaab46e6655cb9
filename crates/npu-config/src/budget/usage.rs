//! The time and the memory that a model takes under a setup.

use core::fmt;

use super::{Budget, Footprint};
use crate::{Area, Areas, Layout, Memory, Setup, Summary};

/// What a model takes under a setup.
///
/// Vela and the cost model count only what the NPU uses. [`deployed`](Self::deployed) makes of their
/// figures those that a [`Budget`] is about.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Usage {
    /// NPU cycles for one inference.
    pub cycles: u64,
    /// Those cycles at the system config's clock.
    pub latency_s: f64,
    /// The part of the SRAM that the arena size limits: Vela's plan of the arena, or a dedicated cache.
    pub arena_cache_bytes: u64,
    /// The arena or the cache, and the model if it runs from SRAM.
    pub sram_bytes: u64,
    /// The model.
    pub flash_bytes: u64,
    /// The model and the arena, where they are in DRAM.
    pub dram_bytes: u64,
    /// How many operators stay on the CPU. Their time is in no latency.
    pub cpu_operator_count: usize,
    /// How many things keep TFLite Micro, as it comes, from running the model in any arena.
    pub obstacle_count: usize,
    /// The latency [at the U55's own port width](Setup::with_narrow_ports), if Vela takes the ports
    /// for twice as wide.
    pub narrow_port_latency_s: Option<f64>,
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
            cpu_operator_count: 0,
            obstacle_count: 0,
            narrow_port_latency_s: None,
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
            cpu_operator_count: 0,
            obstacle_count: 0,
            narrow_port_latency_s: None,
        }
    }

    /// The same times, with the memory that a firmware of `setup` gives a model of these sizes.
    #[must_use]
    pub fn deployed(self, setup: &Setup, footprint: &Footprint) -> Self {
        let (layout, constants) = (setup.layout(), setup.core().areas.constants.memory);
        Self {
            arena_cache_bytes: match layout {
                Layout::Dedicated => footprint.sram_bytes(layout),
                _ => footprint.planned_bytes,
            },
            sram_bytes: footprint.sram_bytes(layout),
            flash_bytes: footprint.file_bytes,
            dram_bytes: footprint.dram_bytes(layout, constants),
            ..self
        }
    }

    /// The NPU's time by the slower reading of the ports' width.
    pub fn slower_latency_s(&self) -> f64 {
        (self.narrow_port_latency_s).map_or(self.latency_s, |it| it.max(self.latency_s))
    }

    /// The latency for people: by each reading, and with the allowance in `budget` for the CPU. Lines
    /// after the first are indented by nine blanks.
    pub fn time(&self, budget: &Budget) -> impl fmt::Display + use<> {
        let (usage, allowance) = (*self, budget.cpu_time(self));
        fmt::from_fn(move |f| {
            write!(
                f,
                "{:.3} ms, {} cycles",
                usage.latency_s * 1e3,
                usage.cycles
            )?;
            if let Some(ms) = usage.narrow_port_latency_s.map(|it| it * 1e3) {
                f.write_str(", with the 16-byte ports that Vela assumes for this system config")?;
                let how = "with a U55's 8-byte ports; a budget is held to the slower";
                write!(f, "\n{:9}{ms:.3} ms {how}", "")?;
            }
            if let Some(ms) = allowance.map(|it| (usage.slower_latency_s() + it) * 1e3) {
                write!(
                    f,
                    "\n{:9}{ms:.3} ms with --cpu-time for the CPU's operators",
                    ""
                )?;
            }
            Ok(())
        })
    }

    /// The name and the bytes of each memory that the model takes any of.
    pub fn memories(&self) -> impl Iterator<Item = (&'static str, u64)> + use<> {
        let bytes = [self.sram_bytes, self.flash_bytes, self.dram_bytes];
        let all = ["SRAM", "flash", "DRAM"].into_iter().zip(bytes);
        all.filter(|&(_, bytes)| bytes > 0)
    }
}
