//! `STEM_summary_SYSTEMCONFIG.csv`

use alloc::collections::BTreeMap;

use csv_dialect::same_name;
use vela_summary::MARKS;

use super::fault;
use crate::prelude::*;
use crate::{Accelerator, Error, Memory};

/// Vela's estimates for a whole model. Operators that stay on the CPU count as no cycles.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// The model's file name, without its extension.
    pub network: String,
    /// The accelerator that was asked for.
    pub accelerator: Accelerator,
    /// The system config's name.
    pub system_config: String,
    /// The memory mode's name.
    pub memory_mode: String,
    /// The sum over the layers of each one's slowest resource.
    pub cycles: u64,
    /// Those cycles at the system config's clock.
    pub latency_s: f64,
    used_bytes: [u64; Memory::ALL.len()],
    numbers: BTreeMap<String, f64>,
}

impl Summary {
    /// Reads the `text` of the file at `path`, which only errors use.
    ///
    /// # Errors
    /// If a column is missing or holds something else, or there is not exactly one row.
    pub fn parse(path: &str, text: &str) -> Result<Self, Error> {
        fault::header(path, text, "cycles_total", "Vela's summary")?;
        Self::read(text).map_err(|error| fault::locate(&error, path, text))
    }

    fn read(text: &str) -> Result<Self, csv_dialect::Error> {
        let mut reader = vela_summary::Reader::new(text)?;
        let header = reader.header().clone();
        let none = || header.error("a row below the header", "none");
        let row = reader.next_row().ok_or_else(none)??;
        let amount = |name| row.amount(header.require(name)?);
        let bytes = |name| amount(name).map(|kib| (kib * 1024.0 + 0.5) as u64);
        let (column, expected) = (header.require(MARKS[0])?, "a name such as Ethos_U55_128");
        let number = |(index, name): (usize, &String)| {
            Some((name.to_lowercase(), row.record.real(index).ok()??))
        };
        let summary = Self {
            network: row.network.as_ref().into(),
            accelerator: (row.accelerator.parse())
                .map_err(|_| row.record.cell_error(column, expected))?,
            system_config: row.system_config.as_ref().into(),
            memory_mode: row.memory_mode.as_ref().into(),
            cycles: (row.cycles + 0.5) as u64,
            latency_s: amount("inference_time")?,
            used_bytes: [
                bytes("sram_memory_used")?,
                bytes("dram_memory_used")?,
                bytes("on_chip_flash_memory_used")?,
                bytes("off_chip_flash_memory_used")?,
            ],
            numbers: header.names.iter().enumerate().filter_map(number).collect(),
        };
        match reader.next_row().transpose()? {
            Some(second) => Err(second.record.error("one row", "a second")),
            None => Ok(summary),
        }
    }

    /// The bytes that Vela reports in `memory`. [`Usage`](crate::Usage) says where they really are.
    pub fn used_bytes(&self, memory: Memory) -> u64 {
        self.used_bytes[memory as usize]
    }

    /// The number in any column, such as `nn_macs`, in Vela's own unit: KiB for `arena_cache_size`
    /// and `*_memory_used`, GiB a second for `*_bandwidth`.
    pub fn number(&self, column: &str) -> Option<f64> {
        let mut numbers = self.numbers.iter();
        numbers.find_map(|(name, &number)| same_name(name, column).then_some(number))
    }
}
