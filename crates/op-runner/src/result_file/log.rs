//! A file that grows by whole lines, and costs no earlier file its content.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

pub(super) struct Log {
    file: File,
    /// What did not fit so far. It is tried again with each line.
    unwritten: Vec<u8>,
    /// The file that was there before, and where that was. It goes when this does.
    earlier: Option<(TempPath, PathBuf)>,
}

impl Log {
    /// Goes on below the last line of the file.
    pub(super) fn resume(path: &Path) -> io::Result<Self> {
        let mut log = Self::new(File::options().read(true).append(true).open(path)?);
        let mut last = [0];
        log.file.seek(SeekFrom::End(-1))?;
        log.file.read_exact(&mut last)?;
        if !matches!(last, [b'\n' | b'\r']) {
            log.unwritten.push(b'\n');
        }
        Ok(log)
    }

    /// Starts with `header`. What is at `path` is moved aside, which takes no room on the disk.
    pub(super) fn start(path: &Path, header: &[u8]) -> io::Result<Self> {
        let create = |path: &Path| File::options().append(true).create(true).open(path);
        let mut log = Self::new(create(path)?);
        let old = log.file.metadata()?;
        if old.len() > 0 && !whole_file::is_stream(path) {
            let target = fs::canonicalize(path)?;
            log.earlier = Some((move_aside(&target)?, target));
        }
        let mut begin = || {
            if let Some((_, target)) = &log.earlier {
                log.file = create(target)?;
                log.file.set_permissions(old.permissions())?;
            }
            log.add(header)
        };
        match begin() {
            Ok(()) => Ok(log),
            Err(cause) => log.restore().and(Err(cause)),
        }
    }

    fn new(file: File) -> Self {
        Self {
            file,
            unwritten: Vec::new(),
            earlier: None,
        }
    }

    /// Adds `lines` in one write, which is undone if it fails. A closed pipe is no error.
    pub(super) fn add(&mut self, lines: &[u8]) -> io::Result<()> {
        self.unwritten.extend_from_slice(lines);
        let before = self.file.metadata()?.len();
        match self.file.write_all(&self.unwritten) {
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
                // Only a device cannot be cut back.
                let _ = self.file.set_len(before);
                return Err(cause);
            }
            _ => self.unwritten.clear(),
        }
        Ok(())
    }

    /// Sees that every line is on the disk.
    pub(super) fn flush(&mut self) -> io::Result<()> {
        self.add(&[])?;
        match self.file.metadata()?.is_file() {
            true => self.file.sync_all(),
            false => Ok(()),
        }
    }

    /// Puts the earlier file back in the place of this one.
    pub(super) fn restore(&mut self) -> io::Result<()> {
        let Some((mut aside, target)) = self.earlier.take() else {
            return Ok(());
        };
        aside.disable_cleanup(true);
        fs::rename(&aside, target)
    }

    /// Keeps the earlier file for good, and says where it is.
    pub(super) fn keep_earlier(&mut self) -> Option<PathBuf> {
        let (aside, _) = self.earlier.as_mut()?;
        aside.disable_cleanup(true);
        Some(aside.to_path_buf())
    }
}

fn move_aside(file: &Path) -> io::Result<TempPath> {
    let stem = format!(
        "{:.40}.",
        file.file_name().unwrap_or_default().to_string_lossy()
    );
    let mut names = tempfile::Builder::new();
    let aside = names
        .prefix(&stem)
        .suffix(".old")
        .tempfile_in(file.parent().unwrap_or(file))?;
    let aside = aside.into_temp_path();
    fs::rename(file, &aside)?;
    Ok(aside)
}
