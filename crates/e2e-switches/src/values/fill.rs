//! Values that on-chip buffers are filled with.

use std::fmt;
use std::str::FromStr;

use super::integer;
use crate::{Code, Finding};

/// The element type of a [`Fill`], under its NumPy name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
#[derive(strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(parse_err_ty = Finding, parse_err_fn = Finding::unknown::<FillType>)]
#[strum(serialize_all = "snake_case")]
pub enum FillType {
    /// `int8`: signed, one byte.
    Int8,
    /// `int16`: signed, two bytes.
    Int16,
    /// `int32`: signed, four bytes.
    Int32,
    /// `int64`: signed, eight bytes.
    Int64,
    /// `uint8`: unsigned, one byte.
    Uint8,
    /// `uint16`: unsigned, two bytes.
    Uint16,
    /// `uint32`: unsigned, four bytes.
    Uint32,
    /// `uint64`: unsigned, eight bytes.
    Uint64,
    /// `float16`: IEEE half precision.
    Float16,
    /// `float32`: IEEE single precision.
    Float32,
    /// `float64`: IEEE double precision.
    Float64,
}

impl FillType {
    /// Also knows NumPy's C-style names, with the widths that they have on 64-bit Linux.
    fn named(name: &str) -> Result<Self, Finding> {
        Ok(match name {
            "byte" => Self::Int8,
            "short" => Self::Int16,
            "intc" => Self::Int32,
            "int" | "int_" | "intp" | "long" | "longlong" => Self::Int64,
            "ubyte" => Self::Uint8,
            "ushort" => Self::Uint16,
            "uintc" => Self::Uint32,
            "uint" | "uintp" | "ulong" | "ulonglong" => Self::Uint64,
            "half" => Self::Float16,
            "single" => Self::Float32,
            "double" | "float" => Self::Float64,
            _ => name.parse().map_err(|error| Finding {
                code: Code::BadFill,
                ..error
            })?,
        })
    }

    /// `number` as a value of this type, unless that would cut it or turn it into an infinity.
    fn hold(self, number: Number) -> Option<Number> {
        /// Halfway from the largest float16, 65,504, to the next step.
        const FLOAT16_OVERFLOW: f64 = 65_520.0;

        let (whole, real) = match number {
            Number::Int(whole) => (Some(whole), whole as f64),
            Number::Float(real) => ((real.fract() == 0.0).then_some(real as i128), real),
        };
        let int = |min: i128, max: i128| whole.filter(|n| (min..=max).contains(n)).map(Number::Int);
        let signed = |bits: u32| int(-1 << (bits - 1), (1 << (bits - 1)) - 1);
        let unsigned = |bits: u32| int(0, (1 << bits) - 1);
        let float = |fits: bool| (fits || !real.is_finite()).then_some(Number::Float(real));
        match self {
            Self::Int8 => signed(8),
            Self::Int16 => signed(16),
            Self::Int32 => signed(32),
            Self::Int64 => signed(64),
            Self::Uint8 => unsigned(8),
            Self::Uint16 => unsigned(16),
            Self::Uint32 => unsigned(32),
            Self::Uint64 => unsigned(64),
            Self::Float16 => float(real.abs() < FLOAT16_OVERFLOW),
            Self::Float32 => float((real as f32).is_finite()),
            Self::Float64 => float(true),
        }
    }
}

/// The number in a [`Fill`]. Floats are equal if their bits are, so a NaN equals itself.
#[derive(Clone, Copy, Debug)]
pub enum Number {
    /// The value for an integer type.
    Int(i128),
    /// The value for a float type, not yet rounded to it.
    Float(f64),
}

impl Number {
    fn read(text: &str) -> Option<Self> {
        if let Some(whole) = integer::literal(text) {
            return Some(Self::Int(whole));
        }
        // Any other integer would pass for a float: `010`, perhaps meant as octal, or a long one.
        let has_digits = text.contains(|next: char| next.is_ascii_digit());
        if has_digits && !text.contains(['.', 'e', 'E']) {
            return None;
        }
        let between_digits = |(at, _): (usize, &str)| {
            let is_digit = |next: char| next.is_ascii_digit();
            text[..at].ends_with(is_digit) && text[at + 1..].starts_with(is_digit)
        };
        let real: f64 = text.trim().replace('_', "").parse().ok()?;
        if has_digits && real.is_infinite() {
            return None;
        }
        let real = if real.is_nan() { f64::NAN } else { real };
        text.match_indices('_')
            .all(between_digits)
            .then_some(Self::Float(real))
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => a.to_bits() == b.to_bits(),
            _ => false,
        }
    }
}

impl Eq for Number {}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(whole) => write!(f, "{whole}"),
            Self::Float(real) if real.is_nan() => f.write_str("nan"),
            Self::Float(real) => write!(f, "{real:?}"),
        }
    }
}

/// What an on-chip buffer is filled with. It parses from `0xff` (an int32), `1.5` or `nan` (a
/// float32), or `float16(1.5)` in any letter case, and prints in the last form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fill {
    /// The type of each element.
    pub dtype: FillType,
    /// A number that the type can hold.
    pub value: Number,
}

impl FromStr for Fill {
    type Err = Finding;

    fn from_str(text: &str) -> Result<Self, Finding> {
        let error = |expected: &str| Finding::expected(Code::BadFill, expected, text);
        let call = text
            .trim()
            .strip_suffix(')')
            .and_then(|call| call.split_once('('));
        let number = Number::read(call.map_or(text, |(_, number)| number))
            .ok_or_else(|| error("a number such as 10, 0xff, 1.5, nan or float16(1.5)"))?;
        let dtype = match (call, number) {
            (Some((name, _)), _) => FillType::named(&name.trim().to_ascii_lowercase())?,
            (None, Number::Int(_)) => FillType::Int32,
            (None, Number::Float(_)) => FillType::Float32,
        };
        let value = dtype.hold(number).ok_or_else(|| {
            error(&format!("a number that fits {dtype}")).advise("TYPE(NUMBER) sets the type")
        })?;
        Ok(Self { dtype, value })
    }
}

impl fmt::Display for Fill {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}({})", self.dtype, self.value)
    }
}
