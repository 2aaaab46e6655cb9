//! `list` and `show`

use accelkit::output::{self, Format};
use anyhow::Result;
use npu_config::{Accelerator, Family, Options, Profile, Setup};
use serde::Serialize;

pub(crate) fn list(format: Format) -> Result<()> {
    #[derive(Serialize)]
    struct Listing {
        accelerators: Vec<Facts>,
    }
    match format {
        Format::Text => output::print_lines(Accelerator::ALL),
        Format::Json => output::print_json(&Listing {
            accelerators: Accelerator::ALL.iter().copied().map(Facts::of).collect(),
        }),
    }
}

pub(crate) fn show(accelerator: Accelerator, only: Option<Profile>, format: Format) -> Result<()> {
    let mut all = Vec::from(Profile::ALL);
    all.retain(|profile| profile.config(accelerator).is_some());
    let profiles = only.map_or(all, |profile| vec![profile]).into_iter();
    let description = Description {
        facts: Facts::of(accelerator),
        profiles: profiles
            .map(|profile| Defaults::of(profile, accelerator))
            .collect::<Result<_>>()?,
    };
    match format {
        Format::Text => output::print(description.text()),
        Format::Json => output::print_json(&description),
    }
}

#[derive(Serialize)]
struct Description {
    #[serde(flatten)]
    facts: Facts,
    profiles: Vec<Defaults>,
}

#[derive(Serialize)]
struct Facts {
    name: Accelerator,
    config_id: String,
    family: Family,
    macs: u32,
    port_bytes: u32,
    address_bits: u32,
}

#[derive(Serialize)]
struct Defaults {
    profile: Profile,
    system_config: String,
    memory_mode: String,
    core_clock_hz: f64,
    arena_cache_size: Option<u64>,
}

impl Facts {
    fn of(accelerator: Accelerator) -> Self {
        let family = accelerator.family();
        Self {
            name: accelerator,
            config_id: accelerator.config_id(),
            family,
            macs: accelerator.macs(),
            port_bytes: family.port_bytes(),
            address_bits: family.address_bits(),
        }
    }
}

impl Defaults {
    fn of(profile: Profile, accelerator: Accelerator) -> Result<Self> {
        let mut options = Options::default();
        options.accelerator = Some(accelerator.to_string());
        let setup = Setup::new(profile, &options)?;
        Ok(Self {
            profile,
            system_config: setup.system_config().name.clone(),
            memory_mode: setup.memory_mode().name.clone(),
            core_clock_hz: setup.system_config().core_clock_hz,
            arena_cache_size: setup.memory_mode().arena_cache_size,
        })
    }

    fn row(&self) -> Vec<String> {
        vec![
            self.profile.to_string(),
            self.system_config.clone(),
            self.memory_mode.clone(),
            format!("{} MHz", self.core_clock_hz / 1e6),
            self.arena_cache_size
                .map_or("no limit".into(), |bytes| format!("{} KiB", bytes / 1024)),
        ]
    }
}

impl Description {
    fn text(&self) -> String {
        let Facts {
            name,
            config_id,
            family,
            macs,
            port_bytes,
            address_bits,
        } = &self.facts;
        let header = [
            "profile",
            "system config",
            "memory mode",
            "clock",
            "arena or cache",
        ];
        format!(
            "{name} ({config_id}): Ethos-{family}, {macs} MACs a cycle, \
             {port_bytes}-byte ports, {address_bits}-bit addresses\n\n{}",
            output::table(&header, &[3, 4], self.profiles.iter().map(Defaults::row))
        )
    }
}
