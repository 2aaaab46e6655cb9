//! Sections in the part of the .ini syntax that both of Vela's readers read alike.
//!
//! A name is written as it is. The syntax has no escapes and needs none: each name is built in or
//! came from a header, so it holds no line break.

use core::fmt::{self, Display};

use itertools::Itertools;

use crate::prelude::*;
use crate::sections::{MEMORY_MODE, SYSTEM_CONFIG};
use crate::{Area, MemoryMode, Port, SystemConfig};

pub(crate) fn ini(systems: &[SystemConfig], modes: &[MemoryMode]) -> String {
    format!(
        "; Vela configuration, written by npu-config.\n{}{}",
        systems.iter().map(system_section).format(""),
        modes.iter().map(mode_section).format(""),
    )
}

fn system_section(system: &SystemConfig) -> impl Display {
    fmt::from_fn(|f| {
        writeln!(f, "\n[{SYSTEM_CONFIG}{}]", system.name)?;
        writeln!(f, "core_clock={}", system.core_clock_hz)?;
        for (port, timing) in Port::BOTH.iter().zip(&system.ports) {
            writeln!(f, "{}={}", port.key(), timing.memory)?;
        }
        // One port is the only default that the readers share, and Arm's file leaves it unsaid too.
        let several_ports = system.ports.iter().any(|timing| timing.ports_used != 1);
        for timing in system.ports.iter().dedup_by(|a, b| a.memory == b.memory) {
            let memory = timing.memory;
            writeln!(f, "{memory}_clock_scale={}", timing.clock_scale)?;
            if several_ports {
                writeln!(f, "{memory}_ports_used={}", timing.ports_used)?;
            }
            writeln!(f, "{memory}_burst_length={}", timing.burst_length)?;
            writeln!(f, "{memory}_read_latency={}", timing.read_latency)?;
            writeln!(f, "{memory}_write_latency={}", timing.write_latency)?;
            writeln!(f, "{memory}_max_reads={}", timing.max_reads)?;
            writeln!(f, "{memory}_max_writes={}", timing.max_writes)?;
        }
        Ok(())
    })
}

fn mode_section(mode: &MemoryMode) -> impl Display {
    fmt::from_fn(|f| {
        writeln!(f, "\n[{MEMORY_MODE}{}]", mode.name)?;
        if let Some(parent) = mode.parent {
            writeln!(f, "inherit={MEMORY_MODE}{parent}")?;
        } else {
            for &area in Area::ALL {
                writeln!(f, "{}={}", area.key(), mode.ports[area])?;
            }
        }
        match mode.arena_cache_size {
            Some(bytes) => writeln!(f, "arena_cache_size={bytes}"),
            None => Ok(()),
        }
    })
}
