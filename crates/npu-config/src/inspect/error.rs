//! Why a file is no compiled model, and what to do about it.

use plain_text::excerpt;
use pte_program::StreamError;
use tflite_graph::{ElementType, ErrorKind, Model};

use crate::Accelerator;
use crate::prelude::*;

/// Why a file cannot be read as a [`CompiledModel`](crate::CompiledModel).
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message shows what its fields mean")]
pub enum ModelError {
    /// Some other kind of file.
    #[error(
        "expected a TensorFlow Lite model or an ExecuTorch program, found no `TFL3` or `ET12` \
         mark; give the .tflite file that Vela wrote, such as MODEL_vela.tflite, or a .pte"
    )]
    NotTflite,

    /// The .npz file of `--output-format raw`.
    #[error(
        "expected a .tflite file, found Vela's raw output; compile without `--output-format raw`"
    )]
    Raw,

    /// A file that is cut short, or whose parts do not fit together.
    #[error("{reason}; copy or compile it again")]
    #[non_exhaustive]
    Damaged { reason: String },

    /// A file with more parts than any real model has.
    #[error("{reason}")]
    #[non_exhaustive]
    TooLarge { reason: String },

    /// A model that Vela has not seen.
    #[error(
        "expected a compiled model, found one without an `ethos-u` operator; compile it with Vela \
         (`npu-config compile`), and give the result"
    )]
    NotCompiled,

    /// A model that computes with floats, whether or not Vela has seen it.
    #[error(
        "expected a compiled model, found a float one, which no Ethos-U runs; quantise it to int8 \
         or int16, and compile that with Vela"
    )]
    Float,

    /// Vela's output, with no part for the NPU.
    #[error(
        "Vela has left every operator of this model to the CPU; compile the original again, and \
         see its warnings for why"
    )]
    NothingOnNpu,

    /// A command stream of another kind than COP1 and COP2.
    #[error(
        "expected a command stream with a COP1 or COP2 header, found other bytes; the model is \
         damaged or from a Vela later than 5.2, so copy or compile it again"
    )]
    UnknownCommands,

    /// A config word that stands for no [`Accelerator`].
    #[error(
        "expected the config word of an Ethos-U55, U65 or U85, found {config_word:#010x}; the \
         model is damaged or for a later NPU, so copy or compile it again"
    )]
    #[non_exhaustive]
    UnknownAccelerator { config_word: u32 },

    /// A memory plan for other tensors than the model has.
    #[error(
        "expected a memory plan for {expected} tensors, found one for {found}, as when Vela is \
         given its own output; compile the original model once"
    )]
    #[non_exhaustive]
    StalePlan { expected: usize, found: usize },

    /// Parts for two accelerators.
    #[error(
        "expected one accelerator, found parts for {0} and for {1}; compile the original model \
         once, not Vela's output again"
    )]
    MixedAccelerators(Accelerator, Accelerator),

    /// An ExecuTorch program with no part for the NPU. The first few of its backends are named.
    #[error(
        "expected an Ethos-U partition in the ExecuTorch program, found {}; quantise the model, \
         and export it with `EthosUPartitioner`",
        only(backends)
    )]
    #[non_exhaustive]
    NoPartition { backends: Vec<String> },

    /// An ExecuTorch program whose sizes cannot be known from its own file.
    #[error(
        "expected a whole ExecuTorch program, found one that keeps constants or commands in a \
         .ptd file; export it once without external data, and give that"
    )]
    ExternalData,
}

fn only(backends: &[String]) -> String {
    match backends {
        [] => "only operators for the CPU".into(),
        _ => format!("only delegates to {}", excerpt(backends.join(", "))),
    }
}

impl From<StreamError> for ModelError {
    fn from(error: StreamError) -> Self {
        match error {
            StreamError::External => Self::ExternalData,
            _ => Self::Damaged {
                reason: error.to_string(),
            },
        }
    }
}

impl ModelError {
    pub(super) fn damaged(expected: &'static str) -> Self {
        let reason = format!("expected {expected}, found other bytes; the model is damaged");
        Self::Damaged { reason }
    }

    /// The error for `bytes` that are no model at all.
    pub(super) fn unreadable(bytes: &[u8], error: &tflite_graph::Error) -> Self {
        // A zip archive has the name of its first member at byte 30.
        let is_raw = bytes.starts_with(b"PK") && bytes.get(30..42) == Some(b"cmd_data.npy");
        let reason = error.to_string();
        match (error.kind(), bytes.len()) {
            (_, found @ ..8) => Self::Damaged {
                reason: format!(
                    "expected at least 8 bytes, found {found}; the model is truncated or damaged"
                ),
            },
            (ErrorKind::NotAModel, _) if is_raw => Self::Raw,
            (ErrorKind::NotAModel, _) => Self::NotTflite,
            (ErrorKind::TooMany { .. }, _) => Self::TooLarge { reason },
            _ => Self::Damaged { reason },
        }
    }

    /// The same for a file with the mark of a .pte.
    pub(super) fn unreadable_pte(error: &pte_program::Error) -> Self {
        let reason = error.to_string();
        match error.kind() {
            ErrorKind::TooMany { .. } => Self::TooLarge { reason },
            _ => Self::Damaged { reason },
        }
    }

    /// The error for a model that TFLite Micro cannot allocate.
    pub(super) fn of_plan(error: tflm_arena::Error) -> Self {
        match error {
            tflm_arena::Error::StalePlan { expected, found } => Self::StalePlan { expected, found },
            other => Self::Damaged {
                reason: other.to_string(),
            },
        }
    }

    /// The error for a model without an operator for the NPU.
    pub(super) fn without_npu(model: &Model) -> Self {
        use ElementType::{Float16, Float32, Float64, Int8, Int16, UInt8};
        let tensors = model.graphs().iter().flat_map(|graph| &graph.tensors);
        let maps = tensors.filter(|tensor| tensor.data.is_empty());
        let has = |types: [ElementType; 3]| maps.clone().any(|map| types.contains(&map.element));
        if has([Float16, Float32, Float64]) && !has([Int8, UInt8, Int16]) {
            Self::Float
        } else if model.description().starts_with("Vela ") {
            Self::NothingOnNpu
        } else {
            Self::NotCompiled
        }
    }
}
