//! The code names of chips, which open-source drivers put in a device's name.

use super::rules::Rules;
use crate::Architecture::{self, *};
use crate::vendor::Vendor;

/// Code names are distinctive enough to look for without knowing the vendor.
pub(super) fn find(vendor: Option<Vendor>, words: &str) -> Option<Architecture> {
    [
        (Vendor::Nvidia, &NVIDIA),
        (Vendor::Amd, &AMD),
        (Vendor::Intel, &INTEL),
    ]
    .into_iter()
    .filter(|&(maker, _)| vendor.is_none_or(|vendor| vendor == maker))
    .find_map(|(_, rules)| rules.find(words))
}

/// The instruction set of a chip of `architecture`, where ROCm needs to know it.
pub(super) fn isa(architecture: Architecture, words: &str) -> Option<&'static str> {
    words
        .split(' ')
        .find_map(|word| match (architecture, word) {
            (Rdna(3), "gfx1100" | "navi31") => Some("gfx1100"),
            (Rdna(3), "gfx1101" | "navi32") => Some("gfx1101"),
            (Rdna(3), "gfx1102" | "navi33") => Some("gfx1102"),
            (Rdna(3), "gfx1103" | "phoenix" | "phoenix2") => Some("gfx1103"),
            (Rdna(3), "gfx1150") => Some("gfx1150"),
            (Rdna(3), "gfx1151") => Some("gfx1151"),
            (Rdna(4), "gfx1200" | "navi44") => Some("gfx1200"),
            (Rdna(4), "gfx1201" | "navi48") => Some("gfx1201"),
            _ => None,
        })
}

/// The letters that lspci adds, as in `GA104GLM`, stand for a market and not a design.
static NVIDIA: Rules<Architecture> = Rules::new(&[
    (Fermi, r"gf1[01]\d[bglm]*"),
    (Kepler, r"gk[12][012][\da][bglm]*"),
    (Maxwell, r"gm[12]0[\db][glm]*"),
    (Pascal, r"gp10[\db][bglm]*"),
    (Volta, r"gv1[01][\db][glm]*"),
    (Turing, r"tu1[01]\d[bglm]*"),
    (Ampere, r"ga10[\db][bglm]*"),
    (Ada, r"ad10\d[glm]*"),
    (Hopper, r"gh[12]00[glm]*"),
    (Blackwell, r"gb[123][0-2][\db]?[glm]*"),
]);

#[rustfmt::skip]
static AMD: Rules<Architecture> = Rules::new(&[
    (Gcn(1), r"gfx60\d|tahiti|pitcairn|verde|oland|hainan"),
    (Gcn(2), r"gfx70\d|bonaire|hawaii|kaveri|kabini|mullins|liverpool|gladius"),
    (Gcn(3), r"tonga|iceland|topaz|fiji|carrizo|stoney"),
    (Gcn(4), r"polaris ?\d\d|ellesmere|baffin|lexa|vegam"),
    (Gcn(5), r"gfx90[0-69c]|vega(10|12|20)|raven2?|picasso|renoir|lucienne|cezanne|barcelo"),
    (Cdna(1), r"gfx908|arcturus"),
    (Cdna(2), r"gfx90a|aldebaran"),
    (Cdna(3), r"gfx94\d"),
    (Cdna(4), r"gfx95\d"),
    (Rdna(1), r"gfx101\d|navi ?1\d|cyan skillfish"),
    (Rdna(2), r"gfx103\d|navi ?2\d|van ?gogh|rembrandt|raphael|mendocino"),
    (Rdna(2), r"sienna cichlid|navy flounder|dimgrey cavefish|beige goby|yellow carp"),
    // Strix is also a brand of boards, so the bare word will not do.
    (Rdna(3), r"gfx11[05]\d|navi ?3\d|phoenix\d?|radv strix\d?|strix (point|halo)|krackan\d?"),
    (Rdna(4), r"gfx120\d|navi ?4\d"),
]);

#[rustfmt::skip]
static INTEL: Rules<Architecture> = Rules::new(&[
    (IntelGen(7), r"ivb|hsw|byt|ivy ?bridge|haswell|bay ?trail"),
    (IntelGen(8), r"bdw|bsw|chv|broadwell|braswell|cherry ?(view|trail)"),
    (IntelGen(9), r"skl|kbl|cfl|cml|whl|aml|apl|bxt|glk|broxton"),
    (IntelGen(9), r"(sky|kaby|coffee|comet|whiskey|amber|apollo|gemini) ?lake"),
    (IntelGen(11), r"icl|jsl|ehl|gen11|(ice|jasper|elkhart) ?lake"),
    (XeLp, r"tgl|rkl|adl|rpl|dg1|sg1|(tiger|rocket|alder|raptor|twin) ?lake"),
    (XeHpg, r"dg2|ats m|alchemist"),
    (XeLpg, r"mtl|arl|(meteor|arrow) ?lake"),
    (Xe(2), r"lnl|bmg|lunar ?lake|battlemage"),
    (Xe(3), r"ptl|wcl|(panther|wildcat) ?lake"),
]);
