//! Loading the case tables.

use std::path::Path;

use accelkit::input::{self, Decoding};
use accelkit::output;
use anyhow::{Result, bail};
use e2e_switches::Switches;
use op_cases::{MAX_TABLE_BYTES, Table};

pub(super) fn extension(path: &Path) -> String {
    path.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}

pub(super) fn is_workbook(path: &Path) -> bool {
    matches!(extension(path).as_str(), "xlsx" | "xlsm")
}

pub(super) fn load(switches: &Switches) -> Result<Vec<Table>> {
    let (path, sheet) = (&switches.files.input, switches.files.sheet.as_deref());
    let (name, bytes) = (input::name(path), input::read_bytes(path, MAX_TABLE_BYTES)?);
    let encoding = switches.extras.encoding.as_deref();
    let decoding = encoding.map_or(Ok(Decoding::default()), Decoding::named)?;
    let tables = if is_workbook(path) {
        vec![Table::from_workbook(&name, &bytes, sheet)?]
    } else if extension(path) == "zip" {
        Table::from_zip(&name, &bytes, |member, bytes| {
            anyhow::Ok(decoding.decode(member.as_ref(), bytes)?.into())
        })?
    } else if let kind @ ("xls" | "xlsb" | "ods") = extension(path).as_str()
        && decoding.decode(path, &bytes).is_err()
    {
        bail!("{name}: expected CSV or an .xlsx workbook, found .{kind}; save it as one of those");
    } else {
        vec![Table::from_csv(&name, &decoding.decode(path, &bytes)?)?]
    };
    if sheet.is_some() && !is_workbook(path) {
        output::warn(format_args!("--sheet has no effect: {name} is no workbook"));
    }
    for table in &tables {
        for column in table.unknown_columns() {
            output::warn(format_args!(
                "{}: the column {column:?} has no meaning, and is only copied",
                table.name()
            ));
        }
    }
    Ok(tables)
}
