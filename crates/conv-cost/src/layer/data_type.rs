//! The types of tensors' elements.

use strum::{Display, EnumString, VariantNames};

use crate::Error;

/// The type of a tensor's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
#[derive(Display, EnumString, VariantNames)]
#[strum(ascii_case_insensitive, serialize_all = "lowercase")]
#[strum(parse_err_ty = Error, parse_err_fn = Error::unknown::<DataType>)]
pub enum DataType {
    /// `int8`: an 8-bit integer, signed or not.
    Int8,
    /// `int16`: a 16-bit integer.
    Int16,
    /// `quarter`: an 8-bit float.
    Quarter,
    /// `half`: a 16-bit float.
    Half,
    /// `float`: a 32-bit float.
    Float,
}

impl DataType {
    /// The type's name in flags and files.
    pub const fn name(self) -> &'static str {
        Self::VARIANTS[self as usize]
    }

    /// The bytes in one element.
    pub const fn bytes(self) -> u64 {
        match self {
            Self::Int8 | Self::Quarter => 1,
            Self::Int16 | Self::Half => 2,
            Self::Float => 4,
        }
    }
}
