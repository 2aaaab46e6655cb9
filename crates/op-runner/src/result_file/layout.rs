//! Writing rows in the way of the file that they join, which a spreadsheet may have saved.

use csv::Terminator;
use csv_dialect::same_name;

/// What stands between cells and between rows.
#[derive(Clone, Copy, Debug)]
pub(super) struct Dialect {
    pub(super) separator: u8,
    pub(super) is_crlf: bool,
    pub(super) has_decimal_commas: bool,
}

/// That of a new file.
pub(super) const PLAIN: Dialect = Dialect {
    separator: b',',
    is_crlf: false,
    has_decimal_commas: false,
};

impl Dialect {
    pub(super) fn line(self, cells: &[impl AsRef<[u8]>]) -> Vec<u8> {
        let line_end = match self.is_crlf {
            true => Terminator::CRLF,
            false => Terminator::Any(b'\n'),
        };
        let mut writer = csv::WriterBuilder::new()
            .delimiter(self.separator)
            .terminator(line_end)
            .from_writer(Vec::new());
        // Writing one record to memory cannot fail.
        let _ = writer.write_record(cells);
        writer.into_inner().unwrap_or_default()
    }
}

/// Whether the cells of the column `name` are numbers with decimals.
pub(super) fn has_decimals(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    name.ends_with("perf_us") || name == "npu_memory"
}

/// Where each of our columns stands among those of a file, if it has them all.
pub(super) fn places(ours: &[String], theirs: &[String]) -> Option<Vec<usize>> {
    let mut free = Vec::from_iter(0..theirs.len());
    let place = |name: &String| {
        let exact = free.iter().position(|&place| theirs[place] == *name);
        let alike = || {
            free.iter()
                .position(|&place| same_name(&theirs[place], name))
        };
        exact.or_else(alike).map(|found| free.remove(found))
    };
    ours.iter().map(place).collect()
}
