//! Streaming a profiler file into its totals.

use std::io::Read;

use csv_dialect::Reader;

use super::columns::{Columns, OP_CODE, OP_NAME, is_device_report};
use super::replays::Replays;
use super::window::Window;
use super::{OpsQuery, Profile};
use crate::error::Error;

impl OpsQuery {
    /// Whether `start`, the first kilobytes of a file, is that of a profiler file.
    pub fn recognises(start: &[u8]) -> bool {
        Reader::from_reader(start, &[OP_CODE, OP_NAME]).is_ok_and(|reader| {
            reader.header().column(OP_CODE) != Ok(None) || is_device_report(reader.header())
        })
    }

    /// Streams a file of any generation, in UTF-8. An empty window is an error, as is a filter that
    /// matches nothing or a row that is not as wide as the header.
    ///
    /// Memory grows by 16 bytes a row, or some 60 to 120 under [`Slowest`](super::DeviceRule::Slowest).
    /// A row may have 4 MiB, and a file 50 million rows and 100,000 names.
    pub fn read(&self, file: impl Read) -> Result<Profile, Error> {
        self.stream(file, false)
    }

    /// As [`read`](Self::read), for [`Comparison::profiles`](crate::Comparison::profiles). If traces
    /// were replayed, it gives the mean replay of each, however often that ran.
    pub fn read_to_compare(&self, file: impl Read) -> Result<Profile, Error> {
        self.stream(file, true)
    }

    fn stream(&self, file: impl Read, is_compared: bool) -> Result<Profile, Error> {
        let mut reader = Reader::from_reader(file, &[OP_CODE, OP_NAME])?;
        let columns = Columns::new(reader.header(), is_compared)?;
        reader.stop_at(columns.last());
        let (mut window, mut totals) = (Window::new(self), Replays::new(self, is_compared));
        while let Some(record) = reader.next_record().transpose()? {
            record.check_width()?;
            if let Some(label) = columns.signpost(&record)? {
                window.pass(&label);
            } else if window.is_open() {
                totals.add(&record, &columns)?;
            }
        }
        window.finish(totals.is_empty())?;
        totals.finish()
    }
}
