//! A preset held against a device.

use super::{Capability, FEATURES, LIMITS, Overclaim, Preset, SubgroupSizes, Target, subgroups};
use crate::names::Named;
use crate::{Caveat, Device};

/// How a preset departs from the truth about a device.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Audit {
    /// What the preset claims and the device lacks. The preset is clean if there is nothing.
    pub overclaims: Vec<Overclaim>,
    /// How the preset breaks the subgroup rule, or may break it.
    pub subgroup_rule: Option<Caveat>,
}

/// The report has no limits to hold a preset against.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "expected a report with the limits of {device}, found none; save plain `vulkaninfo`, not its summary"
)]
pub struct NoAudit {
    device: String,
}

/// Lists what `preset` claims and `device` lacks. A feature that a full report does not mention
/// counts as lacking.
///
/// # Errors
/// If the device's limits are not known, as in a summary.
pub fn audit(preset: &Preset, device: &Device) -> Result<Audit, NoAudit> {
    if !device.limits.are_known() {
        let device = device.to_string();
        return Err(NoAudit { device });
    }
    let (claims, offers) = (&preset.claims, Target::of(device));
    let subgroup_rule = preset.subgroup_rule(device);

    let mut overclaims = capabilities(claims, &offers, device);
    if let Some(Caveat::SubgroupMismatch { planned }) = subgroup_rule {
        let sizes = offers.subgroup_sizes;
        overclaims.push(Overclaim::new(Overclaim::SUBGROUP_SIZE, planned, sizes));
    }
    overclaims.extend(LIMITS.into_iter().filter_map(|(code, read)| {
        let (claimed, offered) = (read(&claims.workgroup), read(&offers.workgroup));
        claimed
            .exceeds(&offered)
            .then(|| Overclaim::new(code, claimed, offered))
    }));
    if claims.spirv > offers.spirv {
        let [claimed, offered] = [claims.spirv, offers.spirv].map(|minor| format!("1.{minor}"));
        overclaims.push(Overclaim::new("spirv_version", claimed, offered));
    }
    Ok(Audit {
        overclaims,
        subgroup_rule,
    })
}

fn capabilities(claims: &Target, offers: &Target, device: &Device) -> Vec<Overclaim> {
    let plain = FEATURES.map(|(capability, feature)| (capability, device.has(feature)));
    let mut lacking: Vec<_> = plain
        .into_iter()
        .chain([(Capability::Mma, offers.has(Capability::Mma))])
        .filter(|&(capability, is_offered)| claims.has(capability) && !is_offered)
        .map(|(capability, _)| Overclaim::lacks(capability.name()))
        .collect();
    if claims.has_subgroup_operations() && !subgroups::has_operations(device) {
        lacking.push(Overclaim::lacks("subgroup_ops"));
    }
    lacking
}

impl Preset {
    /// How this preset's reductions break the subgroup rule on `device`, or may.
    pub(crate) fn subgroup_rule(&self, device: &Device) -> Option<Caveat> {
        if !self.claims.has_subgroup_operations() {
            return None;
        }
        let planned = self.claims.subgroup_sizes.min;
        let architecture = crate::classify(device).ok().map(|class| class.architecture);
        match SubgroupSizes::of(device, architecture) {
            None => Some(Caveat::SubgroupUnknown { planned }),
            Some(sizes) if !sizes.contains(planned) => Some(Caveat::SubgroupMismatch { planned }),
            Some(sizes) if sizes.is_fixed() => None,
            Some(SubgroupSizes { min, max }) => Some(Caveat::SubgroupVaries { planned, min, max }),
        }
    }
}
