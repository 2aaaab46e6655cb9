//! GPU architectures and their names.

use std::str::FromStr;

use crate::ParseError;
use crate::names::same_name;

/// A family of GPUs that share a design. It prints as `ampere`, `rdna3`, `apple-m2` and so on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display)]
#[strum(serialize_all = "lowercase")]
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
    #[strum(to_string = "gcn{0}")]
    Gcn(u8),
    /// AMD's graphics line after GCN, by generation.
    #[strum(to_string = "rdna{0}")]
    Rdna(u8),
    /// AMD's Instinct line after GCN, by generation.
    #[strum(to_string = "cdna{0}")]
    Cdna(u8),
    /// Intel before Xe: `gen7`, `gen8`, `gen9` and `gen11`.
    #[strum(to_string = "gen{0}")]
    IntelGen(u8),
    /// Intel, Tiger Lake to Raptor Lake.
    #[strum(to_string = "xe-lp")]
    XeLp,
    /// Intel, Arc A.
    #[strum(to_string = "xe-hpg")]
    XeHpg,
    /// Intel, Meteor Lake and Arrow Lake.
    #[strum(to_string = "xe-lpg")]
    XeLpg,
    /// Intel from Xe2 (Lunar Lake, Arc B580), by generation.
    #[strum(to_string = "xe{0}")]
    Xe(u8),
    /// Arm, Mali-T.
    Midgard,
    /// Arm, Mali-G31 to G76.
    Bifrost,
    /// Arm, Mali-G77 to G715, in IREE's four generations.
    #[strum(to_string = "valhall{0}")]
    Valhall(u8),
    /// Arm, from Mali-G720.
    #[strum(to_string = "arm5gen")]
    Arm5thGen,
    /// Qualcomm, by the first digit of the model: `Adreno(7)` is `adreno7xx`.
    #[strum(to_string = "adreno{0}xx")]
    Adreno(u8),
    /// Apple's A series, by number.
    #[strum(to_string = "apple-a{0}")]
    AppleA(u8),
    /// Apple's M series, by number.
    #[strum(to_string = "apple-m{0}")]
    AppleM(u8),
    /// Broadcom, by generation.
    #[strum(to_string = "videocore{0}")]
    VideoCore(u8),
    /// Imagination.
    PowerVr,
    /// Samsung.
    Xclipse,
    /// Huawei.
    Maleoon,
    /// Moore Threads.
    #[strum(to_string = "moore-threads")]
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
