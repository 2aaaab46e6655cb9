//! Layers and estimates as C sees them. What C passes in is a plain number, since a Rust enum with a
//! value out of range would be undefined behaviour.

use std::ffi::c_char;

use conv_cost::{Axis, DataType, Estimate, Layer, Timing};

use crate::status::Failure;

/// Data type: an 8-bit integer.
pub const CONV_COST_INT8: u32 = 0;
/// Data type: a 16-bit integer.
pub const CONV_COST_INT16: u32 = 1;
/// Data type: an 8-bit float.
pub const CONV_COST_QUARTER: u32 = 2;
/// Data type: a 16-bit float.
pub const CONV_COST_HALF: u32 = 3;
/// Data type: a 32-bit float.
pub const CONV_COST_FLOAT: u32 = 4;

/// Work: the forward pass of a layer that stands alone.
pub const CONV_COST_FORWARD: u32 = 0;
/// Work: the forward pass between two other layers, which on Ethos-U changes layouts and hides the
/// fetch of the first weights.
pub const CONV_COST_FORWARD_INNER: u32 = 1;
/// Work: the gradient of the input. IPU only.
pub const CONV_COST_BACKWARD: u32 = 2;
/// Work: the gradient of the weights. IPU only.
pub const CONV_COST_WEIGHT_UPDATE: u32 = 3;

/// Goal: the fewest cycles within the arena.
pub const CONV_COST_PERFORMANCE: u32 = 0;
/// Goal: the least SRAM.
pub const CONV_COST_SIZE: u32 = 1;

/// One spatial dimension.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct ConvCostAxis {
    /// The input's size.
    pub field: u32,
    /// The kernel's size.
    pub kernel: u32,
    /// The stride.
    pub stride: u32,
    /// The kernel's dilation.
    pub dilation: u32,
    /// The input's dilation, which a transposed convolution has above 1.
    pub input_dilation: u32,
    /// Zeros before and after the input.
    pub padding: [u32; 2],
}

/// A convolution. A matrix product is one with a batch of its rows and a field of 1.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct ConvCostLayer {
    /// The data type of the input and the weights.
    pub data_type: u32,
    /// The number of samples.
    pub batch: u32,
    /// The number of groups. A depthwise layer has one for each channel.
    pub groups: u32,
    /// The input channels of one group.
    pub in_channels: u32,
    /// The output channels of one group.
    pub out_channels: u32,
    /// How many of the axes count: 1 to 3.
    pub rank: u32,
    /// The spatial dimensions, outermost first.
    pub axes: [ConvCostAxis; 3],
}

/// The time of one resource or stage.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct ConvCostPart {
    /// Its name.
    pub name: [c_char; 32],
    /// How long it is busy.
    pub cycles: u64,
}

/// What a layer costs.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct ConvCostEstimate {
    /// The time that it takes.
    pub cycles: u64,
    /// Its working memory: SRAM on Ethos-U, one tile's temporary memory on the IPU.
    pub memory_bytes: u64,
    /// The share of the hardware's peak rate that it reaches.
    pub utilisation: f64,
    /// 1 if the parts work at once, and 0 if they follow one another.
    pub parts_overlap: u32,
    /// How many of the parts count.
    pub part_count: u32,
    /// The parts, longest first, so that the first is the bottleneck.
    pub parts: [ConvCostPart; 16],
    /// Why the layer lies outside what the model was validated on, or else empty.
    pub unvalidated: [c_char; 128],
}

/// What a whole network costs on Ethos-U.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct ConvCostNetwork {
    /// The time on the NPU.
    pub cycles: u64,
    /// The peak of SRAM.
    pub sram_bytes: u64,
    /// How many operators stay on the CPU, and are missing from the cycles.
    pub cpu_operators: u64,
    /// Why the network lies outside what the model was validated on, or else empty.
    pub unvalidated: [c_char; 128],
}

impl ConvCostLayer {
    pub(crate) fn build(&self) -> Result<Layer, Failure> {
        let data_type = match self.data_type {
            CONV_COST_INT8 => DataType::Int8,
            CONV_COST_INT16 => DataType::Int16,
            CONV_COST_QUARTER => DataType::Quarter,
            CONV_COST_HALF => DataType::Half,
            CONV_COST_FLOAT => DataType::Float,
            other => return Err(Failure::expected("a data type", other)),
        };
        let axes = self.axes.map(|each| {
            let mut axis = Axis::new(each.field, each.kernel)
                .with_stride(each.stride)
                .with_dilation(each.dilation);
            (axis.input_dilation, axis.input_padding) = (each.input_dilation, each.padding);
            axis
        });
        let axes = axes.get(..self.rank as usize);
        let axes = axes.ok_or_else(|| Failure::expected("a rank of 1 to 3", self.rank))?;
        let layer = Layer::convolution(data_type, self.in_channels, self.out_channels, axes);
        Ok(layer.batch(self.batch).groups(self.groups).build()?)
    }
}

impl From<Estimate> for ConvCostEstimate {
    fn from(mut estimate: Estimate) -> Self {
        estimate
            .parts
            .sort_by_key(|part| std::cmp::Reverse(part.cycles));
        let parts = std::array::from_fn(|index| {
            let part = estimate.parts.get(index);
            ConvCostPart {
                name: text(part.map(|part| part.name)),
                cycles: part.map_or(0, |part| part.cycles.0),
            }
        });
        Self {
            cycles: estimate.cycles.0,
            memory_bytes: estimate.memory.0,
            utilisation: estimate.utilisation(),
            parts_overlap: (estimate.timing == Timing::Overlapped).into(),
            part_count: estimate.parts.len().min(parts.len()) as u32,
            parts,
            unvalidated: text(estimate.unvalidated),
        }
    }
}

/// As much of `text` as fits before a closing zero.
pub(crate) fn text<const N: usize>(text: Option<&str>) -> [c_char; N] {
    let mut array = [0; N];
    let text = text.unwrap_or_default();
    for (slot, byte) in array
        .iter_mut()
        .zip(text[..text.floor_char_boundary(N - 1)].bytes())
    {
        *slot = byte as c_char;
    }
    array
}
