//! Further sizes for the dynamic leg.

use std::collections::BTreeSet;

use itertools::Itertools;
use op_cases::{Case, MAX_CASE_BYTES};

use crate::array::{Array, tensors_mut};

/// `case` at other sizes: first with all of them larger, then with one at a time. Whether the
/// operator allows one, only a call can tell.
///
/// Equal sizes stay equal, as they are often the same dimension. Sizes only grow, so indexes stay
/// valid. Those of views and of `fixed_slots` stay, and so do 0 and 1, which compilers single out.
pub(crate) fn candidates(case: &Case, fixed_slots: &[usize]) -> Vec<Case> {
    let fixed = fixed_slots
        .iter()
        .flat_map(|&slot| case.slots[slot].tensors());
    let pinned = fixed.chain(case.tensors().filter(|tensor| tensor.is_view()));
    let pinned: BTreeSet<_> = pinned.flat_map(|tensor| &tensor.shape).collect();
    let sizes = case.tensors().flat_map(|tensor| &tensor.shape).unique();
    let free = sizes
        .filter(|&size| *size > 1 && !pinned.contains(size))
        .copied()
        .collect_vec();

    let odd = (free.clone(), (|size| size + 3) as fn(u64) -> u64);
    // Doubling keeps a size divisible by a number of groups or heads.
    let doubled = free
        .iter()
        .map(|&size| (vec![size], (|size| size * 2) as fn(u64) -> u64));
    let grown = std::iter::once(odd).chain(doubled).map(|(sizes, grow)| {
        let mut case = case.clone();
        for tensor in tensors_mut(&mut case).filter(|tensor| !tensor.is_view()) {
            let grown = |&size| {
                if sizes.contains(&size) {
                    grow(size)
                } else {
                    size
                }
            };
            tensor.reshape(tensor.shape.iter().map(grown).collect());
        }
        case
    });
    let most = (case.bytes() * 16).clamp(1 << 20, MAX_CASE_BYTES);
    grown
        .filter(|grown| !free.is_empty() && grown.bytes() <= most)
        .collect()
}

/// Whether the out slots have the shapes of `goldens`. If not, PyTorch has resized them.
pub(crate) fn outs_fit(case: &Case, goldens: &[Array]) -> bool {
    let outs = case
        .out_slots
        .iter()
        .flat_map(|&slot| case.slots[slot].tensors());
    outs.zip(goldens)
        .all(|(out, golden)| out.shape == golden.shape)
}
