//! What an ExecuTorch program has that a .tflite file has not.

use alloc::collections::BTreeMap;
use core::fmt;

use crate::prelude::*;
use crate::{Accelerator, Layout};

/// The parts of a .pte file. `Display` gives a table of its partitions.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Program {
    /// The entry points.
    pub methods: Vec<Method>,
    /// The parts for an Ethos-U, method by method.
    pub partitions: Vec<Partition>,
    /// How many calls there are to each other backend. Their memory is in none of the sizes.
    pub other_delegate_counts: BTreeMap<String, usize>,
    /// Whether the NPU writes into the file itself, as under ExecuTorch 0.6 and before. The whole
    /// file is then part of the arena.
    pub scratch_is_in_file: bool,
}

/// An entry point of a [`Program`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Method {
    /// Such as `forward`.
    pub name: String,
    /// Its planned buffers, which hold the tensors between operators and partitions.
    pub buffer_bytes: u64,
}

/// A part of a [`Method`] that Vela has compiled.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Partition {
    /// The method's name.
    pub method: String,
    /// The NPU that it was built for.
    pub accelerator: Accelerator,
    /// Its feature maps while it runs.
    pub scratch_bytes: u64,
    /// As much of a dedicated cache as its commands use.
    pub cache_bytes: Option<u64>,
    /// What it keeps from one inference to the next.
    pub state_bytes: u64,
    /// Its weights and biases.
    pub read_only_bytes: u64,
    /// Its command stream, with the header.
    pub command_bytes: u64,
    /// The name that Vela was given, if the file records it.
    pub system_config: Option<String>,
    /// The same for the memory mode.
    pub memory_mode: Option<String>,
    /// What that mode is, if it has the name of one of Arm's.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) layout: Option<Layout>,
    /// Whether that system config is one of Arm's, with DRAM.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) has_dram: bool,
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let header = [
            "partition",
            "method",
            "NPU",
            "scratch",
            "cache",
            "state",
            "constants",
            "commands",
        ];
        let rows = self.partitions.iter().enumerate().map(|(index, it)| {
            [
                index.to_string(),
                it.method.clone(),
                it.accelerator.to_string(),
                it.scratch_bytes.to_string(),
                it.cache_bytes.map_or("-".into(), |bytes| bytes.to_string()),
                it.state_bytes.to_string(),
                it.read_only_bytes.to_string(),
                it.command_bytes.to_string(),
            ]
        });
        plain_text::table(&header, &[0, 3, 4, 5, 6, 7], rows).fmt(f)
    }
}
