//! What `npu-config list` and `npu-config show` print.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use crate::{Accelerator, Error, Options, Profile, Setup};

/// All accelerators. `Display` gives their names, one a line, and `Serialize` their facts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Listing;

/// An accelerator's facts, and tools' default setups for it.
#[derive(Clone, Debug, PartialEq)]
pub struct Description {
    accelerator: Accelerator,
    setups: Vec<Setup>,
}

impl Description {
    /// Describes `accelerator` with the setup of `only`, or else of each profile that has one.
    ///
    /// # Errors
    /// If `only` has no setup for it.
    pub fn new(accelerator: Accelerator, only: Option<Profile>) -> Result<Self, Error> {
        let options = Options {
            accelerator: Some(accelerator.to_string()),
            ..Options::default()
        };
        let is_shown =
            |&it: &Profile| only.map_or(it.config(accelerator).is_some(), |only| it == only);
        let profiles = Profile::ALL.iter().copied().filter(is_shown);
        let setups = profiles.map(|profile| Setup::new(profile, &options));
        let setups = setups.collect::<Result<_, _>>()?;
        Ok(Self {
            accelerator,
            setups,
        })
    }
}

impl fmt::Display for Listing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Accelerator::all().try_for_each(|name| writeln!(f, "{name}"))
    }
}

impl fmt::Display for Description {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (npu, family) = (self.accelerator, self.accelerator.family());
        let (id, macs) = (npu.config_id(), npu.macs());
        let (port, address) = (family.port_bytes(), family.address_bits());
        writeln!(
            f,
            "{npu} ({id}): Ethos-{family}, {macs} MACs a cycle, {port}-byte ports, \
             {address}-bit addresses\n"
        )?;
        let header = [
            "profile",
            "system config",
            "memory mode",
            "clock",
            "arena or cache",
        ];
        plain_text::table(&header, &[3, 4], self.setups.iter().map(row)).fmt(f)
    }
}

fn row(setup: &Setup) -> [String; 5] {
    let (system, mode) = (setup.system_config(), setup.memory_mode());
    [
        setup.profile.to_string(),
        system.name.clone(),
        mode.name.clone(),
        format!("{} MHz", system.core_clock_hz / 1e6),
        (mode.arena_cache_size).map_or("no limit".into(), |bytes| format!("{} KiB", bytes / 1024)),
    ]
}

#[cfg(feature = "serde")]
mod json {
    use serde::{Serialize, Serializer};

    use super::*;

    #[derive(Serialize)]
    struct Facts<'a> {
        name: Accelerator,
        config_id: String,
        family: crate::Family,
        macs: u32,
        port_bytes: u32,
        address_bits: u32,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        profiles: Vec<Defaults<'a>>,
    }

    #[derive(Serialize)]
    struct Defaults<'a> {
        profile: Profile,
        system_config: &'a str,
        memory_mode: &'a str,
        core_clock_hz: f64,
        arena_cache_size: Option<u64>,
    }

    fn facts(accelerator: Accelerator, setups: &[Setup]) -> Facts<'_> {
        let profiles = setups.iter().map(|setup| Defaults {
            profile: setup.profile,
            system_config: &setup.system_config().name,
            memory_mode: &setup.memory_mode().name,
            core_clock_hz: setup.system_config().core_clock_hz,
            arena_cache_size: setup.memory_mode().arena_cache_size,
        });
        Facts {
            name: accelerator,
            config_id: accelerator.config_id(),
            family: accelerator.family(),
            macs: accelerator.macs(),
            port_bytes: accelerator.family().port_bytes(),
            address_bits: accelerator.family().address_bits(),
            profiles: profiles.collect(),
        }
    }

    impl Serialize for Listing {
        fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
            let all = Vec::from_iter(Accelerator::all().map(|it| facts(it, &[])));
            to.collect_map([("accelerators", all)])
        }
    }

    impl Serialize for Description {
        fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
            facts(self.accelerator, &self.setups).serialize(to)
        }
    }
}
