//! What a compiled model is held against.

use alloc::vec::Vec;

use super::{CompiledModel, Mismatch, Room};
use crate::options::chosen;
use crate::{Accelerator, Caveat, Error, Layout, Memory, Options, Profile, Setup};

/// What is known of the firmware that is to run a model. What is not set is not checked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Firmware {
    /// The NPU.
    pub accelerator: Option<Accelerator>,
    /// The kind of memory mode.
    pub layout: Option<Layout>,
    /// Where the constants are. Unless this or the layout says otherwise, they are in flash.
    pub constants: Option<Memory>,
    /// For [`Footprint::arena_cache_bytes`].
    pub arena_cache_size: Option<u64>,
    /// For [`CompiledModel::arena_bytes`], in whichever memory the arena is.
    pub arena_bytes: Option<u64>,
    /// For [`Footprint::sram_bytes`].
    pub sram_bytes: Option<u64>,
    /// For [`Footprint::flash_bytes`].
    pub flash_bytes: Option<u64>,
}

/// What a model takes of each memory in a firmware, counted as in [`Usage`](crate::Usage).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Footprint {
    /// The part of the SRAM that the arena size limits: the arena, or a dedicated cache.
    pub arena_cache_bytes: u64,
    /// That, and the constants if they are in SRAM.
    pub sram_bytes: u64,
    /// The constants, if they are in flash.
    pub flash_bytes: u64,
    /// The constants and the arena, where they are in DRAM.
    pub dram_bytes: u64,
}

impl Firmware {
    /// What `options` state, and no default. A memory mode states its layout and the arena size
    /// that it has in its file; a system config, where the constants are.
    ///
    /// # Errors
    /// If the options make no [`Setup`], with the accelerator of `model` if they name none.
    pub fn stated(
        profile: Profile,
        options: &Options,
        model: &CompiledModel,
    ) -> Result<Self, Error> {
        let has_mode = chosen(&options.memory_mode).is_some();
        let has_system = chosen(&options.system_config).is_some();
        let setup_for = |accelerator: Accelerator| {
            let mut options = options.clone();
            options.accelerator.get_or_insert(accelerator.name().into());
            Setup::new(profile, &options)
        };
        // The defaults for the model's accelerator may not suit the options, as a U55's do not
        // suit a dedicated mode. That is a mismatch, and no fault of the options.
        let setup = setup_for(model.accelerator).or_else(|error| {
            let mut others = [Accelerator::U85_128, Accelerator::U55_128].into_iter();
            others.find_map(|it| setup_for(it).ok()).ok_or(error)
        })?;

        let has_size = (has_mode || options.arena_cache_size.is_some())
            && !setup.caveats().contains(&Caveat::AssumedCacheSize);
        Ok(Self {
            accelerator: options.accelerator.as_ref().map(|_| setup.accelerator()),
            layout: has_mode.then_some(setup.layout()),
            constants: has_system.then_some(setup.core().areas.constants.memory),
            arena_cache_size: setup.memory_mode().arena_cache_size.filter(|_| has_size),
            ..Self::default()
        })
    }

    /// What `model` takes here. Arena and cache are where the model was compiled to have them.
    pub fn footprint(&self, model: &CompiledModel) -> Footprint {
        let constants = match (self.layout, self.constants) {
            (Some(Layout::SramOnly), _) => Memory::Sram,
            (_, memory) => memory.unwrap_or(Memory::OffChipFlash),
        };
        let constants_in = |memories: &[Memory]| match memories.contains(&constants) {
            true => model.read_only_bytes,
            false => 0,
        };
        let (arena_cache_bytes, arena_in_dram) = match model.cache_bytes {
            Some(cache_bytes) => (cache_bytes, model.arena_bytes),
            None => (model.arena_bytes, 0),
        };
        Footprint {
            arena_cache_bytes,
            sram_bytes: arena_cache_bytes.saturating_add(constants_in(&[Memory::Sram])),
            flash_bytes: constants_in(&[Memory::OnChipFlash, Memory::OffChipFlash]),
            dram_bytes: arena_in_dram.saturating_add(constants_in(&[Memory::Dram])),
        }
    }

    /// Every way in which `model` does not suit this firmware.
    pub fn mismatches(&self, model: &CompiledModel) -> Vec<Mismatch> {
        let accelerator = self.accelerator.filter(|&it| it != model.accelerator);
        let accelerator = accelerator.map(|expected| Mismatch::Accelerator {
            found: model.accelerator,
            expected,
        });
        let layout = self.layout.filter(|&layout| !model.suits(layout));
        let layout = layout.map(|expected| Mismatch::Layout { expected });

        let taken = self.footprint(model);
        let sized = match model.dedicated_cache {
            true => Room::Cache,
            false => Room::Arena,
        };
        let limits = [
            (sized, taken.arena_cache_bytes, self.arena_cache_size),
            (Room::Arena, model.arena_bytes, self.arena_bytes),
            (Room::Sram, taken.sram_bytes, self.sram_bytes),
            (Room::Flash, taken.flash_bytes, self.flash_bytes),
        ];
        let sizes = limits.into_iter().filter_map(|(room, used, limit)| {
            let limit = limit.filter(|&limit| used > limit)?;
            Some(Mismatch::Size { room, used, limit })
        });
        accelerator.into_iter().chain(layout).chain(sizes).collect()
    }
}
