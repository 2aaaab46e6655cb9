//! A [`Resolution`] as JSON. The front end's keys are the labels of `--verbose-config`, so the two can
//! be compared.

use alloc::collections::BTreeMap;

use itertools::Itertools;
use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::prelude::*;
use crate::{Area, Core, FrontEnd, Memory, Port, Resolution, Span};

impl Serialize for Resolution {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let error = self.accepted().err().map(|it| Message::new(it, it.span()));
        let subjects = self.differences().into_iter().map(|it| it.subject());
        let warnings = (self.misreadings().iter()).map(|it| Message::new(it, it.span.as_ref()));
        let mut map = to.serialize_map(None)?;
        map.serialize_entry("verdict", &self.verdict())?;
        map.serialize_entry("error", &error)?;
        map.serialize_entry("front_end", &self.front_end())?;
        map.serialize_entry("core", &self.core())?;
        map.serialize_entry("core_accelerator", &self.core().map(|it| it.accelerator))?;
        map.serialize_entry("readers_disagree", &subjects.sorted().collect_vec())?;
        map.serialize_entry("warnings", &warnings.collect_vec())?;
        map.end()
    }
}

#[derive(serde::Serialize)]
struct Message<'a> {
    message: String,
    file: Option<&'a str>,
    line: Option<usize>,
}

impl<'a> Message<'a> {
    fn new(message: &impl ToString, span: Option<&'a Span>) -> Self {
        Self {
            message: message.to_string(),
            file: span.map(|span| span.path.as_str()),
            line: span.map(|span| span.line),
        }
    }
}

impl Serialize for FrontEnd {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let mut map = to.serialize_map(None)?;
        map.serialize_entry("system_config", &self.system_config)?;
        map.serialize_entry("core_clock", &self.core_clock_hz)?;
        for (port, memory) in Port::BOTH.iter().zip(&self.ports) {
            map.serialize_entry(port.key(), memory)?;
        }
        for &memory in Memory::ALL {
            let speed = self.memory(memory);
            let key = |label| format!("{memory}_{label}");
            map.serialize_entry(&key("clock_scales"), &speed.clock_scale)?;
            map.serialize_entry(&key("ports_used"), &speed.ports_used)?;
            map.serialize_entry(&key("burst_length"), &speed.burst_length)?;
            map.serialize_entry(&key("read_latency"), &speed.read_latency)?;
            map.serialize_entry(&key("write_latency"), &speed.write_latency)?;
        }
        map.serialize_entry("memory_mode", &self.memory_mode)?;
        for &area in Area::ALL {
            map.serialize_entry(area.key(), &self.areas[area])?;
        }
        map.serialize_entry("arena_cache_size", &self.arena_cache_size)?;
        map.serialize_entry("arena_cache_size_from", &self.arena_cache_size_from)?;
        for (label, area) in [
            ("permanent_storage_mem_area", Area::Constants),
            ("feature_map_storage_mem_area", Area::Arena),
            ("fast_storage_mem_area", Area::Cache),
        ] {
            map.serialize_entry(label, &self.reported_memory(area))?;
        }
        map.end()
    }
}

impl Serialize for Core {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let mut map = to.serialize_map(None)?;
        for &area in Area::ALL {
            map.serialize_entry(&area, &self.areas[area].memory)?;
        }
        let memories = self.memories().map(|speed| (speed.memory, speed));
        map.serialize_entry("memories", &BTreeMap::from_iter(memories))?;
        map.end()
    }
}
