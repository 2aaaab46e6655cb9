//! The types of tensors' elements. All are little-endian, and those under 8 bits take a byte each.

use std::fmt;
use std::str::FromStr;

use half::{bf16, f16};

use crate::Error;
use crate::minifloat::{self, Minifloat};

/// What sort of number an element is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// True or false.
    Bool,
    /// A whole number, signed or not.
    Integer,
    /// A real floating-point number.
    Float,
    /// A pair of floats.
    Complex,
}

macro_rules! dtypes {
    ($($variant:ident $name:literal $kind:ident $bytes:literal,)+) => {
        /// The type of a tensor's elements.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(strum::Display, strum::IntoStaticStr, strum::VariantNames)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize), serde(into = "&str"))]
        #[non_exhaustive]
        pub enum DType {
            $(#[doc = concat!("`", $name, "`")] #[strum(serialize = $name)] $variant,)+
        }

        impl DType {
            /// Every type.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// The name that NumPy, PyTorch or `ttk` gives it.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)+ }
            }

            /// What sort of number it is.
            pub const fn kind(self) -> Kind {
                match self { $(Self::$variant => Kind::$kind,)+ }
            }

            /// The bytes of one element.
            pub const fn bytes(self) -> usize {
                match self { $(Self::$variant => $bytes,)+ }
            }
        }
    };
}

dtypes! {
    Bool "bool" Bool 1,
    Int4 "int4" Integer 1,
    Int8 "int8" Integer 1,
    Int16 "int16" Integer 2,
    Int32 "int32" Integer 4,
    Int64 "int64" Integer 8,
    UInt8 "uint8" Integer 1,
    UInt16 "uint16" Integer 2,
    UInt32 "uint32" Integer 4,
    UInt64 "uint64" Integer 8,
    Float4E2M1 "float4_e2m1" Float 1,
    Float8E4M3 "float8_e4m3fn" Float 1,
    Float8E5M2 "float8_e5m2" Float 1,
    Float8E8M0 "float8_e8m0" Float 1,
    HiFloat8 "hifloat8" Float 1,
    Float16 "float16" Float 2,
    BFloat16 "bfloat16" Float 2,
    Float32 "float32" Float 4,
    HiFloat32 "hifloat32" Float 4,
    Float64 "float64" Float 8,
    Complex32 "complex32" Complex 4,
    Complex64 "complex64" Complex 8,
    Complex128 "complex128" Complex 16,
}

const ALIASES: [(&str, DType); 9] = [
    ("fp16", DType::Float16),
    ("fp32", DType::Float32),
    ("fp64", DType::Float64),
    ("bf16", DType::BFloat16),
    ("c32", DType::Complex32),
    ("c64", DType::Complex64),
    ("c128", DType::Complex128),
    ("float8_e8m0fnu", DType::Float8E8M0),
    ("float4_e2m1fn", DType::Float4E2M1),
];

/// One element, exactly.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    /// An integer, or a bool as 0 or 1.
    Integer(i128),
    /// A real number.
    Float(f64),
    /// The real and the imaginary part.
    Complex(f64, f64),
}

impl DType {
    /// The type of each part of a complex number, or else this type.
    pub const fn part(self) -> Self {
        match self {
            Self::Complex32 => Self::Float16,
            Self::Complex64 => Self::Float32,
            Self::Complex128 => Self::Float64,
            other => other,
        }
    }

    /// The least and the greatest finite value of a [part](Self::part).
    pub fn limits(self) -> (Value, Value) {
        let max = match self.part() {
            Self::Bool => return (Value::Integer(0), Value::Integer(1)),
            Self::Float8E8M0 => {
                return (Value::Float(2f64.powi(-127)), Value::Float(2f64.powi(127)));
            }
            Self::Float16 => f16::MAX.into(),
            Self::BFloat16 => bf16::MAX.into(),
            Self::Float32 | Self::HiFloat32 => f32::MAX.into(),
            Self::Float64 => f64::MAX,
            other => match other.minifloat() {
                Some(format) => format.max(),
                None => {
                    let count = 1 << self.integer_bits();
                    let min = if self.is_signed() { -count / 2 } else { 0 };
                    return (Value::Integer(min), Value::Integer(min + count - 1));
                }
            },
        };
        (Value::Float(-max), Value::Float(max))
    }

    /// Appends the nearest value of one [part](Self::part) to `bytes`. An integer type drops the
    /// fraction and keeps the low bits.
    pub fn encode(self, value: f64, bytes: &mut Vec<u8>) {
        match self.part() {
            Self::Bool => bytes.push((value != 0.0).into()),
            Self::Float16 => bytes.extend(f16::from_f32(round_to_odd(value)).to_le_bytes()),
            Self::BFloat16 => bytes.extend(bf16::from_f32(round_to_odd(value)).to_le_bytes()),
            Self::Float32 | Self::HiFloat32 => bytes.extend((value as f32).to_le_bytes()),
            Self::Float64 => bytes.extend(value.to_le_bytes()),
            other => match other.minifloat() {
                Some(format) => bytes.push(format.encode(value)),
                None => other.encode_integer(value as i128, bytes),
            },
        }
    }

    /// As [`encode`](Self::encode), but exact for integers beyond 2<sup>53</sup>.
    pub fn encode_integer(self, value: i128, bytes: &mut Vec<u8>) {
        match self {
            Self::Int4 => bytes.push(value as u8 & 0x0f),
            _ if self.kind() == Kind::Integer => bytes.extend(&value.to_le_bytes()[..self.bytes()]),
            _ => self.encode(value as f64, bytes),
        }
    }

    /// The elements in `bytes`. A part of one at the end is dropped.
    pub fn decode(self, bytes: &[u8]) -> impl Iterator<Item = Value> {
        bytes
            .chunks_exact(self.bytes())
            .map(move |element| self.value(element))
    }

    /// `element` has exactly this type's bytes.
    pub(crate) fn value(self, element: &[u8]) -> Value {
        match self.kind() {
            Kind::Bool => Value::Integer((element[0] != 0).into()),
            Kind::Integer => {
                let shift = 64 - self.integer_bits();
                let high = bits(element) << shift;
                Value::Integer(if self.is_signed() {
                    (high as i64 >> shift).into()
                } else {
                    (high >> shift).into()
                })
            }
            Kind::Float => Value::Float(self.float(element)),
            Kind::Complex => {
                let (real, imaginary) = element.split_at(self.bytes() / 2);
                Value::Complex(self.part().float(real), self.part().float(imaginary))
            }
        }
    }

    pub(crate) fn float(self, element: &[u8]) -> f64 {
        let bits = bits(element);
        match self {
            Self::Float16 => f16::from_bits(bits as u16).into(),
            Self::BFloat16 => bf16::from_bits(bits as u16).into(),
            Self::Float64 => f64::from_bits(bits),
            _ => match self.minifloat() {
                Some(format) => format.decode(element[0]).into(),
                None => f32::from_bits(bits as u32).into(),
            },
        }
    }

    /// The nearest value of a float type.
    pub(crate) fn round(self, value: f64) -> f64 {
        let mut bytes = Vec::new();
        self.encode(value, &mut bytes);
        self.part().float(&bytes)
    }

    /// How many steps of a float type the value nearest to `value` lies above zero, if it is finite.
    pub(crate) fn ordinal(self, value: f64) -> Option<i128> {
        if !self.round(value).is_finite() {
            return None;
        }
        let mut bytes = Vec::new();
        self.encode(value.abs(), &mut bytes);
        let steps = self.minifloat().map_or(bits(&bytes).into(), |format| {
            format.rung(value.abs()) as i128
        });
        Some(if value < 0.0 { -steps } else { steps })
    }

    /// The gap between neighbouring values of an IEEE-like float type at `magnitude`.
    pub(crate) fn spacing(self, magnitude: f64) -> f64 {
        let (mantissa_bits, least_exponent) = match self {
            Self::Float8E4M3 => (3, -6),
            Self::Float8E5M2 => (2, -14),
            Self::Float16 => (10, -14),
            Self::BFloat16 => (7, -126),
            Self::Float64 => (52, -1022),
            _ => (23, -126),
        };
        let exponent = (magnitude.abs().to_bits() >> 52) as i32 - 1023;
        2f64.powi(exponent.max(least_exponent)) / 2f64.powi(mantissa_bits)
    }

    pub(crate) fn minifloat(self) -> Option<&'static Minifloat> {
        match self {
            Self::Float4E2M1 => Some(&minifloat::E2M1),
            Self::Float8E4M3 => Some(&minifloat::E4M3),
            Self::Float8E5M2 => Some(&minifloat::E5M2),
            Self::Float8E8M0 => Some(&minifloat::E8M0),
            Self::HiFloat8 => Some(&minifloat::HIFLOAT8),
            _ => None,
        }
    }

    const fn integer_bits(self) -> usize {
        match self {
            Self::Int4 => 4,
            _ => 8 * self.bytes(),
        }
    }

    const fn is_signed(self) -> bool {
        !matches!(
            self,
            Self::UInt8 | Self::UInt16 | Self::UInt32 | Self::UInt64
        )
    }
}

/// The unsigned number that is stored in `bytes`, little-endian.
pub(crate) fn bits(bytes: &[u8]) -> u64 {
    let from_highest = bytes.iter().rev();
    from_highest.fold(0, |high, &byte| high << 8 | u64::from(byte))
}

/// Narrows to `f32` so that rounding once more gives what rounding `value` itself would.
fn round_to_odd(value: f64) -> f32 {
    let narrow = value as f32;
    if f64::from(narrow) == value || !narrow.is_finite() {
        return narrow;
    }
    let truncated = narrow.to_bits() - u32::from(f64::from(narrow).abs() > value.abs());
    f32::from_bits(truncated | 1)
}

/// Reads a name in any letter case, or one of `ttk`'s short forms such as `fp16` and `c64`.
impl FromStr for DType {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let mut names = Self::ALL.iter().map(|&it| (it.name(), it)).chain(ALIASES);
        let found = names.find_map(|(name, it)| name.eq_ignore_ascii_case(text).then_some(it));
        found.ok_or_else(|| Error::unknown::<Self>(text))
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&match self {
            Self::Integer(value) => value.to_string(),
            Self::Float(value) => format!("{value:?}"),
            Self::Complex(real, imaginary) => format!("{real:?}{imaginary:+?}j"),
        })
    }
}
