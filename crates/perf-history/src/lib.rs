#![doc = include_str!("../README.md")]

mod error;
mod load;
mod record;
mod schema;

use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, OpenFlags};

pub use error::Error;
pub use load::Selection;
/// The crate whose rows and histories a store takes and gives.
pub use perf_report;
pub use record::Recorded;

/// How long to wait for other processes to finish writing.
const BUSY_TIMEOUT: Duration = Duration::from_secs(120);

/// An open history file.
#[derive(Debug)]
pub struct Store {
    connection: Connection,
}

impl Store {
    /// Whether `start`, the first bytes of a file, is that of an SQLite database.
    pub fn recognises(start: &[u8]) -> bool {
        start.starts_with(b"SQLite format 3\0")
    }

    /// Opens the file at `path`, which must exist.
    pub fn open(path: &Path) -> Result<Self, Error> {
        Self::connect(path, OpenFlags::empty())
    }

    /// Opens the file at `path`, and makes it if there is none.
    pub fn create(path: &Path) -> Result<Self, Error> {
        Self::connect(path, OpenFlags::SQLITE_OPEN_CREATE)
    }

    fn connect(path: &Path, flags: OpenFlags) -> Result<Self, Error> {
        // Even a reader may have to undo what a killed writer left. A read-only file still opens.
        let flags = flags | OpenFlags::SQLITE_OPEN_READ_WRITE;
        // To SQLite, the bare names `:memory:` and `file:...` are not files.
        let connection = Connection::open_with_flags(Path::new(".").join(path), flags)
            .map_err(Error::database)?;
        connection
            .busy_timeout(BUSY_TIMEOUT)
            .map_err(Error::database)?;
        Ok(Self { connection })
    }
}
