//! Candidates with fewer elements.

use std::iter::once;
use std::ops::Range;

use itertools::Itertools;

use super::Candidates;
use crate::Sample;
use crate::array::gather;

/// Parts of `sample`, the boldest cuts first. Dimensions of one size are cut together, as they are
/// often tied, and then each alone.
pub(super) fn smaller(sample: &Sample) -> Candidates<'_> {
    // A module decides the shapes of its parameters.
    let mut shapes = sample.shapes();
    shapes.truncate(shapes.len() - sample.case.parameter_slots);
    let axes = shapes
        .iter()
        .enumerate()
        .flat_map(|(tensor, shape)| (0..shape.len()).map(move |axis| (tensor, axis)));
    let size = |&(tensor, axis): &(usize, usize)| shapes[tensor][axis];
    let axes = axes
        .filter(|axis| size(axis) > 1)
        .sorted_by_key(size)
        .rev()
        .collect_vec();
    let tied = axes.chunk_by(|a, b| size(a) == size(b));
    let groups = tied.chain(axes.chunks(1)).unique().collect_vec();

    let bold = |size: u64| [0..1, 0..size / 2, size / 2..size];
    let fine = |size: u64| [0..size - size.div_ceil(4), 0..size - 1, 1..size];
    let cuts = [bold, fine]
        .into_iter()
        .cartesian_product(groups)
        .flat_map(|(windows, group)| windows(size(&group[0])).map(|window| (group, window)));
    let cuts = cuts
        .unique()
        .map(|(group, window)| (group.to_vec(), window));
    // The first cuts nothing, and only does away with views.
    let cuts = once((Vec::new(), 0..0)).chain(cuts).collect_vec();
    let parts = cuts
        .into_iter()
        .map(|(group, window)| cut(sample, &group, &window));
    Box::new(parts.chain(once(without_unit_dimension(sample))))
}

/// `sample` with row-major tensors, and only `window` of each `(tensor, axis)` in `axes`.
fn cut(sample: &Sample, axes: &[(usize, usize)], window: &Range<u64>) -> Sample {
    let mut sample = sample.clone();
    for (index, (tensor, storage)) in sample.tensors_mut().enumerate() {
        for &(_, axis) in axes.iter().filter(|(tensor, _)| *tensor == index) {
            tensor.shape[axis] = window.end - window.start;
            tensor.offset += window.start * tensor.strides[axis];
        }
        *storage = gather(tensor, storage);
        tensor.reshape(tensor.shape.clone());
    }
    sample
}

fn without_unit_dimension(sample: &Sample) -> Sample {
    let mut sample = sample.clone();
    let own = sample.storages.len() - sample.case.parameter_slots;
    for tensor in sample.case.tensors_mut().take(own) {
        let can_lose_one = tensor.shape.len() > 1 && !tensor.is_view();
        let unit = tensor.shape.iter().position(|&size| size == 1);
        if let Some(unit) = unit.filter(|_| can_lose_one) {
            tensor.shape.remove(unit);
            tensor.reshape(tensor.shape.clone());
        }
    }
    sample
}
