//! Elementwise functions of several tensors, which broadcast and promote.

use tensor_compare::DType;

use super::family;
use crate::catalog::{Family, op};
use crate::draft::Value;
use crate::span::Domain::{self, Any, Finite, NonZero, Within};
use crate::span::{POSITIVE, Span, UNIT, span};
use crate::step::{Made, Step, broadcast};
use crate::types::{ALL, FLOATS, INTEGERS, NUMBERS, WHOLE, inexact, is_float, promoted, room};

pub(super) const FAMILIES: &[&Family] = &[&ARITHMETIC, &DIVISION, &MATH, &BITS, &TESTS, &CHOICES];

#[rustfmt::skip]
const ARITHMETIC: Family = family("arithmetic", &[
    op("add*", ALL, Any, |s| either(s, Any, |a, b| a.pair(b, |a, b| a + b))),
    op("mul*", ALL, Any, |s| either(s, Any, |a, b| a.pair(b, |a, b| a * b))),
    op("sub*", NUMBERS, Any, |s| either(s, Any, |a, b| a.pair(b, |a, b| a - b))),
    op("rsub", NUMBERS, Any, |s| either(s, Any, |a, b| a.pair(b, |a, b| b - a))),
    op("subtract", NUMBERS, Any, |s| {
        let y = s.partner(NUMBERS, Any, true)?;
        let values = s.x.span.pair(y.span, |a, b| a - 2.0 * b);
        Some(joined(s.call(format!("{y}, alpha=2")), &s.x, &y)?.span(values))
    }),
    op("addcmul", FLOATS, Finite, |s| three(s, Finite, ", value=0.5", |b, c| 0.5 * b * c)),
    op("addcdiv", FLOATS, Finite, |s| three(s, NonZero, ", value=-2", |b, c| -2.0 * b / c)),
    op("lerp", FLOATS, Finite, |s| {
        let (end, share) = (s.partner(&[s.x.dtype], Finite, false)?, s.pick(&[0.25, 0.5, 1.0]));
        Some(s.call(format!("{end}, {share}")).span(s.x.span.hull(end.span)))
    }),
]);

#[rustfmt::skip]
const DIVISION: Family = family("division", &[
    op("div*", NUMBERS, Any, |s| real(either(s, NonZero, |a, b| a.pair(b, |a, b| a / b)))),
    op("floor_divide!", NUMBERS, Finite, |s| either(s, NonZero, |a, b| a.pair(b, |a, b| a / b).around_zero(1.0))),
    op("divide", NUMBERS, Finite, |s| {
        let (y, mode) = (operand(s, NonZero)?, s.pick(&["floor", "trunc"]));
        let values = s.x.span.pair(y.span, |a, b| a / b).around_zero(1.0);
        Some(joined(s.call(format!("{y}, rounding_mode='{mode}'")), &s.x, &y)?.span(values))
    }),
    op("remainder", NUMBERS, Finite, |s| either(s, NonZero, |_, b| b.with(0.0))),
    op("fmod", NUMBERS, Finite, |s| either(s, NonZero, |a, _| a.with(0.0))),
]);

#[rustfmt::skip]
const MATH: Family = family("function of two", &[
    op("pow*", NUMBERS, Finite, |s| {
        let power = s.pick(&[0, 1, 2, 2, 3]);
        Some(s.call(power).span(s.x.span.map(|x| x.powi(power))))
    }),
    op(".pow", FLOATS, POSITIVE, |s| {
        let y = operand(s, Within(-3.0, 3.0))?;
        Some(joined(s.call(&y), &s.x, &y)?.span(s.x.span.pair(y.span, f64::powf)))
    }),
    // The angle jumps with the sign of a zero to the left of the origin.
    op("atan2", FLOATS, Finite, |s| tensors(s, POSITIVE, |_, _| span(-1.6, 1.6))),
    op("hypot", FLOATS, Finite, |s| tensors(s, NonZero, |a, b| a.pair(b, f64::hypot))),
    op("copysign", FLOATS, Any, |s| tensors(s, NonZero, |a, _| a.around_zero(0.0))),
    op("logaddexp logaddexp2", FLOATS, Finite, |s| tensors(s, Finite, |a, b| a.hull(b).around_zero(1.0))),
    op("xlogy", FLOATS, Finite, |s| tensors(s, POSITIVE, |a, b| a.pair(b, |a, b| a * b.ln()))),
]);

#[rustfmt::skip]
const BITS: Family = family("bits", &[
    op("bitwise_and bitwise_or bitwise_xor", WHOLE, Any, |s| tensors(s, Any, |a, b| {
        let bound = (a.hull(b).largest() as u64 + 1).next_power_of_two() as f64;
        span(if a.hull(b).low < 0.0 { -bound } else { 0.0 }, bound - 1.0)
    })),
    op("bitwise_left_shift", INTEGERS, Any, |s| either(s, Within(0.0, 7.0), |a, b| a.pair(b, |a, b| a * b.exp2()))),
    op("bitwise_right_shift", INTEGERS, Any, |s| either(s, Within(0.0, 7.0), |a, _| a.with(0.0))),
    op("gcd", INTEGERS, Within(-100.0, 100.0), |s| tensors(s, Within(-100.0, 100.0), |a, b| a.hull(b).abs().with(0.0))),
]);

#[rustfmt::skip]
const TESTS: Family = family("comparison", &[
    op("eq ne lt* le gt* ge", NUMBERS, Any, |s| Some(either(s, Any, |_, _| UNIT)?.dtype(DType::Bool))),
    op("logical_and logical_or logical_xor", ALL, Any, |s| Some(tensors(s, Any, |_, _| UNIT)?.dtype(DType::Bool))),
]);

#[rustfmt::skip]
const CHOICES: Family = family("choice", &[
    op("maximum* fmax", ALL, Any, |s| tensors(s, Any, Span::hull)),
    op("minimum fmin", ALL, Any, |s| tensors(s, Any, Span::hull)),
    op("where*", ALL, Any, |s| {
        let (mask, y) = (s.mask()?, operand(s, Any)?);
        let made = s.call_on(format!("{mask}, {}, {y}", s.x));
        Some(joined(made, &s.x, &y)?.span(s.x.span.hull(y.span)))
    }),
    op(".where*", &[DType::Bool], Any, |s| {
        let (y, z) = (s.partner(NUMBERS, Any, false)?, s.partner(NUMBERS, Any, false)?);
        let made = s.statement(format!("$ = {y}.where({}, {z})", s.x));
        Some(joined(made, &y, &z)?.shape(s.x.shape.clone()).span(y.span.hull(z.span)))
    }),
    op("masked_fill*", NUMBERS, Any, |s| {
        let (mask, filler) = (s.mask()?, s.number(Any)?);
        Some(match s.is_edgy() && is_float(s.x.dtype) {
            true => Made { is_wild: true, ..s.call(format!("{mask}, -inf")) },
            false => s.call(format!("{mask}, {filler}")).span(s.x.span.hull(filler.span)),
        })
    }),
]);

/// A number or a tensor.
fn operand(s: &mut Step, domain: Domain) -> Option<Value> {
    let number = s.one_in(3).then(|| s.number(domain)).flatten();
    number.or_else(|| s.partner(s.takes(), domain, true))
}

/// `made` with the shape and the dtype that `x` and `y` give together, if that can hold both.
fn joined(made: Made, x: &Value, y: &Value) -> Option<Made> {
    let dtype = promoted(x.say(), y.say());
    let fits = x.span.hull(y.span).is_within(room(dtype));
    let shape = broadcast(&x.shape, &y.shape).filter(|_| fits)?;
    Some(made.shape(shape).dtype(dtype))
}

/// A call whose second operand is in `domain`, and may be a number.
fn either(s: &mut Step, domain: Domain, values: fn(Span, Span) -> Span) -> Option<Made> {
    let y = operand(s, domain)?;
    in_any_order(s, &y, domain, values)
}

fn tensors(s: &mut Step, domain: Domain, values: fn(Span, Span) -> Span) -> Option<Made> {
    let y = s.partner(s.takes(), domain, true)?;
    in_any_order(s, &y, domain, values)
}

fn in_any_order(
    s: &mut Step,
    y: &Value,
    second: Domain,
    values: fn(Span, Span) -> Span,
) -> Option<Made> {
    let is_swapped = y.owner.is_some() && s.x.is_in(second) && s.one_in(2);
    let (a, b) = if is_swapped { (y, &s.x) } else { (&s.x, y) };
    let made = joined(s.call_on(format!("{a}, {b}")), a, b)?;
    Some(made.span(values(a.span, b.span)))
}

fn real(made: Option<Made>) -> Option<Made> {
    let dtype = inexact(made.as_ref()?.dtype);
    Some(made?.dtype(dtype))
}

/// A call that adds `term` of two more tensors, the last of which is in `domain`.
fn three(s: &mut Step, domain: Domain, factor: &str, term: fn(f64, f64) -> f64) -> Option<Made> {
    let types = [s.x.dtype];
    let b = s.partner(&types, Finite, false)?;
    let c = s.partner(&types, domain, false)?;
    let values = s.x.span.pair(b.span.pair(c.span, term), |a, b| a + b);
    Some(s.call(format!("{b}, {c}{factor}")).span(values))
}
