//! What a compiler may rely on, apart from how any release of IREE spells it.

mod audit;
mod common;
mod floor;
mod presets;
mod subgroups;
mod tuning;

use std::collections::BTreeSet;
use std::fmt;

use itertools::Itertools;

use crate::names::named_enum;
use crate::{ApiVersion, Device, Feature, MatrixShape, classify};

pub use audit::{Audit, NoAudit, Overclaim, audit};
pub use common::Constraint;
pub(crate) use common::intersect;
use floor::Floor;
pub use presets::Preset;
pub(crate) use subgroups::Sizes;
pub(crate) use tuning::{MatrixUnit, Tuning, sm_name};

/// The capabilities, limits and tuning that code is compiled for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Target {
    pub(crate) tuning: Tuning,
    /// The N of SPIR-V 1.N.
    pub(crate) spirv: u32,
    pub(crate) capabilities: BTreeSet<Capability>,
    /// The compiler plans for the least of these.
    pub(crate) subgroup_sizes: Sizes,
    pub(crate) workgroup: Workgroup,
}

named_enum! {
    /// Something beyond 32-bit arithmetic that a target has or lacks, by IREE's name for it.
    pub(crate) enum Capability {
        Fp64 = "fp64",
        Fp16 = "fp16",
        Int64 = "int64",
        Int16 = "int16",
        Int8 = "int8",
        B16 = "b16",
        B8 = "b8",
        Shuffle = "shuffle",
        Arithmetic = "arithmetic",
        Dot = "dot",
        Mma = "mma",
    }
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
const OPERATIONS: &[Capability] = &[Capability::Shuffle, Capability::Arithmetic];

/// The limits of a workgroup, and of how many one dispatch may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Workgroup {
    pub(crate) memory_bytes: u32,
    pub(crate) threads: u32,
    pub(crate) sizes: [u32; 3],
    pub(crate) counts: [u32; 3],
}

/// IREE keeps limits in signed 32-bit integers.
const MAX_LIMIT: u32 = i32::MAX as u32;

impl Target {
    /// What `device` is known to offer. Where it reports no limits, the floor of its architecture
    /// fills the gaps.
    pub(crate) fn of(device: &Device) -> Self {
        let class = classify(device).ok();
        let architecture = class.map(|class| class.architecture);
        let floor = Floor::of(device, architecture);
        let reported = Sizes::of(device, architecture);
        let mut target = Self {
            tuning: Tuning::of(class),
            spirv: spirv(device.api_version),
            capabilities: features(device, &floor),
            subgroup_sizes: reported.unwrap_or_else(|| Sizes::assumed(device, architecture)),
            workgroup: workgroup(device, &floor),
        };
        if device.limits.are_known() && reported.is_some() {
            if target.subgroup_sizes.is_fixed() && subgroups::has_operations(device) {
                target.capabilities.extend(OPERATIONS);
            }
            if target.can_use_matrices(device) {
                target.capabilities.insert(Capability::Mma);
            }
        }
        target
    }

    pub(crate) fn has(&self, capability: Capability) -> bool {
        self.capabilities.contains(&capability)
    }

    pub(crate) fn has_subgroup_operations(&self) -> bool {
        OPERATIONS.iter().all(|&operation| self.has(operation))
    }

    /// IREE's matrix kernels multiply 16x16x16 blocks of f16, and ask the driver for subgroups of
    /// 32. Only the live loader lists the shapes; for a saved report the architecture vouches.
    fn can_use_matrices(&self, device: &Device) -> bool {
        let is_listed = |accumulator_bits| {
            let shape = MatrixShape::new([16; 3], accumulator_bits);
            let shapes = device.matrix_shapes.as_ref();
            shapes.is_none_or(|shapes| shapes.contains(&shape))
        };
        self.tuning.matrix_unit().is_some()
            && device.has(Feature::CooperativeMatrix)
            && self.has(Capability::Fp16)
            && self.has(Capability::B16)
            && self.subgroup_sizes.min == 32
            && is_listed(16)
            && is_listed(32)
    }
}

/// The newest SPIR-V that a version of Vulkan must accept.
fn spirv(version: Option<ApiVersion>) -> u32 {
    match version.map(|version| (version.major, version.minor)) {
        None | Some((0, _) | (1, 0)) => 0,
        Some((1, 1)) => 3,
        Some((1, 2)) => 5,
        Some(_) => 6,
    }
}

/// A full report leaves out the features of extensions that the driver lacks.
fn features(device: &Device, floor: &Floor) -> BTreeSet<Capability> {
    let is_assumed = |capability| !device.limits.are_known() && floor.has(capability);
    let offered = FEATURES.into_iter().filter(|(capability, feature)| {
        let reported = device.features.get(feature).copied();
        reported.unwrap_or_else(|| is_assumed(*capability))
    });
    offered.map(|(capability, _)| capability).collect()
}

fn workgroup(device: &Device, floor: &Floor) -> Workgroup {
    let (limits, floor) = (&device.limits, floor.workgroup);
    let clamp = |limit: u32| limit.min(MAX_LIMIT);
    Workgroup {
        memory_bytes: limits.shared_memory_bytes.map_or(floor.memory_bytes, clamp),
        threads: limits.workgroup_invocations.map_or(floor.threads, clamp),
        sizes: limits.workgroup_size.unwrap_or(floor.sizes).map(clamp),
        counts: limits.workgroup_count.unwrap_or(floor.counts).map(clamp),
    }
}

/// A limit with one number, or one for each dimension. It prints as `1024x1024x64`.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Limit(Vec<u32>);

impl Limit {
    fn exceeds(&self, other: &Self) -> bool {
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
const LIMITS: [(&str, ReadLimit); 4] = [
    ("shared_memory", |it| Limit(vec![it.memory_bytes])),
    ("workgroup_threads", |it| Limit(vec![it.threads])),
    ("workgroup_size", |it| Limit(it.sizes.into())),
    ("workgroup_count", |it| Limit(it.counts.into())),
];
