//! For each constraint, the nearest forms that meet it and can be costed.

use conv_cost::ethos_u::Constraint::{self, *};
use nn_graph::{Graph, Node};

use super::{elements, floats, moves, reductions, retyping, state, upsampling, windows};
use crate::Needs::{self, Export, Quantising, Retraining};
use crate::draft::Form;
use crate::ideas::transposes::{FEWER_AXES, with_fewer_axes};
use crate::subject::Subject;

pub(super) struct Fix {
    pub(super) causes: &'static [Constraint],
    pub(super) how: How,
    pub(super) needs: Needs,
    pub(super) text: &'static str,
}

/// Changes the model for these layers, which rise.
type Rewrite = fn(&Subject<'_>, &[usize]) -> Option<Graph>;

#[derive(Clone, Copy)]
pub(super) enum How {
    /// Each layer that the form suits is replaced on its own.
    Each(Form),
    /// The layers that pass the test change together.
    All(fn(&Node) -> bool, Rewrite),
}

const fn each(causes: &'static [Constraint], form: Form, needs: Needs, text: &'static str) -> Fix {
    Fix {
        causes,
        how: How::Each(form),
        needs,
        text,
    }
}

const fn all(
    causes: &'static [Constraint],
    rewrite: Rewrite,
    needs: Needs,
    text: &'static str,
) -> Fix {
    Fix {
        causes,
        how: How::All(|_| true, rewrite),
        needs,
        text,
    }
}

#[rustfmt::skip]
pub(super) const FIXES: &[Fix] = &[
    // Types and scales
    all(&[FloatData], floats::quantised, Quantising,
        "Quantise these layers fully to int8, with a representative data set and no fallback to float."),
    all(&[VaryingShape], retyping::fixed_shapes, Export,
        "Export the model with a fixed size for every axis. The figures are for the sizes that the file declares."),
    all(&[WideZeroPoint], retyping::without_zero_points, Quantising,
        "Quantise 16-bit and 32-bit data symmetrically, with a zero point of 0."),
    all(&[UnscaledData, UnscaledWeights], retyping::with_scales, Quantising,
        "Give each of its tensors a scale and a zero point; for plain integers, 1 and 0."),
    all(&[ScalePerChannel], retyping::with_one_scale, Quantising,
        "Quantise its data with one scale for each tensor. Only weights may have one for each channel."),
    all(&[WideWeights], retyping::with_narrow_weights, Quantising,
        "Quantise its weights to int8. The data may keep 16 bits."),
    all(&[Data32, Data64], retyping::in_16_bits, Quantising,
        "Keep this data in int16, here and in the layers that share it, if its values fit."),
    each(&[NotInt8, FunctionType], elements::in_8_bits, Quantising,
        "It takes int8: QUANTIZE its data to that before it, and the result back after it."),
    each(&[MixedTypes, UnequalScales], elements::on_equal_inputs, Export,
        "QUANTIZE each input to the type and the scale of the output first."),
    each(&[VaryingWeights, VaryingBiases], elements::with_constants, Export,
        "If its weights and biases never change, fold them into constants when the model is exported."),

    // Operators that the NPU lacks
    all(&[SharedVariable], state::through_the_application, Export,
        "Export the model with external state: each variable becomes an input and an output. The application \
         gives it its first value, and copies the output to the input after each run."),
    Fix { causes: &[Unknown], how: How::All(windows::is_blocking, windows::activating_last), needs: Export,
        text: "Vela makes one dilated convolution of the three layers, unless it has a fused activation. Set the \
               dilation in the convolution itself, or apply the activation after BATCH_TO_SPACE_ND." },
    each(&[Unknown], moves::space_to_depth, Export,
        "Write it as a CONV_2D whose kernel and stride are the block, with a weight of 1 for the element that \
         each channel takes."),
    each(&[Unknown], moves::depth_to_space, Export,
        "Write it as a RESHAPE to height x width x block x the rest, a TRANSPOSE of the middle two axes, and a RESHAPE."),
    each(&[Unknown], elements::normalise, Quantising,
        "Write it as x * RSQRT(SUM(x * x)), with MUL for the products."),
    each(&[Unknown], elements::square, Export, "Write it as a MUL of the data with itself."),
    each(&[Unknown], elements::root, Quantising, "Write it as x * RSQRT(x)."),
    each(&[Unknown], elements::log_softmax, Quantising, "Write it as a SOFTMAX and a LOG."),
    each(&[Unknown], elements::sum_of_many, Export, "Write it as a chain of ADDs."),
    each(&[Unknown], reductions::arg_min, Export, "Write it as a NEG and an ARG_MAX."),
    each(&[Unknown], moves::broadcast, Export, "Write it as a TILE."),
    each(&[Unknown], state::svdf, Quantising,
        "Write it as a FULLY_CONNECTED over the features and a DEPTHWISE_CONV_2D over time, both with int8 weights. \
         The past frames become an input and an output of the model, which the application keeps."),
    each(&[NeedsU85], elements::divide_by_constant, Export, "MUL by the reciprocal of the constant."),
    each(&[NeedsU85], elements::divide, Quantising,
        "If the divisor is positive, MUL twice by its RSQRT."),
    each(&[NeedsU85], elements::cast, Export,
        "If the values fit, write it as a QUANTIZE between two tensors of the same scale."),
    each(&[NeedsU85, GatherAxis], moves::gather_one, Export,
        "Its one position is constant, so write it as a STRIDED_SLICE."),
    each(&[NeedsU85, GatherAxis, NegativeStride, StridedAxis], moves::pick_channels, Export,
        "Pick and order the channels with a 1x1 CONV_2D, whose weights have a 1 for the channel that each output takes."),
    each(&[NeedsU85, GatherAxis], moves::gather_slices, Export,
        "Its positions are constant, so take a STRIDED_SLICE for each, and concatenate those."),
    each(&[GatherAxis], moves::gather_first, Export,
        "TRANSPOSE the data so that the axis comes first, and the result back."),
    each(&[NegativeStride], moves::reverse_then_slice, Export,
        "Write it as a REVERSE_V2, and a slice with positive strides."),
    each(&[ManyDimensions, LargeTranspose], with_fewer_axes, Export, FEWER_AXES),

    // Windows
    each(&[LargeWindow], windows::pool_twice, Export,
        "A window may have 256 rows and 65,536 elements. Pool twice, with windows whose sizes multiply to this one's."),
    each(&[LargeWindow], windows::padded_first, Retraining,
        "An average with padding may be 8x8 at most. PAD with zeros first and make the pool VALID; the zeros \
         then count at the edges."),
    each(&[LongStride], windows::convolve_padded, Export,
        "A longer stride is taken without padding: PAD first, and make the layer VALID."),
    each(&[LongStride], windows::subsampled, Export,
        "Run it with a stride of up to 3 that divides this one and keeps the windows' places, and pick the outputs with \
         a STRIDED_SLICE."),
    each(&[UpsamplingStride], upsampling::sub_pixel, Export,
        "Write it as a CONV_2D with one set of output channels for each position within a stride, and move those \
         into the plane with a RESHAPE, a TRANSPOSE and a RESHAPE."),
    each(&[UpsamplingStride], upsampling::enlarge_then_convolve, Retraining,
        "Enlarge the data by repeating its pixels, crop it to the output's size, and apply a CONV_2D."),
    each(&[UpsampledSize], upsampling::upsample_whole, Export,
        "Have it make its whole output, and crop or PAD that to the size."),
    each(&[CornersAndCentres], upsampling::with_centres, Retraining,
        "Keep half_pixel_centers and turn align_corners off."),
    each(&[NoHalfPixel], upsampling::with_centres, Retraining,
        "Resize with half-pixel centres: in PyTorch, the mode nearest-exact."),
    each(&[ResizeFactor], upsampling::unresized, Export, "It does not change the size, so remove it."),
    each(&[ResizeFactor], upsampling::repeat_pixels, Export,
        "Repeat the pixels with TILE: along the channels for the width, and along the rows' elements for the height."),
    each(&[ResizeFactor], upsampling::by_doubling, Retraining,
        "Resize by 2 as often as it takes, or shrink with an average pool, and crop to the size with a slice."),

    // Reductions
    each(&[ManyRows], reductions::softmax_in_parts, Export,
        "It may have 65,536 rows. Slice the data into parts of at most that many, and concatenate their results."),
    each(&[MeanOfChannels], reductions::mean_as_convolution, Export,
        "Write it as a 1x1 CONV_2D to one channel, whose weights are all 1 over the number of channels."),
    each(&[Batch, LargeMean, MeanOfChannels], reductions::mean_by_axis, Export,
        "RESHAPE the data to a batch of 1 with the averaged elements as its width, and take the MEAN of at most \
         4,096 of them at a time."),
    each(&[NotOverChannels], reductions::arg_max_last, Export,
        "TRANSPOSE the data so that the axis comes last."),
];
