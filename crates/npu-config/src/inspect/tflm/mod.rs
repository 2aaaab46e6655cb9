//! The C++ header with which a TFLite Micro firmware runs one compiled model.

mod text;

use alloc::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use tflite_graph::Model;
use tflm_arena::{Arena, Kernel, Obstacle, obstacles};

use super::commands::Commands;
use super::{CompiledModel, Firmware, Mismatch, ModelError};
use crate::error::Quoted;
use crate::prelude::*;
use crate::{Consumer, Settings};

/// The longest name of a custom operator or a namespace.
const MAX_NAME_BYTES: usize = 256;

/// The arena and the resolver for a compiled .tflite file. `Display` gives them as a C++ header.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TflmHeader {
    model: CompiledModel,
    resource_variables: usize,
    namespace: String,
    /// The resolver's methods for the kernels that TFLite Micro has.
    methods: BTreeSet<&'static str>,
    /// The other custom operators, each with the function that the user has to define.
    own: BTreeMap<String, String>,
}

/// Why there is no [`TflmHeader`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message shows what its fields mean")]
pub enum TflmError {
    /// The file is no compiled model.
    #[error(transparent)]
    Model(#[from] ModelError),

    /// TFLite Micro cannot allocate it.
    #[error(transparent)]
    Arena(#[from] tflm_arena::Error),

    /// A .pte file.
    #[error(
        "expected a .tflite file, found an ExecuTorch program, which TFLite Micro does not run"
    )]
    Program,

    /// The plan has the inputs, the outputs and the scratch all at the start of the arena.
    #[error(
        "expected a memory plan for TFLite Micro, found one whose tensors lie over one another; \
         compile without --separate-io-regions"
    )]
    SeparateIo,

    /// Built-in operators that no resolver can offer.
    #[error(
        "expected operators that TFLite Micro runs, found that it has no kernel for {}; change the \
         model so that the NPU takes them, or so that it does without",
        .0.iter().format(", ")
    )]
    NoKernel(BTreeSet<&'static str>),

    /// A name that cannot stand in the header.
    #[error(
        "expected {expected} of 1 to {MAX_NAME_BYTES} bytes, found {}",
        Quoted(found)
    )]
    #[non_exhaustive]
    Name {
        expected: &'static str,
        found: String,
    },

    /// A subgraph that nothing runs has work for the NPU.
    #[error("{}", Obstacle::IdleSubgraph)]
    IdleSubgraph,

    /// The model does not suit the firmware.
    #[error("{}", .0.iter().map(|it| format!("{it}; {}", it.advice())).format("; and "))]
    Mismatches(Vec<Mismatch>),
}

impl TflmHeader {
    /// The header's namespace, unless another is chosen.
    pub const NAMESPACE: &str = "npu_model";

    /// The header for the bytes of a file, in a C++ `namespace` such as `kws` or `app::kws`.
    ///
    /// # Errors
    /// If they are no compiled model, or one that TFLite Micro cannot run.
    pub fn new(bytes: &[u8], namespace: &str) -> Result<Self, TflmError> {
        let is_identifier = |it: &str| is_word(it) && it.starts_with(|c: char| !c.is_ascii_digit());
        let is_valid = namespace.split("::").all(is_identifier);
        let namespace = checked(namespace, is_valid, "a C++ namespace")?;
        let compiled = CompiledModel::parse(bytes)?;
        let model = Model::parse(bytes).map_err(|_| TflmError::Program)?;

        let (mut methods, mut own, mut missing) =
            (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
        for graph in model.graphs() {
            for operator in &graph.operators {
                match (Kernel::of(operator), operator.custom_name()) {
                    (Some(kernel), _) => methods.insert(kernel.method),
                    (None, Some(name)) => own.insert(checked(name, true, "an operator's name")?),
                    (None, None) => missing.insert(operator.name()),
                };
            }
            // Vela compiles all parts alike.
            let mut on_npu = graph
                .operators
                .iter()
                .filter(|it| it.custom_name() == Some("ethos-u"));
            if let Some(commands) = on_npu.next().and_then(|it| it.input(0))
                && Commands::parse(graph.tensors[commands].data)?.separate_io
            {
                return Err(TflmError::SeparateIo);
            }
        }
        if !missing.is_empty() {
            return Err(TflmError::NoKernel(missing));
        }
        if obstacles(&model, &[]).contains(&Obstacle::IdleSubgraph) {
            return Err(TflmError::IdleSubgraph);
        }
        let with_function = |(index, name): (usize, String)| {
            let function = match is_word(&name) {
                true => format!("Register_{name}"),
                false => format!("Register{index}_{}", name.replace(|c| !is_in_word(c), "_")),
            };
            (name, function)
        };
        Ok(Self {
            model: compiled,
            resource_variables: Arena::of(&model)?.resource_variables,
            namespace,
            methods,
            own: own.into_iter().enumerate().map(with_function).collect(),
        })
    }

    /// The model that it is for.
    pub fn model(&self) -> &CompiledModel {
        &self.model
    }

    /// The header's lines, for a `firmware` that the model suits.
    ///
    /// # Errors
    /// If it does not suit it.
    pub fn settings(&self, firmware: &Firmware) -> Result<Settings, TflmError> {
        // The only obstacles left are custom operators, without which the header does not link.
        let firmware = Firmware {
            own_runtime: true,
            ..*firmware
        };
        let mismatches = firmware.mismatches(&self.model);
        if !mismatches.is_empty() {
            return Err(TflmError::Mismatches(mismatches));
        }
        Ok(Settings {
            target: Consumer::Tflm,
            lines: self.to_string().lines().map(String::from).collect(),
        })
    }

    /// What the user has to supply, if anything.
    pub fn warning(&self) -> Option<String> {
        let functions = self
            .own
            .values()
            .map(|it| format!("{}::{it}", self.namespace));
        (!self.own.is_empty()).then(|| {
            format!(
                "TFLite Micro has no kernel for some custom operators, so the firmware links only \
                 once you define {}; the arena has an allowance for them, and no measured size",
                functions.format(", ")
            )
        })
    }
}

fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

fn is_word(name: &str) -> bool {
    name.chars().all(is_in_word)
}

fn checked(name: &str, is_valid: bool, expected: &'static str) -> Result<String, TflmError> {
    let found = name.into();
    match is_valid && (1..=MAX_NAME_BYTES).contains(&name.len()) {
        true => Ok(found),
        false => Err(TflmError::Name { expected, found }),
    }
}
