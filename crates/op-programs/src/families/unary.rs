//! Elementwise functions of one tensor.

use tensor_compare::DType;

use super::{family, family_in};
use crate::catalog::{Family, Memory, op};
use crate::span::Domain::{Any, Finite, NonZero, Within};
use crate::span::{POSITIVE, SIGNED_UNIT, Span, UNIT, span};
use crate::step::{Made, Step};
use crate::types::{ALL, FLOATS, NUMBERS, WHOLE, inexact, is_float, room};

pub(super) const FAMILIES: &[&Family] = &[&SIGNS, &ROUNDING, &MATH, &ACTIVATIONS, &TESTS, &CASTS];

#[rustfmt::skip]
const SIGNS: Family = family("sign", &[
    op("neg*", NUMBERS, Any, |s| mapped(s, |x| -x)),
    op("abs*", NUMBERS, Any, |s| mapped(s, f64::abs)),
    op("square", NUMBERS, Any, |s| mapped(s, |x| x * x)),
    op("sign sgn", NUMBERS, Finite, |s| mapped(s, |x| if x == 0.0 { x } else { x.signum() })),
    op("bitwise_not", WHOLE, Any, |s| mapped(s, |x| -1.0 - x)),
]);

#[rustfmt::skip]
const ROUNDING: Family = family("rounding", &[
    op("floor ceil round trunc", NUMBERS, Any, |s| {
        Some(s.call("").span(span(s.x.span.low.floor(), s.x.span.high.ceil())))
    }),
    op("frac", FLOATS, Finite, |s| real(s, SIGNED_UNIT)),
]);

#[rustfmt::skip]
const MATH: Family = family("function", &[
    op("exp*", ALL, Within(-100.0, 9.0), |s| curve(s, f64::exp)),
    op("exp2", NUMBERS, Within(-100.0, 12.0), |s| curve(s, f64::exp2)),
    op("expm1", NUMBERS, Within(-100.0, 9.0), |s| curve(s, f64::exp_m1)),
    op("sinh", NUMBERS, Within(-9.0, 9.0), |s| curve(s, f64::sinh)),
    op("cosh special.i0", NUMBERS, Within(-9.0, 9.0), |s| real(s, s.x.span.map(f64::cosh).with(1.0))),
    op("log*", NUMBERS, POSITIVE, |s| curve(s, f64::ln)),
    op("log2", NUMBERS, POSITIVE, |s| curve(s, f64::log2)),
    op("log10", NUMBERS, POSITIVE, |s| curve(s, f64::log10)),
    op("log1p", ALL, Within(-0.9, f64::MAX), |s| curve(s, f64::ln_1p)),
    op("sqrt*", NUMBERS, Within(0.0, f64::MAX), |s| {
        curve(s, f64::sqrt).filter(|_| !s.is_backward() || s.x.is_in(POSITIVE))
    }),
    op("rsqrt*", NUMBERS, POSITIVE, |s| curve(s, |x| 1.0 / x.sqrt())),
    op("reciprocal", NUMBERS, NonZero, |s| curve(s, f64::recip)),
    op("sin* cos sinc", ALL, Finite, |s| real(s, SIGNED_UNIT)),
    op("tan", NUMBERS, Within(-1.4, 1.4), |s| curve(s, f64::tan)),
    op("asin", FLOATS, Within(-0.95, 0.95), |s| curve(s, f64::asin)),
    op("acos", FLOATS, Within(-0.95, 0.95), |s| curve(s, f64::acos)),
    op("atanh erfinv", FLOATS, Within(-0.95, 0.95), |s| real(s, span(-2.0, 2.0))),
    op("logit", FLOATS, Within(0.05, 0.95), |s| real(s, span(-3.0, 3.0))),
    op("acosh", NUMBERS, Within(1.1, f64::MAX), |s| curve(s, f64::acosh)),
    op("asinh", NUMBERS, Any, |s| curve(s, f64::asinh)),
    op("atan", ALL, Any, |s| real(s, span(-1.6, 1.6))),
    op("tanh* erf", ALL, Any, |s| real(s, SIGNED_UNIT)),
    op("erfc", NUMBERS, Any, |s| real(s, span(0.0, 2.0))),
    op("sigmoid* special.ndtr", NUMBERS, Any, |s| real(s, UNIT)),
    op("lgamma digamma", NUMBERS, Within(0.1, 20.0), |s| real(s, span(-11.0, 40.0))),
    op("deg2rad", FLOATS, Any, |s| curve(s, f64::to_radians)),
    op("rad2deg", FLOATS, Any, |s| curve(s, f64::to_degrees)),
]);

#[rustfmt::skip]
const ACTIVATIONS: Family = family("activation", &[
    op("relu* F.relu", NUMBERS, Any, |s| mapped(s, |x| x.max(0.0))),
    op("F.relu6", FLOATS, Any, |s| real(s, span(0.0, 6.0))),
    op("F.hardtanh F.softsign", FLOATS, Finite, |s| real(s, SIGNED_UNIT)),
    op("F.hardsigmoid", FLOATS, Any, |s| real(s, UNIT)),
    op("F.silu* F.mish F.hardswish", FLOATS, Finite, |s| real(s, span(-0.4, s.x.span.high.max(0.0)))),
    op("F.gelu*", FLOATS, Finite, |s| {
        let way = s.pick(&["", "approximate='tanh'"]);
        Some(s.call(way).span(span(-0.2, s.x.span.high.max(0.0))))
    }),
    op("F.elu F.celu F.selu", FLOATS, Any, |s| real(s, s.x.span.map(|x| 1.1 * x).with(0.0).with(-1.8))),
    op("F.softplus", FLOATS, Any, |s| {
        let options = s.pick(&["", "2.0", "1.0, 1.0"]);
        Some(s.call(options).span(span(0.0, s.x.span.high.max(0.0) + 1.0)))
    }),
    op("F.logsigmoid", FLOATS, Finite, |s| real(s, span(s.x.span.low.min(0.0) - 1.0, 0.0))),
    op("F.tanhshrink F.softshrink F.hardshrink F.leaky_relu", FLOATS, Any, |s| real(s, s.x.span.with(0.0))),
    op("F.threshold", NUMBERS, Any, |s| Some(s.call("1, 2").span(s.x.span.with(2.0)))),
    op("nan_to_num", FLOATS, Any, |s| Some(s.call("0.5, 3.0, -3.0").span(s.x.span.with(3.0).with(-3.0)))),
    op("clamp*", NUMBERS, Any, |s| {
        let (low, high) = match is_float(s.x.dtype) {
            true => s.pick(&[(-0.75, 0.75), (0.125, 0.875), (0.0, 6.0), (1.25, 3.0)]),
            false => s.pick(&[(0.0, 4.0), (1.0, 100.0)]),
        };
        Some(s.call(format!("{low}, {high}")).span(span(low, high)))
    }),
    op("clamp_min", NUMBERS, Any, |s| bounded(s, f64::max)),
    op("clamp_max", NUMBERS, Any, |s| bounded(s, f64::min)),
]);

#[rustfmt::skip]
const TESTS: Family = family("test", &[
    op("isnan isinf isfinite isposinf isneginf logical_not", ALL, Any, |s| Some(s.call("").dtype(DType::Bool))),
]);

// A cast to the dtype that a tensor has gives that very tensor.
#[rustfmt::skip]
const CASTS: Family = family_in(Memory::Unsure, "cast", &[
    // A compiler may keep more precision between operators than their types have. Naming the type by
    // a tensor lets the float64 golden do the same.
    op(".type_as*", ALL, Any, |s| {
        let dtype = s.pick(FLOATS);
        let model = s.input_of(dtype, &[1], UNIT);
        Some(s.call(model).dtype(dtype))
    }),
    op(".to*", ALL, Finite, |s| {
        let (dtype, values) = (s.pick(WHOLE), s.x.span.map(f64::trunc));
        let is_defined = !is_float(s.x.dtype) || dtype == DType::Bool || values.is_within(room(dtype));
        is_defined.then(|| s.call(format!("torch.{dtype}")).dtype(dtype).span(values))
    }),
]);

fn mapped(s: &Step, function: fn(f64) -> f64) -> Option<Made> {
    Some(s.call("").span(s.x.span.map(function)))
}

/// A call that gives floats for integers too.
fn real(s: &Step, values: Span) -> Option<Made> {
    Some(s.call("").dtype(inexact(s.x.dtype)).span(values))
}

fn curve(s: &Step, function: fn(f64) -> f64) -> Option<Made> {
    real(s, s.x.span.map(function))
}

fn bounded(s: &mut Step, choose: fn(f64, f64) -> f64) -> Option<Made> {
    let bound = s.number(Any)?;
    Some(s.call(&bound).span(s.x.span.pair(bound.span, choose)))
}
