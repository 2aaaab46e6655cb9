//! The checks on a run's files that come before its first case.

use std::path::{Path, PathBuf};

use input_file::is_stdin;
use plain_text::printable;

use crate::error::refuse_unless;
use crate::{Earlier, Error, Settings, Task};

/// Sees that each file can be written, and that none would take the place of another or of results.
pub(super) fn check(settings: &Settings) -> Result<(), Error> {
    if let (Task::Validate, Some(path)) = (&settings.task, &settings.results)
        && !is_stdin(path)
        && !whole_file::is_stream(path)
        && path.is_file()
    {
        let shown = printable(path.display());
        refuse_unless(
            !settings.append,
            format!(
                "--validate adds no rows to {shown}; leave out -a, or name another file with -o"
            ),
        )?;
        refuse_unless(
            !Earlier::is_at(path),
            format!("--validate would replace the results in {shown}; name another file with -o"),
        )?;
    }
    let mut taken = vec![("the case table", identity(&settings.table))];
    for (role, path) in settings.outputs().filter(|(_, path)| !is_stdin(path)) {
        let file = identity(path);
        if let Some((other, _)) = taken.iter().find(|(_, it)| file.is_some() && *it == file) {
            let clash = format_args!("expected a file for {role}, found {other}");
            return Err(Error::file(path, clash));
        }
        taken.push((role, file));
        whole_file::check(path).map_err(|cause| Error::unwritten(path, cause))?;
    }
    Ok(())
}

/// What two paths to one file have in common. Devices have nothing, so they may be shared.
fn identity(path: &Path) -> Option<PathBuf> {
    match path.canonicalize() {
        Ok(file) => file.is_file().then_some(file),
        Err(_) => std::path::absolute(path).ok(),
    }
}
