//! What a compiled model is held against.

use super::{CompiledModel, Mismatch, Room};
use crate::options::chosen;
use crate::prelude::*;
use crate::{Accelerator, Caveat, Error, Layout, Options, Profile, Setup};

/// What is known of the firmware that is to run a model. What is not set is not checked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Firmware {
    /// The NPU.
    pub accelerator: Option<Accelerator>,
    /// The kind of memory mode.
    pub layout: Option<Layout>,
    /// The limit on the dedicated cache, or else the arena, as with Vela's `--arena-cache-size`.
    pub arena_cache_size: Option<u64>,
    /// The limit on [`CompiledModel::arena_bytes`], in whichever memory the arena is.
    pub arena_bytes: Option<u64>,
    /// The limit on [`CompiledModel::sram_bytes`]. Without a layout, the file is not counted.
    pub sram_bytes: Option<u64>,
    /// The limit on [`CompiledModel::flash_bytes`].
    pub flash_bytes: Option<u64>,
}

impl Firmware {
    /// What `options` state, and no default. A memory mode states its layout and the arena size
    /// that it has in its file.
    ///
    /// # Errors
    /// If the options make no [`Setup`], with the accelerator of `model` if they name none.
    pub fn stated(
        profile: Profile,
        options: &Options,
        model: &CompiledModel,
    ) -> Result<Self, Error> {
        let has_mode = chosen(&options.memory_mode).is_some();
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
            arena_cache_size: setup.memory_mode().arena_cache_size.filter(|_| has_size),
            ..Self::default()
        })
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

        let (sized, sized_bytes) = match model.cache_bytes {
            Some(cache_bytes) => (Room::Cache, cache_bytes),
            None => (Room::Arena, model.arena_bytes),
        };
        let limits = [
            (sized, sized_bytes, self.arena_cache_size),
            (Room::Arena, model.arena_bytes, self.arena_bytes),
            (Room::Sram, model.sram_bytes(self.layout), self.sram_bytes),
            (Room::Flash, model.flash_bytes, self.flash_bytes),
        ];
        let sizes = limits.into_iter().filter_map(|(room, used, limit)| {
            let limit = limit.filter(|&limit| used > limit)?;
            Some(Mismatch::Size { room, used, limit })
        });
        accelerator.into_iter().chain(layout).chain(sizes).collect()
    }
}
