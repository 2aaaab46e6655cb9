//! Which tensors are saved or loaded.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::finding::Errors;
use crate::values::choice::one_of;
use crate::values::list;
use crate::{Code, Finding};

#[derive(clap::Args, Clone, Debug, PartialEq, Eq)]
pub(crate) struct DataOptions {
    /// Save these tensors of every case: in, out, golden, xpu; full, or no value, is all four
    #[arg(long, value_name = "ITEMS", num_args = 0..=1, default_missing_value = "full")]
    dump: Option<String>,

    /// Save raw bytes, NumPy files or PyTorch files, or print the values [default: bin]
    #[arg(long, value_name = "FORMAT", value_parser = one_of::<DumpFormat>())]
    dump_format: Option<DumpFormat>,

    /// Save the inputs, outputs and golden of each leg that fails
    #[arg(long)]
    dump_on_fail: bool,

    /// Replay saved data from the first of these folders that has the case (separate them with
    /// spaces); with --no-prof, the one folder to save to
    #[arg(long, value_name = "FOLDER", num_args = 1.., verbatim_doc_comment)]
    manual_data_dirs: Vec<String>,

    /// Save data for a later replay and run no leg; for the profiler, see --task-prof
    #[arg(long)]
    no_prof: bool,
}

/// The tensors of a case that can be saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
#[derive(strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(parse_err_ty = Finding, parse_err_fn = Finding::unknown::<DumpItem>)]
#[strum(serialize_all = "snake_case")]
pub enum DumpItem {
    /// `in`: its inputs.
    #[strum(serialize = "in")]
    Input,
    /// `out`: each leg's outputs.
    #[strum(serialize = "out")]
    Output,
    /// `golden`: its golden.
    Golden,
    /// `xpu`: the remote device's outputs.
    #[strum(serialize = "xpu")]
    Remote,
}

/// The form in which tensors are saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
#[derive(strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(parse_err_ty = Finding, parse_err_fn = Finding::unknown::<DumpFormat>)]
#[strum(serialize_all = "snake_case")]
pub enum DumpFormat {
    /// `bin`: raw bytes.
    Bin,
    /// `npy`: NumPy's format.
    Npy,
    /// `pt`: PyTorch's format.
    Pt,
    /// `print`: printed, with no file.
    Print,
}

/// Which tensors are saved or loaded.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Data {
    /// What is saved for every case.
    pub dump: BTreeSet<DumpItem>,
    /// The form in which it is saved.
    pub dump_format: DumpFormat,
    /// Whether a failing leg's tensors are saved.
    pub dump_on_fail: bool,
    /// Whether data is saved for replay and no leg runs (`--no-prof`).
    pub prepare_only: bool,
    /// With `prepare_only`, the one folder to write. Otherwise those to replay from, in order.
    pub folders: Vec<PathBuf>,
}

impl DataOptions {
    pub(crate) fn resolve(&self, errors: &mut Errors) -> Data {
        Data {
            dump: dump_items(self.dump.as_deref().unwrap_or_default(), errors),
            dump_format: self.dump_format.unwrap_or(DumpFormat::Bin),
            dump_on_fail: self.dump_on_fail,
            prepare_only: self.no_prof,
            folders: self.manual_data_dirs.iter().map(PathBuf::from).collect(),
        }
    }
}

impl Data {
    /// Gives prepared data a folder if it has none: `manual_data` beside a plugin file, inside a
    /// plugin folder, or else in the working directory. A `.py` ending is what marks a file.
    pub(crate) fn default_folder(&mut self, plugins: &[PathBuf]) {
        if self.prepare_only && self.folders.is_empty() {
            let home = match plugins.first() {
                Some(file) if file.extension().is_some_and(|ending| ending == "py") => {
                    file.parent()
                }
                folder => folder.map(PathBuf::as_path),
            };
            self.folders
                .push(home.unwrap_or(Path::new("")).join("manual_data"));
        }
    }
}

/// The known items. The first unknown one is noted, and the rules still see the others.
fn dump_items(text: &str, errors: &mut Errors) -> BTreeSet<DumpItem> {
    use DumpItem::{Golden, Input, Output, Remote};

    let mut items = BTreeSet::new();
    let mut unknown = None;
    for item in list::items(text) {
        let name = item.to_ascii_lowercase();
        match name.parse::<DumpItem>() {
            Ok(known) => items.extend([known]),
            Err(_) if name == "full" => items.extend([Input, Output, Golden, Remote]),
            Err(_) => unknown = unknown.or(Some(item)),
        }
    }
    if let Some(item) = unknown {
        let error = Finding::expected(Code::BadDumpItem, "in, out, golden, xpu or full", item);
        errors.add(error.at("--dump"));
    }
    items
}
