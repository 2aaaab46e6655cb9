//! One checked value from which the settings of the compiler and of the firmware are all written.

use core::slice;

use crate::catalog::USUAL_CACHE_BYTES;
use crate::ini::ini;
use crate::options::chosen;
use crate::prelude::*;
use crate::regor::port_bytes;
use crate::{
    Accelerator, Area, Areas, Cause, Caveat, ConfigFile, Core, Difference, Error, ErrorKind,
    FrontEnd, Layout, MemoryMode, NpuConfig, Optimise, Options, Port, Profile, Resolution,
    SizeOrigin, SystemConfig, caveat, resolve,
};

/// A setup that Vela accepts, with every default filled in.
#[derive(Clone, Debug, PartialEq)]
pub struct Setup {
    pub(crate) profile: Profile,
    pub(crate) accelerator: Accelerator,
    /// Each `--config`. Empty if the sections are a profile's, and in no file.
    pub(crate) paths: Vec<String>,
    pub(crate) system_config: SystemConfig,
    pub(crate) memory_mode: MemoryMode,
    pub(crate) layout: Layout,
    pub(crate) optimise: Optimise,
    /// The value of `--arena-cache-size`, if it has to be passed.
    pub(crate) passed_size: Option<u64>,
    /// Whether the system config was asked for, and is no profile's default.
    pub(crate) is_named: bool,
    core: Core,
    caveats: Vec<Caveat>,
    resolution: Resolution,
}

impl Setup {
    /// Completes `options` with the defaults of `profile`, and checks the result.
    ///
    /// This is kinder than Vela's command line: the accelerator may be in any spelling, a file
    /// needs no `./`, and section names have defaults even with a file. Under the kit's profiles
    /// the arena size follows [`NpuConfig::with_arena_cache_size`].
    ///
    /// # Errors
    /// If Vela would reject the setup, or would compile for another accelerator or another
    /// placement than it reports.
    pub fn new(profile: Profile, options: &Options) -> Result<Self, Error> {
        let config = named_config(profile, options)?;
        let completed = complete(profile, options, &config);
        let size_is_users = completed.arena_cache_size == options.arena_cache_size;
        let resolution = resolve(&completed)?;
        let (front_end, core) = (resolution.accepted())
            .map_err(|error| blame_default(error, profile, options, &config))?;
        let mut differences = resolution.differences().into_iter();
        if let Some(grave) = differences.find(|any| !matches!(any, Difference::Speed { .. })) {
            return Err(inconsistent(grave, &resolution));
        }

        let size = match (front_end.arena_cache_size_from, front_end.layout) {
            // No firmware has a cache as large as the address space.
            (SizeOrigin::Default, Layout::Dedicated) => Some(USUAL_CACHE_BYTES),
            (SizeOrigin::Default, _) => None,
            _ => Some(front_end.arena_cache_size),
        };
        let must_pass = front_end.arena_cache_size_from == SizeOrigin::CommandLine
            || front_end.layout == Layout::Dedicated;
        let paths = completed.config.iter().filter_map(ConfigFile::argument);
        Ok(Self {
            profile,
            accelerator: config.accelerator(),
            paths: paths.map(String::from).collect(),
            system_config: system_config(front_end, core),
            memory_mode: MemoryMode {
                name: front_end.memory_mode.clone(),
                ports: Areas::from_fn(|area| front_end.declared_port(area)),
                arena_cache_size: size,
                parent: None,
            },
            layout: front_end.layout,
            optimise: options.optimise.unwrap_or_default(),
            passed_size: size.filter(|_| must_pass),
            is_named: chosen(&options.system_config).is_some(),
            core: core.clone(),
            caveats: caveat::find(front_end, size_is_users).collect(),
            resolution,
        })
    }

    /// The same setup with `--arena-cache-size`, without reading the files again. A size beyond the
    /// accelerator's address space stands for all of it.
    #[must_use]
    pub fn with_arena_cache_size(mut self, bytes: u64) -> Self {
        let bytes = bytes.min(1 << self.accelerator.family().address_bits());
        self.memory_mode.arena_cache_size = Some(bytes);
        self.passed_size = Some(bytes);
        self.resolution.pass_size(bytes);
        // The others are about where the size came from.
        self.caveats.retain(|&caveat| caveat == Caveat::SramOnAxi1);
        self
    }

    /// The same setup with another `--optimise`.
    #[must_use]
    pub fn with_optimise(self, optimise: Optimise) -> Self {
        Self { optimise, ..self }
    }

    /// The same U55 with ports of their real width, if Vela takes them for twice that. It does
    /// unless the system config's name starts with `Ethos_U55`, so the result has such a name. Its
    /// sections are in no file but [`ini`](Self::ini).
    pub fn with_narrow_ports(&self) -> Option<Self> {
        let name = &self.system_config.name;
        if port_bytes(name) <= self.accelerator.family().port_bytes() {
            return None;
        }
        let mut system = self.system_config.clone();
        system.name = format!("Ethos_U55_{name}");
        let text = ini(slice::from_ref(&system), slice::from_ref(&self.memory_mode));
        let options = Options {
            accelerator: Some(self.accelerator.name().into()),
            config: Vec::from([ConfigFile::new("narrow-ports.ini", text)]),
            system_config: Some(system.name),
            memory_mode: Some(self.memory_mode.name.clone()),
            arena_cache_size: self.passed_size.map(i128::from),
            optimise: Some(self.optimise),
        };
        Self::new(Profile::Vela, &options).ok()
    }

    /// The accelerator.
    pub fn accelerator(&self) -> Accelerator {
        self.accelerator
    }

    /// The system config, with the timings that Vela's core uses.
    pub fn system_config(&self) -> &SystemConfig {
        &self.system_config
    }

    /// The memory mode, with the arena size in force. A dedicated cache that was given no size has
    /// 384 KiB, as in the evaluation kit's firmware.
    pub fn memory_mode(&self) -> &MemoryMode {
        &self.memory_mode
    }

    /// The kind of memory mode, judged by the memories that the areas are in.
    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// What the scheduler aims for.
    pub fn optimise(&self) -> Optimise {
        self.optimise
    }

    /// The memories that Vela's core schedules for.
    pub fn core(&self) -> &Core {
        &self.core
    }

    /// What the user may not have meant.
    pub fn caveats(&self) -> &[Caveat] {
        &self.caveats
    }

    /// How Vela reads the files. Its readers may still differ on a memory's speed.
    pub fn resolution(&self) -> &Resolution {
        &self.resolution
    }
}

/// The accelerator and section names: those given, or else the profile's.
fn named_config(profile: Profile, options: &Options) -> Result<NpuConfig, Error> {
    let accelerator = match &options.accelerator {
        Some(name) => name.parse()?,
        None => profile.default_accelerator(),
    };
    let usual = profile.config(accelerator);
    let name = |given, default: fn(&NpuConfig) -> &str| {
        let name = chosen(given).or(usual.as_ref().map(default));
        name.ok_or(ErrorKind::NotInProfile {
            profile,
            accelerator,
        })
    };
    Ok(NpuConfig::new(
        accelerator,
        name(&options.system_config, NpuConfig::system_config)?,
        name(&options.memory_mode, NpuConfig::memory_mode)?,
    ))
}

/// `error`, unless it would tell the user of finding a section's name that they never gave.
fn blame_default(error: &Error, profile: Profile, options: &Options, config: &NpuConfig) -> Error {
    let (ErrorKind::UnknownName { found, nearest, .. }, None) = (error.kind(), error.span()) else {
        return error.clone();
    };
    let (system, mode) = (config.system_config(), config.memory_mode());
    let sections = [
        ("--system-config", &options.system_config, system),
        ("--memory-mode", &options.memory_mode, mode),
    ];
    match sections.into_iter().find(|(_, _, name)| name == found) {
        Some((option, given, name)) if chosen(given).is_none() => {
            Error::from(ErrorKind::NoDefault {
                option,
                profile,
                default: name.into(),
                nearest: nearest.clone(),
            })
        }
        _ => error.clone(),
    }
}

/// The options as Vela needs them.
fn complete(profile: Profile, options: &Options, config: &NpuConfig) -> Options {
    let arena_cache_size = match options.arena_cache_size {
        None | Some(0) if profile.is_kit() => {
            let config = config.clone().with_arena_cache_size(0);
            config.arena_cache_size().map(i128::from)
        }
        given => given,
    };
    Options {
        config: match options.config.as_slice() {
            [] => Vec::from([ConfigFile::built_in(profile)]),
            files => files.iter().map(ConfigFile::anchored).collect(),
        },
        arena_cache_size,
        optimise: options.optimise,
        ..config.into()
    }
}

fn inconsistent(difference: Difference, resolution: &Resolution) -> Error {
    let places_an_area = |key: &String| key.ends_with("_port") || key.ends_with("_area");
    let culprit = resolution.misreadings().iter().find(|it| match difference {
        Difference::Accelerator { .. } => it.cause == Cause::Architecture,
        _ => it.dropped.iter().any(places_an_area),
    });
    ErrorKind::Inconsistent(difference).at(culprit.and_then(|culprit| culprit.span.clone()))
}

/// The selected system config as the core reads it, given that both readers place the areas alike.
fn system_config(front_end: &FrontEnd, core: &Core) -> SystemConfig {
    let on_port = |port: Port| {
        let user = Area::ALL
            .iter()
            .find(|&&area| front_end.declared_port(area) == port);
        let used = user.map(|&area| core.areas[area]);
        used.or(core.ports[port as usize])
            .unwrap_or(core.areas.cache)
    };
    SystemConfig {
        name: front_end.system_config.clone(),
        core_clock_hz: front_end.core_clock_hz,
        ports: Port::BOTH.map(|port| on_port(port).timing(&front_end.system_config)),
    }
}
