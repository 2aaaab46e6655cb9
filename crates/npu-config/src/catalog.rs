//! The system configs and memory modes that tools come with.

use crate::Memory::{Dram, OffChipFlash, Sram};
use crate::Port::{Axi0, Axi1};
use crate::ini::ini;
use crate::prelude::*;
use crate::{Areas, Layout, Memory, MemoryMode, SystemConfig, Timing};

/// The size of a dedicated cache in the evaluation kit's firmware, and in Vela's default mode.
pub(crate) const USUAL_CACHE_BYTES: u64 = 384 * 1024;

/// The sections of one tool's .ini file. [`Profile::catalog`](crate::Profile::catalog) gives one.
#[derive(Clone, Debug, PartialEq)]
pub struct Catalog {
    system_configs: Vec<SystemConfig>,
    memory_modes: Vec<MemoryMode>,
}

impl Catalog {
    /// The system configs.
    pub fn system_configs(&self) -> &[SystemConfig] {
        &self.system_configs
    }

    /// The memory modes.
    pub fn memory_modes(&self) -> &[MemoryMode] {
        &self.memory_modes
    }

    /// All sections, as a file for `--config`.
    pub fn ini(&self) -> String {
        ini(&self.system_configs, &self.memory_modes)
    }

    /// Arm's standard sections, with the figures of Vela 5.2.0's `Arm/vela.ini`.
    pub(crate) fn arm() -> Self {
        let mut memory_modes = modes(None);
        memory_modes.extend([256, 384, 512].map(|kib| MemoryMode {
            name: format!("{}_{kib}KB", Layout::Dedicated),
            parent: Some(Layout::Dedicated.name()),
            ..mode(Layout::Dedicated, Some(kib * 1024))
        }));
        let u55 = |name, mhz, reads, scale| (name, mhz, sram(reads), flash(scale, 64));
        let u85 = |name, mhz, sram_latency, flash_latency| {
            let flash = flash(0.0625, flash_latency);
            (name, mhz, u85_sram(sram_latency), flash)
        };
        let rows = [
            u55("Ethos_U55_Deep_Embedded", 200, 8, 0.0625),
            u55("Ethos_U55_High_End_Embedded", 500, 4, 0.125),
            ("Ethos_U65_Embedded", 500, sram(8), flash(0.0625, 64)),
            ("Ethos_U65_Mid_End", 500, sram(8), dram(0.46875, 12)),
            ("Ethos_U65_High_End", 1000, sram(16), dram(0.234375, 24)),
            ("Ethos_U65_Client_Server", 1000, sram(16), dram(0.75, 24)),
            u85("Ethos_U85_SYS_Flash_Low", 200, 8, 32),
            u85("Ethos_U85_SYS_Flash_High", 500, 32, 64),
            u85_low("Ethos_U85_SYS_DRAM_Low"),
            u85_fast("Ethos_U85_SYS_DRAM_Mid", 2, 1),
            u85_fast("Ethos_U85_SYS_DRAM_High", 4, 2),
        ];
        Self::new(rows, memory_modes)
    }

    /// The kit's sections, with the figures of its release 24.11's `default_vela.ini`.
    pub(crate) fn kit() -> Self {
        let flash = plain(OffChipFlash, 0.125, 128, 64);
        Self::with_usual_cache([
            ("Ethos_U55_High_End_Embedded", 500, sram(1), flash),
            kit_u65(),
            u85_low("Ethos_U85_SYS_DRAM_Low"),
            u85_fast("Ethos_U85_SYS_DRAM_Mid_512", 2, 1),
            u85_fast("Ethos_U85_SYS_DRAM_Mid_1024", 2, 2),
            u85_fast("Ethos_U85_SYS_DRAM_High_2048", 4, 2),
        ])
    }

    /// The sections that MLIA's target profiles use, with the figures of its `vela.ini`.
    pub(crate) fn mlia() -> Self {
        let flash = plain(OffChipFlash, 0.125, 128, 64).in_flight(2, 2);
        Self::with_usual_cache([
            ("Ethos_U55_High_End_Embedded", 500, sram(4), flash),
            ("Ethos_U65_High_End", 1000, sram(16), dram(0.234375, 24)),
            u85_low("Ethos_U85_SYS_DRAM_Low"),
            u85_fast("Ethos_U85_SYS_DRAM_Mid", 2, 1),
            u85_fast("Ethos_U85_SYS_DRAM_High", 4, 2),
        ])
    }

    /// The sections that Alif's fork uses by default, with the figures of its `ensemble_vela.ini`.
    pub(crate) fn alif() -> Self {
        let [he, hp, u85] = alif_rows();
        Self::with_usual_cache([he, hp, kit_u65(), u85])
    }

    fn with_usual_cache(rows: impl IntoIterator<Item = Row>) -> Self {
        Self::new(rows, modes(Some(USUAL_CACHE_BYTES)))
    }

    pub(crate) fn new(rows: impl IntoIterator<Item = Row>, memory_modes: Vec<MemoryMode>) -> Self {
        let system = |(name, mhz, axi0, axi1): Row| SystemConfig {
            name: name.into(),
            core_clock_hz: f64::from(mhz) * 1e6,
            ports: [axi0, axi1],
        };
        Self {
            system_configs: rows.into_iter().map(system).collect(),
            memory_modes,
        }
    }
}

/// A system config's name, its clock in MHz, and its memories on AXI0 and AXI1.
pub(crate) type Row = (&'static str, u32, Timing, Timing);

/// Alif's system configs for the high-efficiency core, the high-performance core, and the U85.
pub(crate) fn alif_rows() -> [Row; 3] {
    let sram = |scale, latency| plain(Sram, scale, 8, latency);
    let mram = |scale, latency| plain(OffChipFlash, scale, 16, latency);
    let u85_sram = plain(Sram, 1.0, 32, 2).ports(2).in_flight(2, 2);
    let u85_mram = plain(OffChipFlash, 0.121, 256, 15).read_only(1);
    [
        ("RTSS_HE_SRAM_MRAM", 160, sram(1.0, 13), mram(0.303, 24)),
        ("RTSS_HP_SRAM_MRAM", 400, sram(0.762, 29), mram(0.121, 60)),
        ("Ethos_U85_SRAM_MRAM", 400, u85_sram, u85_mram),
    ]
}

pub(crate) fn kit_u65() -> Row {
    let dram = dram(0.234375, 1).in_flight(1, 1);
    ("Ethos_U65_High_End", 1000, sram(1), dram)
}

fn u85_low(name: &'static str) -> Row {
    (name, 500, u85_sram(16), dram(0.46875, 24))
}

fn u85_fast(name: &'static str, sram_ports: u32, dram_ports: u32) -> Row {
    let sram = u85_sram(32).ports(sram_ports);
    (name, 1000, sram, dram(0.75, 64).ports(dram_ports))
}

fn sram(in_flight: u32) -> Timing {
    plain(Sram, 1.0, 32, 32).in_flight(in_flight, in_flight)
}

fn u85_sram(latency: u32) -> Timing {
    plain(Sram, 1.0, 64, latency).ports(2).in_flight(8, 8)
}

fn flash(clock_scale: f64, latency: u32) -> Timing {
    plain(OffChipFlash, clock_scale, 128, latency).read_only(2)
}

fn dram(clock_scale: f64, max_reads: u32) -> Timing {
    Timing {
        write_latency: 250,
        ..plain(Dram, clock_scale, 128, 500).in_flight(max_reads, max_reads / 2)
    }
}

/// A memory on one port, with one transaction in flight.
pub(crate) fn plain(memory: Memory, clock_scale: f64, burst_length: u32, latency: u32) -> Timing {
    Timing {
        memory,
        clock_scale,
        ports_used: 1,
        burst_length,
        read_latency: latency,
        write_latency: latency,
        max_reads: 1,
        max_writes: 1,
    }
}

impl Timing {
    fn ports(self, ports_used: u32) -> Self {
        Self { ports_used, ..self }
    }

    pub(crate) fn in_flight(self, max_reads: u32, max_writes: u32) -> Self {
        Self {
            max_reads,
            max_writes,
            ..self
        }
    }

    fn read_only(self, max_reads: u32) -> Self {
        Self {
            write_latency: 0,
            ..self.in_flight(max_reads, 0)
        }
    }
}

fn modes(cache_bytes: Option<u64>) -> Vec<MemoryMode> {
    Vec::from([
        mode(Layout::SramOnly, None),
        mode(Layout::Shared, None),
        mode(Layout::Dedicated, cache_bytes),
    ])
}

/// The mode that gives `layout` with SRAM on AXI0.
pub(crate) fn mode(layout: Layout, arena_cache_size: Option<u64>) -> MemoryMode {
    let (constants, arena) = match layout {
        Layout::SramOnly => (Axi0, Axi0),
        Layout::Shared => (Axi1, Axi0),
        Layout::Dedicated => (Axi1, Axi1),
    };
    MemoryMode {
        name: layout.name().into(),
        ports: Areas {
            constants,
            arena,
            cache: Axi0,
        },
        arena_cache_size,
        parent: None,
    }
}
