//! Candidates with fewer elements.

use std::iter::once;
use std::ops::Range;

use itertools::Itertools;
use op_cases::TensorSpec;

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
    // If the fault needs a view, the same cuts are made within that.
    let has_views = sample.case.tensors().any(TensorSpec::is_view);
    let ways = [cut, cut_view].into_iter().take(1 + usize::from(has_views));
    let parts = cuts.into_iter().cartesian_product(ways);
    let parts = parts.map(|((group, window), way)| way(sample, &group, &window));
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

/// The same, but a view keeps its strides, and as much storage before and after it as it had.
fn cut_view(sample: &Sample, axes: &[(usize, usize)], window: &Range<u64>) -> Sample {
    let mut part = cut(sample, axes, window);
    let wholes = sample.case.tensors().zip(&sample.storages);
    for (index, ((tensor, storage), (view, bytes))) in part.tensors_mut().zip(wholes).enumerate() {
        if !view.is_view() {
            continue;
        }
        let (mut start, mut end) = (0, view.stored_elements());
        for &(_, axis) in axes.iter().filter(|(tensor, _)| *tensor == index) {
            start += window.start * view.strides[axis];
            end = end.saturating_sub((view.shape[axis] - window.end) * view.strides[axis]);
        }
        let width = view.dtype.bytes();
        if let Some(kept) = bytes.get(start as usize * width..end as usize * width) {
            (tensor.strides, tensor.offset) = (view.strides.clone(), view.offset);
            (tensor.storage, *storage) = (vec![end - start], kept.to_vec());
        }
    }
    part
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
