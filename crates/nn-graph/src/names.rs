//! Operators by the names that TensorFlow Lite gives them, or TOSA where it has none.

use crate::{Binary, Op, Reduction, Unary};

const UNARY: &[(&str, Unary)] = &[
    ("ABS", Unary::Abs),
    ("NEG", Unary::Neg),
    ("LOGICAL_NOT", Unary::Not),
    ("BITWISE_NOT", Unary::BitwiseNot),
    ("CLZ", Unary::LeadingZeros),
    ("RELU", Unary::Clamp),
    ("RELU6", Unary::Clamp),
    ("RELU_N1_TO_1", Unary::Clamp),
    ("RELU_0_TO_1", Unary::Clamp),
    ("LEAKY_RELU", Unary::LeakyRelu { alpha: 0.1 }),
    ("LOGISTIC", Unary::Logistic),
    ("TANH", Unary::Tanh),
    ("HARD_SWISH", Unary::HardSwish),
    ("ELU", Unary::Elu),
    ("GELU", Unary::Gelu),
    ("EXP", Unary::Exp),
    ("LOG", Unary::Log),
    ("RSQRT", Unary::Rsqrt),
    ("TABLE", Unary::Table),
];
const BINARY: &[(&str, Binary)] = &[
    ("ADD", Binary::Add),
    ("SUB", Binary::Sub),
    ("MUL", Binary::Mul),
    ("DIV", Binary::Div),
    ("MAXIMUM", Binary::Maximum),
    ("MINIMUM", Binary::Minimum),
    ("SQUARED_DIFFERENCE", Binary::SquaredDifference),
    ("PRELU", Binary::Prelu),
    ("EQUAL", Binary::Equal),
    ("NOT_EQUAL", Binary::NotEqual),
    ("GREATER", Binary::Greater),
    ("GREATER_EQUAL", Binary::GreaterEqual),
    ("LESS", Binary::Less),
    ("LESS_EQUAL", Binary::LessEqual),
    ("LOGICAL_AND", Binary::And),
    ("LOGICAL_OR", Binary::Or),
    ("LOGICAL_XOR", Binary::Xor),
    ("LOGICAL_LEFT_SHIFT", Binary::ShiftLeft),
    ("ARITHMETIC_RIGHT_SHIFT", Binary::ShiftRight),
];
const REDUCTIONS: &[(&str, Reduction)] = &[
    ("SUM", Reduction::Sum),
    ("MEAN", Reduction::Mean),
    ("REDUCE_MAX", Reduction::Max),
    ("REDUCE_MIN", Reduction::Min),
    ("REDUCE_ALL", Reduction::All),
    ("REDUCE_ANY", Reduction::Any),
];

fn find<T: Copy>(table: &[(&str, T)], name: &str) -> Option<T> {
    table.iter().find(|row| row.0 == name).map(|row| row.1)
}

fn name_of<T>(table: &[(&'static str, T)], value: &T) -> &'static str {
    let is_it = |row: &&(_, T)| core::mem::discriminant(&row.1) == core::mem::discriminant(value);
    table.iter().find(is_it).map_or("UNKNOWN", |row| row.0)
}

impl Reduction {
    /// The reduction called `name`, such as `MEAN`.
    pub fn named(name: &str) -> Option<Self> {
        find(REDUCTIONS, name)
    }
}

impl Op {
    /// The operator called `name`, if it is one that works element by element and has no settings,
    /// such as `ADD`, `TANH` or `SELECT`. A `LEAKY_RELU` gets a slope of 0.1.
    pub fn elementwise(name: &str) -> Option<Self> {
        let select = || matches!(name, "SELECT" | "SELECT_V2").then_some(Self::Select);
        let binary = find(BINARY, name).map(Self::Binary);
        binary
            .or_else(|| find(UNARY, name).map(Self::Unary))
            .or_else(select)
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
            Self::Unary(function) => name_of(UNARY, function),
            Self::Binary(function) => name_of(BINARY, function),
            Self::Select => "SELECT_V2",
            Self::Rescale(_) => "QUANTIZE",
            Self::Cast(_) => "CAST",
            Self::Softmax => "SOFTMAX",
            Self::Reduce { kind, .. } => name_of(REDUCTIONS, kind),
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
