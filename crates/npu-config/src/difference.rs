//! The values on which the two readers end up apart.

use core::fmt;

use crate::prelude::*;
use crate::{Accelerator, Area, Memory};

/// A value that Vela reports one way and compiles with another.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(
    missing_docs,
    reason = "`front_end` and `core` are what each reader has"
)]
pub enum Difference {
    /// The NPU's size.
    #[non_exhaustive]
    Accelerator {
        front_end: Accelerator,
        core: Accelerator,
    },
    /// The memory that an area is in.
    #[non_exhaustive]
    Placement {
        area: Area,
        front_end: Memory,
        core: Memory,
    },
    /// A field of a [`CoreMemory`](crate::CoreMemory), for a memory in use.
    #[non_exhaustive]
    Speed {
        memory: Memory,
        field: &'static str,
        front_end: f64,
        core: f64,
    },
}

impl Difference {
    /// What differs: `accelerator`, an [`Area`], or a name such as `Sram.bytes_per_cycle`.
    pub(crate) fn subject(&self) -> String {
        match self {
            Self::Accelerator { .. } => "accelerator".into(),
            Self::Placement { area, .. } => area.to_string(),
            Self::Speed { memory, field, .. } => format!("{memory}.{field}"),
        }
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (front_end, core): (&dyn fmt::Display, &dyn fmt::Display) = match self {
            Self::Accelerator { front_end, core } => (front_end, core),
            Self::Placement {
                front_end, core, ..
            } => (front_end, core),
            Self::Speed {
                front_end, core, ..
            } => (front_end, core),
        };
        write!(
            f,
            "{} is reported as {front_end} but compiled as {core}",
            self.subject()
        )
    }
}
