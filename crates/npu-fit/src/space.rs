//! The hardware that the options leave open: accelerators, system configs and memory modes.

use std::collections::HashMap;

use itertools::Itertools;
use npu_config::{
    Accelerator, Area, Caveat, ErrorKind, Family, Layout, Memory, Optimise, Options, Profile,
    Setup, SizeOrigin,
};

use crate::{Error, Skipped};

/// Each setup is read from the files anew, so their number and the bytes read are both bounded.
const MAX_SETUPS: usize = 4096;
const MAX_BYTES_READ: usize = 128 << 20;

/// An accelerator, a system config and a memory mode. What is left to choose is how Vela schedules.
#[derive(Debug)]
pub(crate) struct Platform {
    pub(crate) setup: Setup,
    /// The size in the file, which the search does not exceed, or else the one that was passed.
    pub(crate) size_limit: Option<u64>,
    size_is_fixed: bool,
    pub(crate) fixed_optimise: Option<Optimise>,
}

impl Platform {
    fn new(setup: Setup, options: &Options) -> Self {
        let is_assumed = setup.caveats().contains(&Caveat::AssumedCacheSize);
        let front_end = setup.resolution().front_end();
        Self {
            size_limit: setup.memory_mode().arena_cache_size.filter(|_| !is_assumed),
            size_is_fixed: front_end
                .is_some_and(|it| it.arena_cache_size_from == SizeOrigin::CommandLine),
            fixed_optimise: options.optimise,
            setup,
        }
    }

    /// Whether it differs from `setup` in the memory mode at most.
    pub(crate) fn shares_chip_with(&self, setup: &Setup) -> bool {
        self.setup.accelerator() == setup.accelerator()
            && self.setup.system_config().name == setup.system_config().name
    }

    pub(crate) fn needs_dram(&self) -> bool {
        let areas = &self.setup.core().areas;
        Area::ALL.iter().any(|&it| areas[it].memory == Memory::Dram)
    }

    /// Whether the search chooses the size. `--optimise Size` ignores that of a shared arena.
    pub(crate) fn size_is_open(&self) -> bool {
        let Self { setup, .. } = self;
        let is_ignored = setup.optimise() == Optimise::Size && setup.layout() != Layout::Dedicated;
        !self.size_is_fixed && !is_ignored
    }

    /// Whether every schedule that `other` allows is to be had here too.
    fn covers(&self, other: &Self) -> bool {
        let limit = |it: &Self| it.size_limit.unwrap_or(u64::MAX);
        self.setup.core().areas == other.setup.core().areas && limit(self) >= limit(other)
    }
}

/// The platforms in listing order, which are at least one, and the faults that rule out others.
pub(crate) fn platforms(options: &Options) -> Result<(Vec<Platform>, Vec<Skipped>), Error> {
    let systems = systems(options)?;
    let modes = names(&options.memory_mode, || options.memory_mode_names())?;
    if modes.is_empty() {
        return Err(Error::NoSection {
            kind: "Memory_Mode",
        });
    }
    check_count(systems.len().saturating_mul(modes.len()), options)?;

    let (mut platforms, mut skipped) = (Vec::new(), Vec::new());
    // Which modes are of use with a system config does not depend on the accelerator.
    let mut modes_of = HashMap::new();
    for (accelerator, system) in &systems {
        let modes = modes_of.entry(system).or_insert_with(|| modes.clone());
        let before = skipped.len();
        let here = on_chip(options, *accelerator, system, modes, &mut skipped);
        if !skipped[before..].iter().any(is_fault) {
            *modes = Vec::from_iter(here.iter().map(|it| it.setup.memory_mode().name.clone()));
        }
        platforms.extend(here);
    }
    platforms.iter().try_for_each(check_clock)?;

    if let (None, Some(first)) = (platforms.first(), skipped.first()) {
        return Err(match skipped.iter().find(|it| is_fault(it)) {
            Some(fault) => Error::Config(fault.reason.clone()),
            None => Error::NoPlacement(Box::new(first.clone())),
        });
    }
    let faults = skipped.into_iter().filter(is_fault).unique_by(|it| {
        let line = it.reason.span().map(|at| (at.path.clone(), at.line));
        line.ok_or_else(|| it.reason.to_string())
    });
    Ok((platforms, faults.collect()))
}

/// The platforms of one accelerator and system config, without those that another covers.
fn on_chip(
    options: &Options,
    accelerator: Accelerator,
    system: &str,
    modes: &[String],
    skipped: &mut Vec<Skipped>,
) -> Vec<Platform> {
    let mut one = options.clone();
    one.accelerator = Some(accelerator.name().into());
    one.system_config = Some(system.into());
    let mut found = Vec::<Platform>::new();
    for mode in modes {
        one.memory_mode = Some(mode.clone());
        match Setup::new(Profile::Vela, &one).map(|setup| Platform::new(setup, options)) {
            Ok(new) if found.iter().any(|old| old.covers(&new)) => {}
            Ok(new) => {
                found.retain(|old| !new.covers(old));
                found.push(new);
            }
            Err(reason) => skipped.push(Skipped {
                accelerator,
                system_config: system.into(),
                memory_mode: mode.clone(),
                reason,
            }),
        }
    }
    found
}

/// That a mode does not go with a system config, as a dedicated cache with flash, is no fault.
fn is_fault(skipped: &Skipped) -> bool {
    !matches!(skipped.reason.kind(), ErrorKind::Placement { .. })
}

/// Each accelerator with each system config that suits it.
fn systems(options: &Options) -> Result<Vec<(Accelerator, String)>, Error> {
    let accelerators = match &options.accelerator {
        Some(name) => vec![name.parse().map_err(Error::Config)?],
        None => Accelerator::ALL.to_vec(),
    };
    let both_given = options.accelerator.is_some() && options.system_config.is_some();
    let names = names(&options.system_config, || options.system_config_names())?;
    let first = names.first().cloned().ok_or(Error::NoSection {
        kind: "System_Config",
    })?;
    let pairs = accelerators.iter().copied().cartesian_product(names);
    let pairs = pairs.filter(|(accelerator, name)| both_given || suits(name, accelerator.family()));
    let pairs = pairs.collect_vec();
    if pairs.is_empty() {
        let family = accelerators[0].family();
        return Err(Error::OtherFamily { family, first });
    }
    Ok(pairs)
}

/// Nothing but its name says which family a system config is for. One that names none suits all.
fn suits(system_config: &str, family: Family) -> bool {
    let words = system_config.split(|c: char| !c.is_ascii_alphanumeric());
    let named = words.filter_map(|word| word.parse().ok()).collect_vec();
    named.is_empty() || named.contains(&family)
}

fn names(
    given: &Option<String>,
    all: impl FnOnce() -> Result<Vec<String>, npu_config::Error>,
) -> Result<Vec<String>, Error> {
    match given {
        Some(name) => Ok(vec![name.clone()]),
        None => all().map_err(Error::Config),
    }
}

fn check_clock(platform: &Platform) -> Result<(), Error> {
    let system = platform.setup.system_config();
    match (1.0..=1e12).contains(&system.core_clock_hz) {
        true => Ok(()),
        false => Err(Error::Clock {
            name: system.name.clone(),
            hz: system.core_clock_hz,
        }),
    }
}

fn check_count(found: usize, options: &Options) -> Result<(), Error> {
    let files = options.config.iter().filter_map(|file| file.bytes());
    let bytes: usize = files.map(<[u8]>::len).sum();
    let limit = (MAX_BYTES_READ / bytes.max(1)).clamp(1, MAX_SETUPS);
    match found <= limit {
        true => Ok(()),
        false => Err(Error::TooMany { limit, found }),
    }
}
