//! Arguments for `iree-compile` and `iree-run-module`, as each release spells them.

mod attribute;
mod caveat;
mod environment;
mod exact;
mod mode;
mod preset;
mod refusal;
mod release;
mod triple;
mod uri;

use itertools::Itertools;

use crate::names::Named;
use crate::target::{Capability, FEATURES};
use crate::{Architecture, Device, Feature, Preset, UnknownDevice, baseline_gaps};

pub use caveat::Caveat;
pub use exact::{Common, auto_flags, common_flags, common_flags_without, exact_flags};
pub use mode::Mode;
pub use preset::{cuda_target, preset_flags, rocm_target};
pub use refusal::NarrowType;
pub use release::Release;
pub use triple::legacy_flags;
pub use uri::{NoUri, device_uri};

/// How the releases that have triples are told to compile for Vulkan.
const SPIRV_BACKEND: &str = "--iree-hal-target-backends=vulkan-spirv";

/// All that `iree-compile` needs to target a device.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Flags {
    /// The arguments, unquoted.
    pub arguments: Vec<String>,
    /// The attribute, preset or triple that they name.
    pub target: String,
    /// What the user should be told.
    pub caveats: Vec<Caveat>,
}

impl Flags {
    /// Passes on a preset, a triple or a `#hal.device.target` attribute of the user's own,
    /// unchecked, under the flags that `release` has. The compiler may crash on it.
    pub fn unchecked(target: &str, release: Release) -> Self {
        let mut flags = Self::new(target.to_owned(), release, Vec::new());
        if target.starts_with('#') {
            flags.arguments = vec![format!("--iree-hal-target-device={target}")];
        }
        flags
    }

    /// Whether the target claims `feature`, such as `shaderFloat16`. That is known only of the
    /// features for types and their storage, and never of a triple.
    pub fn claims(&self, feature: Feature) -> Option<bool> {
        let (capability, _) = FEATURES
            .into_iter()
            .find(|it| it.1 == feature && it.0 != Capability::Dot)?;
        if !self.target.starts_with('#') {
            return Some(self.target.parse::<Preset>().ok()?.claims.has(capability));
        }
        // A `#vk.target_env` has Vulkan's names, and later attributes have IREE's.
        let names = [capability.name(), &feature.to_string()];
        let mut words = self.target.split(|it: char| !it.is_ascii_alphanumeric());
        Some(words.any(|word| names.contains(&word)))
    }

    /// Names `target` with the flags that `release` has.
    fn new(target: String, release: Release, caveats: Vec<Caveat>) -> Self {
        let (backend, flag) = if release <= Release::LAST_WITH_TRIPLES {
            (SPIRV_BACKEND, "--iree-vulkan-target-triple")
        } else {
            ("--iree-hal-target-device=vulkan", "--iree-vulkan-target")
        };
        let arguments = vec![backend.to_owned(), format!("{flag}={target}")];
        Self {
            arguments,
            target,
            caveats,
        }
    }
}

/// Why there are no flags of the kind that was asked for.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NoTarget {
    /// The device's architecture is not known.
    #[error(transparent)]
    UnknownDevice(#[from] UnknownDevice),
    /// The report has no limits to make an exact target of.
    #[error(
        "an exact target needs the limits of {device}, which the report lacks; save plain \
         `vulkaninfo`, or use mode auto"
    )]
    #[non_exhaustive]
    NoLimits {
        /// Its name and ids.
        device: String,
    },
    /// The release is one of the few that take only presets and triples.
    #[error("IREE {0} has no flag for an exact target; use mode preset, or a later release")]
    NoExactForm(Release),
    /// IREE would get these types wrong without any error.
    #[error(
        "IREE can give wrong numbers for {} under this target, because {cause}; if the model has \
         none of those, say so with {}",
        types.iter().map(|it| it.described()).format(", "),
        types.iter().map(|it| format!("--no-{it}")).format(" ")
    )]
    #[non_exhaustive]
    WrongTypes {
        /// The types, less those that the model was said not to have.
        types: Vec<NarrowType>,
        /// Which device or preset lacks what.
        cause: String,
    },
    /// The device never runs the subgroup size that its family's preset plans for.
    #[error(
        "the preset {preset} plans for subgroups of {planned}, which is not this device's size, so \
         sums and softmax give wrong numbers; use mode auto"
    )]
    #[non_exhaustive]
    WrongSubgroups {
        /// The preset's name.
        preset: String,
        /// Its size.
        planned: u32,
    },
    /// There is no device to find a common target for.
    #[error("expected at least one device, found none")]
    EmptyFleet,
    /// No release has a preset for the architecture.
    #[error("IREE has no preset for {0}, and that of another GPU can give wrong numbers")]
    NoPreset(Architecture),
    /// No release has a triple for the architecture.
    #[error("IREE never had a triple for {0}")]
    NoTriple(Architecture),
    /// The release is older than the first that has a preset for the architecture.
    #[error("IREE {release} has no preset for {architecture}; the first that has is {first}")]
    #[non_exhaustive]
    ReleaseTooOld {
        /// The device's architecture.
        architecture: Architecture,
        /// The release that was named.
        release: Release,
        /// The first that would do.
        first: Release,
    },
    /// The release is newer than the last that takes a triple for the architecture.
    #[error("IREE {release} takes no triple for {architecture}; the last that does is {last}")]
    #[non_exhaustive]
    ReleaseTooNew {
        /// The device's architecture.
        architecture: Architecture,
        /// The release that was named.
        release: Release,
        /// The last that would do.
        last: Release,
    },
}

fn stand_in_caveat(actual: Architecture, used: Architecture) -> Option<Caveat> {
    (actual != used).then_some(Caveat::StandIn { actual, used })
}

fn baseline_caveat(device: &Device, release: Release) -> Option<Caveat> {
    let gaps = baseline_gaps(device);
    (release >= Release::FIRST_WITH_BASELINE && !gaps.is_empty()).then_some(Caveat::Baseline(gaps))
}

/// `architecture`, then the older ones whose targets can stand in for it: those of the same line
/// that have the same subgroup size and no feature that it lacks.
fn fallbacks(architecture: Architecture) -> impl Iterator<Item = Architecture> {
    use Architecture::*;
    std::iter::successors(Some(architecture), |newer| match newer {
        Blackwell => Some(Ada),
        Ada | Hopper => Some(Ampere),
        Volta => Some(Pascal),
        Rdna(4) => Some(Rdna(3)),
        Cdna(4) => Some(Cdna(3)),
        Arm5thGen => Some(Valhall(4)),
        _ => None,
    })
}
