#![doc = include_str!("../README.md")]

mod amend;
mod commits;
mod directions;
mod error;
mod load;
mod record;
mod schema;
mod selection;

use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, OpenFlags, TransactionBehavior};

pub use amend::Accepted;
pub use commits::Commits;
pub use error::Error;
/// The crate whose rows and histories a store takes and gives.
pub use perf_report;
pub use record::Recorded;
pub use selection::{Selection, Tip};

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
        let connection = Connection::open_with_flags(Path::new(".").join(path), flags)?;
        connection.busy_timeout(BUSY_TIMEOUT)?;
        // The views of an old store's tables need no file of their own.
        connection.pragma_update(None, "temp_store", "memory")?;
        Ok(Self { connection })
    }

    /// Makes all of a change or none, together with the migration of an old store.
    fn write<T>(
        &mut self,
        change: impl FnOnce(&Connection) -> Result<T, Error>,
    ) -> Result<T, Error> {
        // A transaction that began by reading could not wait its turn to write.
        let transaction =
            (self.connection).transaction_with_behavior(TransactionBehavior::Immediate)?;
        schema::prepare_to_write(&transaction)?;
        let result = change(&transaction)?;
        transaction.commit()?;
        Ok(result)
    }
}
