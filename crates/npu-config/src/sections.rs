//! The two kinds of section in Vela's .ini, as values.

use crate::prelude::*;
use crate::{Areas, Memory, Port};

/// What comes before a system config's name in its header.
pub(crate) const SYSTEM_CONFIG: &str = "System_Config.";
/// What comes before a memory mode's name in its header.
pub(crate) const MEMORY_MODE: &str = "Memory_Mode.";

/// A `[System_Config.NAME]` section: the clock, and the memories round the NPU.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SystemConfig {
    /// The name that `--system-config` selects.
    pub name: String,
    /// The NPU's clock. It only turns cycles into time.
    pub core_clock_hz: f64,
    /// The memory on each [`Port`].
    pub ports: [Timing; 2],
}

#[cfg(feature = "tflite")]
impl SystemConfig {
    pub(crate) fn has_dram(&self) -> bool {
        self.ports.iter().any(|port| port.memory == Memory::Dram)
    }
}

/// A memory and its speed, as a system config states them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Timing {
    /// The memory.
    pub memory: Memory,
    /// The share of a port's bandwidth that the memory sustains.
    pub clock_scale: f64,
    /// The number of ports that reach the memory side by side.
    pub ports_used: u32,
    /// The length of an efficient transfer, in bytes.
    pub burst_length: u32,
    /// The latency of a read, in NPU cycles.
    pub read_latency: u32,
    /// The latency of a write, in NPU cycles.
    pub write_latency: u32,
    /// Reads in flight on a port. Only U85 is sensitive to it.
    pub max_reads: u32,
    /// Writes in flight on a port. Only U85 is sensitive to it.
    pub max_writes: u32,
}

/// A `[Memory_Mode.NAME]` section: which port each area is on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryMode {
    /// The name that `--memory-mode` selects.
    pub name: String,
    /// The port of each area.
    pub ports: Areas<Port>,
    /// The limit in bytes on the arena or the cache. Without it, the limit is the address space.
    pub arena_cache_size: Option<u64>,
    /// The mode that the section inherits its ports from. A later file can change that one.
    pub(crate) parent: Option<&'static str>,
}
