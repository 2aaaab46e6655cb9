//! The readers of `vulkan-target`.

use vulkan_target::{
    Preset, Release, Selector, audit, auto_flags, choose, classify, common_flags, device_uri,
    exact_flags, legacy_flags, preset_flags, read_report, write_report,
};

use crate::{check_span, or_show, show};

/// Reads any form of report, and the names that flags take. Devices must survive saving.
pub(crate) fn report(text: &str) {
    or_show(text.parse::<Release>());
    or_show(text.parse::<Selector>());
    let read = read_report(text).inspect_err(|error| check_span(text, Some(error.span())));
    let Some(devices) = or_show(read) else { return };
    assert_eq!(read_report(&write_report(&devices)).as_ref(), Ok(&devices));
    or_show(choose(&devices, None));
    or_show(common_flags(&devices, None));
    let preset: Preset = "ampere".parse().expect("a known preset");
    for device in &devices {
        or_show(classify(device));
        or_show(audit(&preset, device));
        or_show(device_uri(device, None));
        for flags in [auto_flags, exact_flags, preset_flags, legacy_flags] {
            if let Some(flags) = or_show(flags(device, None)) {
                flags.caveats.iter().for_each(show);
            }
        }
    }
}
