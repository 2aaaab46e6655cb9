//! Refusing the targets under which IREE is known to give wrong numbers.

use itertools::Itertools;

use super::{Caveat, Flags, NoTarget, Release};
use crate::Architecture::{self, Adreno, AppleA, AppleM};
use crate::Device;
use crate::names::Named;
use crate::target::Capability::{self, *};
use crate::target::Target;

/// A type, or a use of one, for which IREE can give wrong numbers and no error. It prints as `i8`,
/// `i16`, `f16`, `widened-i8` or `widened-i16`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum NarrowType {
    /// Integers of 8 bits, and tensors of booleans, which IREE stores as those.
    I8,
    /// Integers of 16 bits, and bf16, which IREE stores as those.
    I16,
    /// Half-precision floats.
    F16,
    /// Signed bytes that a matrix product makes wider, other than in a plain matmul into i32.
    WidenedI8,
    /// Signed integers of 16 bits that a matrix product makes wider.
    WidenedI16,
}

impl NarrowType {
    /// Every such type.
    pub const ALL: &[Self] = &[
        Self::I8,
        Self::I16,
        Self::F16,
        Self::WidenedI8,
        Self::WidenedI16,
    ];

    /// Whether a model that has none of `unused` has none of this.
    pub fn is_among(self, unused: &[Self]) -> bool {
        unused.contains(&self) || self.widens().is_some_and(|it| unused.contains(&it))
    }

    /// The type that this is a use of.
    fn widens(self) -> Option<Self> {
        match self {
            Self::WidenedI8 => Some(Self::I8),
            Self::WidenedI16 => Some(Self::I16),
            _ => None,
        }
    }

    /// Whether it is a kind of matrix product. Those get a caveat, and no refusal.
    pub fn is_product(self) -> bool {
        self.widens().is_some()
    }

    /// Its name, with what else counts as it.
    pub(super) fn described(self) -> &'static str {
        match self {
            Self::I8 => "i8 (and boolean tensors)",
            Self::I16 => "i16 (and bf16)",
            Self::F16 => "f16",
            Self::WidenedI8 | Self::WidenedI16 => "matrix products that widen integers",
        }
    }

    /// What full support consists of.
    fn needs(self) -> &'static [Capability] {
        match self {
            Self::I8 => &[Int8, B8, Dot],
            Self::I16 => &[Int16, B16],
            Self::F16 => &[Fp16, B16],
            Self::WidenedI8 | Self::WidenedI16 => &[],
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
            Self::WidenedI8 | Self::WidenedI16 => false,
        }
    }

    /// The caveat of a target that gets it wrong.
    pub fn caveat(self) -> Caveat {
        match self {
            Self::I8 => Caveat::EmulatedBytes,
            Self::I16 => Caveat::EmulatedShorts,
            Self::F16 => Caveat::EmulatedHalves,
            Self::WidenedI8 => Caveat::WidenedBytes,
            Self::WidenedI16 => Caveat::WidenedShorts,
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

/// A caveat for each type that `release` widens wrongly in code that is tuned for `architecture`.
///
/// Where a thread loads more than four narrow integers at once, IREE 3.14 loads them as 32-bit words,
/// and widens each with a mask and a logical shift, which loses its sign. The fault is in the SPIR-V,
/// so no driver escapes it, and that code needs no capability which a target could withhold. Apple's
/// and Adreno's tunings load only four bytes at a time; every tuning loads eight of i16.
pub(super) fn widening_caveats(
    architecture: Option<Architecture>,
    release: Release,
) -> impl Iterator<Item = Caveat> {
    let has_narrow_tiles = matches!(architecture, Some(AppleA(_) | AppleM(_) | Adreno(_)));
    let bytes = (!has_narrow_tiles).then_some(Caveat::WidenedBytes);
    let is_faulty = (Release::numbered(3, 14)..Release::numbered(3, 15)).contains(&release);
    let caveats = bytes.into_iter().chain([Caveat::WidenedShorts]);
    caveats.filter(move |_| is_faulty)
}

impl Flags {
    /// Drops the caveats about products that a model with none of `unused` cannot have.
    #[must_use]
    pub fn for_model_without(mut self, unused: &[NarrowType]) -> Self {
        let is_absent = |it: &&NarrowType| it.is_product() && it.is_among(unused);
        for absent in NarrowType::ALL.iter().filter(is_absent) {
            self.caveats.retain(|it| *it != absent.caveat());
        }
        self
    }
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
    // Products that widen are IREE's fault under any target, so refusing for them would leave every
    // model without one.
    let is_at_risk = |it: &NarrowType| {
        !it.is_product() && !unused.contains(it) && flags.caveats.contains(&it.caveat())
    };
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
