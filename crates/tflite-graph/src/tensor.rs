//! Feature maps and constants.

use crate::Error;
use crate::prelude::*;
use flat_tables::{Reader, Table};

/// A feature map or a constant.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tensor<'a> {
    /// The name, which need not be unique.
    pub name: &'a str,
    /// The dimensions, outermost first. A scalar has none.
    pub shape: Vec<u32>,
    /// The type of an element.
    pub element: ElementType,
    /// How stored integers stand for real numbers, if they do.
    pub quantization: Option<Quantization>,
    /// A constant's values as they are stored, else empty. Their count is not checked.
    pub data: &'a [u8],
    /// Whether it keeps its values from one run to the next.
    pub is_variable: bool,
    /// A bit for each axis whose size may change when the model runs.
    pub(crate) dynamic_axes: u32,
}

/// A real value is `scale * (stored - zero_point)`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Quantization {
    /// There is one scale for the tensor, or one for each channel, and never none.
    pub scales: Vec<f32>,
    /// As a rule there is one zero point for each scale.
    pub zero_points: Vec<i64>,
}

/// The type of a tensor's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names are the schema's")]
pub enum ElementType {
    Bool,
    Int4,
    Int8,
    UInt8,
    Int16,
    Int32,
    Int64,
    Float16,
    Float32,
    Float64,
    /// Any other type, by its number in the schema.
    Other(u8),
}

impl ElementType {
    /// The width of an element, if it is known.
    pub fn bits(self) -> Option<u32> {
        Some(match self {
            Self::Int4 => 4,
            Self::Bool | Self::Int8 | Self::UInt8 => 8,
            Self::Int16 | Self::Float16 => 16,
            Self::Int32 | Self::Float32 => 32,
            Self::Int64 | Self::Float64 => 64,
            Self::Other(_) => return None,
        })
    }

    fn from_code(code: u8) -> Self {
        match code {
            0 => Self::Float32,
            1 => Self::Float16,
            2 => Self::Int32,
            3 => Self::UInt8,
            4 => Self::Int64,
            6 => Self::Bool,
            7 => Self::Int16,
            9 => Self::Int8,
            10 => Self::Float64,
            17 => Self::Int4,
            other => Self::Other(other),
        }
    }
}

impl<'a> Tensor<'a> {
    /// The bytes that the shape and type call for, unless that is unknown or overflows.
    pub fn bytes(&self) -> Option<u64> {
        let mut sizes = self.shape.iter().map(|&size| u64::from(size));
        let bits = sizes.try_fold(u64::from(self.element.bits()?), u64::checked_mul)?;
        Some(bits.div_ceil(8))
    }

    /// Whether an axis other than the batch may change its size when the model runs.
    pub fn is_dynamic(&self) -> bool {
        self.dynamic_axes > 1
    }

    pub(crate) fn read(
        reader: &mut Reader<'_, 'a>,
        table: &Table,
        buffers: &[&'a [u8]],
    ) -> Result<Self, Error> {
        let shape = reader.numbers(table, 0, u32::from_le_bytes)?;
        if shape.iter().any(|size| size.cast_signed() < 0) {
            return Err(table.damaged("dimensions that are not negative"));
        }
        let data = match reader.int(table, 2, 0)? {
            0 => &[],
            buffer => buffers[table.index(buffer, buffers.len(), "buffers")?],
        };
        let parameters = reader.table(table, 4)?;
        let quantization = Quantization {
            scales: reader.numbers(&parameters, 2, f32::from_le_bytes)?,
            zero_points: reader.numbers(&parameters, 3, i64::from_le_bytes)?,
        };
        let signature = reader.numbers(table, 7, i32::from_le_bytes)?;
        let axes = (0..32).zip(signature);
        Ok(Self {
            is_variable: reader.byte(table, 5)? != 0,
            dynamic_axes: axes.map(|(axis, size)| u32::from(size < 0) << axis).sum(),
            name: reader.text(table, 3)?,
            shape,
            element: ElementType::from_code(reader.byte(table, 1)?),
            quantization: Some(quantization).filter(|found| !found.scales.is_empty()),
            data,
        })
    }
}
