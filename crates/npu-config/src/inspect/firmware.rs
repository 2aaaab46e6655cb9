//! What a compiled model is held against.

use itertools::iproduct;

use super::{CompiledModel, Mismatch, Room};
use crate::options::chosen;
use crate::prelude::*;
use crate::{Accelerator, Board, Error, Layout, Options, Profile, Setup};

/// What is known of the firmware that is to run a model. What is not set is not checked, but a
/// firmware that limits SRAM or flash has only such DRAM as it states.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Firmware {
    /// The NPU.
    pub accelerator: Option<Accelerator>,
    /// The kind of memory mode.
    pub layout: Option<Layout>,
    /// The limit on the dedicated cache, or else on [`CompiledModel::planned_bytes`], as with Vela's
    /// `--arena-cache-size`.
    pub arena_cache_size: Option<u64>,
    /// The limit on [`CompiledModel::arena_bytes`], in whichever memory the arena is.
    pub arena_bytes: Option<u64>,
    /// The limit on [`CompiledModel::sram_bytes`].
    pub sram_bytes: Option<u64>,
    /// The limit on [`CompiledModel::flash_bytes`].
    pub flash_bytes: Option<u64>,
    /// The limit on [`CompiledModel::dram_bytes`].
    pub dram_bytes: Option<u64>,
    /// Whether its system config has DRAM.
    pub has_dram: Option<bool>,
    /// Whether it has kernels or a runtime of its own. Without that, a firmware of which anything
    /// else is known suits no model that has [obstacles](CompiledModel::obstacles).
    pub own_runtime: bool,
}

impl Firmware {
    /// What `options` state, and no default. A memory mode states its layout and the arena size
    /// that [`Setup`] gives it. A system config states whether there is DRAM.
    ///
    /// # Errors
    /// If the options make no [`Setup`], with the accelerator of `model` if they name none.
    pub fn stated(
        profile: Profile,
        options: &Options,
        model: &CompiledModel,
    ) -> Result<Self, Error> {
        let setup = any_setup(profile, options, model.accelerator)?;
        let has_mode = chosen(&options.memory_mode).is_some();
        let has_size = has_mode || options.arena_cache_size.is_some();
        Ok(Self {
            accelerator: options.accelerator.as_ref().map(|_| setup.accelerator()),
            layout: has_mode.then_some(setup.layout()),
            arena_cache_size: setup.memory_mode().arena_cache_size.filter(|_| has_size),
            has_dram: chosen(&options.system_config).map(|_| setup.system_config().has_dram()),
            ..Self::default()
        })
    }

    /// What a board states with `options`: its NPU, whether it has DRAM, and the size of its cache
    /// if `model` has one. It runs more than one memory mode, so only `options` state that.
    ///
    /// # Errors
    /// If the options make no [`Setup`] on that board.
    pub fn on_board(board: Board, options: &Options, model: &CompiledModel) -> Result<Self, Error> {
        let mut firmware = Self::stated(Profile::Vela, &board.complete(options.clone()), model)?;
        if chosen(&options.memory_mode).is_none() {
            firmware.layout = None;
            if model.cache_bytes.is_none() && options.arena_cache_size.is_none() {
                firmware.arena_cache_size = None;
            }
        }
        Ok(firmware)
    }

    /// Every way in which `model` does not suit this firmware.
    pub fn mismatches(&self, model: &CompiledModel) -> Vec<Mismatch> {
        let accelerators = model.accelerators().into_iter().filter_map(|found| {
            let expected = self.accelerator.filter(|&it| it != found)?;
            Some(Mismatch::Accelerator { found, expected })
        });
        let layout = self.layout.filter(|&layout| !model.suits(layout));
        let layout = layout.map(|expected| Mismatch::Layout { expected });

        let (sized, sized_bytes) = match model.cache_bytes {
            Some(cache_bytes) => (Room::Cache, cache_bytes),
            None => (Room::Arena, model.planned_bytes),
        };
        let in_dram = model.dram_bytes(self.layout, self.has_dram);
        let limits = [
            (sized, sized_bytes, self.arena_cache_size),
            (Room::Arena, model.arena_bytes, self.arena_bytes),
            (Room::Sram, model.sram_bytes(self.layout), self.sram_bytes),
            (Room::Flash, model.flash_bytes, self.flash_bytes),
            (Room::Dram, in_dram, self.dram_bytes),
        ];
        let sizes = limits.into_iter().filter_map(|(room, used, limit)| {
            let limit = limit.filter(|&limit| used > limit)?;
            Some(Mismatch::Size { room, used, limit })
        });
        let others = layout.into_iter().chain(self.lack_of_dram(in_dram));
        let is_stock = !self.own_runtime && *self != Self::default();
        let runtime = (is_stock && !model.obstacles.is_empty()).then_some(Mismatch::Runtime);
        itertools::chain!(accelerators, others, sizes, runtime).collect()
    }

    fn lack_of_dram(&self, used: u64) -> Option<Mismatch> {
        let has_budget = self.sram_bytes.or(self.flash_bytes).is_some();
        match (self.has_dram, self.dram_bytes) {
            _ if used == 0 => None,
            (Some(false), _) => Some(Mismatch::NoDram { used }),
            (None, None) if has_budget => Some(Mismatch::DramNotOffered { used }),
            _ => None,
        }
    }
}

/// A setup that has all that `options` name. The defaults for `accelerator` may not suit them, as a
/// U55's do not suit a dedicated mode, nor a U85's a system config without DRAM. That is a mismatch
/// or nothing at all, and no fault of the options.
fn any_setup(
    profile: Profile,
    options: &Options,
    accelerator: Accelerator,
) -> Result<Setup, Error> {
    let with = |(mode, accelerator): (Option<Layout>, Accelerator)| {
        let mut options = options.clone();
        options.accelerator.get_or_insert(accelerator.name().into());
        options.memory_mode = options.memory_mode.or(mode.map(|it| it.name().into()));
        Setup::new(profile, &options)
    };
    with((None, accelerator)).or_else(|error| {
        let accelerators = [accelerator, Accelerator::U85_128, Accelerator::U55_128];
        let mut others = iproduct!([None, Some(Layout::Shared)], accelerators).skip(1);
        others.find_map(|it| with(it).ok()).ok_or(error)
    })
}
