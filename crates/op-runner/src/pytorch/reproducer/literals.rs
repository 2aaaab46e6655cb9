//! Tensors as Python.

use itertools::Itertools;
use op_cases::{Literal, Slot, TensorSpec};
use tensor_compare::{DType, Value};

use crate::{Array, Sample};

pub(super) fn slots(sample: &Sample, tensor: fn(&TensorSpec, &[u8]) -> String) -> String {
    let mut storages = sample.storages.iter();
    let lines = sample.case.slots.iter().map(|slot| {
        let tensors = slot.tensors().iter().zip(&mut storages);
        let tensors = tensors
            .map(|(spec, storage)| tensor(spec, storage))
            .join(", ");
        match slot {
            Slot::Omitted => "        None,\n".to_owned(),
            Slot::Tensor(_) => format!("        {tensors},\n"),
            Slot::List(_) => format!("        [{tensors}],\n"),
        }
    });
    lines.collect()
}

pub(super) fn tensor(spec: &TensorSpec, storage: &[u8]) -> String {
    let (dtype, shape, strides, offset) = (spec.dtype, &spec.shape, &spec.strides, spec.offset);
    let values = dtype.decode(storage).map(|it| number(it, dtype)).join(", ");
    let flat = format!("torch.tensor([{values}], dtype={})", torch_dtype(dtype));
    match shape.len() {
        _ if spec.is_view() => format!("{flat}.as_strided({shape:?}, {strides:?}, {offset})"),
        1 => flat,
        _ => format!("{flat}.reshape({shape:?})"),
    }
}

/// The same for NumPy.
pub(super) fn array(spec: &TensorSpec, storage: &[u8]) -> String {
    let (dtype, shape, strides, offset) = (spec.dtype, &spec.shape, &spec.strides, spec.offset);
    let values = dtype.decode(storage).map(|it| number(it, dtype)).join(", ");
    match spec.is_view() {
        true => format!(
            "view_of(array_of([{values}], \"{dtype}\", [-1]), {shape:?}, {strides:?}, {offset})"
        ),
        false => format!("array_of([{values}], \"{dtype}\", {shape:?})"),
    }
}

pub(super) fn torch_dtype(dtype: DType) -> String {
    match dtype {
        DType::Float8E8M0 => format!("torch.{dtype}fnu"),
        _ => format!("torch.{dtype}"),
    }
}

/// The elements of `array`, each exactly.
pub(super) fn list(array: &Array) -> String {
    let values = array.dtype.decode(&array.bytes);
    format!(
        "[{}]",
        values.map(|it| number(it, DType::Float64)).join(", ")
    )
}

fn number(value: Value, dtype: DType) -> String {
    let float = |value: f64| match dtype.part() {
        DType::Float32 if value.is_finite() => format!("{:?}", value as f32),
        _ => Literal::Float(value).to_string(),
    };
    match value {
        Value::Integer(value) => value.to_string(),
        Value::Float(value) => float(value),
        Value::Complex(real, imaginary) => {
            format!("complex({}, {})", float(real), float(imaginary))
        }
    }
}
