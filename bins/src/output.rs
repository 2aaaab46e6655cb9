//! Results on standard output, remarks on standard error, and files that appear whole.

use std::fmt::Display;
use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result};
use comfy_table::{CellAlignment, Table, presets};
use itertools::Itertools;
use serde::Serialize;

use crate::input;

/// The version of every tool's JSON output. Fields may be added without changing it.
const SCHEMA_VERSION: u32 = 1;

/// The value of `--format`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For people
    #[default]
    Text,
    /// One JSON document
    Json,
}

/// Prints `text` as it is. A closed pipe is no error, so the tool's answer still sets the exit code.
pub fn print(text: impl Display) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    match write!(out, "{text}").and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// Prints each item on a line of its own.
pub fn print_lines(lines: impl IntoIterator<Item: Display>) -> Result<()> {
    let lines = lines.into_iter();
    print(lines.format_with("", |line, put| put(&format_args!("{line}\n"))))
}

/// Prints a struct or map as one JSON document, with `schema_version` as its first field.
pub fn print_json(fields: &impl Serialize) -> Result<()> {
    #[derive(Serialize)]
    struct Document<T> {
        schema_version: u32,
        #[serde(flatten)]
        fields: T,
    }
    print_lines([serde_json::to_string_pretty(&Document {
        schema_version: SCHEMA_VERSION,
        fields,
    })?])
}

/// Lays `rows` out under `header`, with a final newline. Columns whose index is in `numeric` are
/// aligned to the right.
pub fn table(
    header: &[&str],
    numeric: &[usize],
    rows: impl IntoIterator<Item = Vec<String>>,
) -> String {
    let mut table = Table::new();
    table
        .load_style(presets::NOTHING)
        .set_header(header)
        .add_rows(rows);
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        if numeric.contains(&index) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt() + "\n"
}

/// Prints `error: MESSAGE` on standard error.
pub fn error(message: impl Display) {
    remark("error", message);
}

/// Prints `warning: MESSAGE` on standard error.
pub fn warn(message: impl Display) {
    remark("warning", message);
}

/// Prints `note: MESSAGE` on standard error.
pub fn note(message: impl Display) {
    remark("note", message);
}

fn remark(level: &str, message: impl Display) {
    // If standard error is gone, there is nowhere left to say so.
    let _ = io::stderr().write_all(format!("{level}: {message}\n").as_bytes());
}

/// Serves `--svg`: writes the picture to `path`, or for `-` returns it, to be printed in place of
/// the report.
pub fn save_picture(path: Option<&Path>, draw: impl FnOnce() -> String) -> Result<Option<String>> {
    match path {
        None => Ok(None),
        Some(path) if input::is_stdin(path) => Ok(Some(draw())),
        Some(path) => write_file(path, draw().as_bytes()).map(|()| None),
    }
}

/// Makes a folder, and any above it, unless it is there.
pub fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).with_context(|| format!("cannot make the folder {}", path.display()))
}

/// Writes a file so that readers see the old content or the new, never a part, even after a crash.
/// An existing file keeps its permissions, and a link to one stays a link. A read-only file is
/// refused.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, bytes).with_context(|| format!("cannot write {}", path.display()))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    let target = match &old {
        // A device or a pipe must not be renamed over.
        Some(old) if !old.is_file() => return fs::write(path, bytes),
        Some(_) => {
            // Renaming asks only the folder for permission.
            fs::OpenOptions::new().write(true).open(path)?;
            fs::canonicalize(path)?
        }
        None => std::path::absolute(path)?,
    };
    let folder = target.parent().unwrap_or(&target);
    // `File::create_new` gives the usual mode, where tempfile's own would be 0600.
    let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    if let Some(old) = old {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.as_file_mut().write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(&target)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_line_up_on_the_right() {
        let rows = [["compute", "1200"], ["cast", "7"]].map(|row| row.map(String::from).to_vec());
        assert_eq!(
            table(&["stage", "cycles"], &[1], rows),
            "stage    cycles\ncompute    1200\ncast          7\n"
        );
    }

    #[cfg(unix)]
    #[test]
    fn a_replaced_file_keeps_its_mode_and_its_links() {
        use std::os::unix::fs::{PermissionsExt, symlink};

        let folder = tempfile::tempdir().unwrap();
        let [file, link, plain] = ["file", "link", "plain"].map(|name| folder.path().join(name));
        let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
        write_file(&file, b"old").unwrap();
        fs::write(&plain, b"").unwrap();
        assert_eq!(mode(&file), mode(&plain));

        fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
        symlink(&file, &link).unwrap();
        let reader = fs::File::open(&file).unwrap();
        write_file(&link, b"new").unwrap();

        assert_eq!(io::read_to_string(reader).unwrap(), "old");
        assert_eq!(fs::read(&file).unwrap(), b"new");
        assert_eq!(mode(&file), 0o640);
        assert!(link.is_symlink());
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
    }
}
