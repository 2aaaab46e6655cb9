//! The least that a device offers, for reports that give only its identity.
//!
//! Vulkan itself sets a minimum. Native drivers of Vulkan 1.3 expose more, and the table here has
//! what all of them have in common for each line of hardware in the Vulkan Hardware Database. Older
//! and layered drivers vary too much to promise anything.

use super::capability::Capability::{self, *};
use super::capability::Workgroup;
use crate::Architecture::{self, *};
use crate::{ApiVersion, Device, Driver};

pub(super) struct Minimums {
    pub(super) capabilities: Vec<Capability>,
    pub(super) workgroup: Workgroup,
}

/// The specification's "Required Limits".
const VULKAN: Workgroup = workgroup(16384, 128);
const MOBILE: Workgroup = workgroup(16384, 256);
const MALI: Workgroup = workgroup(32768, 512);
const DESKTOP: Workgroup = workgroup(32768, 1024);

const fn workgroup(memory_bytes: u32, threads: u32) -> Workgroup {
    Workgroup {
        memory_bytes,
        threads,
        sizes: [threads, threads, 64],
        counts: [65535; 3],
    }
}

impl Minimums {
    pub(super) fn of(device: &Device, architecture: Option<Architecture>) -> Self {
        let is_current = device.api_version >= Some(ApiVersion::new(1, 3, 0));
        // Apple's features come from Metal, whatever version of Vulkan is built on it.
        let is_apple = matches!(architecture, Some(AppleA(_) | AppleM(_)));
        let (capabilities, workgroup) = architecture
            .filter(|_| (is_current || is_apple) && !device.is_layered())
            .map_or((&[][..], VULKAN), |it| native(it, device.driver));
        let mut capabilities = capabilities.to_vec();
        // Vulkan 1.3 requires dot products, but some of its reports for GCN show none.
        let is_sure = is_current && !matches!(architecture, None | Some(Gcn(_)));
        capabilities.extend(is_sure.then_some(Dot));
        Self {
            capabilities,
            workgroup,
        }
    }
}

fn native(
    architecture: Architecture,
    driver: Option<Driver>,
) -> (&'static [Capability], Workgroup) {
    const NARROW: &[Capability] = &[Fp16, Int16, Int8, B16, B8];
    const ALL: &[Capability] = &[Fp64, Fp16, Int64, Int16, Int8, B16, B8];
    const ALL_BUT_FP16: &[Capability] = &[Fp64, Int64, Int16, Int8, B16, B8];
    match architecture {
        Volta | Turing | Ampere | Ada | Hopper | Blackwell => match driver {
            Some(Driver::Nvidia) => (ALL, DESKTOP),
            // NVK came to f16 late.
            _ => (ALL_BUT_FP16, DESKTOP),
        },
        Maxwell | Pascal | Gcn(_) => (&[Fp64, Int64], DESKTOP),
        Rdna(_) | Cdna(_) => (ALL, DESKTOP),
        // Its f16 depends on the host's processor.
        Llvmpipe => (ALL_BUT_FP16, DESKTOP),
        IntelGen(9..) | XeLp | XeHpg | XeLpg | Xe(_) | AppleM(_) | Xclipse => (NARROW, DESKTOP),
        Valhall(_) | Arm5thGen => (NARROW, MALI),
        Bifrost | AppleA(_) => (NARROW, MOBILE),
        Adreno(6) => (&[Fp16, Int16], MOBILE),
        Adreno(7..) => (&[Fp16, Int16, B16], DESKTOP),
        _ => (&[], VULKAN),
    }
}
