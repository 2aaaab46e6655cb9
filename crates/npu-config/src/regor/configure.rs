//! From the keys that the core kept to the hardware that it compiles for.

use alloc::collections::BTreeMap;

use super::hardware::{Core, CoreMemory, bandwidth, default_of, to_six_decimals};
use super::lexer::passed_on;
use super::scan::{Kind, Scan, Section, Settings, memory_key};
use crate::error::Quoted;
use crate::prelude::*;
use crate::source::TextRange;
use crate::{Accelerator, Area, Areas, ErrorKind, Family, Port};

pub(crate) const LEAST_BYTES_PER_CYCLE: f64 = 0.0001;

/// Why the core refuses a setup.
pub(crate) enum Refusal {
    /// The way from an area to its memory breaks off.
    Missing(Area, Link),
    /// Something that the front end ignored is wrong.
    Invalid(ErrorKind, TextRange),
}

/// A step on the way from an area to its memory.
#[derive(Clone)]
pub(crate) enum Link {
    /// The memory mode's key for the area.
    Area,
    /// The system config's key for the port.
    Port(Port),
    /// A key that describes the memory of this name.
    Memory(String),
}

/// Works out what the core compiles for when it is asked for `accelerator`.
pub(crate) fn configure(scan: &Scan, mut accelerator: Accelerator) -> Result<Core, Refusal> {
    let mut memories = Memories::of_system_config(scan)?;
    let ports = Port::BOTH.map(|port| {
        let name = scan.system.text(port.key()).ok_or(Link::Port(port))?;
        memories.find(&passed_on(name))
    });
    let mut areas = Areas::from_fn(|area| {
        let name = scan.mode.text(area.key());
        let port = Port::BOTH
            .into_iter()
            .find(|port| Some(port.name()) == name);
        ports[port.ok_or(Link::Area)? as usize].clone()
    });

    // Sections in the core's own format take effect after the selected two, wherever they stand.
    for section in &scan.sections {
        match section.kind {
            Kind::Architecture => accelerator = architecture(accelerator.family(), section)?,
            Kind::Memory => memories.add(section)?,
            Kind::System => {
                areas = Areas::from_fn(|area| match section.settings.text(own_key(area)) {
                    Some(name) => memories.find(name),
                    None => areas[area].clone(),
                });
            }
            _ => {}
        }
    }

    let require = |area| (areas[area].clone()).map_err(|link| Refusal::Missing(area, link));
    Ok(Core {
        accelerator,
        // The fields stand in the order of the core's checks, so that the same fault comes first.
        areas: Areas {
            arena: require(Area::Arena)?,
            cache: require(Area::Cache)?,
            constants: require(Area::Constants)?,
        },
        ports: ports.map(Result::ok),
    })
}

/// The key of `[system]` that names the memory of `area`.
fn own_key(area: Area) -> &'static str {
    match area {
        Area::Constants => "const",
        Area::Arena => "feature_maps",
        Area::Cache => "staging",
    }
}

/// The accelerator that an `[architecture]` section describes. It keeps only the family.
fn architecture(family: Family, section: &Section) -> Result<Accelerator, Refusal> {
    let [macs, cores] = ["macs", "cores"].map(|key| section.settings.integer(key));
    let fits = |known: &Accelerator| {
        let is = |stated: Option<i32>, real| stated.map(i64::from) == Some(i64::from(real));
        known.family() == family
            && is(macs, known.macs() / known.cores())
            && (family != Family::U65 || is(cores, known.cores()))
    };
    Accelerator::all().find(fits).ok_or_else(|| {
        let expected = match family {
            Family::U55 => "macs=32, 64, 128 or 256",
            Family::U65 => "macs=256 with cores=1 or 2",
            Family::U85 => "macs=128, 256, 512, 1024 or 2048",
        };
        let stated = |key, value: Option<i32>| match value {
            Some(value) => format!("{key}={value}"),
            None => format!("no {key}"),
        };
        let found = match family {
            Family::U65 => format!("{} with {}", stated("macs", macs), stated("cores", cores)),
            _ => stated("macs", macs),
        };
        let kind = ErrorKind::value("[architecture]", expected, found);
        Refusal::Invalid(kind, section.header.at.clone())
    })
}

/// The memories that the core knows, by name. It takes any name, but Vela then fails to report on
/// one that is not a [`Memory`](crate::Memory) in some letter case; those are `None`.
struct Memories<'a>(BTreeMap<&'a str, Option<CoreMemory>>);

impl<'a> Memories<'a> {
    /// A memory exists once any key describes it.
    fn of_system_config(scan: &'a Scan) -> Result<Self, Refusal> {
        let mut memories = BTreeMap::new();
        for (key, at) in scan.system.keys() {
            match memory_key(key) {
                Some(("", _)) => return Err(invalid("a memory's name before the `_`", key, at)),
                Some((name, _)) => drop(memories.insert(name, from_system_config(scan, name))),
                None => {}
            }
        }
        Ok(Self(memories))
    }

    /// Adds the memory of a `[memory.NAME]` section.
    fn add(&mut self, section: &'a Section) -> Result<(), Refusal> {
        let Section {
            header, settings, ..
        } = section;
        let name = settings.text("name").unwrap_or_default();
        let memory = from_own_format(settings, name);
        let expected = if name.is_empty() || header.text.strip_prefix("memory.") != Some(name) {
            "`name=NAME` under `[memory.NAME]`"
        } else if settings.integer("size").is_some_and(|size| size <= 0) {
            "a memory whose size is above 0"
        } else if self.0.insert(name, memory).is_some() {
            "a memory that is not described elsewhere"
        } else {
            return Ok(());
        };
        Err(invalid(expected, header.text, &header.at))
    }

    fn find(&self, name: &str) -> Result<CoreMemory, Link> {
        let memory = self.0.get(name).copied().flatten();
        memory.ok_or_else(|| Link::Memory(name.into()))
    }
}

fn invalid(expected: &'static str, found: &str, at: &TextRange) -> Refusal {
    let found = Quoted(found).to_string();
    Refusal::Invalid(ErrorKind::Syntax { expected, found }, at.clone())
}

fn from_system_config(scan: &Scan, name: &str) -> Option<CoreMemory> {
    let key = |quantity: &str| format!("{name}_{quantity}");
    let integer = |quantity: &str| {
        let stated = scan.system.integer(&key(quantity));
        stated.unwrap_or(default_of(quantity))
    };
    let clock_scale = scan.system.real(&key("clock_scale")).unwrap_or(1.0);
    let ports = integer("ports_used") as f32;
    let bandwidth = bandwidth(clock_scale, scan.port_bytes(), ports);
    held_to_range(name, bandwidth, integer)
}

fn from_own_format(settings: &Settings, name: &str) -> Option<CoreMemory> {
    let bandwidth = settings.real("bandwidth").unwrap_or(1.0);
    let integer = |key: &str| settings.integer(key).unwrap_or(0);
    held_to_range(name, to_six_decimals(bandwidth), integer)
}

fn held_to_range(name: &str, bandwidth: f64, integer: impl Fn(&str) -> i32) -> Option<CoreMemory> {
    let at_least = |least, quantity| integer(quantity).max(least).unsigned_abs();
    Some(CoreMemory {
        memory: name.parse().ok()?,
        bytes_per_cycle: bandwidth.max(LEAST_BYTES_PER_CYCLE),
        burst_length: at_least(1, "burst_length"),
        read_latency: at_least(0, "read_latency"),
        write_latency: at_least(0, "write_latency"),
        ports_used: at_least(1, "ports_used"),
        max_reads: at_least(1, "max_reads"),
        max_writes: at_least(1, "max_writes"),
    })
}
