//! The `arch` of a target. It is free text, whose start picks IREE's tuning for a vendor.

use crate::Architecture::{self, *};
use crate::Classification;

/// The hardware that code is tuned for. With no architecture the code is generic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Tuning {
    pub(crate) architecture: Option<Architecture>,
    isa: Option<&'static str>,
}

/// Matrix hardware that IREE has 16x16x16 intrinsics for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MatrixUnit {
    Nvidia,
    Rdna3,
    Rdna4,
}

impl Tuning {
    pub(super) fn of(class: Option<Classification>) -> Self {
        Self {
            architecture: class.map(|class| class.architecture),
            isa: class.and_then(|class| class.isa),
        }
    }

    pub(crate) fn name(self) -> String {
        let Some(architecture) = self.architecture else {
            return "generic".to_owned();
        };
        let family = match architecture {
            Gcn(1) => Some("gfx600"),
            Gcn(2) => Some("gfx700"),
            Gcn(3 | 4) => Some("gfx803"),
            Gcn(_) => Some("gfx900"),
            Cdna(1) => Some("gfx908"),
            Cdna(2) => Some("gfx90a"),
            Cdna(3) => Some("gfx942"),
            Cdna(_) => Some("gfx950"),
            Adreno(_) => Some("adreno"),
            VideoCore(7) => Some("videocore_vii"),
            _ => sm_name(architecture),
        };
        let name = self.isa.or(family);
        name.map_or_else(|| architecture.to_string(), str::to_owned)
    }

    pub(crate) fn matrix_unit(self) -> Option<MatrixUnit> {
        match self.architecture? {
            Volta | Turing | Ampere | Ada | Hopper | Blackwell => Some(MatrixUnit::Nvidia),
            Rdna(3) => Some(MatrixUnit::Rdna3),
            Rdna(4..) => Some(MatrixUnit::Rdna4),
            _ => None,
        }
    }

    /// The tuning for two devices: that of the older if they are of one line, else none.
    pub(super) fn shared_with(self, other: Self) -> Self {
        let architecture = match self.architecture.zip(other.architecture) {
            _ if self == other => return self,
            Some((own, other)) if are_of_one_line(own, other) => Some(own.min(other)),
            _ => None,
        };
        Self {
            architecture,
            isa: None,
        }
    }
}

fn are_of_one_line(a: Architecture, b: Architecture) -> bool {
    std::mem::discriminant(&a) == std::mem::discriminant(&b)
        || sm_name(a).and(sm_name(b)).is_some()
        || matches!((a, b), (Valhall(_), Arm5thGen) | (Arm5thGen, Valhall(_)))
}

/// The lowest compute capability of one of NVIDIA's architectures.
pub(crate) fn sm_name(architecture: Architecture) -> Option<&'static str> {
    Some(match architecture {
        Fermi => "sm_20",
        Kepler => "sm_30",
        Maxwell => "sm_50",
        Pascal => "sm_60",
        Volta => "sm_70",
        Turing => "sm_75",
        Ampere => "sm_80",
        Ada => "sm_89",
        Hopper => "sm_90",
        Blackwell => "sm_100",
        _ => return None,
    })
}
