//! The `<architecture>-<product>-<os>` triples that IREE took until August 2024.

use itertools::Itertools;

use super::{Caveat, Flags, NoTarget, Release, fallbacks, stand_in_caveat};
use crate::Architecture::{self, *};
use crate::classify::words;
use crate::vendor::Vendor;
use crate::{Device, Os, classify};

/// Gives the flags that name `device` by a triple, as SHARK did. The triple's last part is
/// [`Device::os`], or `linux` where that is not known.
///
/// # Errors
/// If the device is unknown, if there was no triple for its architecture nor for one that can stand
/// in, or if `release` no longer takes it.
pub fn legacy_flags(device: &Device, release: Option<Release>) -> Result<Flags, NoTarget> {
    let architecture = classify(device)?.architecture;
    let (used, (first_part, last)) = fallbacks(architecture)
        .find_map(|used| Some((used, first_part(used)?)))
        .ok_or(NoTarget::NoTriple(architecture))?;

    let mut caveats = vec![Caveat::FamilyTarget];
    caveats.extend(stand_in_caveat(architecture, used));
    match release {
        Some(release) if release > last => {
            return Err(NoTarget::ReleaseTooNew {
                architecture,
                release,
                last,
            });
        }
        Some(_) => {}
        None => caveats.push(Caveat::NeedsAtMost(last)),
    }
    let triple = format!("{first_part}-{}", other_parts(device, architecture));
    Ok(Flags::new(triple, last, caveats))
}

/// The triple's name for an architecture, and the last release that takes it.
fn first_part(architecture: Architecture) -> Option<(&'static str, Release)> {
    let (early, late) = (Release::LAST_WITH_ALL_TRIPLES, Release::LAST_WITH_TRIPLES);
    Some(match architecture {
        Pascal => ("pascal", late),
        Turing => ("turing", late),
        Ampere => ("ampere", late),
        Rdna(1) => ("rdna1", late),
        Rdna(2) => ("rdna2", late),
        Rdna(3) => ("rdna3", late),
        Valhall(_) => ("valhall", late),
        Adreno(6..) => ("adreno", late),
        AppleM(_) => ("m1", early),
        XeHpg => ("arc", early),
        Llvmpipe | SwiftShader => ("cpu", early),
        _ => return None,
    })
}

/// IREE gives a meaning to only a few products. It takes any other for `unknown`, so NVIDIA's are
/// spelled out only to match what SHARK printed.
fn other_parts(device: &Device, architecture: Architecture) -> String {
    let is_mesa = device.vendor_id.and_then(Vendor::from_id) == Some(Vendor::Mesa);
    let product = match architecture {
        AppleM(_) if !is_mesa => return "moltenvk-macos".to_owned(),
        SwiftShader => Some("swiftshader".to_owned()),
        _ => product(&words(&device.name)),
    };
    let os = device.os.unwrap_or(Os::Linux);
    // IREE's name for Android includes an API level.
    let level = if os == Os::Android { "31" } else { "" };
    format!("{}-{os}{level}", product.as_deref().unwrap_or("unknown"))
}

fn product(words: &str) -> Option<String> {
    // SHARK's first script passed the A100 off as an RTX 3080.
    if words.split(' ').contains(&"a100") {
        return Some("rtx3080".to_owned());
    }
    words
        .split(' ')
        .tuple_windows()
        .filter(|(_, model)| model.parse::<u16>().is_ok())
        .find_map(|(line, model)| match line {
            "rtx" | "gtx" => Some(format!("{line}{model}")),
            "adreno" => Some(format!("a{model}")),
            _ => None,
        })
}
