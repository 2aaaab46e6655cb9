//! Vela's summary CSV, which both of its cores write alike.

use super::figures::VELA;
use super::table::Table;
use super::{ALL_ON_CPU, Imported, Reading, ethos_u_key};
use crate::error::Error;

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

    table.rows(|record| {
        let setup = [
            &*record.text(accelerator)?,
            &*record.text(system)?,
            &*record.text(memory)?,
        ];
        let key = ethos_u_key(&record.text(network)?, setup)?;
        let mut result = Imported::new(key, Some(record.line));
        if columns[0].amount(record)? == Some(0.0) {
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
