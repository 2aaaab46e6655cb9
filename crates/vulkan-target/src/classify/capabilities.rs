//! What a device's subgroups tell of its architecture. Unlike a name they cannot be spoofed, and
//! unlike an id they need no table that knows the board.

use crate::Architecture::{self, *};
use crate::Subgroup;
use crate::vendor::Vendor;

/// The architectures that have some trait.
pub(super) struct Candidates {
    pub(super) include: fn(Architecture) -> bool,
    /// The one to answer with, unless the product's name picks another of them.
    pub(super) best: Option<Architecture>,
}

pub(super) fn find(vendor: Vendor, subgroup: &Subgroup) -> Option<Candidates> {
    let sizes = subgroup.min_size.zip(subgroup.max_size);
    let (include, best): (fn(_) -> _, _) = match (vendor, sizes, subgroup.per_core) {
        (Vendor::Amd, _, Some(20)) => (|it| it == Rdna(1), Some(Rdna(1))),
        (Vendor::Amd, _, Some(16)) => (|it| matches!(it, Rdna(2..)), None),
        (Vendor::Amd, Some((32, 64)), _) => (|it| matches!(it, Rdna(_)), None),
        // MoltenVK says 64 to 64 of RDNA too, but gives no count.
        (Vendor::Amd, Some((64, 64)), Some(_)) => (|it| matches!(it, Gcn(_) | Cdna(_)), None),
        (Vendor::Nvidia, _, Some(32)) => (|it| it == Turing, Some(Turing)),
        (Vendor::Nvidia, _, Some(48)) => (|it| matches!(it, Ampere | Ada | Blackwell), None),
        // Xe2 dropped SIMD8.
        (Vendor::Intel, Some((16, 32)), _) => (|it| matches!(it, Xe(2..)), Some(Xe(2))),
        (Vendor::Intel, Some((8, 32)), _) => (|it| !matches!(it, Xe(2..)), None),
        _ => return None,
    };
    Some(Candidates { include, best })
}
