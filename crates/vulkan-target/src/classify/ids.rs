//! Which ids belong to which architecture.
//!
//! NVIDIA, AMD and Intel give each chip a block of PCI ids. The blocks here are those of the chips
//! in the PCI ID Repository (pci.ids, 2026-08-22), widened to their boundaries so that later boards
//! with the same chip fall inside. Arm, Qualcomm and Tegra put a hardware version in the id's top
//! bits; their values are those seen in the Vulkan Hardware Database.

use crate::Architecture::{self, *};
use crate::vendor::Vendor;

/// An architecture, with the instruction set where IREE tells chips of that architecture apart.
pub(super) type Chip = (Architecture, Option<&'static str>);

pub(super) fn find(vendor: Vendor, device_id: Option<u32>) -> Option<Chip> {
    let architecture = match vendor {
        Vendor::Nvidia => return nvidia(device_id?),
        Vendor::Amd => return amd(device_id?),
        Vendor::Intel => intel(device_id?)?,
        Vendor::Arm => arm(device_id?)?,
        Vendor::Qualcomm => qualcomm(device_id?)?,
        Vendor::Google if device_id == Some(0xc0de) => SwiftShader,
        Vendor::Microsoft if device_id == Some(0x008c) => Warp,
        Vendor::Huawei => Maleoon,
        Vendor::Imagination => PowerVr,
        Vendor::MooreThreads => MooreThreads,
        Vendor::Samsung => Xclipse,
        Vendor::VeriSilicon => Vivante,
        // Apple's id follows the OS version, Broadcom's is a hash, and Mesa's is always 0.
        _ => return None,
    };
    Some((architecture, None))
}

fn nvidia(id: u32) -> Option<Chip> {
    if id > 0xffff {
        return tegra(id);
    }
    Some(match id {
        0x06c0..=0x06df | 0x0dc0..=0x0dff | 0x0e20..=0x0e3f => (Fermi, None),
        0x0f00..=0x0f3f | 0x1040..=0x109f | 0x1140..=0x117f | 0x1200..=0x127f => (Fermi, None),
        0x0fc0..=0x103f | 0x1180..=0x11ff | 0x1280..=0x12ff => (Kepler, None),
        0x1340..=0x143f | 0x1600..=0x167f | 0x1740..=0x17ff => (Maxwell, None),
        0x15c0..=0x15ff | 0x1700..=0x173f => (Pascal, Some("sm_60")),
        0x1b00..=0x1d7f => (Pascal, Some("sm_61")),
        0x1d80..=0x1dff => (Volta, Some("sm_70")),
        0x1e00..=0x1fff | 0x2180..=0x21ff => (Turing, Some("sm_75")),
        0x2080..=0x20ff => (Ampere, Some("sm_80")),
        0x2200..=0x227f | 0x2400..=0x25ff => (Ampere, Some("sm_86")),
        0x2300..=0x23ff => (Hopper, None),
        0x2680..=0x28ff => (Ada, Some("sm_89")),
        0x2900..=0x2b7f | 0x3180..=0x337f => (Blackwell, None),
        0x2b80..=0x2dff | 0x2f00..=0x2f7f => (Blackwell, Some("sm_120")),
        0x2e00..=0x2e7f => (Blackwell, Some("sm_121")),
        _ => return None,
    })
}

fn tegra(id: u32) -> Option<Chip> {
    Some(match id.to_be_bytes() {
        [0x1e, _, 0x03, 0xd7] => (Kepler, None),
        [0x92, _, 0x03, 0xd7] => (Maxwell, None),
        [0x93, _, 0x03, 0xd7] => (Pascal, Some("sm_62")),
        [0x97, _, 0x03, 0xd7] => (Ampere, Some("sm_87")),
        _ => return None,
    })
}

fn amd(id: u32) -> Option<Chip> {
    Some(match id {
        // Cards. The gaps hold TeraScale, which has no Vulkan driver.
        0x6600..=0x663f | 0x6660..=0x667f | 0x6780..=0x679f | 0x6800..=0x683f => (Gcn(1), None),
        0x684c => (Gcn(1), None),
        0x6640..=0x665f | 0x67a0..=0x67bf => (Gcn(2), None),
        0x6900..=0x693f | 0x7300..=0x730f => (Gcn(3), None),
        0x67c0..=0x67ff | 0x6940..=0x699f | 0x6fc0..=0x6fdf => (Gcn(4), None),
        0x66a0..=0x66bf | 0x6860..=0x687f | 0x69a0..=0x69bf => (Gcn(5), None),
        0x7310..=0x737f => (Rdna(1), None),
        // One Navi 33 board sits in Navi 23's block.
        0x73f0 | 0x7480..=0x749f => (Rdna(3), Some("gfx1102")),
        0x73a0..=0x73ff | 0x7420..=0x743f => (Rdna(2), None),
        0x7440..=0x745f => (Rdna(3), Some("gfx1100")),
        0x7460..=0x747f => (Rdna(3), Some("gfx1101")),
        0x7550..=0x756f => (Rdna(4), Some("gfx1201")),
        0x7580..=0x759f => (Rdna(4), Some("gfx1200")),
        0x7380..=0x739f => (Cdna(1), Some("gfx908")),
        0x7400..=0x741f => (Cdna(2), Some("gfx90a")),
        0x74a0..=0x74bf => (Cdna(3), Some("gfx942")),
        0x75a0..=0x75bf => (Cdna(4), Some("gfx950")),

        // Processors with graphics. Those since Raven Ridge have single ids, in no order.
        0x1304..=0x131f | 0x9830..=0x985f | 0x9920..=0x9924 => (Gcn(2), None),
        0x9870..=0x987f | 0x98e0..=0x98ef => (Gcn(3), None),
        0x15d8 | 0x15dd | 0x15e7 | 0x15ff | 0x1636 | 0x1638 | 0x164c => (Gcn(5), None),
        0x13db | 0x13e9 | 0x13f9..=0x13fe => (Rdna(1), None),
        0x13c0 | 0x1435 | 0x1506 | 0x163f | 0x164d | 0x164e | 0x1681 => (Rdna(2), None),
        0x15bf | 0x15c8 | 0x164f | 0x1900 | 0x1901 => (Rdna(3), Some("gfx1103")),
        0x150e => (Rdna(3), Some("gfx1150")),
        0x1586 => (Rdna(3), Some("gfx1151")),
        0x1114 | 0x1902 => (Rdna(3), None),
        _ => return None,
    })
}

/// The high byte names the platform.
fn intel(id: u32) -> Option<Architecture> {
    Some(match (id >> 8, id & 0xff) {
        // Sandy Bridge, which is Gen6, has the ids below Ivy Bridge's.
        (0x01, 0x50..) | (0x04 | 0x0a | 0x0c | 0x0d | 0x0f, ..0x40) => IntelGen(7),
        (0x16 | 0x22, _) => IntelGen(8),
        // Broxton has the same low ids under three high bytes.
        (0x0a | 0x1a, 0x84 | 0x85) => IntelGen(9),
        // Cannon Lake, which is Gen10, has the ids below Apollo Lake's.
        (0x19 | 0x31 | 0x3e | 0x59 | 0x87 | 0x9b, _) | (0x5a, 0x80..) => IntelGen(9),
        (0x45 | 0x4e | 0x8a | 0x98, _) => IntelGen(11),
        (0x46 | 0x49 | 0x4c | 0x9a | 0xa7, _) => XeLp,
        (0x4f | 0x56, _) => XeHpg,
        (0x7d | 0xb6, _) => XeLpg,
        (0x64 | 0xe2, _) => Xe(2),
        (0xb0 | 0xfd, _) => Xe(3),
        _ => return None,
    })
}

/// The top byte is the architecture's major and minor version, one digit each.
fn arm(id: u32) -> Option<Architecture> {
    Some(match id >> 24 {
        0x06..=0x08 => Midgard,
        0x60..=0x7f => Bifrost,
        0x90..=0x91 => Valhall(1),
        0x92..=0x9f => Valhall(2),
        0xa0..=0xaf => Valhall(3),
        0xb0..=0xbf => Valhall(4),
        0xc0..=0xef => Arm5thGen,
        _ => return None,
    })
}

/// The top byte is the series, until the numbering changed partway through 7xx. On Windows the id
/// can be four characters of text, which tell nothing.
fn qualcomm(id: u32) -> Option<Architecture> {
    let [series, ..] = id.to_be_bytes();
    match series {
        _ if id.to_be_bytes().iter().all(u8::is_ascii_alphanumeric) => None,
        0x04..=0x07 => Some(Adreno(series)),
        0x43 => Some(Adreno(7)),
        0x44 => Some(Adreno(8)),
        _ => None,
    }
}
