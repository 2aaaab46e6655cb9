//! How vendors number their products.
//!
//! A rule covers a whole series. Series that were sold with chips of several architectures
//! (`Radeon R7 200`, `UHD Graphics`) have none. In each list the exceptions come before the series
//! that they break.

use super::rules::Rules;
use crate::Architecture::{self, *};
use crate::vendor::Vendor;

/// The vendor that a name speaks of. Model numbers mean nothing without one: NVIDIA and Apple both
/// sell an A10, and NVIDIA and AMD a 780M.
pub(super) fn brand(words: &str) -> Option<Vendor> {
    BRANDS.find(words)
}

pub(super) fn find(vendor: Vendor, words: &str) -> Option<Architecture> {
    match vendor {
        Vendor::Nvidia => NVIDIA.find(words),
        Vendor::Amd => AMD.find(words),
        Vendor::Intel => INTEL.find(words),
        Vendor::Arm => ARM.find(words),
        Vendor::Qualcomm => QUALCOMM.find(words),
        Vendor::Apple => apple(words),
        _ => OTHERS.find(words).filter(|_| brand(words) == Some(vendor)),
    }
}

#[rustfmt::skip]
static BRANDS: Rules<Vendor> = Rules::new(&[
    (Vendor::Mesa, r"llvmpipe|lavapipe"),
    (Vendor::Google, r"swiftshader"),
    (Vendor::Microsoft, r"basic render driver"),
    (Vendor::Apple, r"apple"),
    (Vendor::Qualcomm, r"adreno\d*|snapdragon|fd\d{3}"),
    (Vendor::Arm, r"mali|immortalis"),
    (Vendor::Broadcom, r"v3d|videocore"),
    (Vendor::Imagination, r"powervr"),
    (Vendor::Samsung, r"xclipse"),
    (Vendor::Huawei, r"maleoon"),
    (Vendor::MooreThreads, r"mtt|moore threads"),
    (Vendor::VeriSilicon, r"verisilicon|vivante"),
    (Vendor::Nvidia, r"nvidia|geforce|quadro|tesla|titan|tegra|nvk|nvs|grid|(gtx?|rtx) ?a?\d{3,4}m?"),
    (Vendor::Amd, r"amd|radeont?|radv|firepro|instinct|ryzen|rx ?\d{3,4}"),
    (Vendor::Intel, r"intel|iris|arc|u?hd graphics"),
    // Some of NVIDIA's boards go by their model alone.
    (Vendor::Nvidia, r"^(\d{3}mx?|mx\d{3}|[kt]\d{3,4}m?( laptop gpu)?|p10\d \d{3}|[avh]100 .*)$"),
]);

#[rustfmt::skip]
static NVIDIA: Rules<Architecture> = Rules::new(&[
    (Blackwell, r"blackwell|rtx ?(50[5-9]0d?|6000d)|b[1-3]00|thor"),
    (Hopper, r"h[128]00[a-z]?|h20"),
    (Ada, r"ada|rtx ?40[5-9]0d?|l[24]0?[sg]?"),
    // A bare `a1` or `a2` is the chip's revision, which lspci prints.
    (Ampere, r"rtx ?(30[5-9]0|2050)|mx ?570|(rtx ?)?a\d{2,4}[a-z]?|nvidia a2|cmp (70|90|170)hx|orin"),
    (Turing, r"rtx ?20[6-8]0|gtx ?16\d0|(titan|quadro|grid) rtx(\d+p?)?|mx ?[45]\d0|t\d{1,4}g?|cmp \d0hx"),
    (Volta, r"titan v|v100[sd]?x?|xavier"),
    (Pascal, r"gtx? ?10[1-8]0|titan (xp|x pascal)|mx ?(150|[23]\d0)|p\d{1,4}|tegra x2"),
    (Fermi, r"tesla [cm]20\d\d"),
    // Quadro took a letter for the architecture from Kepler on.
    (Fermi, r"quadro [1-7]0[01]0?m?|nvs (31\d|[45]\d00m)|geforce (4\d\d|5\d\d|6[01]\d)m?"),
    (Maxwell, r"gtx ?(745|750|8[56]0|9[5-8]\d)[ma]?|[89][34]\d(mx?|a)|920mx|mx ?1[13]0"),
    (Maxwell, r"gtx titan x|m\d{1,4}m?|k(620|1200|2200)m?|nvs 810|tegra x1"),
    (Fermi, r"gt[xs]? ?[45]\d\d(mx?)?|gt ?6[12]\dm?|gt ?63\dm|gtx ?67\dm"),
    (Kepler, r"gtx? ?[67]\d\d(mx?|a)?|gtx ?8[78]0m|(825|9[12]0)[ma]|gtx titan|nvs 510|quadro 410|k\d{1,4}[a-z]{0,2}"),
]);

/// Some drivers turn the sign in `Radeon™` into a `T`.
#[rustfmt::skip]
static AMD: Rules<Architecture> = Rules::new(&[
    (Cdna(4), r"mi35\d[a-z]?"),
    (Cdna(3), r"mi3[0-2]\d[a-z]?"),
    (Cdna(2), r"mi2\d\dx?"),
    (Cdna(1), r"mi100"),
    (Rdna(4), r"rx ?9\d{3}[a-z]{0,3}|pro r9\d00[a-z]?"),
    (Rdna(3), r"rx ?7\d{3}[a-z]{0,3}|pro (w7\d00[a-z]?|v7\d0)|radeont? ([78]\d0m|80\d\ds)"),
    (Rdna(2), r"rx ?6\d{3}[a-z]{0,3}|pro (w6\d00[a-z]?|v6\d0)|radeont? 6\d0m|custom gpu 0\d{3}"),
    (Rdna(1), r"rx ?5\d{3}[a-z]{0,3}|pro (w?5\d00[a-z]?|v5\d0)|bc 250"),
    (Gcn(4), r"vega m|rx ?[4-6]\d0[xd]?|wx ?[2-7]\d{3}|pro ([45]\d\dx?|v[57]3\d0x2?)|radeon (5[045]0|630)x?|e9\d{3}"),
    (Gcn(5), r"vega|vii|wx ?[89]\d00|pro (v3\d0l?|ssg)|mi(25|50|60)"),
    (Gcn(3), r"r9 (fury|nano|285|380x?|m[23]95x?)|r[57] m(255|315|3[46]0|4[46]\d)|radeon (53|62)\d(dx)?|[sw]71\d0[xvm]?"),
    (Gcn(2), r"r9 (29\d|390)(x2?)?|r9 m(280x|38\dx?|470x?)|r7 [23]60x?|hd (7790|8[1-4]\d0e?)|[sw][589]1\d0"),
    (Gcn(2), r"firepro (w4300|[wm]61\d0m?)"),
    (Gcn(1), r"hd (7[7-9]|8[5-9])\d0m?|r9 m?(2[5-9]|37)\dx?|r[57] (2[45]|3[3-57]|4[35])0x?|r7 265"),
    (Gcn(1), r"r5 m[2-4][1-4]\d|r7 m[23]70|radeon (520|610)"),
    (Gcn(1), r"firepro (d\d00|[wm][245]1\d0m?|w[5789]000|w600|m[46]000)"),
]);

#[rustfmt::skip]
static INTEL: Rules<Architecture> = Rules::new(&[
    (Xe(3), r"arc (pro )?b3\d0"),
    (Xe(2), r"arc (pro )?(b\d{2,3}|1\d0v)"),
    (XeLpg, r"arc (pro )?1\d0t"),
    (XeHpg, r"arc (pro )?a\d{2,3}[me]?|flex (series )?1\d0v?"),
    (XeLp, r"iris xe|xe graphics|uhd (graphics )?p?7\d0"),
    (IntelGen(7), r"(graphics|hd|iris|pro) p?(2500|4\d00|5[0-2]00)"),
    (IntelGen(8), r"(graphics|hd|iris|pro) p?(5[3-7]00|6\d00|40[05])"),
    (IntelGen(9), r"(graphics|u?hd|iris|pro|plus) p?[56]\d\d"),
    // Only Haswell's Iris and Iris Pro have no number, on a Mac.
    (IntelGen(7), r"iris (pro )?graphics$"),
    // Only Ice Lake's Iris Plus has no number.
    (IntelGen(11), r"iris plus"),
]);

/// Drivers that predate a launch give the design's code name, as on many boards with a G610.
static ARM: Rules<Architecture> = Rules::new(&[
    (Midgard, r"t[678]\d\d"),
    (Bifrost, r"g(31|5[12]|7[126])"),
    (Valhall(1), r"g[57]7"),
    (Valhall(2), r"g[67]8(ae)?"),
    (Valhall(3), r"g\d10|[lt]odx"),
    (Valhall(4), r"g\d15"),
    (Arm5thGen, r"g\d2[05](ae)?|g1"),
]);

/// `Adreno 642L` and Turnip's early `FD650` carry their series. Chips for laptops and handhelds have
/// names of their own, and may go by the processor's (`X1E80100`).
#[rustfmt::skip]
static QUALCOMM: Rules<Architecture> = Rules::new(&[
    (Adreno(3), r"(adreno ?|fd)3\d\d"),
    (Adreno(4), r"(adreno ?|fd)4\d\d"),
    (Adreno(5), r"(adreno ?|fd)5\d\d"),
    (Adreno(6), r"(adreno ?|fd)6\d\dl?|adreno (7c|8cx?)"),
    (Adreno(7), r"(adreno ?|fd)7\d\d(l|v\d)?|adreno a32|x1([ep]?\w{5})?"),
    (Adreno(8), r"(adreno ?|fd)8\d\d(l|v\d)?|x2([ep]?\w{5})?"),
    (Adreno(9), r"(adreno ?|fd)9\d\d(l|v\d)?"),
]);

static OTHERS: Rules<Architecture> = Rules::new(&[
    (Llvmpipe, r"llvmpipe|lavapipe"),
    (SwiftShader, r"swiftshader"),
    (Warp, r"basic render driver"),
    (VideoCore(6), r"videocore vi|v3d 4"),
    (VideoCore(7), r"videocore vii|v3d 7"),
    (PowerVr, r"powervr"),
    (Xclipse, r"xclipse"),
    (Maleoon, r"maleoon"),
    (MooreThreads, r"mtt|moore threads"),
    (Vivante, r"verisilicon|vivante"),
]);

/// `Apple M2 Max`, `Apple A12Z GPU`.
fn apple(words: &str) -> Option<Architecture> {
    let model = words
        .split(' ')
        .skip_while(|&word| word != "apple")
        .nth(1)?;
    let (series, number) = model.split_at_checked(1)?;
    let number = number.trim_end_matches(['x', 'z']).parse().ok()?;
    match series {
        "a" => Some(AppleA(number)),
        "m" => Some(AppleM(number)),
        _ => None,
    }
}
