//! A setup as the tools' reports name it.

use std::fmt;

use npu_config::{Accelerator, Optimise, Setup};
use serde::Serialize;

/// The hardware that was chosen, by the user or by default.
#[derive(Clone, Copy, Serialize)]
pub struct Names<'a> {
    accelerator: Accelerator,
    system_config: &'a str,
    memory_mode: &'a str,
}

/// The same, and how Vela is to schedule for it.
#[derive(Clone, Copy, Serialize)]
pub struct Choice<'a> {
    /// The hardware.
    #[serde(flatten)]
    pub names: Names<'a>,
    optimise: Optimise,
    arena_cache_size: Option<u64>,
}

impl<'a> From<&'a Setup> for Names<'a> {
    fn from(setup: &'a Setup) -> Self {
        Self {
            accelerator: setup.accelerator(),
            system_config: &setup.system_config().name,
            memory_mode: &setup.memory_mode().name,
        }
    }
}

impl<'a> From<&'a Setup> for Choice<'a> {
    fn from(setup: &'a Setup) -> Self {
        Self {
            names: setup.into(),
            optimise: setup.optimise(),
            arena_cache_size: setup.memory_mode().arena_cache_size,
        }
    }
}

impl fmt::Display for Names<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}, {}, {}",
            self.accelerator, self.system_config, self.memory_mode
        )
    }
}
