//! Memories, the ports that reach them, and what a model keeps in them.

use core::ops::Index;

/// A kind of memory that can be attached to a port.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(into = "&str"))]
#[derive(strum::Display, strum::IntoStaticStr, strum::VariantArray, strum::VariantNames)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names need no explanation")]
pub enum Memory {
    Sram,
    Dram,
    OnChipFlash,
    OffChipFlash,
}

/// One of the NPU's two bus interfaces. As a number, it indexes a list of ports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(into = "&str"))]
#[derive(strum::Display, strum::IntoStaticStr, strum::VariantArray, strum::VariantNames)]
#[allow(missing_docs, reason = "the names need no explanation")]
pub enum Port {
    Axi0,
    Axi1,
}

impl Port {
    pub(crate) const BOTH: [Self; 2] = [Self::Axi0, Self::Axi1];

    /// The key of a system config that attaches a memory to this port.
    pub(crate) const fn key(self) -> &'static str {
        match self {
            Self::Axi0 => "axi0_port",
            Self::Axi1 => "axi1_port",
        }
    }

    pub(crate) const fn other(self) -> Self {
        match self {
            Self::Axi0 => Self::Axi1,
            Self::Axi1 => Self::Axi0,
        }
    }
}

/// A part of a compiled model's data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(into = "&str"))]
#[derive(strum::Display, strum::IntoStaticStr, strum::VariantArray, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Area {
    /// Weights, biases and the command stream.
    #[strum(serialize = "const")]
    Constants,
    /// Feature maps.
    Arena,
    /// Fast copies of weights and feature maps.
    Cache,
}

impl Area {
    /// The key of a memory mode that puts this area on a port.
    pub(crate) const fn key(self) -> &'static str {
        match self {
            Self::Constants => "const_mem_area",
            Self::Arena => "arena_mem_area",
            Self::Cache => "cache_mem_area",
        }
    }
}

/// One value for each [`Area`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Areas<T> {
    /// The value for [`Area::Constants`].
    pub constants: T,
    /// The value for [`Area::Arena`].
    pub arena: T,
    /// The value for [`Area::Cache`].
    pub cache: T,
}

impl<T> Areas<T> {
    pub(crate) fn from_fn(mut value: impl FnMut(Area) -> T) -> Self {
        Self {
            constants: value(Area::Constants),
            arena: value(Area::Arena),
            cache: value(Area::Cache),
        }
    }

    pub(crate) fn try_from_fn<E>(mut value: impl FnMut(Area) -> Result<T, E>) -> Result<Self, E> {
        Ok(Self {
            constants: value(Area::Constants)?,
            arena: value(Area::Arena)?,
            cache: value(Area::Cache)?,
        })
    }
}

impl<T> Index<Area> for Areas<T> {
    type Output = T;

    fn index(&self, area: Area) -> &T {
        match area {
            Area::Constants => &self.constants,
            Area::Arena => &self.arena,
            Area::Cache => &self.cache,
        }
    }
}

/// A memory mode classified by the memories that its areas are in, whatever its section is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(into = "&str"))]
#[derive(strum::Display, strum::IntoStaticStr, strum::VariantArray, strum::VariantNames)]
#[non_exhaustive]
pub enum Layout {
    /// Everything is in SRAM, constants too. The arena size is only a target.
    #[strum(serialize = "Sram_Only")]
    SramOnly,
    /// Arena and cache share SRAM. The arena size is only a target.
    #[strum(serialize = "Shared_Sram")]
    Shared,
    /// The arena is in DRAM, and SRAM is a cache. The size is a hard cap on that cache.
    #[strum(serialize = "Dedicated_Sram")]
    Dedicated,
}
