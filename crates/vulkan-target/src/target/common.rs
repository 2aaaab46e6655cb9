//! The best target that is true for several devices.

use std::array;

use itertools::Itertools;
use strum::VariantArray;

use super::{Capability, LIMITS, MatrixUnit, OPERATIONS, SubgroupSizes, Target, Workgroup};
use crate::names::Named;

/// One capability or limit of a fleet's target, and who holds it down.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Constraint {
    /// A stable name, such as `fp16` or `shared_memory`.
    pub code: &'static str,
    /// What the fleet gets: `yes`, `no`, `32768` or `1024x1024x64`.
    pub value: String,
    /// The positions of the devices that lack the capability, or that set a limit which others
    /// exceed.
    pub limited_by: Vec<usize>,
}

/// Gives the target that all of `fleet` can run, and what limits it, unless the fleet is empty.
pub(crate) fn intersect(fleet: &[Target]) -> Option<(Target, Vec<Constraint>)> {
    let mut common = fleet.iter().cloned().reduce(intersection)?;
    common.subgroup_sizes = shared_sizes(fleet)?;

    let mut constraints = Capability::VARIANTS
        .iter()
        .map(|&capability| Constraint {
            code: capability.name(),
            value: if common.has(capability) { "yes" } else { "no" }.to_owned(),
            limited_by: limiting_devices(capability, &common, fleet),
        })
        .collect_vec();
    constraints.extend(LIMITS.map(|(code, read)| {
        let limits = fleet
            .iter()
            .map(|target| read(&target.workgroup).0)
            .collect_vec();
        Constraint {
            code,
            value: read(&common.workgroup).to_string(),
            limited_by: lowest(&limits),
        }
    }));
    let versions = fleet.iter().map(|target| vec![target.spirv]).collect_vec();
    constraints.push(Constraint {
        code: "spirv_version",
        value: format!("1.{}", common.spirv),
        limited_by: lowest(&versions),
    });
    Some((common, constraints))
}

fn intersection(a: Target, b: Target) -> Target {
    let tuning = a.tuning.shared_with(b.tuning);
    let mut capabilities = &a.capabilities & &b.capabilities;
    if a.subgroup_sizes != b.subgroup_sizes {
        capabilities.retain(|it| !OPERATIONS.contains(it));
    }
    // Generic code uses no matrices.
    if tuning.matrix_unit().is_none() {
        capabilities.remove(&Capability::Mma);
    }
    let least = |a: [u32; 3], b: [u32; 3]| array::from_fn(|axis| a[axis].min(b[axis]));
    Target {
        tuning,
        spirv: a.spirv.min(b.spirv),
        capabilities,
        subgroup_sizes: a.subgroup_sizes,
        workgroup: Workgroup {
            memory_bytes: a.workgroup.memory_bytes.min(b.workgroup.memory_bytes),
            threads: a.workgroup.threads.min(b.workgroup.threads),
            sizes: least(a.workgroup.sizes, b.workgroup.sizes),
            counts: least(a.workgroup.counts, b.workgroup.counts),
        },
    }
}

/// The sizes that all can run. If there is none the target has neither subgroup operations nor
/// matrices, so that the size only guides tiling.
fn shared_sizes(fleet: &[Target]) -> Option<SubgroupSizes> {
    let sizes = || fleet.iter().map(|target| target.subgroup_sizes);
    let min = sizes().map(|sizes| sizes.min).max()?;
    let max = sizes().map(|sizes| sizes.max).min()?;
    Some(SubgroupSizes {
        min: min.min(max),
        max,
    })
}

/// Who keeps `capability` from the fleet: those that lack it, or else those that have it in another
/// form than most do.
fn limiting_devices(capability: Capability, common: &Target, fleet: &[Target]) -> Vec<usize> {
    let lacking = fleet
        .iter()
        .positions(|it| !it.has(capability))
        .collect_vec();
    if common.has(capability) || !lacking.is_empty() {
        return lacking;
    }
    let form = |target: &Target| match capability {
        Capability::Mma => u32::from(target.tuning.matrix_unit() == Some(MatrixUnit::Nvidia)),
        _ => target.subgroup_sizes.min,
    };
    let forms = fleet.iter().map(form).sorted().dedup_with_count();
    let usual = forms.max().map(|(_, form)| form);
    fleet
        .iter()
        .positions(|it| Some(form(it)) != usual)
        .collect()
}

/// Who has the lowest value along an axis on which the fleet differs.
fn lowest(limits: &[Vec<u32>]) -> Vec<usize> {
    let axes = limits.first().map_or(0, Vec::len);
    let minima = (0..axes)
        .filter_map(|axis| {
            let (min, max) = limits.iter().map(|it| it[axis]).minmax().into_option()?;
            (min < max).then_some((axis, min))
        })
        .collect_vec();
    let sets_one = |limit: &Vec<u32>| minima.iter().any(|&(axis, min)| limit[axis] == min);
    limits.iter().positions(sets_one).collect()
}
