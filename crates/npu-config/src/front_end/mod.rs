//! Vela's first reader, written in Python. It validates the setup, prints `--verbose-config` and
//! fills the summary's configuration columns. Of what it reads, only the arena size reaches the core.

mod lookup;
mod syntax;

pub(crate) use lookup::InheritChain;
pub(crate) use syntax::{DEFAULT, Document, Entry};

use crate::prelude::*;
use crate::sections::{MEMORY_MODE, SYSTEM_CONFIG};
use crate::source::Sources;
use crate::{Accelerator, Area, Areas, Error, ErrorKind, Layout, Memory, Port};

/// The setup as Vela's front end reads it: what `--verbose-config` prints.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FrontEnd {
    /// The accelerator that was asked for.
    pub accelerator: Accelerator,
    /// The selected system config's name.
    pub system_config: String,
    /// The selected memory mode's name.
    pub memory_mode: String,
    /// The NPU's clock.
    pub core_clock_hz: f64,
    /// The memory on each [`Port`].
    pub ports: [Memory; 2],
    /// The port of each area. Under [`Layout::SramOnly`] the constants are shown on the other port,
    /// as `OnChipFlash` with SRAM's timings; they still take up SRAM.
    pub areas: Areas<Port>,
    /// The kind of memory mode, judged by the memories that the areas are really in.
    pub layout: Layout,
    /// The size in bytes of the arena or the cache. [`Layout`] says which it limits.
    pub arena_cache_size: u64,
    /// Where that size came from.
    pub arena_cache_size_from: SizeOrigin,
    /// The memory mode's own size, even if the command line overrides it.
    pub(crate) size_in_file: Option<i128>,
    memories: [FrontEndMemory; Memory::ALL.len()],
}

/// A memory's speed as the front end reads it. Only `ports_used` is held to a range.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FrontEndMemory {
    /// The share of a port's bandwidth that the memory sustains.
    pub clock_scale: f64,
    /// The number of ports that reach the memory, which is at least 1.
    pub ports_used: i64,
    /// The length of an efficient transfer, in bytes.
    pub burst_length: i64,
    /// The latency of a read, in NPU cycles.
    pub read_latency: i64,
    /// The latency of a write, in NPU cycles.
    pub write_latency: i64,
}

/// Where the arena size came from. Each beats those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(into = "&str"))]
#[derive(strum::Display, strum::IntoStaticStr, strum::VariantArray, strum::VariantNames)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names need no explanation")]
pub enum SizeOrigin {
    /// The size of the address space.
    Default,
    #[strum(serialize = "Configuration file")]
    File,
    #[strum(serialize = "CLI option")]
    CommandLine,
}

impl FrontEnd {
    /// The speed of `memory`. One that is on no port has meaningless defaults.
    pub fn memory(&self, memory: Memory) -> &FrontEndMemory {
        &self.memories[memory as usize]
    }

    /// The bandwidth that Vela's summary reports for `memory`.
    pub fn bytes_per_cycle(&self, memory: Memory) -> f64 {
        let speed = self.memory(memory);
        let port_bytes = f64::from(self.accelerator.family().port_bytes());
        port_bytes * speed.ports_used as f64 * speed.clock_scale
    }

    /// The memory that `area` is reported in.
    pub fn reported_memory(&self, area: Area) -> Memory {
        self.ports[self.areas[area] as usize]
    }

    /// The memory that `area` is meant to take up: SRAM, for constants shown as `OnChipFlash`.
    pub fn placement(&self, area: Area) -> Memory {
        self.ports[self.declared_port(area) as usize]
    }

    /// The port that the memory mode gives `area`.
    pub(crate) fn declared_port(&self, area: Area) -> Port {
        match self.layout {
            Layout::SramOnly => self.areas.arena,
            _ => self.areas[area],
        }
    }
}

impl FrontEndMemory {
    const DEFAULT: Self = Self {
        clock_scale: 1.0,
        ports_used: 1,
        burst_length: 1,
        read_latency: 0,
        write_latency: 0,
    };

    fn read(system: &InheritChain, memory: &str) -> Result<Self, Error> {
        let key = |quantity| format!("{memory}_{quantity}");
        let whole = |quantity, least: i128, default| {
            let parse = |text: &str| i64::try_from(python_numbers::int(text)?.max(least)).ok();
            let value = system.read(&key(quantity), "a whole number", parse)?;
            Ok::<_, Error>(value.unwrap_or(default))
        };
        let default = Self::DEFAULT;
        let clock_scale = system.read(&key("clock_scale"), "a number", python_numbers::float)?;
        Ok(Self {
            clock_scale: clock_scale.unwrap_or(default.clock_scale),
            ports_used: whole("ports_used", 1, default.ports_used)?,
            burst_length: whole("burst_length", i128::MIN, default.burst_length)?,
            read_latency: whole("read_latency", i128::MIN, default.read_latency)?,
            write_latency: whole("write_latency", i128::MIN, default.write_latency)?,
        })
    }
}

/// What the command line asks for, with its defaults filled in.
pub(crate) struct Request<'a> {
    pub(crate) accelerator: Accelerator,
    pub(crate) system_config: &'a str,
    pub(crate) memory_mode: &'a str,
    pub(crate) arena_cache_size: Option<i128>,
}

/// The front end's values, with the entries that they came from.
pub(crate) struct Reading<'a> {
    pub(crate) values: FrontEnd,
    pub(crate) system: InheritChain<'a>,
    pub(crate) mode: InheritChain<'a>,
}

/// Reads the setup. Of several faults, it reports the one that Vela meets first.
pub(crate) fn read<'a>(
    sources: &'a Sources<'a>,
    document: &'a Document<'a>,
    request: &Request,
) -> Result<Reading<'a>, Error> {
    let select = |kind, name| InheritChain::select(sources, document, kind, name);

    let system = select((SYSTEM_CONFIG, "a system config"), request.system_config)?;
    let core_clock_hz = system.read("core_clock", "a number", python_numbers::float)?;
    let ports = [
        attached(&system, Port::Axi0)?,
        attached(&system, Port::Axi1)?,
    ];
    let mut memories = [FrontEndMemory::DEFAULT; Memory::ALL.len()];
    for name in ports {
        let speed = FrontEndMemory::read(&system, name)?;
        if let Ok(memory) = name.parse::<Memory>() {
            memories[memory as usize] = speed;
        }
    }

    let mode = select((MEMORY_MODE, "a memory mode"), request.memory_mode)?;
    let mut areas = Areas::try_from_fn(|area| port(&mode, area))?;
    let size_in_file = mode.read(
        "arena_cache_size",
        "a whole number of bytes",
        python_numbers::int,
    )?;

    let mut placed =
        placement(ports, areas).map_err(|(area, kind)| mode.error(area.key(), kind))?;
    let sram_only = placed.constants == Memory::Sram;
    if sram_only {
        areas.constants = areas.arena.other();
        placed.constants = Memory::OnChipFlash;
        memories[Memory::OnChipFlash as usize] = memories[Memory::Sram as usize];
    }
    let (arena_cache_size, arena_cache_size_from) = arena_size(request, size_in_file, &mode)?;

    let values = FrontEnd {
        accelerator: request.accelerator,
        system_config: request.system_config.into(),
        memory_mode: request.memory_mode.into(),
        core_clock_hz: core_clock_hz.unwrap_or(1.0),
        // In a legal placement the cache has one port, and the constants have the other.
        ports: Port::BOTH.map(|port| match port == areas.cache {
            true => placed.cache,
            false => placed.constants,
        }),
        areas,
        layout: match placed.arena {
            _ if sram_only => Layout::SramOnly,
            Memory::Sram => Layout::Shared,
            _ => Layout::Dedicated,
        },
        arena_cache_size,
        arena_cache_size_from,
        size_in_file,
        memories,
    };
    Ok(Reading {
        values,
        system,
        mode,
    })
}

/// The name of the memory on `port`. Two of Vela's internal names pass here, but can hold no area.
fn attached(system: &InheritChain, port: Port) -> Result<&'static str, Error> {
    let memories = Memory::ALL.iter().map(|memory| memory.name());
    let mut names = memories.chain(["Shram", "Unknown"]);
    let expected = "Sram, Dram, OnChipFlash or OffChipFlash";
    let name = system.read(port.key(), expected, |text| {
        names.find(|&name| name == text)
    })?;
    Ok(name.unwrap_or(Memory::Sram.name()))
}

fn port(mode: &InheritChain, area: Area) -> Result<Port, Error> {
    let parse = |text: &str| Port::BOTH.into_iter().find(|port| port.name() == text);
    let port = mode.read(area.key(), "Axi0 or Axi1", parse)?;
    Ok(port.unwrap_or(Port::Axi0))
}

/// The memory that each area takes up, given the name of the memory on each port, or else the first
/// area that is in the wrong place.
pub(crate) fn placement(
    ports: [&str; 2],
    areas: Areas<Port>,
) -> Result<Areas<Memory>, (Area, ErrorKind)> {
    let on_one_port = areas == Areas::from_fn(|_| areas.arena);
    if on_one_port && ports[areas.arena as usize] == Memory::Sram.name() {
        return Ok(Areas::from_fn(|_| Memory::Sram));
    }
    Areas::try_from_fn(|area| {
        let port = areas[area];
        place(area, port, ports[port as usize]).map_err(|kind| (area, kind))
    })
}

/// The memory called `name`, if it can hold `area`.
fn place(area: Area, port: Port, name: &str) -> Result<Memory, ErrorKind> {
    use Memory::{Dram, OffChipFlash, OnChipFlash, Sram};

    let (legal, expected): (&[Memory], _) = match area {
        Area::Constants => (
            &[Dram, OnChipFlash, OffChipFlash],
            "Dram, OnChipFlash or OffChipFlash",
        ),
        Area::Arena => (&[Sram, Dram], "Sram or Dram"),
        Area::Cache => (&[Sram], "Sram"),
    };
    let memory = legal.iter().copied().find(|memory| memory.name() == name);
    memory.ok_or_else(|| ErrorKind::Placement {
        area,
        expected,
        found: format!("{name} on {port}"),
    })
}

fn arena_size(
    request: &Request,
    in_file: Option<i128>,
    mode: &InheritChain,
) -> Result<(u64, SizeOrigin), Error> {
    let largest = 1 << request.accelerator.family().address_bits();
    let checked = |found: i128| {
        let size = u64::try_from(found).ok().filter(|&size| size <= largest);
        size.ok_or(ErrorKind::ArenaSize { found, largest })
    };
    Ok(match (request.arena_cache_size, in_file) {
        (Some(size), _) => (checked(size)?, SizeOrigin::CommandLine),
        (None, Some(size)) => {
            let size = checked(size).map_err(|kind| mode.error("arena_cache_size", kind))?;
            (size, SizeOrigin::File)
        }
        (None, None) => (largest, SizeOrigin::Default),
    })
}
