//! What `npu-config list` and `npu-config show` print.

use core::fmt;

use crate::prelude::*;
use crate::{Accelerator, Error, Family, Options, Profile, Setup};

/// All accelerators. `Display` gives their names, one a line, and `Serialize` their facts.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Listing {
    accelerators: Vec<Description>,
}

/// An accelerator's facts, and tools' default setups for it.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Description {
    name: Accelerator,
    config_id: String,
    family: Family,
    macs: u32,
    port_bytes: u32,
    address_bits: u32,
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Vec::is_empty"))]
    profiles: Vec<Defaults>,
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
struct Defaults {
    profile: Profile,
    system_config: String,
    memory_mode: String,
    core_clock_hz: f64,
    arena_cache_size: Option<u64>,
}

impl Default for Listing {
    fn default() -> Self {
        let accelerators = Accelerator::all().map(Description::of).collect();
        Self { accelerators }
    }
}

impl Description {
    /// Describes `accelerator` with the setup of `only`, or else of each profile that has one.
    ///
    /// # Errors
    /// If `only` has no setup for it.
    pub fn new(accelerator: Accelerator, only: Option<Profile>) -> Result<Self, Error> {
        let (mut description, mut options) = (Self::of(accelerator), Options::default());
        options.accelerator = Some(accelerator.to_string());
        for &profile in Profile::ALL {
            if only.map_or(profile.config(accelerator).is_some(), |it| it == profile) {
                let setup = Setup::new(profile, &options)?;
                description.profiles.push(Defaults {
                    profile,
                    system_config: setup.system_config.name,
                    memory_mode: setup.memory_mode.name,
                    core_clock_hz: setup.system_config.core_clock_hz,
                    arena_cache_size: setup.memory_mode.arena_cache_size,
                });
            }
        }
        Ok(description)
    }

    fn of(name: Accelerator) -> Self {
        Self {
            name,
            config_id: name.config_id(),
            family: name.family(),
            macs: name.macs(),
            port_bytes: name.family().port_bytes(),
            address_bits: name.family().address_bits(),
            profiles: Vec::new(),
        }
    }
}

impl fmt::Display for Listing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (self.accelerators.iter()).try_for_each(|it| writeln!(f, "{}", it.name))
    }
}

impl fmt::Display for Description {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{} ({}): Ethos-{}, {} MACs a cycle, {}-byte ports, {}-bit addresses\n",
            self.name, self.config_id, self.family, self.macs, self.port_bytes, self.address_bits
        )?;
        let rows = self.profiles.iter().map(|it| {
            let size = it.arena_cache_size;
            [
                it.profile.to_string(),
                it.system_config.clone(),
                it.memory_mode.clone(),
                format!("{} MHz", it.core_clock_hz / 1e6),
                size.map_or("no limit".into(), |bytes| format!("{} KiB", bytes / 1024)),
            ]
        });
        let size = "arena or cache";
        let header = ["profile", "system config", "memory mode", "clock", size];
        plain_text::table(&header, &[3, 4], rows).fmt(f)
    }
}
