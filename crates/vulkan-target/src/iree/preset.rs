//! IREE's named targets.
//!
//! `iree-compile` crashes on a name that it does not know, and on some that it does know it drops
//! its tuning for the vendor. So names come only from the table here, which holds what each
//! published release from 20240621.931 to 3.14 was seen to accept with its tuning.

use super::{Caveat, Flags, NoTarget, Release, family_caveats, lineage};
use crate::Architecture::{self, *};
use crate::{Device, Subgroup, baseline_gaps, classify};

/// The presets of one architecture.
struct Family {
    /// The one for any chip.
    name: &'static str,
    /// Those for single instruction sets.
    isas: &'static [&'static str],
    /// The first release that has them.
    since: Release,
    /// The subgroup size that they plan for, if they use subgroup operations.
    subgroup_size: Option<u32>,
}

fn family(architecture: Architecture) -> Option<Family> {
    const FIRST: Release = Release::FIRST_WITH_PRESETS;
    let v3 = |minor| Release::numbered(3, minor);
    let (name, isas, since, subgroup_size): (_, &[_], _, _) = match architecture {
        Pascal => ("pascal", &["sm_60", "sm_61", "sm_62"], FIRST, Some(32)),
        Volta => ("volta", &["sm_70"], FIRST, Some(32)),
        Turing => ("turing", &["sm_75"], FIRST, Some(32)),
        Ampere => ("ampere", &["sm_80", "sm_86", "sm_87"], FIRST, Some(32)),
        Ada => ("ada", &["sm_89"], v3(12), Some(32)),
        Blackwell => ("sm_120", &["sm_121"], v3(12), Some(32)),
        Rdna(1) => ("rdna1", &[], FIRST, Some(32)),
        Rdna(2) => ("rdna2", &[], FIRST, Some(32)),
        // `gfx1102` is accepted, but loses the tuning.
        Rdna(3) => (
            "rdna3",
            &["gfx1100", "gfx1101", "gfx1103", "gfx1150", "gfx1151"],
            FIRST,
            Some(32),
        ),
        Rdna(4) => ("rdna4", &["gfx1200", "gfx1201"], v3(3), Some(32)),
        Cdna(1) => ("gfx908", &[], FIRST, Some(64)),
        Cdna(2) => ("gfx90a", &[], FIRST, Some(64)),
        Cdna(3) => ("gfx942", &[], FIRST, Some(64)),
        Cdna(4) => ("gfx950", &[], v3(5), Some(64)),
        Valhall(1) => ("valhall1", &[], FIRST, Some(16)),
        Valhall(2) => ("valhall2", &[], FIRST, Some(16)),
        Valhall(3) => ("valhall3", &[], FIRST, Some(16)),
        Valhall(4) => ("valhall4", &[], FIRST, Some(16)),
        Arm5thGen => ("arm5gen", &[], v3(12), Some(16)),
        Adreno(6..) => ("adreno", &[], FIRST, Some(64)),
        VideoCore(7) => ("videocore_vii", &[], v3(12), None),
        Llvmpipe => ("llvmpipe", &[], v3(12), Some(8)),
        _ => return None,
    };
    Some(Family {
        name,
        isas,
        since,
        subgroup_size,
    })
}

/// Release 3.8 alone accepts the names of AMD's integrated chips without their tuning.
fn loses_tuning(isa: &str, release: Release) -> bool {
    (Release::numbered(3, 8)..Release::numbered(3, 9)).contains(&release)
        && matches!(isa, "gfx1103" | "gfx1150" | "gfx1151")
}

/// Gives the flags that name the closest preset to `device` that `release` has. With no release,
/// the newest known is assumed.
///
/// # Errors
/// If the device is unknown, or that release has no preset for its architecture nor for one that
/// can stand in.
pub fn preset_flags(device: &Device, release: Option<Release>) -> Result<Flags, NoTarget> {
    let class = classify(device)?;
    let assumed = release.unwrap_or(Release::NEWEST);
    let (used, family) = closest_family(class.architecture, assumed)?;
    let name = class
        .isa
        .filter(|isa| family.isas.contains(isa) && !loses_tuning(isa, assumed))
        .unwrap_or(family.name);

    let mut caveats = family_caveats(class.architecture, used);
    caveats.extend(
        family
            .subgroup_size
            .and_then(|size| subgroup_caveat(size, &device.subgroup)),
    );
    if release.is_none() && family.since > Release::FIRST_WITH_PRESETS {
        caveats.push(Caveat::NeedsAtLeast(family.since));
    }
    let gaps = baseline_gaps(device);
    if assumed >= Release::NEWEST && !gaps.is_empty() {
        caveats.push(Caveat::Baseline(gaps));
    }
    Ok(Flags::new(name.to_owned(), assumed, caveats))
}

fn closest_family(
    architecture: Architecture,
    release: Release,
) -> Result<(Architecture, Family), NoTarget> {
    let mut error = NoTarget::NoPreset(architecture);
    for (used, family) in lineage(architecture).filter_map(|used| Some((used, family(used)?))) {
        if family.since <= release {
            return Ok((used, family));
        }
        error = NoTarget::ReleaseTooOld {
            architecture,
            release,
            first: family.since,
        };
    }
    Err(error)
}

/// IREE's reductions are right only when the device runs the very size that they were planned for.
fn subgroup_caveat(planned: u32, subgroup: &Subgroup) -> Option<Caveat> {
    let (min, max) = (subgroup.min_size, subgroup.max_size);
    let Some((min, max)) = min.or(subgroup.size).zip(max.or(subgroup.size)) else {
        return Some(Caveat::SubgroupUnknown { planned });
    };
    if (min..=max).contains(&planned) {
        (min < max).then_some(Caveat::SubgroupVaries { planned, min, max })
    } else {
        Some(Caveat::SubgroupMismatch { planned })
    }
}
