//! Loading the case tables.

use std::path::Path;

use input_file::Decoding;
use op_cases::{MAX_TABLE_BYTES, Table};

use crate::{Error, Settings};

pub(crate) fn extension(path: &Path) -> String {
    let extension = path.extension().unwrap_or_default();
    extension.to_string_lossy().to_lowercase()
}

pub(crate) fn is_workbook(path: &Path) -> bool {
    matches!(extension(path).as_str(), "xlsx" | "xlsm")
}

pub(crate) fn load(settings: &Settings, mut warn: impl FnMut(&str)) -> Result<Vec<Table>, Error> {
    let (path, sheet) = (&settings.table, settings.sheet.as_deref());
    let name = input_file::name(path);
    let bytes = input_file::read_bytes(path, MAX_TABLE_BYTES)?;
    let encoding = settings.encoding.as_deref();
    let decoding = encoding.map_or(Ok(Decoding::default()), Decoding::named)?;
    let decode = |name: &str, bytes: &[u8]| {
        Ok::<_, Error>(decoding.decode(name.as_ref(), bytes)?.into_owned())
    };
    let tables = match extension(path).as_str() {
        _ if is_workbook(path) => vec![Table::from_workbook(&name, &bytes, sheet)?],
        "zip" => Table::from_zip(&name, &bytes, decode)?,
        kind @ ("xls" | "xlsb" | "ods") if decoding.decode(path, &bytes).is_err() => {
            let message = format!(
                "expected CSV or an .xlsx workbook, found .{kind}; save it as one of those"
            );
            return Err(Error::file(path, message));
        }
        _ => vec![Table::from_csv(&name, &decoding.decode(path, &bytes)?)?],
    };
    if sheet.is_some() && !is_workbook(path) {
        warn(&format!("--sheet has no effect: {name} is no workbook"));
    }
    for table in &tables {
        for column in table.unknown_columns() {
            let name = table.name();
            warn(&format!(
                "{name}: the column {column:?} has no meaning, and is only copied"
            ));
        }
    }
    Ok(tables)
}
