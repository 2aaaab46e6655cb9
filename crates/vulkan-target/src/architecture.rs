//! GPU architectures and their names.

use std::fmt;
use std::str::FromStr;

use crate::ParseError;
use crate::names::same_name;

/// A family of GPUs that share a design. It prints as `ampere`, `rdna3`, `apple-m2` and so on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Architecture {
    /// NVIDIA, from GeForce 400.
    Fermi,
    /// NVIDIA, from GeForce 600.
    Kepler,
    /// NVIDIA, GeForce 750 and 900.
    Maxwell,
    /// NVIDIA, GeForce 10.
    Pascal,
    /// NVIDIA, V100.
    Volta,
    /// NVIDIA, GeForce 16 and 20.
    Turing,
    /// NVIDIA, GeForce 30 and A100.
    Ampere,
    /// NVIDIA, GeForce 40.
    Ada,
    /// NVIDIA, H100.
    Hopper,
    /// NVIDIA, GeForce 50 and B200.
    Blackwell,
    /// AMD's Graphics Core Next, generations 1 to 5.
    Gcn(u8),
    /// AMD's graphics line after GCN, by generation.
    Rdna(u8),
    /// AMD's Instinct line after GCN, by generation.
    Cdna(u8),
    /// Intel before Xe: `gen7`, `gen8`, `gen9` and `gen11`.
    IntelGen(u8),
    /// Intel, Tiger Lake to Raptor Lake.
    XeLp,
    /// Intel, Arc A.
    XeHpg,
    /// Intel, Meteor Lake and Arrow Lake.
    XeLpg,
    /// Intel from Xe2 (Lunar Lake, Arc B580), by generation.
    Xe(u8),
    /// Arm, Mali-T.
    Midgard,
    /// Arm, Mali-G31 to G76.
    Bifrost,
    /// Arm, Mali-G77 to G715, in IREE's four generations.
    Valhall(u8),
    /// Arm, from Mali-G720.
    Arm5thGen,
    /// Qualcomm, by the first digit of the model: `Adreno(7)` is `adreno7xx`.
    Adreno(u8),
    /// Apple's A series, by number.
    AppleA(u8),
    /// Apple's M series, by number.
    AppleM(u8),
    /// Broadcom, by generation.
    VideoCore(u8),
    /// Imagination.
    PowerVr,
    /// Samsung.
    Xclipse,
    /// Huawei.
    Maleoon,
    /// Moore Threads.
    MooreThreads,
    /// VeriSilicon.
    Vivante,
    /// Mesa's software renderer.
    Llvmpipe,
    /// Google's software renderer.
    SwiftShader,
    /// Microsoft's software renderer.
    Warp,
}

impl fmt::Display for Architecture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Fermi => "fermi",
            Self::Kepler => "kepler",
            Self::Maxwell => "maxwell",
            Self::Pascal => "pascal",
            Self::Volta => "volta",
            Self::Turing => "turing",
            Self::Ampere => "ampere",
            Self::Ada => "ada",
            Self::Hopper => "hopper",
            Self::Blackwell => "blackwell",
            Self::Gcn(n) => return f.pad(&format!("gcn{n}")),
            Self::Rdna(n) => return f.pad(&format!("rdna{n}")),
            Self::Cdna(n) => return f.pad(&format!("cdna{n}")),
            Self::IntelGen(n) => return f.pad(&format!("gen{n}")),
            Self::XeLp => "xe-lp",
            Self::XeHpg => "xe-hpg",
            Self::XeLpg => "xe-lpg",
            Self::Xe(n) => return f.pad(&format!("xe{n}")),
            Self::Midgard => "midgard",
            Self::Bifrost => "bifrost",
            Self::Valhall(n) => return f.pad(&format!("valhall{n}")),
            Self::Arm5thGen => "arm5gen",
            Self::Adreno(n) => return f.pad(&format!("adreno{n}xx")),
            Self::AppleA(n) => return f.pad(&format!("apple-a{n}")),
            Self::AppleM(n) => return f.pad(&format!("apple-m{n}")),
            Self::VideoCore(n) => return f.pad(&format!("videocore{n}")),
            Self::PowerVr => "powervr",
            Self::Xclipse => "xclipse",
            Self::Maleoon => "maleoon",
            Self::MooreThreads => "moore-threads",
            Self::Vivante => "vivante",
            Self::Llvmpipe => "llvmpipe",
            Self::SwiftShader => "swiftshader",
            Self::Warp => "warp",
        })
    }
}

impl FromStr for Architecture {
    type Err = ParseError;

    fn from_str(name: &str) -> Result<Self, ParseError> {
        use Architecture::*;
        let digits = name.trim_matches(|c: char| !c.is_ascii_digit());
        let n = digits.parse().unwrap_or_default();
        #[rustfmt::skip]
        let candidates = [
            Fermi, Kepler, Maxwell, Pascal, Volta, Turing, Ampere, Ada, Hopper, Blackwell,
            Gcn(n), Rdna(n), Cdna(n), IntelGen(n), XeLp, XeHpg, XeLpg, Xe(n),
            Midgard, Bifrost, Valhall(n), Arm5thGen, Adreno(n), AppleA(n), AppleM(n), VideoCore(n),
            PowerVr, Xclipse, Maleoon, MooreThreads, Vivante, Llvmpipe, SwiftShader, Warp,
        ];
        candidates
            .into_iter()
            .find(|candidate| same_name(&candidate.to_string(), name))
            .ok_or_else(|| ParseError::new("an architecture such as ampere or rdna3", name))
    }
}
