//! Writing tensors to files.

use std::fmt::{Display, Write};
use std::fs;
use std::path::Path;

use e2e_switches::DumpFormat;
use itertools::Itertools;
use op_cases::folder_name;
use serde_json::json;
use tensor_compare::npy_header;

use crate::array::Array;
use crate::steps::Steps;
use crate::{Error, Failure, wire};

pub(crate) fn unwritten(path: &Path, cause: impl Display) -> Failure {
    Failure::new("DUMP_FAILURE", Error::unwritten(path, cause))
}

/// Saves `arrays` in the case's dump folder, or adds them to `printed`.
pub(crate) fn debug(
    steps: &mut Steps,
    role: &str,
    arrays: &[Option<Array>],
    printed: &mut String,
) -> Result<(), Failure> {
    let case = folder_name(&steps.job.row.name);
    if steps.runner.switches.data.dump_format != DumpFormat::Print {
        return write_all(steps, &steps.runner.dump_folder.join(case), role, arrays);
    }
    for (index, array) in arrays.iter().enumerate() {
        if let Some(Array {
            dtype,
            shape,
            bytes,
        }) = array
        {
            let values = dtype.decode(bytes).format(", ");
            let _ = writeln!(
                printed,
                "{case} {role}_{index} {dtype} {shape:?}: [{values}]"
            );
        }
    }
    Ok(())
}

/// Writes `<role>_<index>_<dtype>.<format>` for each. A gap gives an empty file of the type `none`.
pub(crate) fn write_all(
    steps: &mut Steps,
    folder: &Path,
    role: &str,
    arrays: &[Option<Array>],
) -> Result<(), Failure> {
    let format = steps.runner.switches.data.dump_format;
    for (index, array) in arrays.iter().enumerate() {
        fs::create_dir_all(folder).map_err(|cause| unwritten(folder, cause))?;
        let dtype = array.as_ref().map_or("none", |array| array.dtype.name());
        let path = folder.join(format!("{role}_{index}_{dtype}.{format}"));
        let written = match (array, format) {
            (None, _) => whole_file::write(&path, &[]),
            (Some(array), DumpFormat::Pt) => {
                let request = json!({ "op": "write_pt", "path": path.to_string_lossy(), "tensors": [wire::head(array)] });
                steps.ask(request, Some(&[&array.bytes]), "DUMP_FAILURE")?;
                Ok(())
            }
            (Some(array), DumpFormat::Npy) => whole_file::write(
                &path,
                &[&npy_header(array.dtype, &array.shape)[..], &array.bytes].concat(),
            ),
            (Some(array), _) => whole_file::write(&path, &array.bytes),
        };
        written.map_err(|cause| unwritten(&path, cause))?;
    }
    Ok(())
}
