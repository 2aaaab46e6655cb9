//! Each tool's idea of the default setup.

use crate::{Accelerator, Catalog, Family};

/// A tool whose defaults to follow. Every tool has other ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(into = "&str"))]
#[derive(strum::Display, strum::IntoStaticStr, strum::VariantArray, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Profile {
    /// Vela 5.2.0 when it is given no options.
    #[default]
    Vela,
    /// Arm's ML Embedded Evaluation Kit 24.11.
    Kit,
    /// The Arm backend of ExecuTorch 1.6.0.
    ExecuTorch,
    /// Arm's ML Inference Advisor.
    Mlia,
    /// Alif's fork of the evaluation kit, for its Ensemble chips.
    Alif,
}

impl Profile {
    /// The sections that the tool's names stand for.
    pub fn catalog(self) -> Catalog {
        match self {
            Self::Vela | Self::ExecuTorch => Catalog::arm(),
            Self::Kit => Catalog::kit(),
            Self::Mlia => Catalog::mlia(),
            Self::Alif => Catalog::alif(),
        }
    }

    /// Whether the tool is the evaluation kit or a fork of it.
    pub(crate) fn is_kit(self) -> bool {
        matches!(self, Self::Kit | Self::Alif)
    }

    /// The accelerator to use when none is named.
    pub(crate) fn default_accelerator(self) -> Accelerator {
        match self.is_kit() {
            true => Accelerator::U55_128,
            false => Accelerator::U55_256,
        }
    }

    /// The tool's system config and memory mode for `accelerator`, if it has a setup for it.
    pub(crate) fn section_names(
        self,
        accelerator: Accelerator,
    ) -> Option<(&'static str, &'static str)> {
        use Family::{U55, U65, U85};
        use Profile::{Alif, ExecuTorch, Kit, Mlia, Vela};

        Some(match (self, accelerator.family(), accelerator.macs()) {
            (Vela, family, _) => vela_defaults(family),

            (Kit | ExecuTorch | Mlia, U55, _) => ("Ethos_U55_High_End_Embedded", "Shared_Sram"),
            (Alif, U55, 256) => ("RTSS_HP_SRAM_MRAM", "Shared_Sram"),
            (Alif, U55, _) => ("RTSS_HE_SRAM_MRAM", "Shared_Sram"),

            (Kit | Mlia | Alif, U65, _) => ("Ethos_U65_High_End", "Dedicated_Sram"),
            (ExecuTorch, U65, _) => ("Ethos_U65_High_End", "Dedicated_Sram_384KB"),

            (Kit, U85, 512) => ("Ethos_U85_SYS_DRAM_Mid_512", "Dedicated_Sram"),
            (Kit, U85, 1024) => ("Ethos_U85_SYS_DRAM_Mid_1024", "Dedicated_Sram"),
            (Kit, U85, 2048) => ("Ethos_U85_SYS_DRAM_High_2048", "Dedicated_Sram"),
            (Kit, U85, _) | (Mlia, U85, 128) => ("Ethos_U85_SYS_DRAM_Low", "Dedicated_Sram"),
            (Mlia, U85, 256) => return None,
            (Mlia, U85, 512) => ("Ethos_U85_SYS_DRAM_Mid", "Dedicated_Sram"),
            (Mlia, U85, _) => ("Ethos_U85_SYS_DRAM_High", "Dedicated_Sram"),
            (ExecuTorch, U85, _) => ("Ethos_U85_SYS_DRAM_Mid", "Sram_Only"),
            (Alif, U85, _) => ("Ethos_U85_SRAM_MRAM", "Shared_Sram"),
        })
    }
}

/// The system config and memory mode that Vela takes when they are not named.
pub(crate) fn vela_defaults(family: Family) -> (&'static str, &'static str) {
    match family {
        Family::U55 => ("Ethos_U55_High_End_Embedded", "Shared_Sram"),
        Family::U65 => ("Ethos_U65_Client_Server", "Dedicated_Sram_384KB"),
        Family::U85 => ("Ethos_U85_SYS_DRAM_Mid", "Dedicated_Sram_384KB"),
    }
}
