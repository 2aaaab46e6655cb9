//! The dtypes of programs, and how PyTorch promotes them.

use tensor_compare::DType::{self, *};
use tensor_compare::{Kind, Value};

use crate::span::{Span, span};

/// The dtypes that an operator takes. One that stands more than once is drawn more often.
pub(crate) type Types = &'static [DType];

pub(crate) const ALL: Types = &[
    Float32, Float32, Float32, Float32, Float32, Float32, Float32, Float16, Float16, BFloat16,
    BFloat16, Float64, Int64, Int32, Int16, Int8, UInt8, Bool,
];
pub(crate) const FLOATS: Types = ALL.split_at(12).0;
pub(crate) const NUMBERS: Types = ALL.split_at(17).0;
pub(crate) const INTEGERS: Types = NUMBERS.split_at(12).1;
/// Integers and bools.
pub(crate) const WHOLE: Types = ALL.split_at(12).1;

pub(crate) fn is_float(dtype: DType) -> bool {
    dtype.kind() == Kind::Float
}

/// The dtype of a result that need not be whole.
pub(crate) fn inexact(dtype: DType) -> DType {
    if is_float(dtype) { dtype } else { Float32 }
}

/// The dtype of a sum.
pub(crate) fn summed(dtype: DType) -> DType {
    if is_float(dtype) { dtype } else { Int64 }
}

/// The values that results of `dtype` are kept within. Floats stay far from overflow.
pub(crate) fn room(dtype: DType) -> Span {
    match dtype.limits() {
        _ if dtype == Float16 => span(-2e4, 2e4),
        _ if dtype == Int64 => span(-1e15, 1e15),
        (Value::Integer(least), Value::Integer(most)) => span(least as f64, most as f64),
        _ => span(-1e10, 1e10),
    }
}

/// How much say an operand has in the result's dtype.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Say {
    Number,
    NoDimensions,
    Full,
}

pub(crate) fn promoted(one: (Say, DType), other: (Say, DType)) -> DType {
    let class = |dtype| (is_float(dtype), dtype != Bool);
    let ((less, weak), (more, strong)) = (one.min(other), one.max(other));
    if class(weak) > class(strong) {
        return weak;
    }
    if less < more || class(weak) < class(strong) {
        return strong;
    }
    match (weak, strong) {
        (Int8, UInt8) | (UInt8, Int8) => Int16,
        (Float16, BFloat16) | (BFloat16, Float16) => Float32,
        _ if weak.bytes() > strong.bytes() => weak,
        _ => strong,
    }
}
