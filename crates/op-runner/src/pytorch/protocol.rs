//! What the worker is told and what it answers. A message is a line of JSON, followed by the byte
//! strings whose lengths it lists under `blobs`.

use std::io::{self, BufRead, Read, Write};
use std::path::PathBuf;

use e2e_switches::{CoreLimit, Leg, LegSettings, Runtime};
use op_cases::{Case, TensorSpec};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize, Serializer};
use tensor_compare::Value;

use super::runtime::Target;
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
    FindRuntime {
        name: Runtime,
    },
    Start {
        device: &'a str,
        index: u16,
        deterministic_level: u8,
        core_limit: Option<CoreLimit>,
        compile_backend: Option<&'a str>,
        runtime: Option<&'a Target>,
    },
    Bind {
        api: &'a str,
        seed: u32,
        row: &'a Case,
    },
    Load {
        layouts: Vec<&'a TensorSpec>,
        /// Whether attributes and plugins may change the values.
        settle: bool,
        upstream: Option<u32>,
        #[serde(serialize_with = "lengths")]
        blobs: Vec<&'a [u8]>,
    },
    Golden {
        to_float64: bool,
    },
    Margins {
        is_itself: bool,
    },
    Leg {
        settings: LegSettings,
        timing: Repeats,
    },
    Domain,
    Again,
    Effects,
    Distribution,
    Witness {
        index: usize,
    },
    Compare(Tensors<'a>),
    Model {
        request: super::model::Step<'a>,
    },
    WritePt {
        path: &'a str,
        #[serde(flatten)]
        tensors: Tensors<'a>,
    },
    ReadPt {
        path: &'a str,
    },
}

impl<'a> Request<'a> {
    pub(super) fn load(inputs: &'a Sample, settle: bool) -> Self {
        Self::Load {
            layouts: inputs.case.tensors().collect(),
            settle,
            upstream: inputs.upstream,
            blobs: inputs.storages.iter().map(Vec::as_slice).collect(),
        }
    }

    pub(super) fn write(&self, pipe: &mut impl Write) -> io::Result<()> {
        serde_json::to_writer(&mut *pipe, self)?;
        pipe.write_all(b"\n")?;
        let blobs = match self {
            Self::Load { blobs, .. } => &blobs[..],
            Self::Compare(tensors) | Self::WritePt { tensors, .. } => &tensors.blobs,
            _ => &[],
        };
        blobs.iter().try_for_each(|blob| pipe.write_all(blob))?;
        pipe.flush()
    }

    /// The reason that is given for an exception which has none of its own.
    fn failure_reason(&self) -> &'static str {
        match self {
            Self::LoadPlugins { .. }
            | Self::Probe { .. }
            | Self::FindRuntime { .. }
            | Self::Start { .. } => "UNSUPPORTED",
            Self::Bind { .. } => "API_PARSE_FAIL",
            Self::Load { .. } => "INPUT_FAILURE",
            Self::Golden { .. } | Self::Margins { .. } | Self::Domain => Failure::GOLDEN,
            Self::Leg { settings, .. } if settings.leg == Leg::Eager => "EXEC_FAILURE",
            Self::Leg { .. } | Self::Again | Self::Witness { .. } => "GRAPH_EXEC_FAILURE",
            Self::Compare(_) | Self::Effects | Self::Distribution => "COMPARE_FAILURE",
            Self::Model { .. } => Failure::GOLDEN,
            Self::WritePt { .. } => Failure::DUMP,
            Self::ReadPt { .. } => Failure::REPLAY,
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

    /// How often `leg` calls its function on the first inputs.
    pub(super) fn calls(self, leg: &LegSettings) -> u64 {
        self.repeats + u64::from(self.warmup || leg.leg != Leg::Eager)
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

    /// The tensors that a case's modules need.
    pub(super) fn parameters(&self) -> Result<Vec<TensorSpec>, Failure> {
        let spec = |(dtype, shape, low, high): (String, _, _, _)| {
            let dtype = dtype
                .parse()
                .map_err(|it| Failure::new("UNSUPPORTED", it))?;
            let mut spec = TensorSpec::new(dtype, shape);
            (spec.range.low, spec.range.high) = (Value::Float(low), Value::Float(high));
            Ok(spec)
        };
        let all: Vec<_> = self.field("parameters")?;
        all.into_iter().map(spec).collect()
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
