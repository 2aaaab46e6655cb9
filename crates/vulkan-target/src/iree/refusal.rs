//! Refusing the targets under which IREE is known to give wrong numbers.

use itertools::Itertools;

use super::{Caveat, Flags, NoTarget};
use crate::Architecture::{AppleA, AppleM};
use crate::Device;
use crate::names::Named;
use crate::target::Capability::{self, *};
use crate::target::Target;

/// A type that IREE emulates where a target lacks support for it, with wrong numbers and no error.
/// It prints as `i8`, `i16` or `f16`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum NarrowType {
    /// Integers of 8 bits, and tensors of booleans, which IREE stores as those.
    I8,
    /// Integers of 16 bits, and bf16, which IREE stores as those.
    I16,
    /// Half-precision floats.
    F16,
}

impl NarrowType {
    /// Every such type.
    pub const ALL: &[Self] = &[Self::I8, Self::I16, Self::F16];

    /// Its name, with what else counts as it.
    pub(super) fn described(self) -> &'static str {
        match self {
            Self::I8 => "i8 (and boolean tensors)",
            Self::I16 => "i16 (and bf16)",
            Self::F16 => "f16",
        }
    }

    /// What full support consists of.
    fn needs(self) -> &'static [Capability] {
        match self {
            Self::I8 => &[Int8, B8, Dot],
            Self::I16 => &[Int16, B16],
            Self::F16 => &[Fp16, B16],
        }
    }

    fn is_emulated(self, target: &Target) -> bool {
        let lacks = |&capability: &Capability| !target.has(capability);
        let is_apple = matches!(target.tuning.architecture, Some(AppleA(_) | AppleM(_)));
        match self {
            // Its tiles are too narrow for the faulty loads that dot products avoid.
            Self::I8 if is_apple => [Int8, B8].iter().any(lacks),
            Self::I8 | Self::I16 => self.needs().iter().any(lacks),
            // With one of the two, a kernel is right or does not compile.
            Self::F16 => self.needs().iter().all(lacks),
        }
    }

    /// The caveat of a target that emulates it.
    pub fn caveat(self) -> Caveat {
        match self {
            Self::I8 => Caveat::EmulatedBytes,
            Self::I16 => Caveat::EmulatedShorts,
            Self::F16 => Caveat::EmulatedHalves,
        }
    }
}

/// A caveat for each type that IREE would emulate under `target`.
pub(super) fn emulation_caveats(target: &Target) -> impl Iterator<Item = Caveat> {
    let types = NarrowType::ALL.iter();
    types
        .filter(|it| it.is_emulated(target))
        .map(|it| it.caveat())
}

/// Refuses `flags` if they give wrong numbers in a model that has none of `unused`. `blame` says
/// what lacks the support for some types.
pub(super) fn check(
    flags: &Flags,
    unused: &[NarrowType],
    blame: impl FnOnce(&[NarrowType]) -> String,
) -> Result<(), NoTarget> {
    for caveat in &flags.caveats {
        if let &Caveat::SubgroupMismatch { planned } = caveat {
            let preset = flags.target.clone();
            return Err(NoTarget::WrongSubgroups { preset, planned });
        }
    }
    let is_at_risk = |it: &NarrowType| !unused.contains(it) && flags.caveats.contains(&it.caveat());
    let types = NarrowType::ALL.iter().copied();
    let types = types.filter(is_at_risk).collect_vec();
    if types.is_empty() {
        return Ok(());
    }
    let cause = blame(&types);
    Err(NoTarget::WrongTypes { types, cause })
}

/// What `target` lacks for `types`, by IREE's names. It is empty if nothing.
pub(super) fn gaps(target: &Target, types: &[NarrowType]) -> String {
    let needs = types.iter().flat_map(|it| it.needs()).sorted().dedup();
    let lacking = needs.filter(|&&it| !target.has(it));
    lacking.map(|it| it.name()).join(", ")
}

/// Says what `device` lacks for `types`, if anything.
pub(super) fn blame_device(device: &Device, types: &[NarrowType]) -> Option<String> {
    let gaps = Some(gaps(&Target::of(device), types)).filter(|it| !it.is_empty())?;
    Some(if device.limits.are_known() {
        format!("{device} lacks {gaps}")
    } else {
        format!("the summary of {device} does not show {gaps} (plain `vulkaninfo` may)")
    })
}
