//! How a compiled model and a firmware can disagree, and what to do about it.

use core::fmt;

use crate::prelude::*;
use crate::{Accelerator, Layout};

/// What a firmware can have too little of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(into = "&str"))]
#[derive(strum::Display, strum::IntoStaticStr, strum::VariantArray, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names need no explanation")]
pub enum Room {
    Arena,
    /// A dedicated one.
    Cache,
    Sram,
    Flash,
    Dram,
}

/// One way in which a model does not suit a [`Firmware`](crate::Firmware).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[cfg_attr(feature = "serde", serde(tag = "kind", rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Mismatch {
    /// The model is for another NPU.
    #[non_exhaustive]
    Accelerator {
        /// The NPU that the model was compiled for.
        found: Accelerator,
        /// What the firmware has.
        expected: Accelerator,
    },
    /// One has a dedicated cache, and the other has none.
    #[non_exhaustive]
    Layout {
        /// What the firmware has.
        expected: Layout,
    },
    /// The model needs more than there is.
    #[non_exhaustive]
    Size {
        /// The memory or the area that is too small.
        room: Room,
        /// The bytes that the model needs.
        used: u64,
        /// The bytes that the firmware has.
        limit: u64,
    },
    /// The model needs DRAM, and the firmware's system config has none.
    #[non_exhaustive]
    NoDram {
        /// The bytes of it that the model needs.
        used: u64,
    },
    /// The model needs DRAM, and the firmware's budget has only other memories.
    #[non_exhaustive]
    DramNotOffered {
        /// The bytes of it that the model needs.
        used: u64,
    },
    /// The model has [obstacles](crate::CompiledModel::obstacles) for TFLite Micro.
    Runtime,
}

impl Mismatch {
    /// What to do about it.
    pub fn advice(&self) -> String {
        match *self {
            Self::Accelerator { expected, .. } => {
                format!("compile the original model with --accelerator-config {expected}")
            }
            Self::Layout { .. } => {
                "compile the original model with the firmware's --memory-mode".into()
            }
            Self::Size { room, used, limit } => {
                let otherwise = match room {
                    Room::Cache => format!("compile with --arena-cache-size {limit}"),
                    Room::Arena => "try compiling with --optimise Size".into(),
                    Room::Sram => "try compiling with a smaller --arena-cache-size".into(),
                    Room::Flash => "use a model with fewer weights".into(),
                    Room::Dram => "use a smaller model".into(),
                };
                format!("provide {used} bytes, or {otherwise}")
            }
            Self::NoDram { .. } => {
                "compile the original model with a memory mode that has the arena in SRAM".into()
            }
            Self::DramNotOffered { .. } => {
                "offer it with --dram, or name the firmware's --board or --system-config".into()
            }
            Self::Runtime => "change the model, or give --own-runtime if your firmware can".into(),
        }
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Accelerator { found, expected } => {
                write!(f, "the model is for {found}, not {expected}")
            }
            Self::Layout {
                expected: Layout::Dedicated,
            } => f.write_str("the memory mode has a dedicated cache, but the model uses none"),
            Self::Layout { .. } => {
                f.write_str("the model needs a dedicated cache, but the memory mode has none")
            }
            Self::Runtime => f.write_str("TFLite Micro cannot run the model as it is"),
            Self::NoDram { used } => {
                write!(
                    f,
                    "the model needs {used} bytes of DRAM, and the system has none"
                )
            }
            Self::DramNotOffered { used } => {
                write!(
                    f,
                    "the model needs {used} bytes of DRAM, and none was offered"
                )
            }
            Self::Size { room, used, limit } => {
                let what = match room {
                    Room::Arena => "the arena",
                    Room::Cache => "the cache",
                    Room::Sram => "SRAM",
                    Room::Flash => "flash",
                    Room::Dram => "DRAM",
                };
                let over = used - limit;
                write!(
                    f,
                    "{what} is {over} bytes over its limit: {used} for {limit}"
                )
            }
        }
    }
}
