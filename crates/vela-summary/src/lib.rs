#![doc = include_str!("../README.md")]
#![no_std]

extern crate alloc;

use alloc::borrow::Cow;
use alloc::format;
use alloc::string::String;

use csv_dialect::{Error, Header, Record};

/// The columns by which a summary is known among other tables.
pub const MARKS: &[&str] = &["accelerator_configuration", "network"];

/// A column that `npu-config compile` adds: how many operators stay on the CPU.
pub const CPU_OPERATORS: &str = "operators_on_cpu";
/// The size of the compiled file, of which Vela's own figures leave out much.
pub const FILE_BYTES: &str = "file_bytes";
/// The whole arena, with all that TFLite Micro allocates itself.
pub const ARENA_BYTES: &str = "arena_bytes";
/// Where Vela takes a U55's ports for twice their width: the seconds at the real width.
pub const NARROW_PORT_TIME: &str = "narrow_port_inference_time";

/// The `text` of a summary as Vela wrote it, with further columns at its end.
///
/// ```
/// let text = vela_summary::with_columns("a,b\r\n1,2\r\n", [("c", 3.0), ("d", 0.5)]);
/// assert_eq!(text, "a,b,c,d\r\n1,2,3,0.5\r\n");
/// ```
pub fn with_columns<'a>(text: &str, columns: impl IntoIterator<Item = (&'a str, f64)>) -> String {
    let cells = |(name, value)| (format!(",{name}"), format!(",{value}"));
    let (names, values): (String, String) = columns.into_iter().map(cells).unzip();
    let rows = text.trim_end();
    let (header, row) = rows.split_at(rows.find(['\r', '\n']).unwrap_or(rows.len()));
    format!("{header}{names}{row}{values}{}", &text[rows.len()..])
}

/// The rows of a summary, or of several that were joined with `cat`.
pub struct Reader<'a> {
    table: csv_dialect::Reader<'a>,
    length: usize,
    names: [usize; 4],
    cycles: usize,
    /// The columns of the time and of the clock, whose product is the cycles.
    factors: Option<(usize, usize)>,
}

/// Vela's estimates for one model on one setup.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Row<'a> {
    /// The model's file name, without its extension.
    pub network: Cow<'a, str>,
    /// A name such as `Ethos_U55_128`.
    pub accelerator: Cow<'a, str>,
    /// The system config's name.
    pub system_config: Cow<'a, str>,
    /// The memory mode's name.
    pub memory_mode: Cow<'a, str>,
    /// The total, in which operators on the CPU count as none.
    pub cycles: f64,
    /// All its cells.
    pub record: Record<'a>,
}

impl<'a> Reader<'a> {
    /// Reads `text` as far as its header.
    ///
    /// # Errors
    /// If there is none, or it lacks one of the columns of a [`Row`].
    pub fn new(text: &'a str) -> Result<Self, Error> {
        let table = csv_dialect::Reader::from_text(text, &MARKS[..1])?;
        let header = table.header();
        let accelerator = header.require(MARKS[0])?;
        let (system, memory) = (
            header.require("system_config")?,
            header.require("memory_mode")?,
        );
        Ok(Self {
            length: text.len(),
            names: [header.require(MARKS[1])?, accelerator, system, memory],
            cycles: header.require("cycles_total")?,
            factors: header
                .column("inference_time")?
                .zip(header.column("core_clock")?),
            table: table.allowing_joined_files(accelerator),
        })
    }

    /// The header, in which to find the columns for [`Row::amount`].
    pub fn header(&self) -> &Header {
        self.table.header()
    }

    /// The next row. Reading may go on after an error.
    pub fn next_row(&mut self) -> Option<Result<Row<'_>, Error>> {
        let read = |record: Result<_, Error>| {
            let record: Record<'_> = record?;
            record.check_width()?;
            let [network, accelerator, system_config, memory_mode] =
                self.names.map(|it| record.text(it));
            let cycles = from_zero(&record, self.cycles, record.count(self.cycles)?)?;
            let product =
                |(time, clock)| Some(record.real(time).ok()?? * record.real(clock).ok()??);
            // A lost digit divides the cycles by ten, and a lost decimal does no harm.
            if record.span().end == self.length
                && let Some(whole) = self.factors.and_then(product)
                && cycles < whole / 2.0
            {
                let found = format_args!("{cycles} and no line end; is the file cut short?");
                return Err(record.error(format_args!("{whole:.0} cycles"), found));
            }
            Ok(Row {
                network: network?,
                accelerator: accelerator?,
                system_config: system_config?,
                memory_mode: memory_mode?,
                cycles,
                record,
            })
        };
        self.table.next_record().map(read)
    }
}

impl Row<'_> {
    /// The number in a column, in Vela's own unit: KiB for `*_memory_used`, seconds for `inference_time`.
    ///
    /// # Errors
    /// If the cell is empty, negative or no number.
    pub fn amount(&self, column: usize) -> Result<f64, Error> {
        from_zero(&self.record, column, self.record.real(column)?)
    }
}

fn from_zero(record: &Record<'_>, column: usize, number: Option<f64>) -> Result<f64, Error> {
    let number = number.filter(|&number| number >= 0.0);
    number.ok_or_else(|| record.cell_error(column, "a number from 0"))
}
