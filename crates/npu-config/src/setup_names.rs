//! A setup as reports name it.

use core::fmt;

use plain_text::printable;

use crate::{Accelerator, Setup};

/// The names that select a setup's hardware, whether they were given or are defaults.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct SetupNames<'a> {
    /// `--accelerator-config`
    pub accelerator: Accelerator,
    /// `--system-config`
    pub system_config: &'a str,
    /// `--memory-mode`
    pub memory_mode: &'a str,
}

impl Setup {
    /// The names that select its hardware.
    pub fn names(&self) -> SetupNames<'_> {
        SetupNames {
            accelerator: self.accelerator(),
            system_config: &self.system_config().name,
            memory_mode: &self.memory_mode().name,
        }
    }
}

impl fmt::Display for SetupNames<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [system, mode] = [self.system_config, self.memory_mode].map(printable);
        write!(f, "{}, {system}, {mode}", self.accelerator)
    }
}

/// Writes the options that choose the setup: its [names](Setup::names), `optimise` and
/// `arena_cache_size`.
#[cfg(feature = "serde")]
impl serde::Serialize for Setup {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        #[derive(serde::Serialize)]
        struct Document<'a> {
            #[serde(flatten)]
            names: SetupNames<'a>,
            optimise: crate::Optimise,
            arena_cache_size: Option<u64>,
        }
        let document = Document {
            names: self.names(),
            optimise: self.optimise(),
            arena_cache_size: self.memory_mode().arena_cache_size,
        };
        document.serialize(to)
    }
}
