//! What the worker is told and what it answers.

use std::io::{self, BufRead, Read};

use op_cases::{Call, Case, Golden, Literal, Operand, Slot, TensorSpec};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::Failure;
use crate::array::Array;

/// A line of JSON, and the byte strings whose lengths it lists under `blobs`.
#[derive(Debug)]
pub(crate) struct Reply {
    pub(crate) head: Value,
    blobs: Vec<Vec<u8>>,
}

impl Reply {
    pub(crate) fn read(pipe: &mut impl BufRead) -> io::Result<Self> {
        let mut line = String::new();
        pipe.read_line(&mut line)?;
        let head: Value = serde_json::from_str(&line)?;
        let mut blobs = Vec::new();
        for size in head["blobs"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_u64)
        {
            let mut blob = Vec::new();
            if pipe.take(size).read_to_end(&mut blob)? as u64 != size {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            blobs.push(blob);
        }
        Ok(Self { head, blobs })
    }

    /// Only what a plugin returns can fail to have the type that is asked for.
    pub(crate) fn field<T: DeserializeOwned>(&self, name: &str) -> Result<T, Failure> {
        T::deserialize(&self.head[name])
            .map_err(|cause| Failure::new("PLUGIN_FAILURE", format_args!("{name}: {cause}")))
    }

    pub(crate) fn arrays(self) -> Result<Vec<Array>, Failure> {
        #[derive(serde::Deserialize)]
        struct Head {
            dtype: String,
            shape: Vec<u64>,
        }
        let heads: Vec<Head> = self.field("tensors")?;
        let array = |(Head { dtype, shape }, bytes)| match dtype.parse() {
            Ok(dtype) => Ok(Array {
                dtype,
                shape,
                bytes,
            }),
            Err(cause) => Err(Failure::new("UNSUPPORTED", cause)),
        };
        heads.into_iter().zip(self.blobs).map(array).collect()
    }
}

pub(crate) fn head(array: &Array) -> Value {
    json!({ "dtype": array.dtype.name(), "shape": array.shape })
}

pub(crate) fn layout(tensor: &TensorSpec) -> Value {
    json!({
        "dtype": tensor.dtype.name(),
        "shape": tensor.shape,
        "strides": tensor.strides,
        "offset": tensor.offset,
    })
}

pub(crate) fn row(api: &str, case: &Case, seed: u32) -> Value {
    let slots = case.slots.iter().map(|slot| match slot {
        Slot::Omitted => Value::Null,
        Slot::Tensor(_) => json!(-1),
        Slot::List(members) => json!(members.len()),
    });
    let attributes = case
        .attributes
        .iter()
        .map(|(name, value)| json!([name, literal(value)]));
    json!({
        "api": api,
        "seed": seed,
        "call": call(&case.call),
        "golden": if let Golden::Call(golden) = &case.golden { call(golden) } else { Value::Null },
        "backward": case.backward,
        "slots": Value::from_iter(slots),
        "shapes": Value::from_iter(case.tensors().map(written_shape)),
        "dtypes": Value::from_iter(case.tensors().map(|tensor| tensor.dtype.name())),
        "out_slots": case.out_slots,
        "in_place_slots": case.in_place_slots,
        "attributes": Value::from_iter(attributes),
    })
}

fn written_shape(tensor: &TensorSpec) -> Value {
    let mut shape = json!(tensor.shape);
    for &open in &tensor.open_dimensions {
        shape[open] = json!(-1);
    }
    shape
}

fn call(call: &Call) -> Value {
    let Call::Chain(steps) = call else {
        return json!(call.apis()[0]);
    };
    Value::from_iter(steps.iter().map(|step| {
        let arguments = step
            .arguments
            .iter()
            .map(|(name, value)| json!([name, operand(value)]));
        json!({ "api": step.api, "arguments": Value::from_iter(arguments) })
    }))
}

fn operand(value: &Operand) -> Value {
    match value {
        Operand::Slot(slot) => json!({ "slot": slot }),
        Operand::Step(step, item) => json!({ "step": step, "item": item }),
        Operand::List(items) => json!({ "items": Value::from_iter(items.iter().map(operand)) }),
        Operand::Constant(constant) => json!({ "constant": literal(constant) }),
        _ => Value::Null,
    }
}

/// Numbers go as text, which holds `nan` and integers of any size.
fn literal(value: &Literal) -> Value {
    let all = |items: &[Literal]| Value::from_iter(items.iter().map(literal));
    match value {
        Literal::Bool(value) => json!(value),
        Literal::Str(text) => json!(text),
        Literal::Int(value) => json!({ "int": value.to_string() }),
        Literal::Float(_) => json!({ "float": value.to_string() }),
        Literal::Complex(real, imaginary) => {
            json!({ "complex": ([real, imaginary].map(f64::to_string)) })
        }
        Literal::Tuple(items) => json!({ "tuple": all(items) }),
        Literal::List(items) => json!({ "list": all(items) }),
        Literal::Dict(pairs) => {
            let pairs = pairs
                .iter()
                .map(|(key, value)| json!([literal(key), literal(value)]));
            json!({ "dict": Value::from_iter(pairs) })
        }
        _ => Value::Null,
    }
}
