//! What a compiler may rely on, apart from how any release of IREE spells it.

mod audit;
mod capability;
mod common;
mod minimums;
mod overclaim;
mod presets;
mod subgroups;
mod tuning;

use std::collections::BTreeSet;

use crate::{ApiVersion, Device, Feature, MatrixShape, classify};

pub use audit::{Audit, NoAudit, audit};
pub(crate) use capability::{Capability, FEATURES, Workgroup};
use capability::{LIMITS, OPERATIONS};
pub use common::Constraint;
pub(crate) use common::intersect;
use minimums::Minimums;
pub use overclaim::Overclaim;
pub use presets::Preset;
pub(crate) use subgroups::SubgroupSizes;
pub(crate) use tuning::{MatrixUnit, Tuning, sm_name};

/// The capabilities, limits and tuning that code is compiled for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Target {
    pub(crate) tuning: Tuning,
    /// The N of SPIR-V 1.N.
    pub(crate) spirv: u32,
    pub(crate) capabilities: BTreeSet<Capability>,
    /// The compiler plans for the least of these.
    pub(crate) subgroup_sizes: SubgroupSizes,
    pub(crate) workgroup: Workgroup,
}

/// IREE keeps limits in signed 32-bit integers.
const MAX_LIMIT: u32 = i32::MAX as u32;

impl Target {
    /// What `device` is known to offer. Where it reports no limits, the minimums of its
    /// architecture fill the gaps.
    pub(crate) fn of(device: &Device) -> Self {
        let class = classify(device).ok();
        let architecture = class.map(|class| class.architecture);
        let minimums = Minimums::of(device, architecture);
        let reported = SubgroupSizes::of(device, architecture);
        let mut target = Self {
            tuning: Tuning::of(class),
            spirv: spirv(device.api_version),
            capabilities: features(device, &minimums),
            subgroup_sizes: reported
                .unwrap_or_else(|| SubgroupSizes::assumed(device, architecture)),
            workgroup: workgroup(device, &minimums),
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
fn features(device: &Device, minimums: &Minimums) -> BTreeSet<Capability> {
    let is_assumed =
        |capability| !device.limits.are_known() && minimums.capabilities.contains(&capability);
    let offered = FEATURES.into_iter().filter(|(capability, feature)| {
        let reported = device.features.get(feature).copied();
        reported.unwrap_or_else(|| is_assumed(*capability))
    });
    let mut offered: BTreeSet<_> = offered.map(|(capability, _)| capability).collect();
    // IREE's dot products are of 8-bit integers, while Vulkan's feature is for any width.
    if !offered.contains(&Capability::Int8) {
        offered.remove(&Capability::Dot);
    }
    offered
}

fn workgroup(device: &Device, minimums: &Minimums) -> Workgroup {
    let (limits, minimums) = (&device.limits, minimums.workgroup);
    let clamp = |limit: u32| limit.min(MAX_LIMIT);
    Workgroup {
        memory_bytes: limits
            .shared_memory_bytes
            .map_or(minimums.memory_bytes, clamp),
        threads: limits.workgroup_invocations.map_or(minimums.threads, clamp),
        sizes: limits.workgroup_size.unwrap_or(minimums.sizes).map(clamp),
        counts: limits.workgroup_count.unwrap_or(minimums.counts).map(clamp),
    }
}
