//! The kernels that TFLite Micro has.

use tflite_graph::Operator;

/// What runs one kind of operator.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Kernel {
    /// The schema's name for a built-in operator, or a custom operator's own.
    pub name: &'static str,
    /// The method of `MicroMutableOpResolver` that adds it.
    pub method: &'static str,
    /// The bytes of an operator's options once they are parsed.
    pub(crate) options: u16,
    /// The bytes that the kernel keeps for each operator, whatever its tensors.
    pub(crate) record: u16,
}

impl Kernel {
    /// All of them: those for built-in operators, then those for custom ones.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        BUILTIN.iter().chain(CUSTOM)
    }

    /// The kernel for `operator`, if TFLite Micro has one.
    pub fn of(operator: &Operator) -> Option<&'static Self> {
        let (kernels, name) = match operator.custom_name() {
            Some(name) => (CUSTOM, name),
            None => (BUILTIN, operator.name()),
        };
        let found = kernels.binary_search_by_key(&name, |kernel| kernel.name);
        found.ok().map(|index| &kernels[index])
    }
}

const fn kernel(name: &'static str, method: &'static str, options: u16, record: u16) -> Kernel {
    Kernel {
        name,
        method,
        options,
        record,
    }
}

// Both lists are sorted by name.

#[rustfmt::skip]
const BUILTIN: &[Kernel] = &[
    kernel("ABS", "AddAbs", 0, 28),
    kernel("ADD", "AddAdd", 8, 60),
    kernel("ADD_N", "AddAddN", 0, 40),
    kernel("ARG_MAX", "AddArgMax", 4, 0),
    kernel("ARG_MIN", "AddArgMin", 4, 0),
    kernel("ASSIGN_VARIABLE", "AddAssignVariable", 0, 4),
    kernel("AVERAGE_POOL_2D", "AddAveragePool2D", 40, 32),
    kernel("BATCH_MATMUL", "AddBatchMatMul", 3, 32),
    kernel("BATCH_TO_SPACE_ND", "AddBatchToSpaceNd", 0, 0),
    kernel("BROADCAST_ARGS", "AddBroadcastArgs", 0, 0),
    kernel("BROADCAST_TO", "AddBroadcastTo", 0, 0),
    kernel("CALL_ONCE", "AddCallOnce", 4, 8),
    kernel("CAST", "AddCast", 8, 0),
    kernel("CEIL", "AddCeil", 0, 0),
    kernel("CONCATENATION", "AddConcatenation", 8, 80),
    kernel("CONV_2D", "AddConv2D", 28, 80),
    kernel("COS", "AddCos", 0, 0),
    kernel("CUMSUM", "AddCumSum", 2, 36),
    kernel("DEPTHWISE_CONV_2D", "AddDepthwiseConv2D", 28, 80),
    kernel("DEPTH_TO_SPACE", "AddDepthToSpace", 4, 0),
    kernel("DEQUANTIZE", "AddDequantize", 0, 32),
    kernel("DIV", "AddDiv", 4, 28),
    kernel("DYNAMIC_UPDATE_SLICE", "AddDynamicUpdateSlice", 0, 0),
    kernel("ELU", "AddElu", 0, 256),
    kernel("EMBEDDING_LOOKUP", "AddEmbeddingLookup", 0, 16),
    kernel("EQUAL", "AddEqual", 0, 32),
    kernel("EXP", "AddExp", 0, 0),
    kernel("EXPAND_DIMS", "AddExpandDims", 0, 0),
    kernel("FILL", "AddFill", 0, 0),
    kernel("FLOOR", "AddFloor", 0, 0),
    kernel("FLOOR_DIV", "AddFloorDiv", 0, 0),
    kernel("FLOOR_MOD", "AddFloorMod", 0, 0),
    kernel("FULLY_CONNECTED", "AddFullyConnected", 32, 72),
    kernel("GATHER", "AddGather", 8, 0),
    kernel("GATHER_ND", "AddGatherNd", 0, 0),
    kernel("GREATER", "AddGreater", 0, 32),
    kernel("GREATER_EQUAL", "AddGreaterEqual", 0, 32),
    kernel("HARD_SWISH", "AddHardSwish", 0, 20),
    kernel("IF", "AddIf", 8, 8),
    kernel("L2_NORMALIZATION", "AddL2Normalization", 4, 4),
    kernel("L2_POOL_2D", "AddL2Pool2D", 40, 0),
    kernel("LEAKY_RELU", "AddLeakyRelu", 4, 24),
    kernel("LESS", "AddLess", 0, 32),
    kernel("LESS_EQUAL", "AddLessEqual", 0, 32),
    kernel("LOG", "AddLog", 0, 0),
    kernel("LOGICAL_AND", "AddLogicalAnd", 0, 0),
    kernel("LOGICAL_NOT", "AddLogicalNot", 0, 0),
    kernel("LOGICAL_OR", "AddLogicalOr", 0, 0),
    kernel("LOGISTIC", "AddLogistic", 0, 16),
    kernel("LOG_SOFTMAX", "AddLogSoftmax", 0, 40),
    kernel("MAXIMUM", "AddMaximum", 0, 0),
    kernel("MAX_POOL_2D", "AddMaxPool2D", 40, 32),
    kernel("MEAN", "AddMean", 1, 44),
    kernel("MINIMUM", "AddMinimum", 0, 0),
    kernel("MIRROR_PAD", "AddMirrorPad", 4, 20),
    kernel("MUL", "AddMul", 4, 36),
    kernel("NEG", "AddNeg", 0, 0),
    kernel("NOT_EQUAL", "AddNotEqual", 0, 32),
    kernel("PACK", "AddPack", 8, 0),
    kernel("PAD", "AddPad", 0, 56),
    kernel("PADV2", "AddPadV2", 0, 56),
    kernel("PRELU", "AddPrelu", 0, 28),
    kernel("QUANTIZE", "AddQuantize", 0, 32),
    kernel("READ_VARIABLE", "AddReadVariable", 0, 0),
    kernel("REDUCE_ALL", "AddReduceAll", 1, 44),
    kernel("REDUCE_MAX", "AddReduceMax", 1, 44),
    kernel("REDUCE_MIN", "AddReduceMin", 1, 44),
    kernel("RELU", "AddRelu", 0, 28),
    kernel("RELU6", "AddRelu6", 0, 8),
    kernel("RESHAPE", "AddReshape", 36, 0),
    kernel("RESIZE_BILINEAR", "AddResizeBilinear", 2, 0),
    kernel("RESIZE_NEAREST_NEIGHBOR", "AddResizeNearestNeighbor", 2, 0),
    kernel("REVERSE_V2", "AddReverseV2", 0, 0),
    kernel("ROUND", "AddRound", 0, 0),
    kernel("RSQRT", "AddRsqrt", 0, 28),
    kernel("SELECT_V2", "AddSelectV2", 0, 1),
    kernel("SHAPE", "AddShape", 4, 0),
    kernel("SIN", "AddSin", 0, 0),
    kernel("SLICE", "AddSlice", 0, 0),
    kernel("SOFTMAX", "AddSoftmax", 4, 80),
    kernel("SPACE_TO_BATCH_ND", "AddSpaceToBatchNd", 0, 4),
    kernel("SPACE_TO_DEPTH", "AddSpaceToDepth", 4, 0),
    kernel("SPLIT", "AddSplit", 4, 0),
    kernel("SPLIT_V", "AddSplitV", 4, 0),
    kernel("SQRT", "AddSqrt", 0, 0),
    kernel("SQUARE", "AddSquare", 0, 0),
    kernel("SQUARED_DIFFERENCE", "AddSquaredDifference", 0, 112),
    kernel("SQUEEZE", "AddSqueeze", 36, 0),
    kernel("STRIDED_SLICE", "AddStridedSlice", 24, 84),
    kernel("SUB", "AddSub", 8, 52),
    kernel("SUM", "AddSum", 1, 44),
    kernel("SVDF", "AddSvdf", 12, 36),
    kernel("TANH", "AddTanh", 0, 16),
    kernel("TRANSPOSE", "AddTranspose", 0, 0),
    kernel("TRANSPOSE_CONV", "AddTransposeConv", 20, 88),
    kernel("UNIDIRECTIONAL_SEQUENCE_LSTM", "AddUnidirectionalSequenceLSTM", 16, 688),
    kernel("UNPACK", "AddUnpack", 8, 0),
    kernel("VAR_HANDLE", "AddVarHandle", 16, 4),
    kernel("WHILE", "AddWhile", 8, 8),
    kernel("ZEROS_LIKE", "AddZerosLike", 0, 0),
];

#[rustfmt::skip]
const CUSTOM: &[Kernel] = &[
    kernel("CIRCULAR_BUFFER", "AddCircularBuffer", 0, 8),
    kernel("SignalDelay", "AddDelay", 0, 32),
    kernel("SignalEnergy", "AddEnergy", 0, 8),
    kernel("SignalFftAutoScale", "AddFftAutoScale", 0, 0),
    kernel("SignalFilterBank", "AddFilterBank", 0, 64),
    kernel("SignalFilterBankLog", "AddFilterBankLog", 0, 8),
    kernel("SignalFilterBankSpectralSubtraction", "AddFilterBankSpectralSubtraction", 0, 56),
    kernel("SignalFilterBankSquareRoot", "AddFilterBankSquareRoot", 0, 0),
    kernel("SignalFramer", "AddFramer", 0, 40),
    kernel("SignalIrfft", "AddIrfft", 0, 32),
    kernel("SignalOverlapAdd", "AddOverlapAdd", 0, 32),
    kernel("SignalPCAN", "AddPCAN", 0, 4),
    kernel("SignalRfft", "AddRfft", 0, 48),
    kernel("SignalStacker", "AddStacker", 0, 56),
    kernel("SignalWindow", "AddWindow", 0, 8),
    kernel("TFLM_DECODE", "AddDecode", 0, 0),
    kernel("TFLite_Detection_PostProcess", "AddDetectionPostprocess", 0, 112),
    kernel("ethos-u", "AddEthosU", 0, 16),
];
