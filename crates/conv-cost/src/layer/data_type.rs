//! The types of tensors' elements.

use core::fmt;
use core::str::FromStr;

use crate::{Error, name};

/// The type of a tensor's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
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
        match self {
            Self::Int8 => "int8",
            Self::Int16 => "int16",
            Self::Quarter => "quarter",
            Self::Half => "half",
            Self::Float => "float",
        }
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

impl fmt::Display for DataType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for DataType {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        use DataType::{Float, Half, Int8, Int16, Quarter};
        name::parse(text, [Int8, Int16, Quarter, Half, Float], Self::name)
    }
}
