//! Further sizes for the dynamic leg.

use std::collections::BTreeSet;

use itertools::Itertools;
use op_cases::{Case, MAX_CASE_BYTES, TensorSpec};

use crate::Array;

/// `case` at other sizes: first with all of them larger, then with one at a time. Whether the
/// operator allows one, only a call can tell.
///
/// Equal sizes stay equal, as they are often the same dimension. Sizes only grow, so indexes stay
/// valid. Those of views and of `fixed_slots` stay, and so do 0 and 1, which compilers single out.
pub(crate) fn candidates(case: &Case, fixed_slots: &[usize]) -> Vec<Case> {
    let views = case.tensors().filter(|tensor| tensor.is_view());
    let pinned = tensors_in(case, fixed_slots).chain(views);
    let pinned: BTreeSet<_> = pinned.flat_map(|tensor| &tensor.shape).collect();
    let sizes = case.tensors().flat_map(|tensor| &tensor.shape).unique();
    let free = sizes.filter(|&size| *size > 1 && !pinned.contains(size));
    let free = free.copied().collect_vec();

    let all_larger = (!free.is_empty()).then(|| grown(case, &free, |size| size + 3));
    // Doubling keeps a size divisible by a number of groups or heads.
    let doubled = free.iter().map(|&it| grown(case, &[it], |size| size * 2));
    let most = (case.bytes() * 16).clamp(1 << 20, MAX_CASE_BYTES);
    let all = all_larger.into_iter().chain(doubled);
    all.filter(|case| case.bytes() <= most).collect()
}

/// `case` with `grow` applied to each dimension that has one of `sizes`.
fn grown(case: &Case, sizes: &[u64], grow: fn(u64) -> u64) -> Case {
    let mut case = case.clone();
    let new = |&size: &u64| match sizes.contains(&size) {
        true => grow(size),
        false => size,
    };
    for tensor in case.tensors_mut().filter(|tensor| !tensor.is_view()) {
        tensor.reshape(tensor.shape.iter().map(new).collect());
    }
    case
}

/// Whether the out slots have the shapes of `goldens`. If not, PyTorch has resized them.
pub(crate) fn outs_fit(case: &Case, goldens: &[Array]) -> bool {
    let mut pairs = tensors_in(case, &case.out_slots).zip(goldens);
    pairs.all(|(out, golden)| out.shape == golden.shape)
}

fn tensors_in<'a>(case: &'a Case, slots: &[usize]) -> impl Iterator<Item = &'a TensorSpec> {
    slots.iter().flat_map(|&slot| case.slots[slot].tensors())
}
