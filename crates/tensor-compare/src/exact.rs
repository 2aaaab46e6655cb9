//! Judging elements as exact values: bits, integers and complex numbers.

use std::io::Read;

use crate::settings::Tolerance;
use crate::tensor::for_each_block;
use crate::worst::{Pair, Tally};
use crate::{Error, Tensor, Value};

/// What makes two elements agree.
#[derive(Clone, Copy)]
pub(crate) enum Rule {
    /// The same value and sign, or both NaN.
    Same,
    /// Integers at most 1 apart.
    NextValue,
    /// Bytes at most 1 apart as signed integers.
    NextCode,
    /// NumPy's `isclose` for complex numbers.
    Close(Tolerance),
}

pub(crate) fn tally<R: Read>(
    actual: &mut Tensor<R>,
    golden: &mut Tensor<R>,
    rule: Rule,
) -> Result<Tally, Error> {
    let (a_type, g_type) = (actual.dtype, golden.dtype);
    let mut tally = Tally::default();
    let mut rounded = Vec::new();
    for_each_block([actual, golden], |start, [a_block, g_block]| {
        if a_type == g_type && a_block == g_block {
            return;
        }
        let pairs = a_block
            .chunks_exact(a_type.bytes())
            .zip(g_block.chunks_exact(g_type.bytes()));
        for (index, (a_bytes, g_bytes)) in (start..).zip(pairs) {
            let (actual, golden) = (a_type.value(a_bytes), g_type.value(g_bytes));
            let error = distance(actual, golden);
            let agrees = match (rule, golden) {
                (Rule::NextValue, _) => error <= 1.0,
                (Rule::NextCode, Value::Float(value)) if error > 0.0 => {
                    // A wider golden has a code once it is rounded to the output's type.
                    rounded.clear();
                    a_type.encode(value, &mut rounded);
                    (a_bytes[0] as i8).abs_diff(rounded[0] as i8) <= 1
                }
                (Rule::NextCode, _) => true,
                (Rule::Close(Tolerance { rtol, atol, .. }), Value::Complex(real, imaginary)) => {
                    let allowed = atol + rtol * real.hypot(imaginary);
                    error == 0.0
                        || (error.is_finite() && error <= allowed)
                        || (has_nan(actual) && has_nan(golden))
                }
                _ => is_same(actual, golden),
            };
            let error = if agrees && error.is_infinite() {
                0.0
            } else {
                error
            };
            tally.add(Pair {
                index,
                actual,
                golden,
                error,
                agrees,
            });
        }
    })?;
    Ok(tally)
}

fn has_nan(value: Value) -> bool {
    matches!(value, Value::Complex(real, imaginary) if real.is_nan() || imaginary.is_nan())
}

fn is_same(actual: Value, golden: Value) -> bool {
    let same = |a: f64, g: f64| a.to_bits() == g.to_bits() || (a.is_nan() && g.is_nan());
    match (actual, golden) {
        (Value::Float(a), Value::Float(g)) => same(a, g),
        (Value::Complex(a, ai), Value::Complex(g, gi)) => same(a, g) && same(ai, gi),
        _ => actual == golden,
    }
}

/// 0 between two NaNs or equal infinities, and infinite between one of those and anything else.
pub(crate) fn distance(actual: Value, golden: Value) -> f64 {
    let between = |a: f64, g: f64| match (a - g).abs() {
        _ if a == g || (a.is_nan() && g.is_nan()) => 0.0,
        difference if difference.is_nan() => f64::INFINITY,
        difference => difference,
    };
    match (actual, golden) {
        (Value::Integer(a), Value::Integer(g)) => a.abs_diff(g) as f64,
        (Value::Float(a), Value::Float(g)) => between(a, g),
        (Value::Complex(a, ai), Value::Complex(g, gi)) => between(a, g).hypot(between(ai, gi)),
        _ => f64::INFINITY,
    }
}
