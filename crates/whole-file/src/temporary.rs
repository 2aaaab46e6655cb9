//! Temporary files and folders that the next run removes if this one is killed.
//!
//! Their owner holds a lock on each. The system releases the locks of a dead process, so whatever has
//! our prefix and can be locked is a leftover.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use tempfile::{Builder, NamedTempFile, TempDir};

const PREFIX: &str = ".accelkit-tmp-";

/// A temporary folder, which is removed with its content on drop.
#[derive(Debug)]
pub struct ScratchFolder {
    folder: TempDir,
    _lock: Option<File>,
}

impl ScratchFolder {
    /// Where it is.
    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

/// Makes a private folder in the system's temporary one, and removes those that killed runs left.
///
/// # Errors
/// If the temporary folder cannot be written to.
pub fn scratch_folder() -> io::Result<ScratchFolder> {
    scratch_folder_in(&std::env::temp_dir())
}

/// The same in `parent`, so that what is written there can be renamed into place.
///
/// # Errors
/// If `parent` cannot be written to.
pub fn scratch_folder_in(parent: &Path) -> io::Result<ScratchFolder> {
    remove_leftovers(parent);
    let mut builder = Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    loop {
        let folder = builder.prefix(PREFIX).tempdir_in(parent)?;
        let _lock = File::open(folder.path()).ok();
        if claim(_lock.as_ref(), folder.path()) {
            return Ok(ScratchFolder { folder, _lock });
        }
    }
}

/// Makes an empty file in `folder`, and removes those that killed runs left there.
pub(crate) fn file_in(folder: &Path) -> io::Result<NamedTempFile> {
    remove_leftovers(folder);
    loop {
        // `File::create_new` gives the usual mode, where tempfile's own would be 0600.
        let create = |path: &Path| File::create_new(path);
        let file = Builder::new().prefix(PREFIX).make_in(folder, create)?;
        if claim(Some(file.as_file()), file.path()) {
            return Ok(file);
        }
    }
}

/// Locks what was just made at `path`, and says whether it is still there. Another run may have taken
/// it for a leftover in the meantime.
fn claim(handle: Option<&File>, path: &Path) -> bool {
    // Where locks do not work, nobody can take one to remove it either.
    let _ = handle.map(File::lock);
    path.exists()
}

/// Removes the temporary files that killed runs left in `folder`. Writing there does this too.
///
/// A process looks through each folder once, so that writing many files to it stays linear.
pub fn remove_leftovers(folder: &Path) {
    static CLEANED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    if !CLEANED
        .lock()
        .is_ok_and(|mut all| all.insert(folder.into()))
    {
        return;
    }
    let is_ours = |name: &[u8]| name.starts_with(PREFIX.as_bytes());
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if is_ours(entry.file_name().as_encoded_bytes()) {
            // What belongs to a live run or to another user stays.
            let _ = remove_unless_locked(&entry);
        }
    }
}

fn remove_unless_locked(entry: &fs::DirEntry) -> io::Result<()> {
    let remove = match entry.file_type()? {
        kind if kind.is_file() => fs::remove_file,
        kind if kind.is_dir() => fs::remove_dir_all,
        _ => return Ok(()),
    };
    let handle = File::open(entry.path())?;
    handle.try_lock()?;
    remove(entry.path())
}
