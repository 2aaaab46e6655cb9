#![doc = include_str!("../README.md")]

mod temporary;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

pub use temporary::{ScratchFolder, remove_leftovers, scratch_folder, scratch_folder_in};

/// Replaces the file at `path`. It keeps its permissions, and its owner if the system allows. A
/// symbolic link to it stays a link, but a hard one keeps the old content. A [stream](is_stream) is
/// simply written to.
///
/// # Errors
/// If the file or its folder is read-only, or the bytes do not fit. The file is then as it was.
pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    write_set([(path, bytes)]).map_err(|error| error.cause)
}

/// The file of a set that could not be written, and why.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {cause}", plain_text::printable(path.display()))]
#[non_exhaustive]
pub struct SetError {
    /// The file.
    pub path: PathBuf,
    /// What the system said.
    pub cause: io::Error,
}

/// Replaces files that belong together, each as [`write`](fn@write) does, so that old and new ones
/// never stand side by side. Put the main file first: whenever it is there, so is the rest of its set.
///
/// No system renames several files at once. So all the new ones are written and synced first, then
/// the old ones are removed, and then the new ones are renamed. A kill during those last steps
/// leaves a part of one set, without its first file.
///
/// # Errors
/// If a file or its folder is read-only, or the bytes do not fit. All files are then as they were.
pub fn write_set(
    files: impl IntoIterator<Item = (impl AsRef<Path>, impl AsRef<[u8]>)>,
) -> Result<(), SetError> {
    let about = |path: &Path| {
        let path = path.to_owned();
        move |cause| SetError { path, cause }
    };
    let mut staged = Vec::new();
    for (path, bytes) in files {
        let path = path.as_ref();
        staged.extend(fill(path, bytes.as_ref()).map_err(about(path))?);
    }
    if staged.len() > 1 {
        for (_, target) in staged.iter().filter(|(_, target)| target.exists()) {
            fs::remove_file(target).map_err(about(target))?;
        }
    }
    for (file, target) in staged.into_iter().rev() {
        file.persist(&target)
            .map_err(io::Error::from)
            .map_err(about(&target))?;
    }
    Ok(())
}

/// Finds out whether [`write`](fn@write) could put a byte at `path`, and changes nothing. A stream is
/// taken on trust.
///
/// # Errors
/// With what would go wrong.
pub fn check(path: &Path) -> io::Result<()> {
    stage(path)?.map_or(Ok(()), |(file, _)| file.as_file().write_all(b"\n"))
}

/// The same for files in `folder`, which need not have been made yet.
///
/// # Errors
/// With what would go wrong.
pub fn check_folder(folder: &Path) -> io::Result<()> {
    let folder = std::path::absolute(folder)?;
    let nearest = folder.ancestors().find(|folder| folder.exists());
    temporary::file_in(nearest.unwrap_or(&folder))?
        .as_file()
        .write_all(b"\n")
}

/// Whether `path` must not be renamed over: a device, a pipe, or a name such as `/dev/stdout` for
/// whatever the shell has opened.
pub fn is_stream(path: &Path) -> bool {
    let folder = path.parent().and_then(Path::to_str);
    let is_descriptor = matches!(folder, Some("/dev" | "/dev/fd" | "/proc/self/fd"));
    (is_descriptor && path.is_symlink())
        || fs::metadata(path).is_ok_and(|it| !it.is_file() && !it.is_dir())
}

fn add_to_stream(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Opened anew, a file would have a position of its own, and what is printed next would overlap.
    if path == Path::new("/dev/stdout") {
        let mut out = io::stdout().lock();
        return out.write_all(bytes).and_then(|()| out.flush());
    }
    File::options().append(true).open(path)?.write_all(bytes)
}

/// Writes `bytes` to a temporary file, or at once to a stream.
fn fill(path: &Path, bytes: &[u8]) -> io::Result<Option<(NamedTempFile, PathBuf)>> {
    let Some((file, target)) = stage(path)? else {
        return add_to_stream(path, bytes).map(|()| None);
    };
    file.as_file().write_all(bytes)?;
    file.as_file().sync_all()?;
    Ok(Some((file, target)))
}

/// An empty file, and the name to give it. There is none for a stream.
fn stage(path: &Path) -> io::Result<Option<(NamedTempFile, PathBuf)>> {
    if is_stream(path) {
        return Ok(None);
    }
    let old = fs::metadata(path);
    let target = match &old {
        Ok(_) => {
            // Renaming asks only the folder for permission.
            File::options().write(true).open(path)?;
            fs::canonicalize(path)?
        }
        Err(cause) if cause.kind() == io::ErrorKind::NotFound && path.is_symlink() => {
            return stage(&path.with_file_name(fs::read_link(path)?));
        }
        Err(_) => std::path::absolute(path)?,
    };
    let file = temporary::file_in(target.parent().unwrap_or(&target))?;
    if let Ok(old) = old {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away, and only a member may give it to a group.
            let _ = fchown(&file, Some(old.uid()), None);
            let _ = fchown(&file, None, Some(old.gid()));
        }
        file.as_file().set_permissions(old.permissions())?;
    }
    Ok(Some((file, target)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_check_finds_what_is_in_the_way_and_leaves_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let at = |name: &str| folder.path().join(name);
        write(&at("file"), b"old").unwrap();

        check(&at("file")).unwrap();
        check(&at("new")).unwrap();
        check_folder(&at("new/deeper")).unwrap();
        assert!(check(folder.path()).is_err());
        assert!(check(&at("absent/new")).is_err());
        assert!(check_folder(&at("file/deeper")).is_err());

        assert_eq!(fs::read(at("file")).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_set_that_cannot_be_finished_changes_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let [model, summary, bad] =
            ["model", "summary", "absent/log"].map(|it| folder.path().join(it));
        let contents = || [&model, &summary].map(|path| fs::read_to_string(path).unwrap());
        write_set([(&model, "old"), (&summary, "old")]).unwrap();

        let error = write_set([(&model, "new"), (&summary, "new"), (&bad, "new")]).unwrap_err();
        assert_eq!(
            (error.path, contents()),
            (bad, ["old", "old"].map(String::from))
        );
        write_set([(&model, "new"), (&summary, "new")]).unwrap();
        assert_eq!(contents(), ["new", "new"]);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }

    #[cfg(unix)]
    #[test]
    fn leftovers_go_unless_their_owner_is_alive() {
        let folder = tempfile::tempdir().unwrap();
        let names = [
            ".accelkit-tmp-file",
            ".accelkit-tmp-dir",
            ".accelkit-tmp-live",
            ".tmp-other",
        ];
        let [file, dir, live, other] = names.map(|name| folder.path().join(name));
        fs::create_dir_all(dir.join("inner")).unwrap();
        let [_, owner, _] = [&file, &live, &other].map(|path| File::create(path).unwrap());
        owner.lock().unwrap();

        write(&folder.path().join("new"), b"").unwrap();
        assert_eq!(
            [file, dir, live, other].map(|it| it.exists()),
            [false, false, true, true]
        );
    }

    #[cfg(unix)]
    #[test]
    fn a_replaced_file_keeps_its_mode_and_its_links() {
        use std::os::unix::fs::{PermissionsExt, symlink};

        let folder = tempfile::tempdir().unwrap();
        let [file, link, plain] = ["file", "link", "plain"].map(|name| folder.path().join(name));
        let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
        write(&file, b"old").unwrap();
        fs::write(&plain, b"").unwrap();
        assert_eq!(mode(&file), mode(&plain));

        fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
        symlink(&file, &link).unwrap();
        let reader = fs::File::open(&file).unwrap();
        write(&link, b"new").unwrap();

        assert_eq!(io::read_to_string(reader).unwrap(), "old");
        assert_eq!(fs::read(&file).unwrap(), b"new");
        assert_eq!(mode(&file), 0o640);
        assert!(link.is_symlink());
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
    }

    #[cfg(unix)]
    #[test]
    fn a_link_may_come_before_its_file() {
        let folder = tempfile::tempdir().unwrap();
        let link = folder.path().join("link");
        std::os::unix::fs::symlink("file", &link).unwrap();
        write(&link, b"new").unwrap();
        assert_eq!(fs::read(folder.path().join("file")).unwrap(), b"new");
    }
}
