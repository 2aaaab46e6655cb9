//! The capabilities and limits that a target is made of.

use std::fmt;

use itertools::Itertools;
use strum::{IntoStaticStr, VariantArray};

use crate::Feature;

/// Something beyond 32-bit arithmetic that a target has or lacks, by IREE's name for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Capability {
    Fp64,
    Fp16,
    Int64,
    Int16,
    Int8,
    B16,
    B8,
    Shuffle,
    Arithmetic,
    Dot,
    Mma,
}

/// The capabilities that are one Vulkan feature each.
pub(crate) const FEATURES: [(Capability, Feature); 8] = [
    (Capability::Fp64, Feature::ShaderFloat64),
    (Capability::Fp16, Feature::ShaderFloat16),
    (Capability::Int64, Feature::ShaderInt64),
    (Capability::Int16, Feature::ShaderInt16),
    (Capability::Int8, Feature::ShaderInt8),
    (Capability::B16, Feature::StorageBuffer16BitAccess),
    (Capability::B8, Feature::StorageBuffer8BitAccess),
    (Capability::Dot, Feature::ShaderIntegerDotProduct),
];

/// The subgroup operations, which a target has together or not at all.
pub(super) const OPERATIONS: &[Capability] = &[Capability::Shuffle, Capability::Arithmetic];

/// The limits of a workgroup, and of how many one dispatch may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Workgroup {
    pub(crate) memory_bytes: u32,
    pub(crate) threads: u32,
    pub(crate) sizes: [u32; 3],
    pub(crate) counts: [u32; 3],
}

/// A limit with one number, or one for each dimension. It prints as `1024x1024x64`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Limit(pub(super) Vec<u32>);

impl Limit {
    pub(super) fn exceeds(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).any(|(own, other)| own > other)
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.0.iter().format("x"))
    }
}

type ReadLimit = fn(&Workgroup) -> Limit;

/// The limits, by the names that audits and fleets report them under.
pub(super) const LIMITS: [(&str, ReadLimit); 4] = [
    ("shared_memory", |it| Limit(vec![it.memory_bytes])),
    ("workgroup_threads", |it| Limit(vec![it.threads])),
    ("workgroup_size", |it| Limit(it.sizes.into())),
    ("workgroup_count", |it| Limit(it.counts.into())),
];
