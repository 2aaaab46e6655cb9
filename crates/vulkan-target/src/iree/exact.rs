//! Targets that are built from what devices report.

use itertools::Itertools;

use super::attribute::device_target;
use super::environment::target_env;
use super::refusal::{self, blame_device, emulation_caveats, widening_caveats};
use super::{Caveat, Flags, Mode, NarrowType, NoTarget, Release, SPIRV_BACKEND, baseline_caveat};
use crate::target::{Target, intersect};
use crate::{Constraint, Device};

/// Gives the flags for a target made of `device`'s own features and limits, in the form that
/// `release` wants. With no release, the newest known is assumed.
///
/// The target has subgroup operations only if the device has one subgroup size. The device need not
/// be a known one: its architecture picks only the tuning and the matrix shapes.
///
/// # Errors
/// If the device's limits are not known, or as [`auto_flags`].
pub fn exact_flags(device: &Device, release: Option<Release>) -> Result<Flags, NoTarget> {
    Mode::Exact.flags(device, release)
}

pub(super) fn exact(device: &Device, release: Option<Release>) -> Result<Flags, NoTarget> {
    if !device.limits.are_known() {
        let device = device.to_string();
        return Err(NoTarget::NoLimits { device });
    }
    auto(device, release)
}

/// As [`exact_flags`], but a device whose limits are not known, as in a summary, gets the least that
/// drivers offer for its architecture, no subgroup operations, and a caveat.
///
/// # Errors
/// If the release has no flag for an exact target, or IREE gets a [`NarrowType`] wrong under
/// this one. [`Mode::flags_without`] is for models that have none.
pub fn auto_flags(device: &Device, release: Option<Release>) -> Result<Flags, NoTarget> {
    Mode::Auto.flags(device, release)
}

pub(super) fn auto(device: &Device, release: Option<Release>) -> Result<Flags, NoTarget> {
    let release = release.unwrap_or(Release::NEWEST);
    let mut flags = flags_for(&Target::of(device), release)?;
    flags.caveats.splice(..0, device_caveats(device, release));
    Ok(flags)
}

/// One target for several devices.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Common {
    /// The flags, with the caveats that hold for the whole fleet.
    pub flags: Flags,
    /// Each capability and limit of the target, and the devices that hold it down.
    pub constraints: Vec<Constraint>,
    /// The caveats about single devices, each with the device's position.
    pub device_caveats: Vec<(usize, Caveat)>,
}

/// Gives the best target that is true for every device of `fleet`, taking each as [`auto_flags`]
/// does.
///
/// # Errors
/// If the fleet is empty, or as [`auto_flags`].
pub fn common_flags(fleet: &[Device], release: Option<Release>) -> Result<Common, NoTarget> {
    common_flags_without(fleet, release, &[])
}

/// As [`common_flags`], errors included, for a model that has none of the types `unused`.
pub fn common_flags_without(
    fleet: &[Device],
    release: Option<Release>,
    unused: &[NarrowType],
) -> Result<Common, NoTarget> {
    let release = release.unwrap_or(Release::NEWEST);
    let targets: Vec<_> = fleet.iter().map(Target::of).collect();
    let (target, constraints) = intersect(&targets).ok_or(NoTarget::EmptyFleet)?;
    let device_caveats = fleet.iter().enumerate().flat_map(|(index, device)| {
        device_caveats(device, release).map(move |caveat| (index, caveat))
    });
    let flags = flags_for(&target, release)?.for_model_without(unused);
    refusal::check(&flags, unused, |types| {
        let causes = fleet.iter().filter_map(|it| blame_device(it, types));
        causes.unique().join(", and ")
    })?;
    Ok(Common {
        flags,
        constraints,
        device_caveats: device_caveats.collect(),
    })
}

fn device_caveats(device: &Device, release: Release) -> impl Iterator<Item = Caveat> + use<> {
    let conservative = (!device.limits.are_known()).then_some(Caveat::Conservative);
    conservative
        .into_iter()
        .chain(baseline_caveat(device, release))
}

fn flags_for(target: &Target, release: Release) -> Result<Flags, NoTarget> {
    let (attribute, arguments);
    if release > Release::LAST_WITH_TRIPLES {
        attribute = device_target(target, release);
        arguments = vec![format!("--iree-hal-target-device={attribute}")];
    } else if release <= Release::LAST_WITH_ALL_TRIPLES {
        attribute = target_env(target);
        let flag = format!("--iree-vulkan-target-env={attribute}");
        arguments = vec![SPIRV_BACKEND.to_owned(), flag];
    } else {
        return Err(NoTarget::NoExactForm(release));
    }
    Ok(Flags {
        arguments,
        target: attribute,
        caveats: emulation_caveats(target)
            .chain(widening_caveats(target.tuning.architecture, release))
            .collect(),
    })
}
