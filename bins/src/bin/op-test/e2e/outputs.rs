//! Where the results go. Each place is checked before the run.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use accelkit::{input, output};
use anyhow::{Context, Result, bail, ensure};
use e2e_switches::Switches;
use itertools::Itertools;
use op_runner::{Earlier, Outcome};

use super::{Mode, tables};

/// The files of a run. `-` is standard output.
pub(super) struct Outputs<'a> {
    switches: &'a Switches,
    pub(super) results: Option<PathBuf>,
}

impl<'a> Outputs<'a> {
    /// Validating and shrinking write a result file only if one is named, and shrinking leaves one
    /// that it reruns as it is.
    pub(super) fn check(switches: &'a Switches, mode: Mode) -> Result<Self> {
        let is_written = match mode {
            Mode::Test if !switches.checking.validate_only => true,
            Mode::Shrink if !switches.selection.rerun.is_empty() => false,
            _ => switches.files.output.is_some(),
        };
        let results = is_written.then(|| results_path(switches));
        if let Some(path) = &results
            && switches.checking.validate_only
            && !input::is_stdin(path)
            && !whole_file::is_stream(path)
            && path.is_file()
        {
            // The report of `--validate` would take the place of what is there.
            let shown = path.display();
            ensure!(
                !switches.files.append,
                "--validate adds no rows to {shown}; leave out -a, or name another file with -o"
            );
            ensure!(
                Earlier::read(path).is_err(),
                "--validate would replace the results in {shown}; name another file with -o"
            );
        }
        let outputs = Self { switches, results };
        outputs.check_standard_output()?;

        let mut taken = vec![("the case table", identity(&switches.files.input))];
        for (role, path) in outputs.all().filter(|(_, path)| !input::is_stdin(path)) {
            let (shown, file) = (path.display(), identity(path));
            if let Some((other, _)) = taken.iter().find(|(_, it)| file.is_some() && *it == file) {
                bail!("{shown}: expected a file for {role}, found {other}");
            }
            taken.push((role, file));
            whole_file::check(path).with_context(|| format!("cannot write {shown}"))?;
        }
        Ok(outputs)
    }

    fn all(&self) -> impl Iterator<Item = (&'static str, &Path)> {
        let paths = [
            ("the results", &self.results),
            ("the JUnit report", &self.switches.extras.junit),
            ("the progress", &self.switches.files.progress_output),
        ];
        paths
            .into_iter()
            .filter_map(|(role, path)| Some((role, path.as_deref()?)))
    }

    fn check_standard_output(&self) -> Result<()> {
        let switches = self.switches;
        let is_printed = |path: &Option<PathBuf>| path.as_deref().is_some_and(input::is_stdin);
        ensure!(
            !is_printed(&switches.files.progress_output),
            "--progress-output: expected a file, found -"
        );
        ensure!(
            !is_printed(&switches.files.output) || switches.selection.rerun.is_empty(),
            "--rerun: expected a result file, found -"
        );
        let printed = self
            .printed()
            .chain(switches.extras.json.then_some("JSON"))
            .collect_vec();
        ensure!(
            printed.len() < 2,
            "expected one thing on standard output, found {}",
            printed.join(" and ")
        );
        Ok(())
    }

    fn printed(&self) -> impl Iterator<Item = &'static str> {
        self.all()
            .filter_map(|(role, path)| input::is_stdin(path).then_some(role))
    }

    /// Prints text for people, on standard error if standard output is kept for a document.
    pub(super) fn say(&self, text: &str) -> Result<()> {
        if self.switches.extras.json || self.printed().next().is_some() {
            // If standard error is gone, there is nowhere left to say it.
            let _ = io::stderr().write_all(text.as_bytes());
            return Ok(());
        }
        output::print_raw(text)
    }

    pub(super) fn write_junit(&self, outcomes: &[Outcome]) -> Result<()> {
        let Some(path) = &self.switches.extras.junit else {
            return Ok(());
        };
        let suite = input::name(&self.switches.files.input);
        write(path, op_runner::junit(&suite, outcomes).as_bytes())
    }
}

pub(super) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    match input::is_stdin(path) {
        true => output::print_raw(String::from_utf8_lossy(bytes)),
        false => output::write_file(path, bytes),
    }
}

/// What two paths to one file have in common. Devices have nothing, so they may be shared.
fn identity(path: &Path) -> Option<PathBuf> {
    match path.canonicalize() {
        Ok(file) => file.is_file().then_some(file),
        Err(_) => std::path::absolute(path).ok(),
    }
}

/// The result file that is named, or else the one that is named after the table.
pub(super) fn results_path(switches: &Switches) -> PathBuf {
    let files = &switches.files;
    if let Some(path) = &files.output {
        let is_whole =
            tables::extension(path) == "csv" || path.starts_with("/dev") || input::is_stdin(path);
        return if is_whole {
            path.clone()
        } else {
            path.with_added_extension("csv")
        };
    }
    let mut name = match files.input.file_stem() {
        _ if input::is_stdin(&files.input) => "stdin".to_owned(),
        stem => stem.unwrap_or_default().display().to_string(),
    };
    if let Some(sheet) = files
        .sheet
        .as_ref()
        .filter(|_| tables::is_workbook(&files.input))
    {
        name += &format!("_{}", sheet.replace(['/', '\\'], "_"));
    }
    name += "_result";
    if let Some((k, n)) = switches.extras.shard {
        name += &format!("_{k}of{n}");
    }
    files.input.with_file_name(name + ".csv")
}
