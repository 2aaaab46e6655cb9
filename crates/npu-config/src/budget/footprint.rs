//! The bytes that a firmware sets aside for a compiled model, and the memories that they are in.

use crate::{Layout, Memory};

/// The sizes of a compiled model as it is deployed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Footprint {
    /// The whole file. It is stored in flash, wherever it runs from.
    pub file_bytes: u64,
    /// The part of the arena that Vela lays out.
    pub planned_bytes: u64,
    /// The whole arena, with the state and all that the runtime allocates itself.
    pub arena_bytes: u64,
    /// The dedicated cache, if there is one.
    pub cache_bytes: Option<u64>,
}

impl Footprint {
    /// The dedicated cache or else the arena, and the file if the model runs from SRAM.
    pub fn sram_bytes(&self, layout: Layout) -> u64 {
        match layout {
            Layout::Dedicated => self.cache_bytes.unwrap_or(0),
            Layout::Shared => self.arena_bytes,
            Layout::SramOnly => self.arena_bytes.saturating_add(self.file_bytes),
        }
    }

    /// The arena behind a dedicated cache, and the file if the memory of the `constants` is DRAM.
    pub fn dram_bytes(&self, layout: Layout, constants: Memory) -> u64 {
        let arena = self.arena_bytes * u64::from(layout == Layout::Dedicated);
        arena.saturating_add(self.file_bytes * u64::from(constants == Memory::Dram))
    }
}
