//! Setups by name, as Arm's ML Embedded Evaluation Kit lists them.

use itertools::Itertools;

use crate::error::unknown;
use crate::prelude::*;
use crate::{Accelerator, Error, ErrorKind, Family, Layout, Profile};

/// An accelerator, with the names of the .ini sections to compile it with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NpuConfig {
    accelerator: Accelerator,
    system_config: String,
    memory_mode: String,
    arena_cache_size: Option<u64>,
}

impl NpuConfig {
    /// A config that leaves the arena size to the .ini file.
    pub fn new(
        accelerator: Accelerator,
        system_config: impl Into<String>,
        memory_mode: impl Into<String>,
    ) -> Self {
        Self {
            accelerator,
            system_config: system_config.into(),
            memory_mode: memory_mode.into(),
            arena_cache_size: None,
        }
    }

    /// Overrides the arena size by the evaluation kit's rule. Zero asks for the default: 2 MiB if
    /// the memory mode is spelled exactly `Shared_Sram`, and otherwise the .ini file's size.
    #[must_use]
    pub fn with_arena_cache_size(mut self, bytes: u64) -> Self {
        self.arena_cache_size = match bytes {
            0 if self.memory_mode == Layout::Shared.name() => Some(2 * 1024 * 1024),
            0 => None,
            _ => Some(bytes),
        };
        self
    }

    /// The accelerator.
    pub fn accelerator(&self) -> Accelerator {
        self.accelerator
    }

    /// Vela's name for the accelerator, such as `ethos-u55-128`.
    pub fn config_name(&self) -> &'static str {
        self.accelerator.name()
    }

    /// The kit's name for the accelerator, such as `H128`.
    pub fn config_id(&self) -> String {
        self.accelerator.config_id()
    }

    /// The value of `--system-config`.
    pub fn system_config(&self) -> &str {
        &self.system_config
    }

    /// The value of `--memory-mode`.
    pub fn memory_mode(&self) -> &str {
        &self.memory_mode
    }

    /// The value of `--arena-cache-size` in bytes, if it overrides the .ini file's.
    pub fn arena_cache_size(&self) -> Option<u64> {
        self.arena_cache_size
    }
}

/// Configs in listing order, at most one for each accelerator.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NpuConfigs(Vec<NpuConfig>);

impl NpuConfigs {
    /// Collects `configs`.
    ///
    /// # Errors
    /// If two are for the same accelerator.
    pub fn new(configs: impl IntoIterator<Item = NpuConfig>) -> Result<Self, Error> {
        let configs = Self(configs.into_iter().collect());
        let accelerators = configs.iter().map(NpuConfig::accelerator).sorted();
        match accelerators.tuple_windows().find(|(a, b)| a == b) {
            Some((repeated, _)) => Err(ErrorKind::RepeatedAccelerator(repeated).into()),
            None => Ok(configs),
        }
    }

    /// The config for the member of `family` with `macs` MACs.
    pub fn get(&self, family: Family, macs: u32) -> Option<&NpuConfig> {
        let wanted = Accelerator::new(family, macs)?;
        self.iter().find(|config| config.accelerator == wanted)
    }

    /// The config for `name`, in any spelling that [`Accelerator`] parses from.
    ///
    /// # Errors
    /// If there is none. The error holds the nearest of this collection's names.
    pub fn get_by_name(&self, name: &str) -> Result<&NpuConfig, Error> {
        let wanted = name.parse::<Accelerator>().ok();
        self.iter()
            .find(|config| Some(config.accelerator) == wanted)
            .ok_or_else(|| unknown("a config's name", name, self.names()).into())
    }

    /// Each config's [`config_name`](NpuConfig::config_name).
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.iter().map(NpuConfig::config_name)
    }

    /// The configs.
    pub fn iter(&self) -> impl Iterator<Item = &NpuConfig> {
        self.0.iter()
    }
}

impl Profile {
    /// The tool's setup for each accelerator that it has one for.
    pub fn configs(self) -> NpuConfigs {
        let configs = Accelerator::all().filter_map(|accelerator| self.config(accelerator));
        NpuConfigs(configs.collect())
    }

    /// The tool's setup for `accelerator`, if it has one.
    pub fn config(self, accelerator: Accelerator) -> Option<NpuConfig> {
        let (system_config, memory_mode) = self.section_names(accelerator)?;
        Some(NpuConfig::new(accelerator, system_config, memory_mode))
    }
}
