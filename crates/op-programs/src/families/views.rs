//! Other views of a tensor's memory.

use itertools::Itertools;

use super::family_in;
use crate::catalog::Memory::{Unsure, View};
use crate::catalog::{Family, op};
use crate::span::Domain::Any;
use crate::step::{Made, Step};
use crate::types::ALL;

pub(super) const FAMILIES: &[&Family] = &[&TRANSPOSES, &PARTS, &UNITS, &RESHAPES, &EXPANSIONS];

#[rustfmt::skip]
const TRANSPOSES: Family = family_in(View, "transpose", &[
    op("transpose* swapaxes", ALL, Any, |s| {
        let (one, other) = s.axes().into_iter().next_tuple()?;
        let mut made = s.call(format!("{one}, {other}"));
        made.shape.swap(one, other);
        Some(made)
    }),
    op("permute*", ALL, Any, |s| {
        let axes = Some(s.axes()).filter(|it| it.len() > 1)?;
        Some(s.call(format!("{axes:?}")).shape(axes.iter().map(|&it| s.x.shape[it]).collect()))
    }),
    op("movedim", ALL, Any, |s| {
        let (from, to) = s.axes().into_iter().next_tuple()?;
        let mut made = s.call(format!("{from}, {to}"));
        let size = made.shape.remove(from);
        made.shape.insert(to, size);
        Some(made)
    }),
    op(".t*", ALL, Any, |s| (s.rank() == 2).then(|| s.call("").shape(vec![s.x.shape[1], s.x.shape[0]]))),
]);

#[rustfmt::skip]
const PARTS: Family = family_in(View, "slice", &[
    op(".__getitem__*", ALL, Any, |s| {
        let (index, shape) = slice(s)?;
        Some(s.statement(format!("$ = {}[{index}]", s.x)).shape(shape))
    }),
    op("narrow", ALL, Any, |s| {
        let (axis, size) = s.axis()?;
        let start = s.between(0..=size / 2);
        let length = s.between(1..=size - start);
        Some(s.call(format!("{axis}, {start}, {length}")).resized(axis, length))
    }),
    op("select*", ALL, Any, |s| {
        let ((axis, _), place) = (s.axis()?, s.pick(&[0, -1]));
        Some(without(s.call(format!("{axis}, {place}")), axis))
    }),
    op("chunk", ALL, Any, |s| {
        let (axis, size) = s.axis()?;
        Some(last_of(s.call(format!("2, {axis}"))).resized(axis, size / 2))
    }),
    op("split*", ALL, Any, |s| {
        let (axis, size) = s.axis()?;
        let part = s.between(size.div_ceil(4)..=size);
        Some(last_of(s.call(format!("{part}, {axis}"))).resized(axis, (size - 1) % part + 1))
    }),
    op("unbind", ALL, Any, |s| {
        let (axis, _) = s.axis().filter(|&(_, size)| size <= 8)?;
        Some(without(last_of(s.call(axis)), axis))
    }),
    op("diagonal", ALL, Any, |s| diagonal(s).map(|(arguments, shape)| s.call(arguments).shape(shape))),
]);

#[rustfmt::skip]
const UNITS: Family = family_in(View, "view", &[
    op("unsqueeze*", ALL, Any, |s| {
        let axis = s.between(0..=s.rank() as u64) as usize;
        let mut made = s.call(axis);
        made.shape.insert(axis, 1);
        Some(made)
    }),
    op("squeeze", ALL, Any, |s| {
        let axis = s.x.shape.iter().position(|&size| size == 1)?;
        Some(without(s.call(axis), axis))
    }),
    // Any strides allow a dimension to be split.
    op("unflatten", ALL, Any, |s| split(s).map(|(axis, shape)| s.call(format!("{axis}, (-1, {})", shape[axis + 1])).shape(shape))),
    op(".view*", ALL, Any, |s| split(s).map(|(_, shape)| s.call(format!("{shape:?}")).shape(shape))),
]);

#[rustfmt::skip]
const RESHAPES: Family = family_in(Unsure, "reshape", &[
    op("reshape*", ALL, Any, |s| {
        let (count, last) = (s.x.elements(), s.between(1..=9));
        let last = (1..=last).rfind(|&it| count.is_multiple_of(it))?;
        Some(s.call(format!("(-1, {last})")).shape(vec![count / last, last]))
    }),
    op("flatten*", ALL, Any, |s| {
        let (axis, _) = s.axis()?;
        let mut made = s.call(axis).resized(axis, s.x.shape[axis..].iter().product());
        made.shape.truncate(axis + 1);
        Some(made)
    }),
    op("ravel", ALL, Any, |s| Some(s.call("").shape(vec![s.x.elements()]))),
    op(".contiguous*", ALL, Any, |s| match s.rank() {
        4 if s.one_in(2) => Some(s.call("memory_format=torch.channels_last")),
        _ => Some(s.call("")),
    }),
]);

#[rustfmt::skip]
const EXPANSIONS: Family = family_in(Unsure, "expansion", &[
    op(".expand* broadcast_to", ALL, Any, |s| {
        let (mut shape, mut sizes) = (s.x.shape.clone(), vec![-1; s.rank()]);
        let (unit, size) = (shape.iter().position(|&size| size == 1), s.between(2..=9));
        match unit {
            Some(axis) => (shape[axis], sizes[axis]) = (size, size as i64),
            None => (shape, sizes) = ([vec![size], shape].concat(), [vec![size as i64], sizes].concat()),
        }
        Some(s.call(format!("{sizes:?}")).shape(shape))
    }),
    op(".unfold", ALL, Any, |s| {
        let (axis, size) = s.axis()?;
        let (window, step) = (s.between(1..=size.min(4)), s.between(1..=3));
        let mut made = s.call(format!("{axis}, {window}, {step}"));
        made.shape.push(window);
        Some(made.resized(axis, (size - window) / step + 1))
    }),
]);

fn without(mut made: Made, axis: usize) -> Made {
    made.shape.remove(axis);
    made
}

fn last_of(made: Made) -> Made {
    let statement = format!("*_, {}", made.statement);
    Made { statement, ..made }
}

/// A dimension that is made two, and the shape then.
fn split(s: &mut Step) -> Option<(usize, Vec<u64>)> {
    let (axis, size) = s.axis()?;
    let inner = (2..=size).find(|&it| size.is_multiple_of(it))?;
    let mut shape = s.x.shape.clone();
    shape.splice(axis..=axis, [size / inner, inner]);
    Some((axis, shape))
}

/// An index that takes a part of one dimension, and the shape of that part.
pub(super) fn slice(s: &mut Step) -> Option<(String, Vec<u64>)> {
    let (axis, size) = s.axis()?;
    let (part, length) = s.pick(&[
        ("1:", size - 1),
        (":-1", size - 1),
        ("::2", size.div_ceil(2)),
        ("1::3", (size + 1) / 3),
        ("-3:", size.min(3)),
        (":1", 1),
    ]);
    let mut shape = s.x.shape.clone();
    shape[axis] = Some(length).filter(|&it| it > 0)?;
    Some((":, ".repeat(axis) + part, shape))
}

/// The arguments that name a diagonal, and its shape.
pub(super) fn diagonal(s: &mut Step) -> Option<(String, Vec<u64>)> {
    let (rows, columns) = s.axes().into_iter().next_tuple()?;
    let (offset, sizes) = (s.pick(&[0, 0, 1, -1]), &s.x.shape);
    let length = (sizes[rows] - u64::from(offset < 0)).min(sizes[columns] - u64::from(offset > 0));
    let others = (0..sizes.len()).filter(|&axis| axis != rows && axis != columns);
    let shape = others.map(|axis| sizes[axis]).chain([length]).collect();
    (length > 0).then(|| (format!("{offset}, {rows}, {columns}"), shape))
}
