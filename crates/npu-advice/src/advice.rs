//! One change, and what it saves.

use nn_graph::Graph;
use npu_config::Setup;

/// A change to the model or to the setup. Each is costed alone, so savings do not add up.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Advice {
    /// What kind of change it is.
    pub code: Code,
    /// The layers that it is about, by their position in the graph. They rise.
    pub layers: Vec<usize>,
    /// What is wrong, what to change, and whether that needs retraining.
    pub message: String,
    /// What it takes to make the change.
    pub needs: Needs,
    /// What it saves. All is 0 if there is no `change`.
    pub saves: Saving,
    /// What was costed. An operator on the CPU may have no form that the graph can express.
    pub change: Option<Change>,
}

/// What was costed for a piece of advice.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Change {
    /// This model on the same setup. The tensors that it keeps have their old positions in their
    /// subgraphs, and it may hold nodes that no longer lead to an output.
    Model(Graph),
    /// The same model on this setup.
    Setup(Box<Setup>),
}

/// The kinds of advice. Each prints as the JSON has it, such as `float-io`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(into = "&str"))]
#[derive(strum::Display, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Code {
    /// The model converts floating-point inputs or outputs.
    FloatIo,
    /// The model converts inputs or outputs of another integer type.
    IntegerIo,
    /// Operators stay on the CPU.
    CpuOperator,
    /// Pads take time of their own.
    Pad,
    /// Transposes take time of their own.
    Transpose,
    /// Activations take time of their own.
    Activation,
    /// A count of channels is just past a block.
    Channels,
    /// A tensor sets the peak of SRAM.
    PeakTensor,
    /// The scheduler could use more SRAM.
    MoreSram,
    /// The scheduler could do with less SRAM.
    LessSram,
    /// Another memory mode.
    MemoryMode,
    /// A larger or a later NPU.
    NextNpu,
}

/// What it takes to make a change, from the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(into = "&str"))]
#[derive(strum::Display, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Needs {
    /// Nothing can be done about it in the model or the setup.
    Nothing,
    /// Other options for Vela, and firmware to match.
    Options,
    /// The model is exported again with its trained weights, and computes the same but for rounding.
    Export,
    /// The model is quantised again, which can lose accuracy.
    Quantising,
    /// The model computes something else, and has to be trained or fine-tuned.
    Retraining,
    /// Another chip.
    Hardware,
}

impl Needs {
    /// The end of a message.
    pub(crate) const fn sentence(self) -> &'static str {
        match self {
            Self::Nothing => "",
            Self::Options | Self::Export => " No retraining is needed.",
            Self::Quantising => " No retraining is needed, but check the accuracy.",
            Self::Retraining => " This needs retraining.",
            Self::Hardware => " This needs another chip, and no retraining.",
        }
    }
}

/// What a model takes on a setup.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Figures {
    /// The cycles on the NPU.
    pub cycles: u64,
    /// Those cycles at the system config's clock.
    pub latency_s: f64,
    /// The arena or the cache, and the compiled model if it runs from SRAM.
    pub sram_bytes: u64,
    /// The arena and the compiled model, where they are in DRAM.
    pub dram_bytes: u64,
    /// The operators that stay on the CPU, whose time is unknown.
    pub cpu_operators: usize,
}

/// The [`Figures`] before a change less those after it, so that a cost is negative. A difference
/// within the cost model's error has no sure sign, and is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Saving {
    /// Cycles on the NPU. Work that moves there from the CPU adds to them.
    pub cycles: i64,
    /// How far Vela's saving in cycles may be from the one that was estimated.
    pub cycles_error: u64,
    /// Time on the NPU. It need not follow the cycles if the clock changes.
    pub latency_s: f64,
    /// SRAM, with the compiled model if it runs from there.
    pub sram_bytes: i64,
    /// Operators on the CPU.
    pub cpu_operators: i64,
}
