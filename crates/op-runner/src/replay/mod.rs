//! Sets of saved inputs and goldens.

mod files;
mod manifest;
pub(crate) mod store;

use std::fs;
use std::path::Path;

use itertools::Itertools;
use op_cases::{Case, folder_name};

use self::files::{Saved, damaged};
use self::manifest::Manifest;
use crate::array::numbered;
use crate::context::JobContext;
use crate::dump::{Staging, unwritten};
use crate::{Array, Binding, Expected, Failure, Sample};

/// Adds a case to `store`. It appears only once it is whole, and never beside an earlier manifest.
pub(crate) fn save(
    context: &mut JobContext,
    store: &Path,
    sample: &Sample,
    goldens: &[Option<Array>],
) -> Result<(), Failure> {
    let name = folder_name(&context.job.row.name);
    let (folder, manifest) = (store.join(&name), Manifest::path(store, &name));
    let staging = Staging::new(store).map_err(|cause| unwritten(&folder, cause))?;
    staging.add(context, "input", &sample.stored())?;
    staging.add(context, "golden", goldens)?;
    let publish = || {
        let [new_manifest, old] = ["manifest", "old"].map(|it| staging.0.path().join(it));
        let content = Manifest::of(&context.job.row, &staging.files())?;
        whole_file::write(&new_manifest, &serde_json::to_vec_pretty(&content)?)?;
        fs::create_dir_all(manifest.parent().unwrap_or(store))?;
        if folder.exists() {
            fs::rename(&folder, old)?;
        }
        fs::rename(new_manifest, &manifest)?;
        fs::rename(staging.files(), &folder)
    };
    publish().map_err(|cause| unwritten(&folder, cause))
}

/// A case's saved inputs, which are left loaded, and its goldens if it has any.
pub(crate) fn load(
    context: &mut JobContext,
    case: Case,
    binding: &Binding,
) -> Result<(Sample, Option<Expected>), Failure> {
    let (row, stores) = (&context.job.row, &context.settings.replay_folders);
    let name = folder_name(&row.name);
    let absent = || damaged(&stores[0].join(&name), "expected a saved case, found none");
    let store = stores.iter().find(|store| store.join(&name).is_dir());
    let store = store.ok_or_else(absent)?;
    let (folder, manifest) = (store.join(&name), Manifest::path(store, &name));
    let [inputs, goldens] = files::list(&folder)?;
    Manifest::check(&manifest, row, &folder).map_err(|cause| damaged(&manifest, cause))?;

    let sample = read_inputs(context, case, &inputs, &folder)?;
    context.worker.load(&sample)?;
    if goldens.is_empty() || !context.has_golden(&sample.case) {
        return Ok((sample, None));
    }
    // The CPU, if it has the operator, vouches for the shapes and dtypes that the files leave open.
    let own = context.golden(&sample.case, binding).unwrap_or_default();
    let unpromoted = &own.unpromoted;
    if !unpromoted.is_empty() && unpromoted.len() != goldens.len() {
        let (expected, found) = (unpromoted.len(), goldens.len());
        let message = format!("expected {expected} goldens, found {found}");
        return Err(damaged(&folder, message));
    }
    let shape = |index: usize| Some(unpromoted.get(index)?.shape.as_slice());
    let read = |(index, file): (_, &Saved)| file.read(context.worker, shape(index));
    let goldens: Vec<_> = goldens.iter().enumerate().map(read).try_collect()?;
    let is_foreign = goldens != own.goldens && goldens != own.unpromoted;
    // Random numbers of another seed say nothing about these.
    if is_foreign && own.is_random {
        return Ok((sample, Some(own)));
    }
    let expected = Expected {
        is_foreign,
        goldens,
        source: "manual_data",
        note: None,
        ..own
    };
    Ok((sample, Some(expected)))
}

fn read_inputs(
    context: &mut JobContext,
    mut case: Case,
    files: &[Saved],
    folder: &Path,
) -> Result<Sample, Failure> {
    let wanted = numbered(&case);
    if wanted.len() != files.len() {
        let message = format!("expected {} inputs, found {}", wanted.len(), files.len());
        return Err(damaged(folder, message));
    }
    for (tensor, file) in wanted.iter().zip(files) {
        let dtype = tensor.map(|tensor| tensor.dtype);
        if dtype != file.dtype {
            let name = dtype.map_or("none", |dtype| dtype.name());
            let message = format!("expected {name}, as in the table");
            return Err(damaged(&file.path, message));
        }
    }
    let mut storages = Vec::new();
    let filled = files.iter().filter(|file| file.dtype.is_some());
    for (tensor, file) in case.tensors_mut().zip(filled) {
        let is_open = tensor.is_open();
        if !is_open {
            file.check_holds(tensor)?;
        }
        let array = file.read(context.worker, (!is_open).then_some(&tensor.storage))?;
        if is_open && array.shape.len() == tensor.shape.len() {
            tensor.reshape(array.shape);
        } else if array.shape != tensor.storage {
            let (expected, found) = (&tensor.storage, array.shape);
            let message = format!("expected the shape {expected:?}, found {found:?}");
            return Err(damaged(&file.path, message));
        }
        storages.push(array.bytes);
    }
    Ok(Sample {
        case,
        storages,
        upstream: None,
    })
}
