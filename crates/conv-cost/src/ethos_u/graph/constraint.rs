//! The rules that keep an operator off the NPU.

/// A rule of Vela's that an operator breaks. It prints as the reason that
/// [`LayerEstimate::on_npu`](crate::LayerEstimate::on_npu) gives.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    strum::Display,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each has its text")]
pub enum Constraint {
    #[strum(to_string = "its parameters are not constant")]
    VaryingParameters,
    #[strum(to_string = "its shape is not constant")]
    VaryingShape,
    #[strum(to_string = "no Ethos-U runs this variant of it")]
    Variant,
    #[strum(to_string = "no Ethos-U runs it")]
    Unknown,
    #[strum(to_string = "only Ethos-U85 runs it")]
    NeedsU85,
    #[strum(to_string = "the CPU uses its variable")]
    SharedVariable,
    #[strum(to_string = "its data is floating-point")]
    FloatData,
    #[strum(to_string = "the NPU lacks its type of data")]
    OtherData,
    #[strum(to_string = "its wide data has a zero point")]
    WideZeroPoint,
    #[strum(to_string = "only Ethos-U85 takes truth values")]
    TruthValues,
    #[strum(to_string = "its data is not quantised")]
    UnscaledData,
    #[strum(to_string = "its data has a scale for each channel")]
    ScalePerChannel,
    #[strum(to_string = "its data has 64 bits")]
    Data64,
    #[strum(to_string = "its data has 32 bits")]
    Data32,
    #[strum(to_string = "its weights are not quantised")]
    UnscaledWeights,
    #[strum(to_string = "its weights do not have 8 bits")]
    WideWeights,
    #[strum(to_string = "its biases are not constant")]
    VaryingBiases,
    #[strum(to_string = "Vela fails on inputs of different types")]
    MixedTypes,
    #[strum(to_string = "Vela fails on its weights, which are not constant")]
    VaryingWeights,
    #[strum(to_string = "its window is too large")]
    LargeWindow,
    #[strum(to_string = "its stride is above 3")]
    LongStride,
    #[strum(to_string = "its stride is not 1x1 or 2x2")]
    UpsamplingStride,
    #[strum(to_string = "its output is not its input times its stride")]
    UpsampledSize,
    #[strum(to_string = "its data is not int8")]
    NotInt8,
    #[strum(to_string = "the NPU lacks it for this type")]
    FunctionType,
    #[strum(to_string = "its tensors differ in scale")]
    UnequalScales,
    #[strum(to_string = "it has too many rows")]
    ManyRows,
    #[strum(to_string = "its batch is above 1")]
    Batch,
    #[strum(to_string = "it averages too many elements")]
    LargeMean,
    #[strum(to_string = "it averages the channels of a whole image")]
    MeanOfChannels,
    #[strum(to_string = "it is not over the channels")]
    NotOverChannels,
    #[strum(to_string = "it has more than 127 channels")]
    ManyChannels,
    #[strum(to_string = "it has both aligned corners and half-pixel centres")]
    CornersAndCentres,
    #[strum(to_string = "it lacks half-pixel centres")]
    NoHalfPixel,
    #[strum(to_string = "the NPU cannot resize by this factor")]
    ResizeFactor,
    #[strum(to_string = "its stride is negative")]
    NegativeStride,
    #[strum(to_string = "it has a stride on an axis other than height or width")]
    StridedAxis,
    #[strum(to_string = "its axis is not its first after the batch")]
    GatherAxis,
    #[strum(to_string = "its positions are not constant")]
    VaryingPositions,
    #[strum(to_string = "its positions have several coordinates")]
    ManyCoordinates,
    #[strum(to_string = "it has more than 8 dimensions")]
    ManyDimensions,
    #[strum(to_string = "only Ethos-U85 transposes such a tensor")]
    LargeTranspose,
}
