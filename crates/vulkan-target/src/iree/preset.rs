//! IREE's named targets.
//!
//! `iree-compile` crashes on a name that it does not know, and on some that it does know it drops
//! its tuning for the vendor. So names come only from the table here, which holds what each
//! published release from 20240621.931 to 3.14 was seen to accept with its tuning.

use itertools::chain;

use super::refusal::{emulation_caveats, widening_caveats};
use super::{Caveat, Flags, Mode, NoTarget, Release, baseline_caveat, fallbacks, stand_in_caveat};
use crate::Architecture::{self, *};
use crate::target::sm_name;
use crate::{Classification, Device, Overclaim, Preset, audit, classify};

/// The presets of one architecture.
struct Family {
    /// The one for any chip.
    name: &'static str,
    /// Those for single instruction sets.
    isas: &'static [&'static str],
    /// The first release that has them.
    since: Release,
}

impl Family {
    /// The chip's own name, if `release` takes it and keeps its tuning.
    fn name_for(&self, class: Classification, release: Release) -> Option<&'static str> {
        let isa = class.isa;
        isa.filter(|isa| self.isas.contains(isa) && !loses_tuning(isa, release))
    }
}

fn family(architecture: Architecture) -> Option<Family> {
    const FIRST: Release = Release::FIRST_WITH_PRESETS;
    let v3 = |minor| Release::numbered(3, minor);
    let (name, isas, since): (_, &[_], _) = match architecture {
        Pascal => ("pascal", &["sm_60", "sm_61", "sm_62"], FIRST),
        Volta => ("volta", &["sm_70"], FIRST),
        Turing => ("turing", &["sm_75"], FIRST),
        Ampere => ("ampere", &["sm_80", "sm_86", "sm_87"], FIRST),
        Ada => ("ada", &["sm_89"], v3(12)),
        Blackwell => ("sm_120", &["sm_120", "sm_121"], v3(12)),
        Rdna(1) => ("rdna1", &[], FIRST),
        Rdna(2) => ("rdna2", &[], FIRST),
        // `gfx1102` is accepted, but loses the tuning.
        Rdna(3) => (
            "rdna3",
            &["gfx1100", "gfx1101", "gfx1103", "gfx1150", "gfx1151"],
            FIRST,
        ),
        Rdna(4) => ("rdna4", &["gfx1200", "gfx1201"], v3(3)),
        Cdna(1) => ("gfx908", &[], FIRST),
        Cdna(2) => ("gfx90a", &[], FIRST),
        Cdna(3) => ("gfx942", &[], FIRST),
        Cdna(4) => ("gfx950", &[], v3(5)),
        Valhall(1) => ("valhall1", &[], FIRST),
        Valhall(2) => ("valhall2", &[], FIRST),
        Valhall(3) => ("valhall3", &[], FIRST),
        Valhall(4) => ("valhall4", &[], FIRST),
        Arm5thGen => ("arm5gen", &[], v3(12)),
        Adreno(6..) => ("adreno", &[], FIRST),
        VideoCore(7) => ("videocore_vii", &[], v3(12)),
        Llvmpipe => ("llvmpipe", &[], v3(12)),
        _ => return None,
    };
    Some(Family { name, isas, since })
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
/// can stand in. Also if the preset is known to give wrong numbers: in sums on this device, or for
/// a [`NarrowType`](crate::NarrowType).
pub fn preset_flags(device: &Device, release: Option<Release>) -> Result<Flags, NoTarget> {
    Mode::Preset.flags(device, release)
}

pub(super) fn preset(device: &Device, release: Option<Release>) -> Result<Flags, NoTarget> {
    let class = classify(device)?;
    let assumed = release.unwrap_or(Release::NEWEST);
    let (used, family) = closest_family(class.architecture, assumed)?;
    let name = family.name_for(class, assumed).unwrap_or(family.name);

    let preset = name.parse().expect("every family's names are presets");
    let mut caveats = preset_caveats(&preset, device);
    caveats.extend(stand_in_caveat(class.architecture, used));
    if release.is_none() && family.since > Release::FIRST_WITH_PRESETS {
        caveats.push(Caveat::NeedsAtLeast(family.since));
    }
    caveats.extend(baseline_caveat(device, assumed));
    caveats.extend(emulation_caveats(&preset.claims));
    caveats.extend(widening_caveats(Some(used), assumed));
    Ok(Flags::new(name.to_owned(), assumed, caveats))
}

fn closest_family(
    architecture: Architecture,
    release: Release,
) -> Result<(Architecture, Family), NoTarget> {
    let mut error = NoTarget::NoPreset(architecture);
    for (used, family) in fallbacks(architecture).filter_map(|used| Some((used, family(used)?))) {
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

/// What `preset` gets wrong about `device`, as far as its report shows.
fn preset_caveats(preset: &Preset, device: &Device) -> Vec<Caveat> {
    let claims = match audit(preset, device) {
        Ok(mut audit) => {
            // The subgroup rule has a caveat of its own.
            audit
                .overclaims
                .retain(|it| it.code != Overclaim::SUBGROUP_SIZE);
            (!audit.overclaims.is_empty()).then_some(Caveat::Overclaims(audit.overclaims))
        }
        Err(_) => Some(Caveat::FamilyTarget),
    };
    chain(claims, preset.subgroup_rule(device)).collect()
}

/// The value of `--iree-rocm-target` for the same GPU, if `release` has one. ROCm's code runs only
/// on the very chip that it was made for, so nothing stands in.
pub fn rocm_target(device: &Device, release: Option<Release>) -> Option<&'static str> {
    let (class, release) = (classify(device).ok()?, release.unwrap_or(Release::NEWEST));
    let family = family(class.architecture).filter(|family| family.since <= release)?;
    match class.architecture {
        Cdna(_) => Some(family.name),
        Rdna(_) => family.name_for(class, release),
        _ => None,
    }
}

/// The value of `--iree-cuda-target` for the same GPU, if `release` has one. The driver compiles an
/// older GPU's PTX for a newer one, so the closest older target stands in.
pub fn cuda_target(device: &Device, release: Option<Release>) -> Option<&'static str> {
    let (class, release) = (classify(device).ok()?, release.unwrap_or(Release::NEWEST));
    let (used, family) = closest_family(class.architecture, release).ok()?;
    let lowest = match used {
        // Data centres' Blackwell is older than `sm_120`, and IREE has no name for it.
        Blackwell => sm_name(Ada),
        _ => sm_name(used),
    };
    lowest.map(|lowest| family.name_for(class, release).unwrap_or(lowest))
}
