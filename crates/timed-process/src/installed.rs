//! The programs of the Python environment that this one is installed in.

use std::env;
use std::path::{Path, PathBuf};

/// A virtual environment has the first. accelkit's wheel puts the second into any other.
const MARKS: [&str; 2] = ["pyvenv.cfg", "share/accelkit"];

/// The program `name` of this program's own Python environment, whether or not that is activated.
/// Where there is none, it is the bare name, which the system looks for on `PATH`.
pub fn program(name: &str) -> PathBuf {
    let found = environment().and_then(|folder| file_in(&folder, name));
    found.unwrap_or_else(|| name.into())
}

/// The same for the environment's Python, or else `python3`.
pub fn python() -> PathBuf {
    let find = |folder: PathBuf| match cfg!(windows) {
        // Outside a virtual environment it is above `Scripts`.
        true => (folder.ancestors().take(2)).find_map(|folder| file_in(folder, "python")),
        false => file_in(&folder, "python3"),
    };
    let found = environment().and_then(find);
    found.unwrap_or_else(|| "python3".into())
}

/// The folder of this program, if it is that of an environment's programs.
fn environment() -> Option<PathBuf> {
    let mut own = env::current_exe().ok()?;
    // pipx links to it from a folder that is on `PATH`.
    if own.is_symlink() {
        own = own.canonicalize().ok()?;
    }
    let (folder, prefix) = (own.parent()?, own.parent()?.parent()?);
    let is_marked = MARKS.iter().any(|mark| prefix.join(mark).exists());
    is_marked.then(|| folder.into())
}

/// A link stays as it is: a virtual environment's Python is one, and goes by its own place.
fn file_in(folder: &Path, name: &str) -> Option<PathBuf> {
    let path = folder.join(format!("{name}{}", env::consts::EXE_SUFFIX));
    path.is_file().then_some(path)
}
