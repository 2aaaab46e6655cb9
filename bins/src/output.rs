//! Results on standard output, remarks on standard error, and files that appear whole.

use std::cell::RefCell;
use std::fmt::Display;
use std::fs;
use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use plain_text::{inert, printable};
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

/// Prints a report for people, with nothing in it that a terminal or a CI runner would act on.
pub fn print(text: impl Display) -> Result<()> {
    to_stdout(|out| write!(out, "{}", inert(text)))
}

/// Prints a document that programs read, such as CSV or XML. It is unchanged, except on a terminal.
pub fn print_raw(text: impl Display) -> Result<()> {
    match io::stdout().is_terminal() {
        true => print(text),
        false => to_stdout(|out| write!(out, "{text}")),
    }
}

/// A closed pipe is no error, so the tool's answer still sets the exit code.
fn to_stdout(write: impl FnOnce(&mut BufWriter<StdoutLock>) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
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
    let document = Document {
        schema_version: SCHEMA_VERSION,
        fields,
    };
    if io::stdout().is_terminal() {
        return print_lines([serde_json::to_string_pretty(&document)?]);
    }
    to_stdout(|out| {
        serde_json::to_writer_pretty(&mut *out, &document)?;
        writeln!(out)
    })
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
    KEPT.with_borrow_mut(|kept| match kept {
        Some(kept) => kept.push(inert(message).to_string()),
        None => print_aside(format_args!("{level}: {message}\n")),
    });
}

thread_local! {
    static KEPT: RefCell<Option<Vec<String>>> = const { RefCell::new(None) };
}

/// Runs `job`, and returns the warnings and notes of this thread in place of printing them.
pub fn keeping_remarks<T>(job: impl FnOnce() -> T) -> (T, Vec<String>) {
    let outer = KEPT.replace(Some(Vec::new()));
    let result = job();
    (result, KEPT.replace(outer).unwrap_or_default())
}

/// Prints `text` on standard error, as inert as [`print`](fn@print) makes it.
pub(crate) fn print_aside(text: impl Display) {
    let text = inert(text).to_string();
    // If standard error is gone, there is nowhere left to say so.
    let _ = io::stderr().write_all(text.as_bytes());
}

/// Serves `--svg`: writes the picture to `path`, or for `-` returns it, to be printed in place of
/// the report.
pub fn save_picture(
    path: Option<&Path>,
    format: Format,
    draw: impl FnOnce() -> String,
) -> Result<Option<String>> {
    match path {
        None => Ok(None),
        Some(path) if input::is_stdin(path) => {
            let clash = "expected one thing on standard output, found the picture and JSON";
            ensure!(format != Format::Json, clash);
            Ok(Some(draw()))
        }
        Some(path) => write_file(path, draw().as_bytes()).map(|()| None),
    }
}

/// Makes a folder, and any above it, unless it is there.
pub fn create_folder(path: &Path) -> Result<()> {
    ensure!(
        !input::is_stdin(path),
        "expected a folder to write into, found -"
    );
    fs::create_dir_all(path)
        .with_context(|| format!("cannot make the folder {}", printable(path.display())))
}

/// Refuses to write `output` if it is the file at `input`.
pub fn keep_apart(input: &Path, output: &Path) -> Result<()> {
    // Standard input may be redirected from a file.
    let input = if crate::input::is_stdin(input) {
        Path::new("/dev/stdin")
    } else {
        input
    };
    let is_same =
        matches!((fs::canonicalize(input), fs::canonicalize(output)), (Ok(a), Ok(b)) if a == b);
    ensure!(
        !is_same,
        "{}: expected an output that is not also an input",
        printable(output.display())
    );
    Ok(())
}

/// Writes a file whole, or leaves it as it was. As in [`print`](fn@print), a closed pipe is no error.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    match whole_file::write(path, bytes) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.with_context(|| format!("cannot write {}", printable(path.display()))),
    }
}
