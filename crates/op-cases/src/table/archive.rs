//! Zip files, of which workbooks are a kind.

use std::collections::HashSet;
use std::io::{self, Cursor, Read};

use zip::ZipArchive;

use super::{MAX_COLUMNS, MAX_TABLE_BYTES, Table, TableError, Used, delimited, error, too_many};

const MAX_MEMBERS: usize = 4096;

impl Table {
    /// Reads each CSV file in a zip file. The limits of one table hold for all of them together.
    /// `decode` gets a member's name, for messages, and its bytes.
    ///
    /// # Errors
    /// If it is damaged, holds no CSV file, or unpacks to more than 4,096 files or
    /// [`MAX_TABLE_BYTES`]; and as `decode` and [`from_csv`](Self::from_csv).
    pub fn from_zip<E: From<TableError>>(
        name: &str,
        bytes: &[u8],
        decode: impl Fn(&str, &[u8]) -> Result<String, E>,
    ) -> Result<Vec<Self>, E> {
        let members = unpack(name, bytes, is_csv)?;
        if members.is_empty() {
            return Err(error(name, "expected .csv files inside, found none").into());
        }
        let (mut tables, mut used, mut columns) = (Vec::new(), Used::default(), HashSet::new());
        for (member, bytes) in members {
            let member = format!("{name}/{member}");
            let table = delimited::read(&member, &decode(&member, &bytes)?, &mut used)?;
            columns.extend(table.columns.iter().cloned());
            if columns.len() > MAX_COLUMNS {
                return Err(too_many(name, MAX_COLUMNS, "different columns").into());
            }
            tables.push(table);
        }
        Ok(tables)
    }
}

fn is_csv(path: &str) -> bool {
    path.to_lowercase().ends_with(".csv") && !path.starts_with("__MACOSX/")
}

/// The name and bytes of each member that is `wanted`.
/// All count towards the limits, whatever size they claim to have.
pub(super) fn unpack(
    name: &str,
    bytes: &[u8],
    wanted: impl Fn(&str) -> bool,
) -> Result<Vec<(String, Vec<u8>)>, TableError> {
    let damaged = |cause: io::Error| error(name, format_args!("cannot unpack: {cause}"));
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|cause| damaged(cause.into()))?;
    if archive.len() > MAX_MEMBERS {
        return Err(too_many(name, MAX_MEMBERS, "files inside"));
    }
    let (mut members, mut room) = (Vec::new(), MAX_TABLE_BYTES + 1);
    for index in 0..archive.len() {
        let member = archive
            .by_index(index)
            .map_err(|cause| damaged(cause.into()))?;
        let path = String::from_utf8_lossy(member.name_raw()).into_owned();
        let mut content = Vec::new();
        room -= member
            .take(room)
            .read_to_end(&mut content)
            .map_err(damaged)? as u64;
        if room == 0 {
            return Err(too_many(name, MAX_TABLE_BYTES, "bytes unpacked"));
        }
        members.extend(wanted(&path).then_some((path, content)));
    }
    Ok(members)
}
