//! Vela's summary CSV.

use vela_summary::{Reader, Row};

use super::figures::VELA;
use super::table::{Column, columns, gather};
use super::{ALL_ON_CPU, Imported, Reading, ethos_u_key};
use crate::error::Error;

pub(super) fn read(text: &str) -> Result<Reading, Error> {
    let mut reader = Reader::new(text)?;
    let columns = columns(reader.header(), VELA)?;
    gather(|| reader.next_row().map(|row| result(&row?, &columns)))
}

fn result(row: &Row<'_>, columns: &[Column]) -> Result<Imported, Error> {
    let setup = [&*row.accelerator, &*row.system_config, &*row.memory_mode];
    let key = ethos_u_key(&row.network, setup).map_err(|error| error.on_line(row.record.line))?;
    let mut result = Imported::new(key, Some(row.record.line));
    if row.cycles == 0.0 {
        return Ok(result.failed(columns[0].metric.clone(), ALL_ON_CPU.to_owned()));
    }
    for column in columns {
        if column.figure.counts_cycles() {
            row.record.count(column.index)?;
        }
        result.push(column.metric.clone(), row.amount(column.index)?);
    }
    Ok(result)
}
