//! `STEM_summary_SYSTEMCONFIG.csv`

use alloc::collections::BTreeMap;
use alloc::string::String;

use csv_dialect::same_name;

use super::table::Table;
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
        let table = Table::new(path, text, "cycles_total", "Vela's summary")?;
        let mut rows = table.rows();
        let none = || table.header().error("the header", "above a row", "");
        let row = rows.next().ok_or_else(none)??;
        if let Some(second) = rows.next().transpose()? {
            return Err(second.error("the summary", "one row", second.cell(0)));
        }
        let text = |name| Ok::<_, Error>(row.cell(table.column(&[name])?));
        let bytes = |name| table.count(&row, table.column(&[name])?, 1024);
        let column = "accelerator_configuration";
        let accelerator = text(column)?;
        let refuse = |_| row.error(column, "a name such as Ethos_U55_128", accelerator);
        let cells = table.header().cells().zip(row.cells());
        let number = |(name, cell): (&str, &str)| Some((name.to_lowercase(), cell.parse().ok()?));
        Ok(Self {
            network: text("network")?.into(),
            accelerator: accelerator.parse().map_err(refuse)?,
            system_config: text("system_config")?.into(),
            memory_mode: text("memory_mode")?.into(),
            cycles: table.count(&row, table.column(&["cycles_total"])?, 1)?,
            latency_s: table.amount(&row, table.column(&["inference_time"])?)?,
            used_bytes: [
                bytes("sram_memory_used")?,
                bytes("dram_memory_used")?,
                bytes("on_chip_flash_memory_used")?,
                bytes("off_chip_flash_memory_used")?,
            ],
            numbers: cells.filter_map(number).collect(),
        })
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
