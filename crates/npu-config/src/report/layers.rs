//! `STEM_per-layer.csv`, which `--verbose-performance` asks for.

use alloc::string::String;
use alloc::vec::Vec;

use super::table::Table;
use crate::{Error, Memory};

/// One row of Vela's per-layer report. An operator of the model can have many, and a fused
/// activation has its own, with no cycles.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LayerReport {
    /// The model's operator, as that core spells it: `Conv2D` or `CONV_2D`.
    pub operator: String,
    /// What Vela made of it.
    pub operation: String,
    /// The name of the output tensor.
    pub name: String,
    /// Whether it is left to the CPU. The legacy core lists no such rows.
    pub on_cpu: bool,
    /// The SRAM that is in use while it runs.
    pub sram_bytes: u64,
    /// The cycles of its slowest resource.
    pub cycles: u64,
    /// The cycles of the NPU's own work.
    pub npu_cycles: u64,
    /// Multiply-accumulates.
    pub macs: u64,
    access_cycles: [u64; Memory::ALL.len()],
}

impl LayerReport {
    /// Reads every row in the `text` of the file at `path`, which only errors use.
    ///
    /// # Errors
    /// If a column is missing or holds something else, or a row is cut short.
    pub fn parse_all(path: &str, text: &str) -> Result<Vec<Self>, Error> {
        let table = Table::new(path, text, "NNG Operator", "Vela's per-layer report")?;
        let target = table.column(&["Target"]).ok();
        let column = |name| table.column(&[name]);
        let operator = table.column(&["Original Operator", "TFLite_operator"])?;
        let (operation, name) = (column("NNG Operator")?, column("Name")?);
        let sram_bytes = table.column(&["Staging Usage", "SRAM Usage"])?;
        let (cycles, npu_cycles, macs) =
            (column("Op Cycles")?, column("NPU")?, column("MAC Count")?);
        let (sram, dram) = (column("SRAM AC")?, column("DRAM AC")?);
        let (on_flash, off_flash) = (column("OnFlash AC")?, column("OffFlash AC")?);
        let layers = table.rows().map(|row| {
            let row = row?;
            let count = |column| table.count(&row, column, 1);
            let operation = row.cell(operation);
            if operation.is_empty() {
                return Err(row.error("NNG Operator", "an operation's name", ""));
            }
            let on_cpu = match target.map_or("NPU", |column| row.cell(column)) {
                unit if unit.eq_ignore_ascii_case("NPU") => false,
                unit if unit.eq_ignore_ascii_case("CPU") => true,
                other => return Err(row.error("Target", "NPU or CPU", other)),
            };
            Ok(Self {
                operator: row.cell(operator).into(),
                operation: operation.into(),
                name: row.cell(name).into(),
                on_cpu,
                sram_bytes: count(sram_bytes)?,
                cycles: count(cycles)?,
                npu_cycles: count(npu_cycles)?,
                macs: count(macs)?,
                access_cycles: [
                    count(sram)?,
                    count(dram)?,
                    count(on_flash)?,
                    count(off_flash)?,
                ],
            })
        });
        layers.collect()
    }

    /// The cycles for which it keeps `memory` busy.
    pub fn access_cycles(&self, memory: Memory) -> u64 {
        self.access_cycles[memory as usize]
    }
}
