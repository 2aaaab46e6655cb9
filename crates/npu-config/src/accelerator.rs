//! The eleven Ethos-U accelerators that Vela 5.2.0 compiles for.

use crate::prelude::*;

/// A product line. Its name is the evaluation kit's processor id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(into = "&str"))]
#[derive(strum::Display, strum::IntoStaticStr, strum::VariantArray, strum::VariantNames)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names need no explanation")]
pub enum Family {
    U55,
    U65,
    U85,
}

impl Family {
    /// The width of an AXI port, in bytes.
    pub const fn port_bytes(self) -> u32 {
        match self {
            Self::U55 => 8,
            Self::U65 | Self::U85 => 16,
        }
    }

    /// The width of an address, in bits.
    pub const fn address_bits(self) -> u32 {
        match self {
            Self::U55 => 32,
            Self::U65 | Self::U85 => 40,
        }
    }
}

/// An NPU: a family and a size.
///
/// It parses from Vela's name (`ethos-u55-128`), the spelling in Vela's summaries
/// (`Ethos_U55_128`) or the config id (`H128`), in any letter case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(into = "&str"))]
#[derive(strum::Display, strum::IntoStaticStr, strum::VariantArray, strum::VariantNames)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names need no explanation")]
pub enum Accelerator {
    #[strum(serialize = "ethos-u55-32")]
    U55_32,
    #[strum(serialize = "ethos-u55-64")]
    U55_64,
    #[strum(serialize = "ethos-u55-128")]
    U55_128,
    #[strum(serialize = "ethos-u55-256")]
    U55_256,
    #[strum(serialize = "ethos-u65-256")]
    U65_256,
    #[strum(serialize = "ethos-u65-512")]
    U65_512,
    #[strum(serialize = "ethos-u85-128")]
    U85_128,
    #[strum(serialize = "ethos-u85-256")]
    U85_256,
    #[strum(serialize = "ethos-u85-512")]
    U85_512,
    #[strum(serialize = "ethos-u85-1024")]
    U85_1024,
    #[strum(serialize = "ethos-u85-2048")]
    U85_2048,
}

impl Accelerator {
    /// The member of `family` that does `macs` multiply-accumulates a cycle, if there is one.
    pub fn new(family: Family, macs: u32) -> Option<Self> {
        Self::all().find(|known| known.family() == family && known.macs() == macs)
    }

    /// The product line.
    pub const fn family(self) -> Family {
        match self {
            Self::U55_32 | Self::U55_64 | Self::U55_128 | Self::U55_256 => Family::U55,
            Self::U65_256 | Self::U65_512 => Family::U65,
            Self::U85_128 | Self::U85_256 | Self::U85_512 | Self::U85_1024 | Self::U85_2048 => {
                Family::U85
            }
        }
    }

    /// Multiply-accumulates a cycle, over all cores.
    pub const fn macs(self) -> u32 {
        match self {
            Self::U55_32 => 32,
            Self::U55_64 => 64,
            Self::U55_128 | Self::U85_128 => 128,
            Self::U55_256 | Self::U65_256 | Self::U85_256 => 256,
            Self::U65_512 | Self::U85_512 => 512,
            Self::U85_1024 => 1024,
            Self::U85_2048 => 2048,
        }
    }

    /// The number of cores that share the MACs.
    pub const fn cores(self) -> u32 {
        match self {
            Self::U65_512 => 2,
            _ => 1,
        }
    }

    /// The evaluation kit's short name, such as `H128`.
    pub fn config_id(self) -> String {
        let letter = match self.family() {
            Family::U55 => 'H',
            Family::U65 => 'Y',
            Family::U85 => 'Z',
        };
        format!("{letter}{}", self.macs())
    }

    pub(crate) fn all() -> impl Iterator<Item = Self> + Clone {
        Self::ALL.iter().copied()
    }
}
