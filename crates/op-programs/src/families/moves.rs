//! Copies that put elements in other places.

use itertools::Itertools;

use super::family;
use crate::catalog::{Family, op};
use crate::span::Domain::Any;
use crate::span::Span;
use crate::step::{Made, Step};
use crate::types::{ALL, FLOATS, NUMBERS};

pub(super) const FAMILIES: &[&Family] = &[&COPIES, &JOINS, &GATHERS, &FILLS];

#[rustfmt::skip]
const COPIES: Family = family("copy", &[
    op("clone*", ALL, Any, |s| Some(s.call(""))),
    op("flip*", ALL, Any, |s| s.axis().map(|(axis, _)| s.call(format!("[{axis}]")))),
    op("roll", ALL, Any, |s| {
        let ((axis, _), shift) = (s.axis()?, s.pick(&[1, -1, 2, 19]));
        Some(s.call(format!("{shift}, {axis}")))
    }),
    op("rot90", ALL, Any, |s| {
        let (one, other) = s.axes().into_iter().next_tuple()?;
        let mut made = s.call(format!("1, [{one}, {other}]"));
        made.shape.swap(one, other);
        Some(made)
    }),
    op(".repeat tile", ALL, Any, |s| {
        let ((axis, size), mut times) = (s.axis()?, vec![1; s.rank()]);
        times[axis] = s.between(2..=3);
        Some(s.call(format!("{times:?}")).resized(axis, size * times[axis]))
    }),
    op("repeat_interleave", ALL, Any, |s| {
        let ((axis, size), times) = (s.axis()?, s.between(2..=3));
        Some(s.call(format!("{times}, {axis}")).resized(axis, size * times))
    }),
    op("tril triu", ALL, Any, |s| {
        let offset = s.pick(&[0, 1, -1]);
        (s.rank() > 1).then(|| s.call(offset).span(s.x.span.with(0.0)))
    }),
    op("diag_embed", ALL, Any, |s| {
        let shape = [&s.x.shape[..], &[*s.x.shape.last()?]].concat();
        Some(s.call("").shape(shape).span(s.x.span.with(0.0)))
    }),
    op("F.pad*", NUMBERS, Any, pad),
    op("F.pixel_shuffle", ALL, Any, |s| match s.x.shape[..] {
        [n, c, h, w] if c % 4 == 0 => Some(s.call(2).shape(vec![n, c / 4, 2 * h, 2 * w])),
        _ => None,
    }),
]);

#[rustfmt::skip]
const JOINS: Family = family("join", &[
    op("cat*", ALL, Any, |s| {
        let ((axis, size), mut shape) = (s.axis()?, s.x.shape.clone());
        shape[axis] = s.pick(&[size, size, 1, 3]);
        let (list, values) = listed(s, &shape)?;
        Some(s.call_on(format!("{list}, {axis}")).resized(axis, size + shape[axis]).span(values))
    }),
    op("stack*", ALL, Any, |s| {
        let (axis, mut shape) = (s.between(0..=s.rank() as u64) as usize, s.x.shape.clone());
        let (list, values) = listed(s, &shape)?;
        shape.insert(axis, 2);
        Some(s.call_on(format!("{list}, {axis}")).shape(shape).span(values))
    }),
]);

#[rustfmt::skip]
const GATHERS: Family = family("gather", &[
    op("gather*", ALL, Any, |s| gather(s, |axis, indices| format!("{axis}, {indices}"))),
    op("take_along_dim", ALL, Any, |s| gather(s, |axis, indices| format!("{indices}, {axis}"))),
    op("index_select*", ALL, Any, |s| {
        let ((axis, size), count) = (s.axis()?, s.size());
        let indices = s.indices(&[count], size);
        Some(s.call(format!("{axis}, {indices}")).resized(axis, count))
    }),
    op("take", ALL, Any, |s| {
        let shape = vec![s.size()];
        let indices = s.indices(&shape, s.x.elements());
        Some(s.call(indices).shape(shape))
    }),
    op("F.embedding", FLOATS, Any, |s| {
        let ([rows, width], count) = (s.x.shape[..].try_into().ok()?, s.size());
        let indices = s.indices(&[2, count], rows);
        Some(s.call_on(format!("{indices}, {}", s.x)).shape(vec![2, count, width]))
    }),
]);

// Constants tempt a compiler to fold what reads them.
#[rustfmt::skip]
const FILLS: Family = family("constant", &[
    op("zeros_like!", ALL, Any, |s| Some(s.call("").span(Span::of([0.0])))),
    op("ones_like!", ALL, Any, |s| Some(s.call("").span(Span::of([1.0])))),
    op("full_like!", NUMBERS, Any, |s| s.number(Any).map(|it| s.call(&it).span(it.span))),
]);

/// `x` and a tensor of `shape` in a list, and their values.
fn listed(s: &mut Step, shape: &[u64]) -> Option<(String, Span)> {
    let (x, y) = (s.x.clone(), s.alike(shape)?);
    let list = s.pick(&[format!("[{x}, {y}]"), format!("[{y}, {x}]")]);
    Some((list, x.span.hull(y.span)))
}

fn gather(s: &mut Step, arguments: fn(usize, &str) -> String) -> Option<Made> {
    let ((axis, size), mut shape) = (s.axis()?, s.x.shape.clone());
    shape[axis] = s.between(1..=size + 1);
    let indices = s.indices(&shape, size);
    Some(s.call(arguments(axis, &indices.name)).shape(shape))
}

fn pad(s: &mut Step) -> Option<Made> {
    let (last, size) = (s.rank().checked_sub(1)?, *s.x.shape.last()?);
    let (before, after) = (s.pick(&[0, 1, 2, -1]), s.pick(&[1, 3]));
    let padded = (size as i64 + before + after) as u64;
    let can_mirror = (2..=3).contains(&s.rank()) && size > 3 && before >= 0;
    let made = match can_mirror && s.one_in(2) {
        true => {
            let mode = s.pick(&["reflect", "replicate", "circular"]);
            s.call(format!("({before}, {after}), '{mode}'"))
        }
        false => {
            let filler = s.number(Any)?;
            let made = s.call(format!("({before}, {after}), value={filler}"));
            made.span(s.x.span.hull(filler.span))
        }
    };
    Some(made.resized(last, padded))
}
