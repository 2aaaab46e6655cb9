//! Feature maps and constants.

use crate::error::ensure;
use crate::prelude::*;
use crate::{Error, Statistics};

const MAX_DIMENSIONS: usize = 16;
/// No tensor has 2 to this power of elements.
const ELEMENT_BITS: u32 = 36;

/// A feature map or a constant.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Tensor {
    /// Its name, which need not be unique and may be empty.
    pub name: String,
    /// The dimensions, outermost first. A scalar has none.
    pub shape: Vec<u32>,
    /// The type of an element.
    pub element: Element,
    /// Where its values come from.
    pub role: Role,
    /// How stored integers stand for real numbers, if they do.
    pub quantization: Option<Quantization>,
    /// The statistics of a constant's values, if known. A cost model otherwise takes typical ones.
    pub statistics: Option<Statistics>,
    /// The axes whose sizes may differ from `shape` when the network runs.
    pub dynamic_axes: Vec<usize>,
}

/// Where a tensor's values come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize),
    serde(rename_all = "snake_case")
)]
pub enum Role {
    /// The caller provides them.
    Input,
    /// A node makes them.
    Computed,
    /// They are part of the model.
    Constant,
    /// They are kept from one run to the next, and the node that reads them also updates them.
    State,
}

/// The type of a tensor's elements. It prints in lower case, as `int8`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantNames)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "lowercase")
)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it")]
pub enum Element {
    Bool,
    Int4,
    Int8,
    UInt8,
    Int16,
    Int32,
    Int48,
    Int64,
    Float16,
    Float32,
    Float64,
    /// The handle of a variable.
    Resource,
    /// Any other type, such as text.
    Other,
}

/// A real value is `scale * (stored - zero_point)`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Quantization {
    /// The scale, or that of the first channel if each has its own.
    pub scale: f32,
    /// The zero point, or that of the first channel if each has its own.
    pub zero_point: i64,
    /// Whether each channel has its own scale.
    pub is_per_channel: bool,
}

impl Quantization {
    /// One scale and zero point for a whole tensor.
    pub const fn new(scale: f32, zero_point: i64) -> Self {
        Self {
            scale,
            zero_point,
            is_per_channel: false,
        }
    }
}

impl Element {
    /// The whole bytes that hold one element.
    pub const fn bytes(self) -> u64 {
        match self {
            Self::Bool | Self::Int4 | Self::Int8 | Self::UInt8 | Self::Other => 1,
            Self::Int16 | Self::Float16 => 2,
            Self::Int32 | Self::Float32 | Self::Resource => 4,
            Self::Int48 => 6,
            Self::Int64 | Self::Float64 => 8,
        }
    }

    /// Whether it is a floating-point type.
    pub const fn is_float(self) -> bool {
        matches!(self, Self::Float16 | Self::Float32 | Self::Float64)
    }

    /// The name that it prints as.
    pub const fn name(self) -> &'static str {
        <Self as strum::VariantNames>::VARIANTS[self as usize]
    }
}

impl Tensor {
    /// A tensor in `role`. Unless it is floating-point, it starts as quantised with a scale of 1.
    pub fn new(
        role: Role,
        name: impl Into<String>,
        shape: impl Into<Vec<u32>>,
        element: Element,
    ) -> Self {
        Self {
            name: name.into(),
            shape: shape.into(),
            element,
            role,
            quantization: (!element.is_float()).then_some(Quantization::new(1.0, 0)),
            statistics: None,
            dynamic_axes: Vec::new(),
        }
    }

    /// A tensor that the caller provides.
    pub fn input(name: impl Into<String>, shape: impl Into<Vec<u32>>, element: Element) -> Self {
        Self::new(Role::Input, name, shape, element)
    }

    /// Weights, biases or another constant.
    pub fn constant(name: impl Into<String>, shape: impl Into<Vec<u32>>, element: Element) -> Self {
        Self::new(Role::Constant, name, shape, element)
    }

    /// The same tensor, with values of these statistics.
    #[must_use]
    pub fn with_statistics(mut self, statistics: Statistics) -> Self {
        self.statistics = Some(statistics);
        self
    }

    /// The product of its sizes.
    pub fn elements(&self) -> u64 {
        elements(&self.shape)
    }

    /// The memory that it takes without any padding.
    pub fn bytes(&self) -> u64 {
        self.elements().saturating_mul(self.element.bytes())
    }
}

pub(crate) fn elements(shape: &[u32]) -> u64 {
    let sizes = shape.iter().map(|&size| u64::from(size));
    sizes.fold(1, u64::saturating_mul)
}

pub(crate) fn check_limits(shape: &[u32]) -> Result<(), Error> {
    let expected = format_args!("at most {MAX_DIMENSIONS} dimensions in a tensor");
    ensure(shape.len() <= MAX_DIMENSIONS, expected, shape.len())?;
    let sizes = shape.iter().map(|&size| u64::from(size.max(1)));
    let expected = format_args!("fewer than 2^{ELEMENT_BITS} elements in a tensor");
    ensure(
        sizes.fold(1, u64::saturating_mul) >> ELEMENT_BITS == 0,
        expected,
        "more",
    )
}
