//! The hardware that the core compiles for, and its arithmetic on bandwidths.

use crate::prelude::*;
use crate::{Accelerator, Area, Areas, Family, Memory, Timing};

/// The setup that Vela really compiles for.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Core {
    /// The accelerator. An `[architecture]` section overrides the one that was asked for.
    pub accelerator: Accelerator,
    /// The memory of each area.
    pub areas: Areas<CoreMemory>,
    /// The memory on each port, used or not.
    pub(crate) ports: [Option<CoreMemory>; 2],
}

/// A memory as the core schedules for it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct CoreMemory {
    /// The memory.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub memory: Memory,
    /// Port width x ports used x clock scale, to six decimals, and at least 0.0001.
    pub bytes_per_cycle: f64,
    /// The length of an efficient transfer in bytes, which is at least 1.
    pub burst_length: u32,
    /// The latency of a read, in NPU cycles.
    pub read_latency: u32,
    /// The latency of a write, in NPU cycles.
    pub write_latency: u32,
    /// The number of ports that reach the memory, which is at least 1.
    pub ports_used: u32,
    /// Reads in flight on a port, at least 1.
    pub max_reads: u32,
    /// Writes in flight on a port, at least 1.
    pub max_writes: u32,
}

impl Core {
    /// The memories that hold an area, each once.
    pub fn memories(&self) -> impl Iterator<Item = &CoreMemory> {
        Memory::ALL.iter().filter_map(|&memory| {
            let mut used = Area::ALL.iter().map(|&area| &self.areas[area]);
            used.find(|used| used.memory == memory)
        })
    }
}

impl CoreMemory {
    /// What a system config called `name` must state for the core to read this.
    pub(crate) fn timing(&self, name: &str) -> Timing {
        let (port_bytes, ports) = (port_bytes(name), self.ports_used as f32);
        let exact = self.bytes_per_cycle / f64::from(port_bytes) / f64::from(ports);
        // The core's rounding leaves noise in the quotient: take the fewest digits that will do.
        let mut rounded = (0..12).filter_map(|digits| format!("{exact:.digits$}").parse().ok());
        let will_do =
            |&scale: &f64| bandwidth(scale as f32, port_bytes, ports) == self.bytes_per_cycle;
        Timing {
            memory: self.memory,
            clock_scale: rounded.find(will_do).unwrap_or(exact),
            ports_used: self.ports_used,
            burst_length: self.burst_length,
            read_latency: self.read_latency,
            write_latency: self.write_latency,
            max_reads: self.max_reads,
            max_writes: self.max_writes,
        }
    }
}

/// The core takes the width of a port from the system config's name, not from the accelerator.
pub(crate) fn port_bytes(system_config: &str) -> u32 {
    match system_config.starts_with("Ethos_U55") {
        true => Family::U55.port_bytes(),
        false => Family::U65.port_bytes(),
    }
}

/// What the core takes for a memory's `quantity` that no key gives.
pub(crate) fn default_of(quantity: &str) -> i32 {
    match quantity {
        "burst_length" => 64,
        _ => 1,
    }
}

/// Bytes per cycle. The core multiplies in single precision, and passes the product on as text.
pub(super) fn bandwidth(clock_scale: f32, port_bytes: u32, ports: f32) -> f64 {
    to_six_decimals(clock_scale * port_bytes as f32 * ports)
}

pub(super) fn to_six_decimals(number: f32) -> f64 {
    format!("{number:.6}").parse().unwrap_or(number.into())
}
