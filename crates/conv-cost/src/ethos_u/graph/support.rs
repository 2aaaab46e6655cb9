//! What Vela leaves on the CPU, after the constraints in its `--supported-ops-report`.

use nn_graph::{
    Binary, Dialect, Element, Graph, Node, Op, Opaque, Padding, Reduction, Role, Tensor, Unary,
    Window,
};

use super::constraint::Constraint;
use crate::prelude::*;
use crate::reason::first_reason;

/// The most positions along an axis for many operations.
const MAX_EXTENT: u64 = 1 << 16;

/// Why the NPU does not run a node.
#[derive(Clone, Copy, Debug)]
pub(in crate::ethos_u) struct Fallback {
    pub reason: Constraint,
    /// Whether Vela gives up on the whole model, instead of leaving the node to the CPU.
    pub is_fatal: bool,
}

/// Why `node` stays on the CPU, if it does.
pub(super) fn fallback(graph: &Graph, node: &Node, u85: bool) -> Option<Fallback> {
    let tosa = graph.dialect() == Dialect::Tosa;
    let check = SupportCheck {
        graph,
        node,
        u85,
        tosa,
    };
    let refusal = check.of_kind().or_else(|| check.of_tensors());
    let refusal = refusal.or_else(|| check.of_settings());
    Some(Fallback {
        reason: refusal.or_else(|| check.failure())?,
        is_fatal: refusal.is_none(),
    })
}

struct SupportCheck<'a> {
    graph: &'a Graph,
    node: &'a Node,
    u85: bool,
    tosa: bool,
}

impl<'a> SupportCheck<'a> {
    fn of_kind(&self) -> Option<Constraint> {
        let needs_u85 = match self.node.op {
            Op::Opaque(Opaque::VaryingParameters) => {
                return Some(Constraint::VaryingParameters);
            }
            Op::Opaque(Opaque::VaryingShape) => return Some(Constraint::VaryingShape),
            Op::Opaque(Opaque::Variant(_)) => return Some(Constraint::Variant),
            Op::Opaque(_)
            | Op::Call { .. }
            | Op::Shape
            | Op::SpaceToBatch { .. }
            | Op::BatchToSpace { .. }
            | Op::VariableHandle { .. } => return Some(Constraint::Unknown),
            Op::Binary(function) => {
                use Binary::{And, Div, Or, Xor};
                function.compares() || matches!(function, Div | And | Or | Xor)
            }
            Op::Reduce { kind, .. } => matches!(kind, Reduction::All | Reduction::Any),
            Op::Unary(function) => matches!(function, Unary::Not | Unary::BitwiseNot),
            Op::Cast(_) => !self.tosa,
            Op::Reverse { ref axes } => {
                let depth = self.input(0).shape.len().saturating_sub(1);
                !self.tosa || axes.contains(&depth)
            }
            Op::Select
            | Op::Gather { .. }
            | Op::Scatter { .. }
            | Op::ReadVariable
            | Op::AssignVariable => true,
            _ => false,
        };
        (needs_u85 && !self.u85).then_some(Constraint::NeedsU85)
    }

    fn of_tensors(&self) -> Option<Constraint> {
        let op = &self.node.op;
        let any = |test: fn(&Tensor) -> bool| self.maps().any(test);
        let is_unscaled = |map: &Tensor| {
            let is_narrow = matches!(map.element, Element::Int8 | Element::UInt8 | Element::Int16);
            is_narrow && map.quantization.is_none_or(|it| it.scale <= 0.0)
        };
        let is_offset = |map: &Tensor| {
            let zero = map.quantization.map_or(0, |it| it.zero_point);
            zero != 0
                && (map.element == Element::Int32 || self.u85 && map.element == Element::Int16)
        };
        let takes_offsets = matches!(
            op,
            Op::AveragePool { .. } | Op::Resize { .. } | Op::Lstm { .. } | Op::Binary(Binary::Div)
        );
        let is_scalar = |map: &Tensor| map.shape.is_empty() && map.role != Role::Constant;
        let is_per_channel = |map: &Tensor| {
            map.role != Role::Constant && map.quantization.is_some_and(|it| it.is_per_channel)
        };
        let has_channel_scales = match op {
            Op::FullyConnected { .. } => false,
            _ if op.has_weights() => is_per_channel(self.output()),
            _ => any(is_per_channel),
        };
        let is_extreme = matches!(
            op,
            Op::Reduce {
                kind: Reduction::Max | Reduction::Min,
                ..
            } | Op::Reverse { .. }
        );
        let takes_32_bits = self.tosa && !is_extreme
            || matches!(
                op,
                Op::Binary(
                    Binary::Add
                        | Binary::Sub
                        | Binary::Mul
                        | Binary::ShiftLeft
                        | Binary::ShiftRight
                ) | Op::Unary(Unary::Neg | Unary::LeadingZeros)
                    | Op::Reshape { .. }
                    | Op::Transpose { .. }
                    | Op::FullyConnected { .. }
                    | Op::MatMul { .. }
                    | Op::ArgMax { .. }
                    | Op::Pad { mirror: true, .. }
                    | Op::Reduce {
                        kind: Reduction::Sum,
                        ..
                    }
            );
        first_reason! {
            any(|map| map.element.is_float()) => Constraint::FloatData,
            any(|map| map.element == Element::Other) => Constraint::OtherData,
            any(|map| map.dynamic_axes.iter().any(|&axis| axis > 0)) => Constraint::VaryingShape,
            !self.tosa && self.maps().any(is_scalar) => Constraint::VaryingShape,
            !takes_offsets && self.maps().any(is_offset) => Constraint::WideZeroPoint,
            !self.u85 && any(|map| map.element == Element::Bool) => Constraint::TruthValues,
            self.needs_scales() && self.maps().any(is_unscaled) => Constraint::UnscaledData,
            has_channel_scales => Constraint::ScalePerChannel,
            !self.u85 && !matches!(op, Op::ArgMax { .. }) && any(|map| map.element == Element::Int64)
                => Constraint::Data64,
            !self.u85 && !takes_32_bits && any(|map| map.element == Element::Int32) => Constraint::Data32,
            op.has_weights() && is_unscaled(self.input(1)) => Constraint::UnscaledWeights,
            op.has_weights() && self.input(1).element.bytes() > 1 => Constraint::WideWeights,
            op.has_weights() && self.node.inputs.len() > 2 && self.input(2).role != Role::Constant
                => Constraint::VaryingBiases,
        }
    }

    /// Why Vela fails on a node that meets all of its documented constraints, if it does.
    fn failure(&self) -> Option<Constraint> {
        let varies = || self.input(1).role != Role::Constant;
        match self.node.op {
            Op::Conv { .. } | Op::Depthwise { .. } => {
                (!self.u85 && varies()).then_some(Constraint::VaryingWeights)
            }
            Op::TransposedConv { .. } => varies().then_some(Constraint::VaryingWeights),
            Op::Binary(Binary::Add | Binary::Sub | Binary::Mul) if !self.tosa => {
                (self.input(0).element != self.input(1).element).then_some(Constraint::MixedTypes)
            }
            _ => None,
        }
    }

    fn needs_scales(&self) -> bool {
        match self.node.op {
            Op::Pad { .. } | Op::Transpose { .. } | Op::ArgMax { .. } | Op::Rescale(_) => false,
            Op::Reshape { .. } => self.node.op_name != "EXPAND_DIMS",
            Op::Gather { .. } | Op::Scatter { .. } | Op::Select => false,
            Op::ReadVariable | Op::AssignVariable => false,
            Op::Reduce { kind, .. } => !matches!(kind, Reduction::All | Reduction::Any),
            _ => true,
        }
    }

    fn of_settings(&self) -> Option<Constraint> {
        let (u85, older) = (self.u85, !self.u85);
        if self.node.inputs.is_empty() || self.node.outputs.is_empty() {
            return None;
        }
        let (input, output) = (self.input(0), self.output());
        let size = |axis: usize| u64::from(input.shape[axis]);
        match self.node.op {
            Op::AveragePool { window } | Op::MaxPool { window } => {
                let [height, width] = window.kernel.map(u64::from);
                let averages_edges =
                    matches!(self.node.op, Op::AveragePool { .. }) && self.overhangs(&window);
                first_reason! {
                    height > 256 || height * width > MAX_EXTENT => Constraint::LargeWindow,
                    averages_edges && height.max(width) > 8 => Constraint::LargeWindow,
                    older && self.has_long_stride(&window) && self.overhangs(&window) => Constraint::LongStride,
                }
            }
            Op::Conv { window, .. } | Op::Depthwise { window } => {
                let can_be_cut_up = window.dilation == [1, 1] && !self.overhangs(&window);
                let is_too_long = match self.node.op {
                    Op::Conv { .. } => self.has_long_stride(&window) && !can_be_cut_up,
                    _ => window.stride.iter().any(|&step| step > 3),
                };
                (older && is_too_long).then_some(Constraint::LongStride)
            }
            Op::TransposedConv { window, size: made } => {
                let is_flat = |axis: usize| size(axis + 1) == 1 && window.kernel[axis] == 1;
                let is_whole = |axis: usize| {
                    let [kernel, stride] =
                        [window.kernel[axis], window.stride[axis]].map(u64::from);
                    let extra = match window.padding {
                        Padding::Valid => kernel.saturating_sub(stride),
                        _ => 0,
                    };
                    u64::from(made[axis]) == size(axis + 1) * stride + extra
                };
                let stride_fits = match window.stride {
                    [1, 1] | [2, 2] => true,
                    [1, 2] => is_flat(0),
                    [2, 1] => is_flat(1),
                    _ => false,
                };
                first_reason! {
                    older && !stride_fits => Constraint::UpsamplingStride,
                    !(self.tosa || is_whole(0) && is_whole(1)) => Constraint::UpsampledSize,
                }
            }
            Op::MatMul { .. } => {
                (older && input.element != Element::Int8).then_some(Constraint::NotInt8)
            }
            Op::FullyConnected { .. } => {
                let varies = self.input(1).role != Role::Constant;
                (older && varies && input.element != Element::Int8).then_some(Constraint::NotInt8)
            }
            Op::Unary(function) => {
                let takes = match function {
                    Unary::Elu => input.element == Element::Int8,
                    Unary::Gelu => input.element.bytes() == 1,
                    Unary::Log | Unary::Rsqrt => {
                        matches!(input.element, Element::Int8 | Element::Int16)
                    }
                    _ => true,
                };
                (!takes).then_some(Constraint::FunctionType)
            }
            Op::Binary(Binary::Maximum | Binary::Minimum) => {
                let differs = self
                    .maps()
                    .any(|map| map.quantization != output.quantization);
                differs.then_some(Constraint::UnequalScales)
            }
            Op::Softmax => {
                let rows = input
                    .shape
                    .iter()
                    .rev()
                    .skip(1)
                    .take(2)
                    .map(|&size| u64::from(size));
                (rows.product::<u64>() > MAX_EXTENT).then_some(Constraint::ManyRows)
            }
            Op::Reduce {
                kind: Reduction::Mean,
                ref axes,
                ..
            } => {
                let rank = input.shape.len();
                let count: u64 = axes.iter().map(|&axis| size(axis)).product();
                let most = match input.element {
                    Element::Int8 => 1 << 24,
                    Element::UInt8 => 1 << 23,
                    _ => 1 << 16,
                };
                let is_solid = rank >= 3 && !input.shape[rank - 3..].contains(&1);
                first_reason! {
                    input.element.bytes() > 2 => Constraint::Data32,
                    rank > 3 && size(0) > 1 => Constraint::Batch,
                    count > most || axes.iter().any(|&axis| size(axis) > 4096) => Constraint::LargeMean,
                    is_solid && axes.last() == Some(&(rank - 1)) => Constraint::MeanOfChannels,
                }
            }
            Op::ArgMax { axis } => first_reason! {
                older && axis + 1 != input.shape.len() => Constraint::NotOverChannels,
                older && size(axis) > 127 => Constraint::ManyChannels,
            },
            Op::Resize {
                bilinear,
                align_corners,
                half_pixel,
                ..
            } => first_reason! {
                u85 && align_corners && half_pixel => Constraint::CornersAndCentres,
                older && self.tosa && !bilinear && !half_pixel => Constraint::NoHalfPixel,
                !self.resize_fits(bilinear, align_corners, half_pixel) => Constraint::ResizeFactor,
            },
            Op::Slice { ref spans, .. } => {
                let skips = |axis: usize| {
                    spans
                        .iter()
                        .rev()
                        .nth(axis)
                        .is_some_and(|span| span.step > 1)
                };
                first_reason! {
                    spans.iter().any(|span| span.step < 0) => Constraint::NegativeStride,
                    (0..spans.len()).any(|axis| !matches!(axis, 1 | 2) && skips(axis))
                        => Constraint::StridedAxis,
                }
            }
            Op::Gather { axis, batch_dims } => {
                (axis != batch_dims).then_some(Constraint::GatherAxis)
            }
            Op::Scatter { .. } => first_reason! {
                !self.tosa && input.role != Role::Constant => Constraint::VaryingPositions,
                !self.tosa && input.shape.last() != Some(&1) => Constraint::ManyCoordinates,
            },
            Op::Transpose { ref order } => first_reason! {
                order.len() > 8 => Constraint::ManyDimensions,
                older && !transposes_on_older(input, order) => Constraint::LargeTranspose,
            },
            _ => None,
        }
    }

    fn input(&self, position: usize) -> &'a Tensor {
        &self.graph[self.node.inputs[position]]
    }

    fn output(&self) -> &'a Tensor {
        &self.graph[self.node.outputs[0]]
    }

    /// Its feature maps: not its weights, biases, state, positions or handles.
    fn maps(&self) -> impl Iterator<Item = &'a Tensor> {
        let (op, inputs) = (&self.node.op, &self.node.inputs[..]);
        let data = match op {
            Op::Scatter { .. } | Op::ReadVariable | Op::AssignVariable => &inputs[1..],
            Op::Lstm { .. } | Op::Gather { .. } => &inputs[..1],
            _ if op.has_weights() => &inputs[..1],
            _ => inputs,
        };
        data.iter()
            .chain(&self.node.outputs)
            .map(|&id| &self.graph[id])
    }

    /// Whether `window` reaches beyond the input.
    fn overhangs(&self, window: &Window) -> bool {
        (0..2).any(|axis| window.margins(axis, self.input(0).shape[axis + 1]) != [0, 0])
    }

    /// A stride that is never taken does not count.
    fn has_long_stride(&self, window: &Window) -> bool {
        (0..2).any(|axis| window.stride[axis] > 3 && self.output().shape[axis + 1] > 1)
    }

    fn resize_fits(&self, bilinear: bool, align_corners: bool, half_pixel: bool) -> bool {
        let [input, output] =
            [self.input(0), self.output()].map(|map| [map.shape[1], map.shape[2]]);
        if input == output && !self.u85 && bilinear && half_pixel {
            return false;
        }
        if input == output || input == [1, 1] || (self.u85 && (self.tosa || !bilinear)) {
            return true;
        }
        // A direction of size 1 that stays so has no say.
        let resized = (0..2).filter(|&axis| input[axis] > 1 || output[axis] > 1);
        let mut factors = resized.map(|axis| {
            let [from, to] =
                [input[axis], output[axis]].map(|size| size - u32::from(align_corners));
            to.checked_div(from).filter(|_| to.is_multiple_of(from))
        });
        if self.u85 {
            return factors.all(|factor| factor.is_some_and(u32::is_power_of_two));
        }
        let allowed: &[u32] = if bilinear && half_pixel {
            &[2]
        } else {
            &[2, 4, 8]
        };
        let first = factors.next().flatten();
        first.is_some_and(|factor| allowed.contains(&factor))
            && factors.all(|factor| factor == first)
    }
}

/// Whether a U55 or U65 can put the axes of `input` in this `order`.
fn transposes_on_older(input: &Tensor, order: &[usize]) -> bool {
    let outer = order.len().saturating_sub(3);
    let keeps_outer = order[..outer].is_sorted() && order[..outer].iter().all(|&axis| axis < outer);
    let mut sizes: Vec<_> = input.shape.iter().map(|&size| u64::from(size)).collect();
    let is_one_image = keeps_outer && sizes[..outer].iter().all(|&size| size == 1);
    if input.element == Element::Int32 {
        let moved: Vec<_> = (0..order.len())
            .filter(|&axis| order[axis] != axis)
            .collect();
        return match moved[..] {
            [] => true,
            [first, second] => {
                second == first + 1
                    && keeps_outer
                    && order.len() <= 4
                    && (is_one_image || second + 1 == order.len())
            }
            _ => false,
        };
    }
    sizes.sort_unstable();
    let most = match is_one_image {
        true => sizes.last().copied().unwrap_or(1),
        false => sizes.iter().skip(2).product(),
    };
    order.is_sorted() || most <= MAX_EXTENT
}
