//! What to say of an operator on the CPU when no form of it can be costed.

use conv_cost::ethos_u::Constraint;
use nn_graph::{Binary, Node, Op};

use crate::Needs::{self, Export, Nothing, Quantising, Retraining};

/// The nearest form of `node` that meets `constraint`, in words, or that there is none.
pub(super) fn form(constraint: Constraint, node: &Node) -> (&'static str, Needs) {
    use Constraint::*;
    match constraint {
        Unknown => of_unknown(&node.op_name),
        NeedsU85 if matches!(node.op, Op::Gather { .. }) => (
            "U55 and U65 have no form of it for positions that are many or computed. Do the look-up in the application.",
            Nothing,
        ),
        NeedsU85 if matches!(node.op, Op::Cast(_) | Op::Binary(Binary::Div)) => (
            "U55 and U65 have a form of it only for quantised data of 8 or 16 bits.",
            Nothing,
        ),
        NeedsU85 if matches!(node.op, Op::Reverse { .. } | Op::Scatter { .. }) => (
            "U55 and U65 have no form of it. Reorder the data in the application.",
            Nothing,
        ),
        NeedsU85 | TruthValues => (
            "U55 and U65 have no form of it. A choice between numbers may be a MAXIMUM or a MINIMUM.",
            Nothing,
        ),
        VaryingParameters => ("Export it with constant axes, bounds and amounts.", Export),
        VaryingShape => (
            "Export the model with a fixed size for every axis, and give a scalar the shape [1].",
            Export,
        ),
        Variant if node.op_name.contains("LSTM") => (
            "Use a plain LSTM: four gates, and no peepholes, projection or normalisation.",
            Retraining,
        ),
        Variant => ("Export it with parameters of int32.", Export),
        SharedVariable => ("Pass the state in and out as tensors of the model.", Export),
        FloatData => ("Quantise it fully to int8.", Quantising),
        OtherData => (
            "No Ethos-U has a form of it. Do this work in the application.",
            Nothing,
        ),
        WideZeroPoint => (
            "Quantise it symmetrically, with a zero point of 0.",
            Quantising,
        ),
        UnscaledData | UnscaledWeights | ScalePerChannel => (
            "Give each of its maps one scale and zero point, and its weights a scale.",
            Quantising,
        ),
        Data64 | Data32 => (
            "It would need data of 8 or 16 bits, and a layer that shares the data cannot change to that.",
            Nothing,
        ),
        WideWeights | NotInt8 | FunctionType => ("Quantise it to int8.", Quantising),
        VaryingBiases | VaryingWeights => ("Make its weights and biases constants.", Export),
        MixedTypes | UnequalScales => (
            "Give its inputs the type and the scale of its output.",
            Quantising,
        ),
        LargeWindow => (
            "Use a window of at most 256 rows and 65,536 elements, and of 8x8 for an average with padding.",
            Retraining,
        ),
        LongStride => ("Use strides of at most 3, in several layers.", Retraining),
        UpsamplingStride | UpsampledSize => (
            "Upsample in steps with a stride of 2x2, each of which makes twice its input.",
            Retraining,
        ),
        ManyRows => ("Take the softmax of at most 65,536 rows at a time.", Export),
        Batch | LargeMean | MeanOfChannels => (
            "Take the mean of one sample, over at most 4,096 rows or columns at a time.",
            Export,
        ),
        NotOverChannels | ManyChannels => (
            "U55 and U65 have no form of it for more than 127 values. Return the scores, and find the largest in the application.",
            Nothing,
        ),
        CornersAndCentres | NoHalfPixel | ResizeFactor => (
            "Resize both sides by 2, with half-pixel centres and without aligned corners.",
            Retraining,
        ),
        NegativeStride | StridedAxis => (
            "This NPU slices only forwards, and skips only rows and columns. Reorder the data in the application.",
            Nothing,
        ),
        GatherAxis => (
            "Lay the data out with that axis first after the batch.",
            Export,
        ),
        VaryingPositions => (
            "No Ethos-U has a form of it for computed positions. Do this work in the application.",
            Nothing,
        ),
        ManyCoordinates => (
            "Scatter into a flat tensor with one coordinate for each position, and RESHAPE the result.",
            Export,
        ),
        ManyDimensions | LargeTranspose => (
            "Transpose data of 8 or 16 bits, at most 8 axes and 65,536 positions along each, in parts if need be.",
            Export,
        ),
        _ => of_unknown(""),
    }
}

fn of_unknown(op_name: &str) -> (&'static str, Needs) {
    match op_name {
        "SVDF" => (
            "The nearest form is a FULLY_CONNECTED over the features and a DEPTHWISE_CONV_2D over time, with the past \
             frames as an input and an output of the model.",
            Quantising,
        ),
        "ARG_MIN" => ("Write it as a NEG and an ARG_MAX.", Export),
        "BROADCAST_TO" => (
            "Write it as a TILE, or let the next ADD or MUL broadcast.",
            Export,
        ),
        "IF" | "WHILE" => (
            "Unroll a loop of known length, and take any decision in the application.",
            Export,
        ),
        "CALL_ONCE" => (
            "It sets the variables before the first run, and takes no time after that.",
            Nothing,
        ),
        "SHAPE" => (
            "Export the model with fixed shapes, so that the converter folds it away.",
            Export,
        ),
        "SPACE_TO_BATCH_ND" | "BATCH_TO_SPACE_ND" => (
            "If it is part of a dilated convolution, set the dilation in the convolution itself.",
            Export,
        ),
        "QUANTIZE" | "DEQUANTIZE" => (
            "It converts for a floating-point operator that stays on the CPU, and goes only when that does.",
            Nothing,
        ),
        _ => (
            "No Ethos-U has a form of it. Keep such work at the start or the end of the model, where it does not part \
             the NPU's.",
            Nothing,
        ),
    }
}
