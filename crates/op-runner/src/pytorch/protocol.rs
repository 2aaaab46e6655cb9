//! What the worker is told and what it answers. A message is a line of JSON, followed by the byte
//! strings whose lengths it lists under `blobs`.

use std::io::{self, BufRead, Read, Write};
use std::path::PathBuf;

use e2e_switches::{CoreLimit, LegSettings};
use op_cases::{Case, Golden, Literal, Slot, TensorSpec};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize, Serializer};

use crate::{Array, Failure, Sample, Settings};

/// Each variant names a method of the worker's `Service`, and its fields are the arguments.
#[derive(Serialize)]
#[serde(tag = "op", rename_all = "snake_case")]
pub(super) enum Request<'a> {
    LoadPlugins {
        paths: &'a [PathBuf],
    },
    Probe {
        device: &'a str,
    },
    Start {
        device: &'a str,
        index: u16,
        deterministic_level: u8,
        core_limit: Option<CoreLimit>,
        compile_backend: Option<&'a str>,
    },
    Bind {
        row: Row<'a>,
    },
    Load(Inputs<'a>),
    Golden,
    Leg {
        settings: LegSettings,
        timing: Repeats,
    },
    Again,
    Compare(Tensors<'a>),
    WritePt {
        path: &'a str,
        #[serde(flatten)]
        tensors: Tensors<'a>,
    },
    ReadPt {
        path: &'a str,
    },
}

impl Request<'_> {
    pub(super) fn write(&self, pipe: &mut impl Write) -> io::Result<()> {
        serde_json::to_writer(&mut *pipe, self)?;
        pipe.write_all(b"\n")?;
        let blobs = match self {
            Self::Load(inputs) => &inputs.blobs[..],
            Self::Compare(tensors) | Self::WritePt { tensors, .. } => &tensors.blobs,
            _ => &[],
        };
        blobs.iter().try_for_each(|blob| pipe.write_all(blob))?;
        pipe.flush()
    }

    /// The reason that is given for an exception which has none of its own.
    pub(super) fn failure_reason(&self) -> &'static str {
        match self {
            Self::LoadPlugins { .. } | Self::Probe { .. } | Self::Start { .. } => "UNSUPPORTED",
            Self::Bind { .. } => "API_PARSE_FAIL",
            Self::Load(_) => "INPUT_FAILURE",
            Self::Golden => "GOLDEN_FAILURE",
            Self::Leg { settings, .. } if settings.compile.is_none() => "EXEC_FAILURE",
            Self::Leg { .. } | Self::Again => "GRAPH_EXEC_FAILURE",
            Self::Compare(_) => "COMPARE_FAILURE",
            Self::WritePt { .. } => Failure::DUMP,
            Self::ReadPt { .. } => Failure::REPLAY,
        }
    }
}

#[derive(Serialize)]
pub(super) struct Inputs<'a> {
    layouts: Vec<Layout<'a>>,
    /// Whether attributes and plugins may change the values.
    settle: bool,
    #[serde(serialize_with = "lengths")]
    blobs: Vec<&'a [u8]>,
}

#[derive(Serialize)]
struct Layout<'a> {
    dtype: &'static str,
    shape: &'a [u64],
    strides: &'a [u64],
    offset: u64,
}

impl<'a> Inputs<'a> {
    pub(super) fn new(sample: &'a Sample, settle: bool) -> Self {
        let layouts = sample.case.tensors().map(|tensor| Layout {
            dtype: tensor.dtype.name(),
            shape: &tensor.shape,
            strides: &tensor.strides,
            offset: tensor.offset,
        });
        let blobs = sample.storages.iter().map(Vec::as_slice).collect();
        Self {
            layouts: layouts.collect(),
            settle,
            blobs,
        }
    }
}

#[derive(Serialize)]
pub(super) struct Tensors<'a> {
    tensors: Vec<Header>,
    #[serde(serialize_with = "lengths")]
    blobs: Vec<&'a [u8]>,
}

#[derive(Serialize, Deserialize)]
struct Header {
    dtype: String,
    shape: Vec<u64>,
}

impl<'a> Tensors<'a> {
    pub(super) fn new(arrays: &'a [Array]) -> Self {
        let parts = arrays.iter().map(|array| {
            let (dtype, shape) = (array.dtype.to_string(), array.shape.clone());
            (Header { dtype, shape }, array.bytes.as_slice())
        });
        let (tensors, blobs) = parts.unzip();
        Self { tensors, blobs }
    }
}

fn lengths<S: Serializer>(blobs: &[&[u8]], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(blobs.iter().map(|blob| blob.len()))
}

/// How a leg's call is repeated.
#[derive(Clone, Copy, Serialize)]
pub(super) struct Repeats {
    repeats: u64,
    warmup: bool,
    profile: bool,
    pub(super) must_agree: bool,
}

impl Repeats {
    pub(super) fn new(settings: &Settings) -> Self {
        let must_agree = settings.deterministic_level > 0;
        Self {
            // One call cannot disagree with itself.
            repeats: settings.repeats.max(if must_agree { 2 } else { 1 }),
            warmup: settings.warmup && settings.profile,
            profile: settings.profile,
            must_agree,
        }
    }
}

#[derive(Serialize)]
pub(super) struct Row<'a> {
    api: &'a str,
    seed: u32,
    call: Call<'a>,
    golden: Option<Call<'a>>,
    backward: bool,
    /// The length of each TensorList, with -1 for a tensor and none for an omitted slot.
    slots: Vec<Option<isize>>,
    /// The shapes as the table has them, with -1 for a size that is open.
    shapes: Vec<Vec<i128>>,
    dtypes: Vec<&'static str>,
    out_slots: &'a [usize],
    in_place_slots: &'a [usize],
    attributes: Vec<(&'a str, Value<'a>)>,
}

impl<'a> Row<'a> {
    pub(super) fn new(api: &'a str, case: &'a Case, seed: u32) -> Self {
        let slots = case.slots.iter().map(|slot| match slot {
            Slot::Omitted => None,
            Slot::Tensor(_) => Some(-1),
            Slot::List(members) => Some(members.len() as isize),
        });
        let shape = |tensor: &TensorSpec| {
            let mut shape = Vec::from_iter(tensor.shape.iter().map(|&size| i128::from(size)));
            tensor
                .open_dimensions
                .iter()
                .for_each(|&open| shape[open] = -1);
            shape
        };
        let attributes = case.attributes.iter();
        Self {
            api,
            seed,
            call: call(&case.call),
            golden: match &case.golden {
                Golden::Call(golden) => Some(call(golden)),
                _ => None,
            },
            backward: case.backward,
            slots: slots.collect(),
            shapes: case.tensors().map(shape).collect(),
            dtypes: case.tensors().map(|tensor| tensor.dtype.name()).collect(),
            out_slots: &case.out_slots,
            in_place_slots: &case.in_place_slots,
            attributes: attributes.map(|(name, it)| (&**name, value(it))).collect(),
        }
    }
}

#[derive(Serialize)]
#[serde(untagged)]
enum Call<'a> {
    Operator(&'a str),
    Chain(Vec<Step<'a>>),
}

#[derive(Serialize)]
struct Step<'a> {
    api: &'a str,
    arguments: Vec<(&'a Option<String>, Option<Operand<'a>>)>,
}

fn call(call: &op_cases::Call) -> Call<'_> {
    let op_cases::Call::Chain(steps) = call else {
        return Call::Operator(call.apis()[0]);
    };
    let steps = steps.iter().map(|op_cases::Step { api, arguments, .. }| {
        let arguments = arguments
            .iter()
            .map(|(keyword, it)| (keyword, operand(it)))
            .collect();
        Step { api, arguments }
    });
    Call::Chain(steps.collect())
}

#[derive(Serialize)]
#[serde(untagged)]
enum Operand<'a> {
    Slot { slot: usize },
    Step { step: usize, item: Option<usize> },
    List { items: Vec<Option<Operand<'a>>> },
    Constant { constant: Value<'a> },
}

fn operand(given: &op_cases::Operand) -> Option<Operand<'_>> {
    use op_cases::Operand::{Constant, List, Slot, Step};
    Some(match given {
        &Slot(slot) => Operand::Slot { slot },
        &Step(step, item) => Operand::Step { step, item },
        List(items) => Operand::List {
            items: items.iter().map(operand).collect(),
        },
        Constant(it) => Operand::Constant {
            constant: value(it),
        },
        _ => return None,
    })
}

/// A Python value. Numbers go as text, which holds `nan` and integers of any size.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Value<'a> {
    Int(String),
    Float(String),
    Complex([String; 2]),
    Tuple(Vec<Self>),
    List(Vec<Self>),
    Dict(Vec<[Self; 2]>),
    #[serde(untagged)]
    Bool(bool),
    #[serde(untagged)]
    Str(&'a str),
    #[serde(untagged)]
    None,
}

fn value(literal: &Literal) -> Value<'_> {
    match literal {
        Literal::Bool(truth) => Value::Bool(*truth),
        Literal::Str(text) => Value::Str(text),
        Literal::Int(_) => Value::Int(literal.to_string()),
        Literal::Float(_) => Value::Float(literal.to_string()),
        Literal::Complex(real, imaginary) => Value::Complex([real, imaginary].map(f64::to_string)),
        Literal::Tuple(items) => Value::Tuple(items.iter().map(value).collect()),
        Literal::List(items) => Value::List(items.iter().map(value).collect()),
        Literal::Dict(pairs) => Value::Dict(pairs.iter().map(|(k, v)| [k, v].map(value)).collect()),
        _ => Value::None,
    }
}

/// The worker's answer to a request.
#[derive(Debug)]
pub(super) struct Reply {
    fields: serde_json::Value,
    blobs: Vec<Vec<u8>>,
}

impl Reply {
    pub(super) fn read(pipe: &mut impl BufRead) -> io::Result<Self> {
        let mut line = String::new();
        pipe.read_line(&mut line)?;
        let fields: serde_json::Value = serde_json::from_str(&line)?;
        let mut blobs = Vec::new();
        for size in Vec::<u64>::deserialize(&fields["blobs"])? {
            let mut blob = Vec::new();
            if pipe.take(size).read_to_end(&mut blob)? as u64 != size {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            blobs.push(blob);
        }
        Ok(Self { fields, blobs })
    }

    /// Turns an exception in the worker into a failure.
    pub(super) fn checked(mut self, request: &Request) -> Result<Self, Failure> {
        let Some(error) = self.fields.get_mut("error") else {
            return Ok(self);
        };
        if error["reason"].is_null() {
            error["reason"] = request.failure_reason().into();
        }
        Err(self.field("error")?)
    }

    /// Only what a plugin returns can fail to have the type that is asked for.
    pub(super) fn field<T: DeserializeOwned>(&self, name: &str) -> Result<T, Failure> {
        T::deserialize(&self.fields[name])
            .map_err(|cause| Failure::new("PLUGIN_FAILURE", format_args!("{name}: {cause}")))
    }

    pub(super) fn arrays(self) -> Result<Vec<Array>, Failure> {
        let headers: Vec<Header> = self.field("tensors")?;
        let array = |(Header { dtype, shape }, bytes)| match dtype.parse() {
            Ok(dtype) => Ok(Array::new(dtype, shape, bytes)),
            Err(cause) => Err(Failure::new("UNSUPPORTED", cause)),
        };
        headers.into_iter().zip(self.blobs).map(array).collect()
    }
}
