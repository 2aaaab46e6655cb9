//! Reductions, scans and sorting.

use itertools::Itertools;
use tensor_compare::DType;

use super::family;
use crate::catalog::{Family, op};
use crate::span::Domain::{Any, Finite, NonZero, Within};
use crate::span::{Span, UNIT, span};
use crate::step::{Made, Step};
use crate::types::{ALL, FLOATS, NUMBERS, summed};

pub(super) const FAMILIES: &[&Family] = &[&REDUCTIONS, &SEARCHES, &SCANS, &SORTS, &SOFTMAXES];

#[rustfmt::skip]
const REDUCTIONS: Family = family("reduction", &[
    op("sum* .sum* nansum", ALL, Any, |s| {
        Some(over_some(s, |x, n| x.summed(n).with(0.0))?.dtype(summed(s.x.dtype)))
    }),
    op("mean*", FLOATS, Any, |s| over_some(s, |x, _| x)),
    op("nanmean", FLOATS, Finite, |s| over_some(s, |x, _| x)),
    op("amax* amin", ALL, Any, |s| over_some(s, |x, _| x)),
    op("any all", ALL, Any, |s| {
        let dtype = if s.x.dtype == DType::UInt8 { DType::UInt8 } else { DType::Bool };
        Some(over_some(s, |_, _| UNIT)?.dtype(dtype))
    }),
    op("logsumexp", FLOATS, Finite, |s| over_some(s, |x, n| x.with(x.high + (n as f64).ln()))),
    op("linalg.vector_norm", FLOATS, Finite, |s| over_some(s, |x, n| x.abs().summed(n.isqrt() + 1))),
    // One element has no variance.
    op("var*", FLOATS, Finite, |s| over_some(s, |x, n| spread(x, n).map(|it| it * it))),
    op("std!", FLOATS, Finite, |s| over_some(s, spread)),
    op("prod", NUMBERS, Within(-3.0, 3.0), |s| {
        Some(over_one(s, product)?.dtype(summed(s.x.dtype)))
    }),
    op("count_nonzero", ALL, Any, |s| {
        Some(s.call("").shape(Vec::new()).dtype(DType::Int64).span(places(s.x.elements() + 1)))
    }),
    op("trace", &[DType::Float32, DType::Int64], Any, |s| {
        (s.rank() == 2).then(|| s.call("").shape(Vec::new()).span(s.x.span.summed(s.x.shape[0])))
    }),
]);

#[rustfmt::skip]
const SEARCHES: Family = family("search", &[
    op("argmax* argmin", NUMBERS, Any, |s| Some(over_one(s, |_, n| places(n))?.dtype(DType::Int64))),
    op("max* min", ALL, Any, |s| match s.one_in(3) {
        true => Some(s.call("").shape(Vec::new())),
        false if s.one_in(3) => Some(over_one(s, |_, n| places(n))?.dtype(DType::Int64).part("indices")),
        false => Some(over_one(s, |x, _| x)?.part("values")),
    }),
    op("median!", NUMBERS, Finite, |s| Some(over_one(s, |x, _| x)?.part("values"))),
]);

#[rustfmt::skip]
const SCANS: Family = family("scan", &[
    op("cumsum*", ALL, Any, |s| Some(along(s, Span::summed)?.dtype(summed(s.x.dtype)))),
    op("cumprod", NUMBERS, NonZero, |s| Some(along(s, product)?.dtype(summed(s.x.dtype)))),
    op("cummax! cummin!", NUMBERS, Any, |s| Some(along(s, |x, _| x)?.part("values"))),
    op("logcumsumexp", FLOATS, Finite, |s| along(s, |x, n| x.with(x.high + (n as f64).ln()))),
    op("diff", NUMBERS, Any, |s| {
        let (axis, size) = s.axis()?;
        let made = s.call(format!("dim={axis}")).resized(axis, size - 1);
        Some(made.span(s.x.span.pair(s.x.span, |a, b| a - b)))
    }),
]);

#[rustfmt::skip]
const SORTS: Family = family("sort", &[
    op("sort", NUMBERS, Any, |s| Some(sorted(s)?.0.part("values"))),
    op("argsort", NUMBERS, Any, |s| sorted(s).map(|(made, n)| made.dtype(DType::Int64).span(places(n)))),
    op("topk!", NUMBERS, Any, |s| {
        let (axis, size) = s.axis()?;
        let (count, (_, largest)) = (s.between(1..=size), s.flag());
        Some(s.call(format!("{count}, {axis}, {largest}")).resized(axis, count).part("values"))
    }),
]);

#[rustfmt::skip]
const SOFTMAXES: Family = family("softmax", &[
    op("softmax* F.softmin", FLOATS, Any, |s| along(s, |_, _| UNIT)),
    op("log_softmax*", FLOATS, Finite, |s| along(s, |x, n| span(x.low - x.high - (n as f64).ln(), 0.0))),
]);

/// From the values and the number of terms to the values of the result.
type Fold = fn(Span, u64) -> Span;

fn places(count: u64) -> Span {
    span(0.0, count as f64 - 1.0)
}

fn product(x: Span, terms: u64) -> Span {
    let most = x.largest().max(1.0).powf(terms as f64);
    span(if x.low < 0.0 { -most } else { 0.0 }, most)
}

fn spread(x: Span, terms: u64) -> Span {
    Span::of([0.0, if terms > 1 { x.high - x.low } else { f64::NAN }])
}

fn over_some(s: &mut Step, fold: Fold) -> Option<Made> {
    let count = s.pick(&[1, 1, 1, 2, s.rank()]);
    over(s, count, fold)
}

fn over_one(s: &mut Step, fold: Fold) -> Option<Made> {
    over(s, 1, fold)
}

/// A reduction over `count` dimensions.
fn over(s: &mut Step, count: usize, fold: Fold) -> Option<Made> {
    let axes = s.axes().get(..count.max(1))?.to_vec();
    let dims = axes.iter().map(|&axis| s.dim(axis)).collect_vec();
    let dims = match dims[..] {
        [dim] => dim.to_string(),
        _ => format!("{dims:?}"),
    };
    let (keeps, keepdim) = s.flag();
    let size = |(axis, &size)| match axes.contains(&axis) {
        true => keeps.then_some(1),
        false => Some(size),
    };
    let shape = s.x.shape.iter().enumerate().filter_map(size).collect();
    let terms = axes.iter().map(|&axis| s.x.shape[axis]).product();
    let made = s.call(format!("dim={dims}, keepdim={keepdim}"));
    Some(made.shape(shape).span(fold(s.x.span, terms)))
}

fn along(s: &mut Step, fold: Fold) -> Option<Made> {
    let (axis, size) = s.axis()?;
    let dim = s.dim(axis);
    Some(s.call(dim).span(fold(s.x.span, size)))
}

/// Only a stable sort has one right order.
fn sorted(s: &mut Step) -> Option<(Made, u64)> {
    let ((axis, size), (_, descending)) = (s.axis()?, s.flag());
    let options = format!("dim={axis}, descending={descending}, stable=True");
    Some((s.call(options), size))
}
