//! Candidates with plainer values.

use std::iter::once;

use itertools::Itertools;
use tensor_compare::{DType, Value};

use super::Candidates;
use crate::Sample;

/// Up to this many elements, a tensor's are also simplified one by one.
const FEW_ELEMENTS: usize = 16;

/// `sample` with plainer values: in a whole tensor, and then in single elements.
pub(super) fn simpler(sample: &Sample) -> Candidates<'_> {
    let mut changes = Vec::new();
    for (index, (tensor, storage)) in sample.case.tensors().zip(&sample.storages).enumerate() {
        let (dtype, width) = (tensor.dtype.part(), tensor.dtype.part().bytes());
        let singles = (0..storage.len())
            .step_by(width)
            .map(|start| start..start + width);
        let singles = singles.filter(|_| storage.len() <= FEW_ELEMENTS * width);
        let spans = once(0..storage.len()).chain(singles).unique();
        changes.extend(spans.map(|span| (index, dtype, span)));
    }
    let changes = changes.into_iter().cartesian_product(0..PLAINER.len());
    Box::new(changes.map(|((index, dtype, span), level)| {
        let mut candidate = sample.clone();
        for element in candidate.storages[index][span].chunks_mut(dtype.bytes()) {
            simplify(dtype, element, level);
        }
        candidate
    }))
}

/// Ways to round a value, from the plainest on. A value only ever moves up this list, so shrinking ends.
const PLAINER: [fn(f64) -> f64; 5] = [
    |_| 0.0,
    |_| 1.0,
    |value| value.round(),
    |value| (value * 2.0).round() / 2.0,
    |value| (value * 10.0).round() / 10.0,
];

fn simplify(dtype: DType, element: &mut [u8], level: usize) {
    let value = match dtype.decode(element).next() {
        Some(Value::Float(value)) => value,
        Some(Value::Integer(value)) => value as f64,
        _ => return,
    };
    let forms = PLAINER.map(|plainer| {
        let mut bytes = Vec::new();
        dtype.encode(plainer(value), &mut bytes);
        bytes
    });
    if !forms[..level].iter().any(|form| form == element) {
        element.copy_from_slice(&forms[level]);
    }
}
