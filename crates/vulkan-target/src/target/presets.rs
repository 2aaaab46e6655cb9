//! What each of IREE's named targets claims, as IREE 3.14 expands it.

use std::fmt;
use std::str::FromStr;

use super::Capability::{self, *};
use super::{MAX_LIMIT, OPERATIONS, SubgroupSizes, Target, Tuning, Workgroup};
use crate::ParseError;

/// A value of `--iree-vulkan-target`, such as `ampere`, `gfx1100` or `mali-g715`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Preset {
    name: String,
    pub(crate) claims: Target,
}

impl fmt::Display for Preset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.name)
    }
}

impl FromStr for Preset {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let name = text.trim().to_ascii_lowercase();
        let claims = amd(&name)
            .or_else(|| nvidia(&name))
            .or_else(|| others(&name));
        let expected = "a preset that IREE has, such as ampere, sm_89, rdna3, valhall4 or adreno";
        let claims = claims.ok_or_else(|| ParseError::new(expected, text))?;
        Ok(Self { name, claims })
    }
}

const TYPES: &[Capability] = &[Fp64, Fp16, Int64, Int16, Int8, B16, B8];

const USUAL: Workgroup = Workgroup {
    memory_bytes: 32768,
    threads: 1024,
    sizes: [1024; 3],
    counts: [65535; 3],
};

fn claims(
    capabilities: &[&[Capability]],
    subgroup_sizes: SubgroupSizes,
    workgroup: Workgroup,
) -> Target {
    Target {
        tuning: Tuning::default(),
        spirv: 6,
        capabilities: capabilities.concat().into_iter().collect(),
        subgroup_sizes,
        workgroup,
    }
}

fn amd(name: &str) -> Option<Target> {
    let (rdna, cdna) = (SubgroupSizes { min: 32, max: 64 }, SubgroupSizes::only(64));
    let (extras, sizes, memory_bytes): (&[_], _, _) = match name {
        "rdna1" | "gfx1010" | "gfx1011" | "gfx1012" | "gfx1013" => (&[], rdna, 65536),
        "rdna2" | "gfx1030" | "gfx1031" | "gfx1032" | "gfx1033" | "gfx1034" | "gfx1035"
        | "gfx1036" => (&[Dot], rdna, 65536),
        "rdna3" | "gfx1100" | "gfx1101" | "gfx1102" | "gfx1103" | "gfx1150" | "gfx1151"
        | "rx7900xtx" | "rx7900xt" | "rx7800xt" | "rx7700xt" | "v710" | "w7900" | "w7800"
        | "w7700" | "phoenix" | "strix-point" | "strix-halo" | "rdna4" | "gfx1200" | "gfx1201"
        | "rx9070xt" | "rx9070" | "r9700" | "rx9060xt" => (&[Dot, Mma], rdna, 65536),
        "gfx1250" => (&[Mma], SubgroupSizes::only(32), 327_680),
        "cdna1" | "gfx908" | "mi100" | "cdna2" | "gfx90a" | "mi210" | "mi250" | "mi250x"
        | "cdna3" | "gfx942" | "mi300a" | "mi300x" | "mi308x" | "mi325x" => {
            (&[Dot, Mma], cdna, 65536)
        }
        "cdna4" | "gfx950" | "mi350x" | "mi355x" => (&[Dot, Mma], cdna, 163_840),
        _ => return None,
    };
    let workgroup = Workgroup {
        memory_bytes,
        counts: [MAX_LIMIT; 3],
        ..USUAL
    };
    Some(claims(&[TYPES, OPERATIONS, extras], sizes, workgroup))
}

fn nvidia(name: &str) -> Option<Target> {
    let (extras, memory_bytes, depth): (&[_], _, _) = match name {
        "pascal" | "sm_60" | "sm_61" | "sm_62" => (&[], 49152, 1024),
        "volta" | "sm_70" | "sm_72" => (&[Mma], 98304, 1024),
        "turing" | "sm_75" => (&[Dot, Mma], 65536, 1024),
        "ampere" | "sm_80" | "sm_86" | "sm_87" | "a100" | "rtx3070" | "rtx3070ti" | "rtx3080"
        | "rtx3080ti" | "rtx3090" | "rtx3090ti" => (&[Dot, Mma], 166_912, 1024),
        "ada" | "sm_89" | "rtx4060" | "rtx4070" | "rtx4080" | "rtx4090" => {
            (&[Dot, Mma], 101_376, 1024)
        }
        "sm_120" | "sm_121" => (&[Dot, Mma], 101_376, 64),
        _ => return None,
    };
    let workgroup = Workgroup {
        memory_bytes,
        sizes: [1024, 1024, depth],
        counts: [MAX_LIMIT, 65535, 65535],
        ..USUAL
    };
    let sizes = SubgroupSizes::only(32);
    Some(claims(&[TYPES, OPERATIONS, extras], sizes, workgroup))
}

fn others(name: &str) -> Option<Target> {
    let full = |types, size, workgroup| {
        let sizes = SubgroupSizes::only(size);
        claims(&[types, OPERATIONS, &[Dot]], sizes, workgroup)
    };
    let bare = |size, threads, sizes| {
        let workgroup = Workgroup {
            memory_bytes: 16384,
            threads,
            sizes,
            ..USUAL
        };
        Target {
            spirv: 3,
            ..claims(&[], SubgroupSizes::only(size), workgroup)
        }
    };
    Some(match name {
        "valhall" | "valhall1" | "valhall2" | "valhall3" | "valhall4" | "mali-g57" | "mali-g77"
        | "mali-g78" | "mali-g310" | "mali-g510" | "mali-g710" | "mali-g615" | "mali-g715" => {
            let workgroup = Workgroup {
                threads: 512,
                sizes: [512; 3],
                ..USUAL
            };
            full(&[Fp16, Int16, Int8, B16, B8], 16, workgroup)
        }
        "arm5gen" | "mali-g720" | "mali-g725" | "mali-g1" => full(TYPES, 16, USUAL),
        _ if is_adreno(name) => full(&[Fp16, Int16, Int8, B16], 64, USUAL),
        "llvmpipe" => full(TYPES, 8, USUAL),
        "videocore_vii" => bare(16, 32, [256; 3]),
        "vp_android_baseline_2022" => bare(64, 128, [128, 128, 64]),
        _ => return None,
    })
}

/// `adreno`, `adreno-740` or `adreno-642l`.
fn is_adreno(name: &str) -> bool {
    let Some(model) = name.strip_prefix("adreno-") else {
        return name == "adreno";
    };
    let number = model.strip_suffix('l').unwrap_or(model);
    matches!(number.parse(), Ok(600..1000))
}
