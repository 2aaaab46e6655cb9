//! `STEM_per-layer.csv`, which `--verbose-performance` asks for.

use core::fmt::Display;

use csv_dialect::{Cursor, Header, Numbers, is_blank, split};
use plain_text::excerpt;

use super::fault;
use crate::prelude::*;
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
        let header = fault::header(path, text, "NNG Operator", "Vela's per-layer report")?;
        Self::read(text, &header).map_err(|error| fault::locate(&error, path, text))
    }

    fn read(text: &str, header: &Header) -> Result<Vec<Self>, csv_dialect::Error> {
        let column = |name| header.require(name);
        let either = |name, legacy| header.column(legacy)?.map_or_else(|| column(name), Ok);
        let target = header.column("Target")?;
        let operator = either("Original Operator", "TFLite_operator")?;
        let (operation, name) = (column("NNG Operator")?, column("Name")?);
        let sram_bytes = either("Staging Usage", "SRAM Usage")?;
        let (cycles, npu_cycles, macs) =
            (column("Op Cycles")?, column("NPU")?, column("MAC Count")?);
        let (sram, dram) = (column("SRAM AC")?, column("DRAM AC")?);
        let (on_flash, off_flash) = (column("OnFlash AC")?, column("OffFlash AC")?);
        let numbers = Numbers::of(header.separator, &text[header.range.end..]);
        let layers = rows(text, header).map(|row| {
            let (line, cells) = row?;
            let cell = |column: usize| cells[column].trim();
            let refuse = |column: usize, expected: &dyn Display| {
                let expected = format_args!("{expected} for {:?}", header.names[column]);
                csv_dialect::Error::new(line, expected, excerpt(cell(column)))
            };
            let count = |column| match numbers.count(column, cell(column)) {
                Ok(count @ 0.0..=f64::MAX) => Ok((count + 0.5) as u64),
                Ok(_) => Err(refuse(column, &"a number from 0")),
                Err(expected) => Err(refuse(column, &expected)),
            };
            if cell(operation).is_empty() {
                return Err(refuse(operation, &"an operation's name"));
            }
            let on_cpu = match target {
                Some(column) if cell(column).eq_ignore_ascii_case("CPU") => true,
                Some(column) if !cell(column).eq_ignore_ascii_case("NPU") => {
                    return Err(refuse(column, &"NPU or CPU"));
                }
                _ => false,
            };
            Ok(Self {
                operator: cell(operator).into(),
                operation: cell(operation).into(),
                name: cell(name).into(),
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

/// Each row's line, and a cell for each column.
///
/// The file is no real CSV: Regor quotes nothing, so a tensor's name, which is the last cell, can run
/// on over further cells and further lines.
fn rows(
    text: &str,
    header: &Header,
) -> impl Iterator<Item = Result<(usize, Vec<String>), csv_dialect::Error>> {
    let (width, separator) = (header.names.len(), header.separator);
    // A row that was cut short has a figure, or else no line end.
    let is_rest_of_name = move |line: &Cursor<'_>| {
        let (cells, _) = split(line.rest(), separator);
        let has_figure = cells.iter().skip(1).any(|it| it.parse::<f64>().is_ok());
        cells.len() < width && !has_figure && line.place().span.end < text.len()
    };
    let mut cursor = Cursor::new(text);
    let is_row =
        |line: &Cursor<'_>| line.place().span.start >= header.range.end && !is_blank(line.rest());
    let mut lines = core::iter::from_fn(move || cursor.line())
        .filter(is_row)
        .peekable();
    core::iter::from_fn(move || {
        let mut place = lines.next()?.place();
        while let Some(more) = lines.next_if(is_rest_of_name) {
            place.span.end = more.place().span.end;
        }
        let row = &text[place.span];
        let (mut cells, used) = split(row, separator);
        if cells.len() < width {
            let expected = format_args!("{width} cells, as in the header");
            let error = csv_dialect::Error::new(place.line, expected, cells.len());
            return Some(Err(error));
        }
        let mut name = cells
            .split_off(width - 1)
            .join(&String::from(char::from(separator)));
        if used < row.len() {
            name.extend(["\n", &row[used..]]);
        }
        cells.push(name);
        Some(Ok((place.line, cells)))
    })
}
