//! Vela's command-line options, as they were typed.

use alloc::borrow::Cow;

use crate::front_end::Document;
use crate::prelude::*;
use crate::sections::{MEMORY_MODE, SYSTEM_CONFIG};
use crate::source::Sources;
use crate::{ConfigFile, Error, NpuConfig};

/// The options of Vela that choose a setup. What is not set was not passed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// `--accelerator-config`
    pub accelerator: Option<String>,
    /// Each `--config`, in order.
    pub config: Vec<ConfigFile>,
    /// `--system-config`
    pub system_config: Option<String>,
    /// `--memory-mode`
    pub memory_mode: Option<String>,
    /// `--arena-cache-size`, in bytes. The type holds the sizes that Vela refuses, too.
    pub arena_cache_size: Option<i128>,
    /// `--optimise`
    pub optimise: Option<Optimise>,
}

impl Options {
    /// The system configs of the files, or of `Arm/vela.ini` if there are none, in their order.
    ///
    /// # Errors
    /// If a file is missing, or Vela cannot parse it.
    pub fn system_config_names(&self) -> Result<Vec<String>, Error> {
        self.section_names(SYSTEM_CONFIG)
    }

    /// The memory modes, in the same way.
    ///
    /// # Errors
    /// As for [`system_config_names`](Self::system_config_names).
    pub fn memory_mode_names(&self) -> Result<Vec<String>, Error> {
        self.section_names(MEMORY_MODE)
    }

    /// The files that Vela reads: its own, unless others are given.
    pub(crate) fn files(&self) -> Cow<'_, [ConfigFile]> {
        match self.config.as_slice() {
            [] => Vec::from([ConfigFile::standard()]).into(),
            given => given.into(),
        }
    }

    fn section_names(&self, prefix: &str) -> Result<Vec<String>, Error> {
        let files = self.files();
        Ok(Document::parse(&Sources::join(&files)?)?.names_after(prefix))
    }
}

/// The options that select a config. Add the files that hold its sections, unless a profile does.
impl From<&NpuConfig> for Options {
    fn from(config: &NpuConfig) -> Self {
        Self {
            accelerator: Some(config.config_name().into()),
            system_config: Some(config.system_config().into()),
            memory_mode: Some(config.memory_mode().into()),
            arena_cache_size: config.arena_cache_size().map(i128::from),
            ..Self::default()
        }
    }
}

/// A section's name, unless it is left to the default.
pub(crate) fn chosen(name: &Option<String>) -> Option<&str> {
    name.as_deref().filter(|&name| name != "internal-default")
}

/// What Vela's scheduler aims for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(into = "&str"))]
#[derive(strum::Display, strum::IntoStaticStr, strum::VariantArray, strum::VariantNames)]
#[non_exhaustive]
pub enum Optimise {
    /// The fewest cycles within the arena size.
    #[default]
    Performance,
    /// The least SRAM.
    Size,
}
