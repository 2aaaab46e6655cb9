//! Operators by the names that TensorFlow Lite gives them, or TOSA where it has none.

use crate::Op;

impl Op {
    /// The operator called `name`, if it is one that works element by element and has no settings,
    /// such as `ADD`, `TANH` or `SELECT`. A `LEAKY_RELU` gets a slope of 0.1.
    pub fn elementwise(name: &str) -> Option<Self> {
        let select = || matches!(name, "SELECT" | "SELECT_V2").then_some(Self::Select);
        let binary = name.parse().map(Self::Binary);
        let known = binary.or_else(|_| name.parse().map(Self::Unary));
        known.ok().or_else(select)
    }

    /// TensorFlow Lite's name for it, such as `CONV_2D`, or TOSA's where that has none.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Conv { .. } => "CONV_2D",
            Self::Depthwise { .. } => "DEPTHWISE_CONV_2D",
            Self::TransposedConv { .. } => "TRANSPOSE_CONV",
            Self::FullyConnected { .. } => "FULLY_CONNECTED",
            Self::MatMul { .. } => "BATCH_MATMUL",
            Self::Lstm { .. } => "UNIDIRECTIONAL_SEQUENCE_LSTM",
            Self::AveragePool { .. } => "AVERAGE_POOL_2D",
            Self::MaxPool { .. } => "MAX_POOL_2D",
            Self::Unary(function) => function.into(),
            Self::Binary(function) => function.into(),
            Self::Select => "SELECT_V2",
            Self::Rescale(_) => "QUANTIZE",
            Self::Cast(_) => "CAST",
            Self::Softmax => "SOFTMAX",
            Self::Reduce { kind, .. } => kind.into(),
            Self::ArgMax { .. } => "ARG_MAX",
            Self::Resize { bilinear: true, .. } => "RESIZE_BILINEAR",
            Self::Resize { .. } => "RESIZE_NEAREST_NEIGHBOR",
            Self::Pad { mirror: true, .. } => "MIRROR_PAD",
            Self::Pad { .. } => "PAD",
            Self::Reshape { .. } => "RESHAPE",
            Self::Concat { .. } => "CONCATENATION",
            Self::Stack { .. } => "PACK",
            Self::Split { .. } => "SPLIT_V",
            Self::Unstack { .. } => "UNPACK",
            Self::Slice { .. } => "STRIDED_SLICE",
            Self::Transpose { .. } => "TRANSPOSE",
            Self::Reverse { .. } => "REVERSE_V2",
            Self::Tile { .. } => "TILE",
            Self::Gather { .. } => "GATHER",
            Self::Scatter { .. } => "SCATTER_ND",
            Self::SpaceToBatch { .. } => "SPACE_TO_BATCH_ND",
            Self::BatchToSpace { .. } => "BATCH_TO_SPACE_ND",
            Self::Shape => "SHAPE",
            Self::VariableHandle { .. } => "VAR_HANDLE",
            Self::ReadVariable => "READ_VARIABLE",
            Self::AssignVariable => "ASSIGN_VARIABLE",
            Self::Call { .. } => "CALL",
            Self::Opaque(_) => "CUSTOM",
        }
    }
}
