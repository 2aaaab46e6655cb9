//! Scatters, and operators that work in place. No two writes race for one element, unless they add.

use super::views::{diagonal, slice};
use super::{family, family_in};
use crate::catalog::Memory::Written;
use crate::catalog::{Family, Recipe, op};
use crate::draft::Value;
use crate::span::Domain::{self, Any, Finite, NonZero, Within};
use crate::span::{SIGNED_UNIT, Span, UNIT, span};
use crate::step::{Made, Step};
use crate::types::{ALL, FLOATS, NUMBERS};

pub(super) const FAMILIES: &[&Family] = &[&IN_PLACE, &SCATTERS, &SCATTERS_IN_PLACE];

#[rustfmt::skip]
const IN_PLACE: Family = family_in(Written, "in place", &[
    op(".add_*", NUMBERS, Any, |s| update(s, Any, |a, b| a + b)),
    op(".sub_", NUMBERS, Any, |s| update(s, Any, |a, b| a - b)),
    op(".mul_*", NUMBERS, Any, |s| update(s, Any, |a, b| a * b)),
    op(".div_", FLOATS, Any, |s| update(s, NonZero, |a, b| a / b)),
    op(".copy_*", ALL, Any, |s| s.partner(&[s.x.dtype], Any, false).map(|y| s.call(&y).span(y.span))),
    op(".fill_", NUMBERS, Any, |s| s.number(Any).map(|y| s.call(&y).span(y.span))),
    op(".zero_", ALL, Any, |s| Some(s.call("").span(Span::of([0.0])))),
    op(".neg_", NUMBERS, Any, |s| Some(s.call("").span(s.x.span.map(|x| -x)))),
    op(".abs_", NUMBERS, Any, |s| Some(s.call("").span(s.x.span.abs()))),
    op(".relu_*", NUMBERS, Any, |s| Some(s.call("").span(s.x.span.map(|x| x.max(0.0))))),
    op(".clamp_", NUMBERS, Any, |s| Some(s.call("1, 3").span(span(1.0, 3.0)))),
    op(".sigmoid_", FLOATS, Any, |s| Some(s.call("").span(UNIT))),
    op(".tanh_ .sin_", FLOATS, Finite, |s| Some(s.call("").span(SIGNED_UNIT))),
    op(".exp_", FLOATS, Within(-100.0, 9.0), |s| Some(s.call("").span(s.x.span.map(f64::exp)))),
    op(".masked_fill_", NUMBERS, Any, |s| {
        let (mask, filler) = (s.mask()?, s.number(Any)?);
        Some(replaced(s, format!("{mask}, {filler}"), &filler))
    }),
    op(".__setitem__*", ALL, Any, |s| {
        let (index, shape) = slice(s)?;
        let new = if s.one_in(3) { s.number(Any)? } else { s.alike(&shape)? };
        Some(s.statement(format!("{0}[{index}] = {new}; $ = {0}", s.x)).span(s.x.span.hull(new.span)))
    }),
]);

#[rustfmt::skip]
const SCATTERS: Family = family("scatter", &[
    op("scatter*", ALL, Any, scatter),
    op("scatter_add*", NUMBERS, Any, scatter_add),
    op("index_add", NUMBERS, Any, index_add),
    op("index_put", NUMBERS, Any, index_put),
    op("index_fill", NUMBERS, Any, index_fill),
    op("index_copy", ALL, Any, index_copy),
    op("scatter_reduce", NUMBERS, Finite, |s| {
        let (arguments, new, count) = spread(s, false)?;
        let (way, (_, itself)) = (s.pick(&["sum", "amax", "amin", "mean"]), s.flag());
        Some(added(s, format!("{arguments}, '{way}', include_self={itself}"), &new, count))
    }),
    op("masked_scatter", ALL, Any, |s| {
        let (mask, new) = (s.whole_mask(), s.alike(&s.x.shape.clone())?);
        Some(replaced(s, format!("{mask}, {new}"), &new))
    }),
    op("slice_scatter", ALL, Any, |s| {
        let ((axis, size), mut shape) = (s.axis()?, s.x.shape.clone());
        let (start, step) = (s.between(0..=size / 2), s.between(1..=3));
        shape[axis] = (size - start).div_ceil(step);
        let new = s.alike(&shape)?;
        Some(replaced(s, format!("{new}, {axis}, {start}, step={step}"), &new))
    }),
    op("select_scatter", ALL, Any, |s| {
        let ((axis, _), place, mut shape) = (s.axis()?, s.pick(&[0, -1]), s.x.shape.clone());
        shape.remove(axis);
        let new = s.alike(&shape)?;
        Some(replaced(s, format!("{new}, {axis}, {place}"), &new))
    }),
    op("diagonal_scatter", ALL, Any, |s| {
        let (arguments, shape) = diagonal(s)?;
        let new = s.alike(&shape)?;
        Some(replaced(s, format!("{new}, {arguments}"), &new))
    }),
]);

const SCATTERS_IN_PLACE: Family = family_in(Written, "scatter in place", METHODS);
const METHODS: &[Recipe] = &[
    op(".scatter_", ALL, Any, scatter),
    op(".scatter_add_", NUMBERS, Any, scatter_add),
    op(".index_add_", NUMBERS, Any, index_add),
    op(".index_put_", NUMBERS, Any, index_put),
    op(".index_fill_", NUMBERS, Any, index_fill),
    op(".index_copy_", ALL, Any, index_copy),
];

fn update(s: &mut Step, domain: Domain, function: fn(f64, f64) -> f64) -> Option<Made> {
    let y = match s.one_in(3) {
        true => s.number(domain)?,
        false => s.partner(&[s.x.dtype], domain, false)?,
    };
    Some(s.call(&y).span(s.x.span.pair(y.span, function)))
}

/// A call that puts values of `new` in the place of some of `x`'s.
fn replaced(s: &Step, arguments: String, new: &Value) -> Made {
    s.call(arguments).span(s.x.span.hull(new.span))
}

/// One that adds up to `count` of them to each.
fn added(s: &Step, arguments: String, new: &Value, count: u64) -> Made {
    let sums = new.span.summed(count).with(0.0);
    s.call(arguments)
        .span(s.x.span.with(0.0).pair(sums, |a, b| a + b))
}

/// A dimension, indices and new values, with those values and their number along the dimension.
/// `is_flat` indices have one dimension.
fn spread(s: &mut Step, is_flat: bool) -> Option<(String, Value, u64)> {
    let count = s.between(1..=9);
    let (arguments, new) = spread_by(s, is_flat, count)?;
    Some((arguments, new, count))
}

fn spread_by(s: &mut Step, is_flat: bool, count: u64) -> Option<(String, Value)> {
    let ((axis, size), mut shape) = (s.axis()?, s.x.shape.clone());
    shape[axis] = count;
    let indices = s.indices(if is_flat { &shape[axis..=axis] } else { &shape }, size);
    let new = s.alike(&shape)?;
    Some((format!("{axis}, {indices}, {new}"), new))
}

fn scatter(s: &mut Step) -> Option<Made> {
    spread_by(s, false, 1).map(|(arguments, new)| replaced(s, arguments, &new))
}

fn index_copy(s: &mut Step) -> Option<Made> {
    spread_by(s, true, 1).map(|(arguments, new)| replaced(s, arguments, &new))
}

fn scatter_add(s: &mut Step) -> Option<Made> {
    spread(s, false).map(|(arguments, new, count)| added(s, arguments, &new, count))
}

fn index_add(s: &mut Step) -> Option<Made> {
    spread(s, true).map(|(arguments, new, count)| added(s, arguments, &new, count))
}

fn index_put(s: &mut Step) -> Option<Made> {
    let (size, count, mut shape) = (*s.x.shape.first()?, s.between(1..=9), s.x.shape.clone());
    shape[0] = count;
    let (indices, new) = (s.indices(&[count], size), s.alike(&shape)?);
    let arguments = format!("({indices},), {new}, accumulate=True");
    Some(added(s, arguments, &new, count))
}

fn index_fill(s: &mut Step) -> Option<Made> {
    let ((axis, size), filler) = (s.axis()?, s.number(Any)?);
    let indices = s.indices(&[2], size);
    Some(replaced(s, format!("{axis}, {indices}, {filler}"), &filler))
}
