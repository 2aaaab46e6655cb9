//! Writing tensors to files, so that those of two runs never stand side by side.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::{fs, io};

use e2e_switches::DumpFormat;
use itertools::Itertools;
use op_cases::folder_name;
use tensor_compare::{DType, npy_header};
use whole_file::ScratchFolder;

use crate::context::JobContext;
use crate::{Array, Error, Failure};

pub(crate) fn unwritten(path: &Path, cause: impl Display) -> Failure {
    Failure::new(Failure::DUMP, Error::unwritten(path, cause))
}

/// The tensors that one case has dumped.
#[derive(Default)]
pub(crate) struct Dump {
    /// Whether the files of an earlier run are gone.
    is_cleared: bool,
}

impl Dump {
    /// Saves `arrays` in the case's dump folder, or adds them to `printed`.
    pub(crate) fn add(
        &mut self,
        context: &mut JobContext,
        role: &str,
        arrays: &[Option<Array>],
        printed: &mut String,
    ) -> Result<(), Failure> {
        let (case, settings) = (folder_name(&context.job.row.name), context.settings);
        if settings.dump_format == DumpFormat::Print || arrays.is_empty() {
            for (index, array) in arrays.iter().enumerate() {
                let Some(array) = array else { continue };
                let (dtype, shape) = (array.dtype, &array.shape);
                let values = dtype.decode(&array.bytes).format(", ");
                *printed += &format!("{case} {role}_{index} {dtype} {shape:?}: [{values}]\n");
            }
            return Ok(());
        }
        let folder = settings.dump_folder.join(case);
        let failure = |cause| unwritten(&folder, cause);
        let staging = Staging::new(&settings.dump_folder).map_err(failure)?;
        staging.add(context, role, arrays)?;
        self.publish(&staging, &folder, settings.dump_format)
            .map_err(failure)
    }

    fn publish(&mut self, staging: &Staging, folder: &Path, format: DumpFormat) -> io::Result<()> {
        fs::create_dir_all(folder)?;
        if !std::mem::replace(&mut self.is_cleared, true) {
            for entry in fs::read_dir(folder)? {
                let path = entry?.path();
                if is_dump(&path, format) {
                    fs::remove_file(path)?;
                }
            }
        }
        for entry in fs::read_dir(staging.files())? {
            let entry = entry?;
            fs::rename(entry.path(), folder.join(entry.file_name()))?;
        }
        Ok(())
    }
}

/// Whether `path` has a name that [`Staging::add`] gives. A user's own files stay.
fn is_dump(path: &Path, format: DumpFormat) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let dtypes = DType::ALL.iter().map(|dtype| dtype.name());
    let mut stems = dtypes
        .chain(["none"])
        .filter_map(|dtype| name.strip_suffix(&format!("_{dtype}.{format}")));
    stems.any(|stem| {
        let (role, index) = stem.rsplit_once('_').unwrap_or_default();
        let is_role = matches!(role, "input" | "golden" | "output_eager")
            || role.starts_with("output_graph_");
        is_role && index.parse::<usize>().is_ok()
    })
}

/// A hidden folder in which files wait until all of them are written.
///
/// `whole_file::write_set` would not do: it keeps every file open, and a case may have thousands.
pub(crate) struct Staging(pub(crate) ScratchFolder);

impl Staging {
    pub(crate) fn new(parent: &Path) -> io::Result<Self> {
        fs::create_dir_all(parent)?;
        let staging = Self(whole_file::scratch_folder_in(parent)?);
        fs::create_dir(staging.files()).map(|()| staging)
    }

    /// The folder that holds the tensors.
    pub(crate) fn files(&self) -> PathBuf {
        self.0.path().join("new")
    }

    /// Writes `<role>_<index>_<dtype>.<format>` for each. A gap gives an empty file of the type `none`.
    pub(crate) fn add(
        &self,
        context: &mut JobContext,
        role: &str,
        arrays: &[Option<Array>],
    ) -> Result<(), Failure> {
        let format = context.settings.dump_format;
        for (index, array) in arrays.iter().enumerate() {
            let dtype = array.as_ref().map_or("none", |array| array.dtype.name());
            let path = self
                .files()
                .join(format!("{role}_{index}_{dtype}.{format}"));
            let written = match (array, format) {
                (None, _) => whole_file::write(&path, &[]),
                (Some(array), DumpFormat::Pt) => Ok(context.worker.write_pt(&path, array)?),
                (Some(array), DumpFormat::Npy) => {
                    let header = npy_header(array.dtype, &array.shape);
                    whole_file::write(&path, &[&header[..], &array.bytes].concat())
                }
                (Some(array), _) => whole_file::write(&path, &array.bytes),
            };
            written.map_err(|cause| unwritten(&path, cause))?;
        }
        Ok(())
    }
}
