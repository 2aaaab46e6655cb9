//! Sets of saved inputs and goldens.

mod files;
mod manifest;

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::{fs, io};

use e2e_switches::{Data, DumpFormat, DumpItem};
use op_cases::{Case, folder_name};
use tempfile::TempDir;

use self::files::Saved;
use self::manifest::Manifest;
use crate::array::{Array, Sample, numbered, tensors_mut};
use crate::golden::Expected;
use crate::steps::{Bound, Steps};
use crate::{Error, Failure, dump};

const REASON: &str = "MANUAL_DATA_INVALID";

/// What a run does with `--manual-data-dirs`.
#[derive(Debug)]
pub(crate) enum Store {
    Unused,
    Filled(PathBuf),
    Replayed(Vec<PathBuf>),
}

impl Store {
    pub(crate) fn open(data: &Data) -> Result<Self, Error> {
        let has_a_case = |folder: &PathBuf| {
            let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
            entries.any(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
        };
        let can_fill =
            data.dump.contains(&DumpItem::Input) && data.dump_format != DumpFormat::Print;
        match data.folders.first() {
            None => Ok(Self::Unused),
            Some(_) if !data.prepare_only && data.folders.iter().any(has_a_case) => {
                Ok(Self::Replayed(data.folders.clone()))
            }
            Some(first) if can_fill => Ok(Self::Filled(first.clone())),
            Some(first) => Err(Error::file(
                first,
                "expected saved cases, found none; --dump in,golden saves them",
            )),
        }
    }

    pub(crate) fn is_replayed(&self) -> bool {
        matches!(self, Self::Replayed(_))
    }

    pub(crate) fn is_filled(&self) -> bool {
        matches!(self, Self::Filled(_))
    }

    pub(crate) fn folders(&self) -> &[PathBuf] {
        match self {
            Self::Unused => &[],
            Self::Filled(folder) => std::slice::from_ref(folder),
            Self::Replayed(folders) => folders,
        }
    }
}

fn damaged(path: &Path, cause: impl Display) -> Failure {
    Failure::new(REASON, format_args!("{}: {cause}", path.display()))
}

/// Adds a case to the store. It appears only once it is whole.
pub(crate) fn save(
    steps: &mut Steps,
    sample: &Sample,
    goldens: &[Option<Array>],
) -> Result<(), Failure> {
    let (row, store) = (&steps.job.row, &steps.runner.store.folders()[0]);
    let name = folder_name(&row.name);
    let (folder, manifest) = (store.join(&name), Manifest::path(store, &name));
    let unwritten = |cause: io::Error| dump::unwritten(&folder, cause);
    fs::create_dir_all(manifest.parent().unwrap_or(store)).map_err(unwritten)?;
    let scratch = TempDir::new_in(store).map_err(unwritten)?;
    let staged = scratch.path().join("new");
    fs::create_dir(&staged).map_err(unwritten)?;
    dump::write_all(steps, &staged, "input", &sample.stored())?;
    dump::write_all(steps, &staged, "golden", goldens)?;
    let publish = || {
        whole_file::write(
            &manifest,
            &serde_json::to_vec_pretty(&Manifest::of(row, &staged)?)?,
        )?;
        if folder.exists() {
            fs::rename(&folder, scratch.path().join("old"))?;
        }
        fs::rename(&staged, &folder)
    };
    publish().map_err(unwritten)
}

/// A case's saved inputs, which are left loaded, and its goldens if it has any.
pub(crate) fn load(
    steps: &mut Steps,
    case: Case,
    bound: &Bound,
) -> Result<(Sample, Option<Expected>), Failure> {
    let (row, stores) = (&steps.job.row, steps.runner.store.folders());
    let name = folder_name(&row.name);
    let absent = || damaged(&stores[0].join(&name), "expected a saved case, found none");
    let store = stores
        .iter()
        .find(|store| store.join(&name).is_dir())
        .ok_or_else(absent)?;
    let (folder, manifest) = (store.join(&name), Manifest::path(store, &name));
    let [inputs, goldens] = files::list(&folder)?;
    Manifest::check(&manifest, row, &folder).map_err(|cause| damaged(&manifest, cause))?;

    let sample = read_inputs(steps, case, &inputs, &folder)?;
    steps.load(&sample)?;
    if goldens.is_empty() || !steps.has_golden(&sample.case) {
        return Ok((sample, None));
    }
    // The CPU, if it has the operator, vouches for the shapes and dtypes that the files leave open.
    let unpromoted = steps
        .golden(&sample.case, bound)
        .map_or(Vec::new(), |own| own.unpromoted);
    if !unpromoted.is_empty() && unpromoted.len() != goldens.len() {
        return Err(damaged(
            &folder,
            format_args!(
                "expected {} goldens, found {}",
                unpromoted.len(),
                goldens.len()
            ),
        ));
    }
    let shape = |index: usize| Some(unpromoted.get(index)?.shape.as_slice());
    let goldens = goldens
        .iter()
        .enumerate()
        .map(|(index, file)| file.read(steps, shape(index)));
    let goldens = goldens.collect::<Result<_, _>>()?;
    Ok((
        sample,
        Some(Expected {
            goldens,
            unpromoted,
            source: "manual_data",
            note: None,
        }),
    ))
}

fn read_inputs(
    steps: &mut Steps,
    mut case: Case,
    files: &[Saved],
    folder: &Path,
) -> Result<Sample, Failure> {
    let wanted = numbered(&case);
    if wanted.len() != files.len() {
        return Err(damaged(
            folder,
            format_args!("expected {} inputs, found {}", wanted.len(), files.len()),
        ));
    }
    for (tensor, file) in wanted.iter().zip(files) {
        let dtype = tensor.map(|tensor| tensor.dtype);
        if dtype != file.dtype {
            let name = dtype.map_or("none", |dtype| dtype.name());
            return Err(damaged(
                &file.path,
                format_args!("expected {name}, as in the table"),
            ));
        }
    }
    let mut storages = Vec::new();
    for (tensor, file) in
        tensors_mut(&mut case).zip(files.iter().filter(|file| file.dtype.is_some()))
    {
        let is_open = !tensor.open_dimensions.is_empty();
        if !is_open {
            file.check_holds(tensor)?;
        }
        let array = file.read(steps, (!is_open).then_some(&tensor.storage))?;
        if is_open && array.shape.len() == tensor.shape.len() {
            tensor.reshape(array.shape);
        } else if array.shape != tensor.storage {
            return Err(damaged(
                &file.path,
                format_args!(
                    "expected the shape {:?}, found {:?}",
                    tensor.storage, array.shape
                ),
            ));
        }
        storages.push(array.bytes);
    }
    Ok(Sample { case, storages })
}
