//! Chips with an Ethos-U, and the memories that their makers describe to Vela.

use crate::Memory::{Dram, OffChipFlash, Sram};
use crate::catalog::{USUAL_CACHE_BYTES, alif_rows, kit_u65, mode, plain};
use crate::prelude::*;
use crate::{Accelerator, Catalog, ConfigFile, Layout, Options};

/// A preset for one NPU of a real chip.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(into = "&str"))]
#[derive(strum::Display, strum::IntoStaticStr, strum::VariantArray, strum::VariantNames)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names need no explanation")]
pub enum Board {
    /// Alif Ensemble, the NPU of the high-efficiency core.
    #[strum(serialize = "alif-ensemble-he")]
    AlifHe,
    /// Alif Ensemble, the NPU of the high-performance core.
    #[strum(serialize = "alif-ensemble-hp")]
    AlifHp,
    /// Alif Ensemble, the U85 of the parts that have one.
    #[strum(serialize = "alif-ensemble-u85")]
    AlifU85,
    HimaxWe2,
    /// Infineon PSOC Edge E84.
    InfineonPse84,
    #[strum(serialize = "nuvoton-m55m1")]
    NuvotonM55M1,
    NxpImx93,
    RenesasRa8p1,
    RenesasRzg3e,
}

impl Board {
    /// The chip's NPU.
    pub const fn accelerator(self) -> Accelerator {
        match self {
            Self::HimaxWe2 => Accelerator::U55_64,
            Self::AlifHe | Self::InfineonPse84 => Accelerator::U55_128,
            Self::AlifHp | Self::NuvotonM55M1 | Self::RenesasRa8p1 | Self::RenesasRzg3e => {
                Accelerator::U55_256
            }
            Self::NxpImx93 => Accelerator::U65_256,
            Self::AlifU85 => Accelerator::U85_256,
        }
    }

    /// The chip's system config and the memory modes that suit it.
    ///
    /// The system config has the name and the figures of its maker's file. The name matters: Vela's
    /// core takes the width of a port from it.
    pub fn catalog(self) -> Catalog {
        let beside_flash =
            || Vec::from([Layout::SramOnly, Layout::Shared].map(|it| mode(it, None)));
        let beside_dram = |cache_bytes| Vec::from([mode(Layout::Dedicated, Some(cache_bytes))]);
        let [alif_he, alif_hp, alif_u85] = alif_rows();
        let (row, modes) = match self {
            Self::AlifHe => (alif_he, beside_flash()),
            Self::AlifHp => (alif_hp, beside_flash()),
            Self::AlifU85 => (alif_u85, beside_flash()),
            Self::HimaxWe2 => {
                let flash = plain(OffChipFlash, 0.015625, 32, 64);
                let row = ("My_Sys_Cfg", 400, plain(Sram, 1.0, 32, 16), flash);
                (row, beside_flash())
            }
            Self::InfineonPse84 => {
                let sram = plain(Sram, 0.47, 64, 12).in_flight(8, 8);
                let flash = plain(OffChipFlash, 0.025, 128, 100).in_flight(4, 0);
                let name = "PSE8x_U55_400MHz_SOCMEM_200MHz_QUAD_XIP";
                ((name, 400, sram, flash), beside_flash())
            }
            Self::NuvotonM55M1 => {
                let sram = plain(Sram, 1.0, 32, 32);
                let flash = plain(OffChipFlash, 0.125, 128, 64);
                let row = ("Ethos_U55_High_End_Embedded", 200, sram, flash);
                (row, beside_flash())
            }
            Self::NxpImx93 => (kit_u65(), beside_dram(USUAL_CACHE_BYTES)),
            Self::RenesasRa8p1 => {
                let [sram, flash] = [Sram, OffChipFlash].map(|it| plain(it, 0.5, 128, 8));
                (("RA8P1", 500, sram, flash), beside_flash())
            }
            Self::RenesasRzg3e => {
                // The file gives only clock scales. The rest are the defaults of Vela's core.
                let [sram, dram] = [Sram, Dram].map(|it| plain(it, 1.0, 64, 1));
                let row = ("RZG3E_DIRECT_DRIVE", 1000, sram, dram);
                (row, beside_dram(249_856))
            }
        };
        Catalog::new([row], modes)
    }

    /// The accelerator, the system config, and the [catalog](Self::catalog) as a file called
    /// `NAME.ini`. Vela needs that file written out.
    pub fn options(self) -> Options {
        self.narrow(Options::default())
    }

    /// `options` with the board's accelerator and file in place of their own, and with its system
    /// config if they name none. An arena size is cut to the board's dedicated cache, if it has one.
    pub fn narrow(self, options: Options) -> Options {
        let catalog = self.catalog();
        let system = catalog.system_configs().first().map(|it| it.name.clone());
        let cache = catalog
            .memory_modes()
            .iter()
            .find_map(|it| it.arena_cache_size);
        let most = cache.map_or(i128::MAX, i128::from);
        Options {
            arena_cache_size: options.arena_cache_size.map(|size| size.min(most)),
            accelerator: Some(self.accelerator().name().into()),
            config: Vec::from([ConfigFile::new(format!("{self}.ini"), catalog.ini())]),
            system_config: options.system_config.or(system),
            ..options
        }
    }

    /// As [`narrow`](Self::narrow), with the board's usual memory mode if `options` name none.
    pub fn complete(self, options: Options) -> Options {
        let catalog = self.catalog();
        let mode = catalog.memory_modes().last().map(|it| it.name.clone());
        self.narrow(Options {
            memory_mode: options.memory_mode.or(mode),
            ..options
        })
    }

    /// The shell command that writes the file to which the board's settings refer.
    pub fn ini_command(self) -> String {
        format!("npu-config emit ini --board {self} > {self}.ini")
    }
}
