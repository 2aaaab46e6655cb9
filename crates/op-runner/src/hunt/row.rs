//! A finding as a row of a case table, and such rows as known faults.

use std::fs;
use std::path::{Path, PathBuf};

use op_cases::{Literal, Row, TensorSpec};
use tensor_compare::Value;

use super::Finding;
use super::likeness::Likeness;
use crate::array::gather;
use crate::run::tables;
use crate::{Error, Sample, Settings};

pub(super) type Cells = [String; 10];

pub(super) const TABLE_STEM: &str = "findings";
pub(super) const COLUMNS: [&str; 10] = [
    "testcase_name",
    "api_name",
    "tensor_view_shapes",
    "tensor_dtypes",
    "tensor_storage_shapes",
    "tensor_view_strides",
    "tensor_view_offsets",
    "input_data_ranges",
    "attributes",
    "remark",
];

/// The row holds the very values that fail. If the fault needs two calls, it holds their ranges.
pub(super) fn cells(finding: &Finding, samples: &[Sample]) -> Cells {
    let tensors = || samples[0].case.tensors();
    let each = |cell: &dyn Fn(&TensorSpec) -> Literal| {
        Literal::Tuple(tensors().map(cell).collect()).to_string()
    };
    let sizes = |sizes: &[u64]| {
        let sizes = sizes.iter().map(|&size| Literal::Int(size.into()));
        Literal::Tuple(sizes.collect())
    };
    let values_in = |sample: &Sample, slot: usize| {
        let inputs = sample
            .case
            .tensors()
            .zip(&sample.storages)
            .skip(slot)
            .take(1);
        let values = inputs.flat_map(|(tensor, storage)| {
            Vec::from_iter(tensor.dtype.decode(&gather(tensor, storage)).map(literal))
        });
        Vec::from_iter(values)
    };
    let slots = 0..tensors().count();
    let (ranges, values) = match samples {
        [only] => {
            let entry = |slot| {
                (
                    Literal::Str(format!("x{slot}")),
                    Literal::List(values_in(only, slot)),
                )
            };
            (
                String::new(),
                Literal::Dict(slots.map(entry).collect()).to_string(),
            )
        }
        _ => {
            let ends = |slot| ends(samples.iter().flat_map(|it| values_in(it, slot)));
            (
                Literal::Tuple(slots.map(ends).collect()).to_string(),
                String::new(),
            )
        }
    };
    let of_views = |cell: String| match tensors().any(TensorSpec::is_view) {
        true => cell,
        false => String::new(),
    };
    [
        finding.name.clone(),
        finding.program.clone(),
        each(&|it| sizes(&it.shape)),
        each(&|it| Literal::Str(it.dtype.to_string())),
        of_views(each(&|it| sizes(&it.storage))),
        of_views(each(&|it| sizes(&it.strides))),
        of_views(each(&|it| Literal::Int(it.offset.into()))),
        ranges,
        values,
        format!("{}: {}", finding.reason, finding.message),
    ]
}

fn literal(value: Value) -> Literal {
    match value {
        Value::Integer(value) => Literal::Int(value),
        Value::Float(value) => Literal::Float(value),
        Value::Complex(real, imaginary) => Literal::Complex(real, imaginary),
    }
}

/// The least and the largest of the finite `values`.
fn ends(values: impl Iterator<Item = Literal>) -> Literal {
    let number = |value| match value {
        Literal::Int(value) => Some(value as f64),
        Literal::Float(value) => value.is_finite().then_some(value),
        _ => None,
    };
    let ends = values.filter_map(number).map(|it| (it, it));
    let (low, high) = ends
        .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
        .unwrap_or((0.0, 0.0));
    Literal::Tuple(vec![Literal::Float(low), Literal::Float(high)])
}

/// The faults in the table at `path`, or in the tables of a hunt's folder.
pub(super) fn known(path: &Path, settings: &Settings) -> Result<Vec<Likeness>, Error> {
    let mut known = Vec::new();
    for table in tables_at(path)? {
        let settings = Settings {
            table,
            ..settings.clone()
        };
        for row in Row::read_all(&tables::load(&settings, |_| ())?) {
            let case = row.case.as_ref().map_err(|problems| {
                let causes = problems
                    .iter()
                    .map(|it| format!("{}: {}", it.column, it.message));
                Error::file(
                    row.place.as_ref(),
                    plain_text::printable(Vec::from_iter(causes).join("; ")),
                )
            })?;
            let is_reason = |word: &str| word.chars().all(|c| c.is_ascii_uppercase() || c == '_');
            let failure = row.cell("remark").and_then(|it| it.split_once(": "));
            let failure = failure.filter(|(reason, _)| {
                reason.contains("MISMATCH") || (is_reason(reason) && reason.contains('_'))
            });
            let dtypes = case.tensors().map(|it| it.dtype);
            known.push(Likeness::new(failure, op_programs::operators(case), dtypes));
        }
    }
    Ok(known)
}

fn tables_at(path: &Path) -> Result<Vec<PathBuf>, Error> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let listed = fs::read_dir(path).and_then(|all| all.map(|it| Ok(it?.path())).collect());
    let mut tables: Vec<PathBuf> = listed.map_err(|cause| Error::file(path, cause))?;
    tables.retain(|table| {
        let name = table.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with(TABLE_STEM) && name.ends_with(".csv") && !name.contains("_result")
    });
    match tables.is_empty() {
        true => Err(Error::file(
            path,
            "expected a hunt's findings.csv in this folder, found none",
        )),
        false => Ok(tables),
    }
}
