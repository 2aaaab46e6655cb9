//! Reading a trace piece by piece.

use core::mem;

use memchr::{memchr, memchr_iter};

use super::TraceReport;
use super::cursor::Fault;
use super::line::Line;
use super::site::Sites;
use super::tile::Tile;
use crate::prelude::*;
use crate::{Error, Scope, Warning};

/// The longest line, be it of the trace or of other output.
const MAX_LINE_BYTES: usize = 1 << 20;

/// How to read a trace.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct TraceOptions {
    /// Which vertex runs to count, and which tiles the summary covers.
    pub scope: Scope,
    /// Read only the tiles below this one.
    pub tile_limit: Option<u32>,
    /// Fail on a line that cannot be read, instead of skipping it with a warning.
    pub strict: bool,
}

/// Reads a trace of Graphcore's cycle-accurate simulator in one pass, in memory that grows with
/// its tiles and loops and not with its length.
#[derive(Debug, Default)]
pub struct TraceAnalyzer {
    options: TraceOptions,
    /// It is indexed by the tile's number.
    tiles: Vec<Option<Box<Tile>>>,
    sites: Sites,
    /// The start of a line that the last piece did not finish.
    unfinished: Vec<u8>,
    lines_read: u64,
    /// The cost of all lines. While this fits in 64 bits, so does every sum in the report.
    cycles: u64,
    skipped_lines: u64,
    first_skipped: Option<Error>,
}

impl TraceAnalyzer {
    /// An analyzer that has read nothing.
    pub fn new(options: TraceOptions) -> Self {
        Self {
            options,
            ..Self::default()
        }
    }

    /// Reads the next piece of the trace, which can end anywhere.
    ///
    /// # Errors
    /// If a line is longer than 1 MiB, the distinct labels take more than 4 MiB, a context has
    /// more than 256 loops or the cycles overflow; in strict mode, if a line cannot be read. Each
    /// error has a [line](Error::line).
    pub fn feed(&mut self, mut piece: &[u8]) -> Result<(), Error> {
        if !self.unfinished.is_empty()
            && let Some(end) = memchr(b'\n', piece)
        {
            self.hold(&piece[..end])?;
            self.read_held()?;
            piece = &piece[end + 1..];
        }
        let mut start = 0;
        for end in memchr_iter(b'\n', piece) {
            self.read_line(&piece[start..end])?;
            start = end + 1;
        }
        self.hold(&piece[start..])
    }

    /// Reads all that is left in `reader`, which needs no buffer of its own, and finishes.
    ///
    /// # Errors
    /// If `reader` fails, and as for [`feed`](Self::feed) and [`finish`](Self::finish).
    #[cfg(feature = "std")]
    pub fn read(mut self, mut reader: impl std::io::Read) -> Result<TraceReport, Error> {
        /// On some processors the kernel copies a file several times faster to an aligned address.
        #[repr(align(4096))]
        struct Buffer([u8; 64 << 10]);

        let Buffer(buffer) = &mut *Box::new(Buffer([0; _]));
        loop {
            match reader.read(buffer) {
                Ok(0) => return self.finish(),
                Ok(length) => self.feed(&buffer[..length])?,
                Err(error) if error.kind() == std::io::ErrorKind::Interrupted => {}
                Err(error) => return Err(crate::ErrorKind::Read(error.to_string()).into()),
            }
        }
    }

    /// Ends the trace.
    ///
    /// # Errors
    /// If no line was counted, and as for [`feed`](Self::feed) if the last one has no newline.
    pub fn finish(mut self) -> Result<TraceReport, Error> {
        if !self.unfinished.is_empty() {
            self.read_held()?;
        }
        if self.tiles.is_empty() {
            return Err(self.why_empty());
        }
        let warnings = self.warnings();
        let scope = self.options.scope;
        let tiles = (0..).zip(self.tiles).filter_map(|(number, tile)| {
            Some(tile?.report(number, scope.all_splits, &self.sites.labels))
        });
        Ok(TraceReport {
            scope,
            tiles: tiles.collect(),
            skipped_lines: self.skipped_lines,
            warnings,
        })
    }

    fn hold(&mut self, part: &[u8]) -> Result<(), Error> {
        check_length(self.unfinished.len() + part.len())
            .map_err(|error| error.on_line(self.lines_read + 1))?;
        self.unfinished.extend_from_slice(part);
        Ok(())
    }

    fn read_held(&mut self) -> Result<(), Error> {
        let line = mem::take(&mut self.unfinished);
        self.read_line(&line)
    }

    fn read_line(&mut self, text: &[u8]) -> Result<(), Error> {
        self.lines_read += 1;
        self.count(text)
            .map_err(|error| error.on_line(self.lines_read))
    }

    #[inline]
    fn count(&mut self, text: &[u8]) -> Result<(), Error> {
        check_length(text.len())?;
        let parsed = Line::parse(text, self.options.tile_limit, &mut self.sites);
        self.sites.labels.check_size()?;
        let line = match parsed {
            Ok(Some(line)) => line,
            Ok(None) => return Ok(()),
            Err(fault) => return self.skip(fault),
        };

        let index = usize::from(line.tile);
        if index >= self.tiles.len() {
            self.tiles.resize_with(index + 1, || None);
        }
        let tile = self.tiles[index].get_or_insert_default();
        let Some(cycles) = tile.cost(&line) else {
            return self.skip(Fault {
                expected: "a cycle no earlier than the tile's last",
                found: text.rsplit(|&byte| byte == b'@').next().unwrap_or(text),
            });
        };
        let total = self.cycles.checked_add(cycles);
        self.cycles = total.ok_or_else(|| Error::overflow("the trace's cycles"))?;
        tile.add(&line, cycles, self.options.scope.all_splits)
    }

    #[cold]
    fn skip(&mut self, fault: Fault<'_>) -> Result<(), Error> {
        if self.options.strict {
            return Err(fault.into());
        }
        self.skipped_lines += 1;
        self.first_skipped
            .get_or_insert_with(|| Error::from(fault).on_line(self.lines_read));
        Ok(())
    }

    fn why_empty(self) -> Error {
        const FORM: &str = "lines such as `t[0.0]: 0x4c000 (0x0): LABEL + 0: INSTRUCTION m @ 1`";
        self.first_skipped.unwrap_or_else(|| {
            let error = match self.options.tile_limit {
                Some(limit) => {
                    Error::expected(format_args!("{FORM} for a tile below {limit}"), "none")
                }
                None => Error::expected(format_args!("{FORM}, ended by LF or CRLF"), "none"),
            };
            error.on_line(1)
        })
    }

    fn warnings(&self) -> Vec<Warning> {
        let start_ups = || {
            self.tiles
                .iter()
                .flatten()
                .map(|tile| tile.start_up_lines())
        };
        let left_out = start_ups().flatten().sum();
        let without_run = start_ups().filter(Option::is_none).count();
        let count = self.skipped_lines;
        let warnings = [
            self.first_skipped
                .clone()
                .map(|first| Warning::SkippedLines { count, first }),
            (left_out > 0).then_some(Warning::StartUpLines(left_out)),
            (without_run > 0).then_some(Warning::NoVertexRun(without_run)),
        ];
        warnings.into_iter().flatten().collect()
    }
}

#[inline]
fn check_length(line_bytes: usize) -> Result<(), Error> {
    match line_bytes {
        ..=MAX_LINE_BYTES => Ok(()),
        _ => Err(Error::expected("a line of at most 1 MiB", "a longer one")),
    }
}
