//! Tensors, nodes and their estimates as C sees them.

use std::ffi::c_char;

use conv_cost::nn_graph::{Element, Error, Role, Statistics, Tensor};
use conv_cost::{LayerEstimate, NetworkEstimate};

use crate::status::Failure;
use crate::types::*;

/// Data type of a tensor: an 8-bit integer without a sign.
pub const CONV_COST_UINT8: u32 = 5;
/// Data type of a tensor: a 32-bit integer.
pub const CONV_COST_INT32: u32 = 6;
/// Data type of a tensor: a 64-bit integer.
pub const CONV_COST_INT64: u32 = 7;
/// Data type of a tensor: a truth value.
pub const CONV_COST_BOOL: u32 = 8;

/// Role: the caller provides the tensor.
pub const CONV_COST_INPUT: u32 = 0;
/// Role: weights, biases or another constant.
pub const CONV_COST_CONSTANT: u32 = 1;
/// Role: an LSTM's state, which is kept between runs.
pub const CONV_COST_STATE: u32 = 2;

/// Flag: the window has `SAME` padding, and not `VALID`.
pub const CONV_COST_PADDED: u32 = 1;
/// Flag: a ReLU is fused into the node.
pub const CONV_COST_CLAMPED: u32 = 2;
/// Flag: a reduction or a fully connected layer keeps its input's rank.
pub const CONV_COST_KEEP_DIMS: u32 = 4;
/// Flag: a resize aligns the corners.
pub const CONV_COST_ALIGN_CORNERS: u32 = 8;
/// Flag: a resize has half-pixel centres.
pub const CONV_COST_HALF_PIXEL: u32 = 16;
/// Flag: a matrix product transposes its first input, or an LSTM's data has time first.
pub const CONV_COST_TRANSPOSE_FIRST: u32 = 32;
/// Flag: a matrix product transposes its second input.
pub const CONV_COST_TRANSPOSE_SECOND: u32 = 64;

/// Sizes, outermost first. Feature maps are NHWC.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct ConvCostShape {
    /// How many of the sizes count.
    pub rank: u32,
    /// The sizes.
    pub sizes: [u32; 16],
}

/// A tensor that no node makes. Zeros are an 8-bit input.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct ConvCostTensor {
    /// Its role.
    pub role: u32,
    /// Its data type.
    pub data_type: u32,
    /// Its shape.
    pub shape: ConvCostShape,
    /// The entropy of 8-bit weights, up to 8 bits. With 0, and no zeros, they are typical.
    pub entropy_bits: f64,
    /// The share of the weights that is zero.
    pub zero_share: f64,
}

/// An operator. A stride or a dilation that is left at 0 counts as 1.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct ConvCostNode {
    /// Null, or a name for results and errors.
    pub name: *const c_char,
    /// TensorFlow Lite's name for the operator, such as "CONV_2D".
    pub op: *const c_char,
    /// Its tensors: data, then any weights, then any bias.
    pub inputs: *const u32,
    /// How many there are.
    pub input_count: usize,
    /// What the README lists for the operator, such as axes or a shape.
    pub settings: *const u32,
    /// How many there are.
    pub setting_count: usize,
    /// Height and width.
    pub stride: [u32; 2],
    /// Height and width.
    pub dilation: [u32; 2],
    /// Any of the flags.
    pub flags: u32,
}

/// What a whole graph costs.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct ConvCostGraphEstimate {
    /// The time on the accelerator.
    pub cycles: u64,
    /// Where the vendor's figure is likely to lie. An end that was not measured is 0 or UINT64_MAX.
    pub cycles_range: [u64; 2],
    /// The peak of working memory: SRAM on Ethos-U.
    pub sram_bytes: u64,
    /// As `cycles_range`.
    pub sram_range: [u64; 2],
    /// Weights, biases and tables.
    pub constant_bytes: u64,
    /// How many nodes there are.
    pub node_count: u64,
    /// The first of them during which the peak is reached.
    pub peak_node: u64,
    /// How many of them are missing from the cycles.
    pub uncounted_nodes: u64,
    /// 1 if SRAM is so short that the estimate is less sure.
    pub is_tight: u32,
    /// Why the graph lies outside what the model was validated on, or else empty.
    pub unvalidated: [c_char; 128],
}

/// What one node costs.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct ConvCostNodeEstimate {
    /// The start of its name.
    pub name: [c_char; 128],
    /// The name of its operator.
    pub op: [c_char; 64],
    /// The shape of its first output.
    pub shape: ConvCostShape,
    /// Its time. One that is fused into another takes 0.
    pub cycles: u64,
    /// The working memory in use while it runs.
    pub memory_bytes: u64,
    /// The resource that takes longest, or else empty.
    pub bottleneck: [c_char; 32],
    /// Why it is missing from the cycles, as when it stays on the CPU, or else empty.
    pub uncounted: [c_char; 128],
}

pub(super) fn element(data_type: u32) -> Result<Element, Error> {
    Ok(match data_type {
        CONV_COST_INT8 => Element::Int8,
        CONV_COST_INT16 => Element::Int16,
        CONV_COST_HALF => Element::Float16,
        CONV_COST_FLOAT => Element::Float32,
        CONV_COST_UINT8 => Element::UInt8,
        CONV_COST_INT32 => Element::Int32,
        CONV_COST_INT64 => Element::Int64,
        CONV_COST_BOOL => Element::Bool,
        other => return Err(Error::new("a tensor's data type", other)),
    })
}

impl ConvCostTensor {
    pub(super) fn build(&self) -> Result<Tensor, Failure> {
        let role = match self.role {
            CONV_COST_INPUT => Role::Input,
            CONV_COST_CONSTANT => Role::Constant,
            CONV_COST_STATE => Role::State,
            other => return Err(Failure::expected("a role", other)),
        };
        let ConvCostShape { rank, sizes } = &self.shape;
        let shape = sizes
            .get(..*rank as usize)
            .ok_or_else(|| Failure::expected("a rank of at most 16", rank))?;
        let mut tensor = Tensor::new(role, "", shape, element(self.data_type)?);
        if (self.entropy_bits, self.zero_share) != (0.0, 0.0) {
            if self.entropy_bits == 0.0 && self.zero_share < 1.0 {
                return Err(Failure::expected("an entropy with a share of zeros", 0));
            }
            tensor.statistics = Some(Statistics::new(self.entropy_bits, self.zero_share)?);
        }
        Ok(tensor)
    }
}

impl From<&[u32]> for ConvCostShape {
    fn from(shape: &[u32]) -> Self {
        Self {
            rank: shape.len() as u32,
            sizes: std::array::from_fn(|axis| shape.get(axis).copied().unwrap_or(0)),
        }
    }
}

impl From<&NetworkEstimate<'_>> for ConvCostGraphEstimate {
    fn from(network: &NetworkEstimate<'_>) -> Self {
        Self {
            cycles: network.cycles.0,
            cycles_range: network.cycles_range.map(|end| end.0),
            sram_bytes: network.sram.0,
            sram_range: network.sram_range.map(|end| end.0),
            constant_bytes: network.constants.0,
            node_count: network.layers.len() as u64,
            peak_node: network.peak_layer as u64,
            uncounted_nodes: network.on_cpu().count() as u64,
            is_tight: network.is_tight.into(),
            unvalidated: text(network.unvalidated),
        }
    }
}

impl From<&LayerEstimate<'_>> for ConvCostNodeEstimate {
    fn from(layer: &LayerEstimate<'_>) -> Self {
        let cost = layer.on_npu.as_ref().ok();
        Self {
            name: text(Some(layer.name)),
            op: text(Some(layer.op)),
            shape: layer.output_shape.unwrap_or_default().into(),
            cycles: cost.map_or(0, |cost| cost.cycles.0),
            memory_bytes: cost.map_or(0, |cost| cost.memory.0),
            bottleneck: text(cost.and_then(|cost| Some(cost.bottleneck()?.name))),
            uncounted: text(layer.on_npu.as_ref().err().copied()),
        }
    }
}
