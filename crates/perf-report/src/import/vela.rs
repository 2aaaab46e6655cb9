//! Vela's summary CSV, which both of its cores write alike.

use super::figures::VELA;
use super::table::Table;
use super::{ALL_ON_CPU, Imported, Reading, ethos_u_key};
use crate::error::Error;
use crate::scan::Record;

/// The columns that it is known by.
pub(super) const MARKS: &[&str] = &["accelerator_configuration", "network"];

pub(super) fn read(text: &str) -> Result<Reading, Error> {
    let table = Table::new(text, MARKS[0])?;
    let header = &table.header;
    let (accelerator, network) = (header.require(MARKS[0])?, header.require(MARKS[1])?);
    let (system, memory) = (
        header.require("system_config")?,
        header.require("memory_mode")?,
    );
    header.require(VELA[0].name)?;
    let columns = table.columns(VELA)?;
    let (time, clock) = (header.find("inference_time")?, header.find("core_clock")?);
    let last_line = (!text.ends_with(['\n', '\r'])).then(|| text.lines().count());

    table.rows(|record| {
        let setup = [
            &*record.text(accelerator)?,
            &*record.text(system)?,
            &*record.text(memory)?,
        ];
        let key = ethos_u_key(&record.text(network)?, setup)?;
        let mut result = Imported::new(key, Some(record.line));
        let cycles = columns[0].amount(record)?;
        // The cycles are the last cell, so a file that is cut within them still has every column.
        if Some(record.line) == last_line
            && let Some((cycles, whole)) = cycles.zip(product(record, [time, clock]))
            && cycles < whole / 2.0
        {
            let found = format_args!("{cycles} and no line end; is the file cut short?");
            return Err(Error::expected(format_args!("{whole:.0} cycles"), found));
        }
        if cycles == Some(0.0) {
            return Ok(result.failed(columns[0].metric.clone(), ALL_ON_CPU.to_owned()));
        }
        for column in &columns {
            let name = column.figure.name;
            let absent = || Error::expected(format_args!("a number for {name:?}"), "nothing");
            let value = column.amount(record)?.ok_or_else(absent)?;
            result.push(column.metric.clone(), value);
        }
        Ok(result)
    })
}

/// The product of the numbers in these columns, if all are there.
fn product(record: &Record<'_>, columns: [Option<usize>; 2]) -> Option<f64> {
    let number = |column: Option<usize>| record.number(column?, "").ok()?;
    columns.into_iter().map(number).product()
}
