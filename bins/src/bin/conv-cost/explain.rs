//! Any model's [`Estimate`], for people.

use accelkit::output;
use conv_cost::{Bytes, Estimate, Timing};

const BAR_WIDTH: f64 = 30.0;

/// The totals, and then each part with its share of the time. `memory` says what the model counts.
pub(crate) fn text(estimate: &Estimate, memory: &str) -> String {
    let Estimate {
        cycles,
        macs,
        peak_macs_per_cycle,
        ..
    } = estimate;
    let rows = estimate.parts.iter().map(|part| {
        let share = part.cycles.0 as f64 / cycles.0.max(1) as f64;
        let bar = "#".repeat((share * BAR_WIDTH).round() as usize);
        vec![
            part.name.into(),
            part.cycles.0.to_string(),
            percent(share),
            bar,
        ]
    });
    let likely = estimate
        .cycles_range
        .map(|[low, high]| format!(", likely {} to {}", low.0, high.0));
    let likely = likely.unwrap_or_default();
    let how = match estimate.timing {
        Timing::Overlapped => {
            "The parts work at once: the layer takes as long as the slowest, plus the time to start and end."
        }
        _ => "The parts follow one another: the layer takes their sum.",
    };
    format!(
        "cycles       {}{likely}\nbottleneck   {}\nutilisation  {} ({macs} MACs, at most {peak_macs_per_cycle} a cycle)\nmemory       {} {memory}\n\n{}\n{how}\n",
        cycles.0,
        bottleneck(estimate).unwrap_or("none"),
        percent(estimate.utilisation()),
        kibibytes(estimate.memory),
        output::table(&["part", "cycles", "share", ""], &[1, 2], rows),
    )
}

pub(crate) fn warn_if_unvalidated(why: Option<&str>) {
    if let Some(why) = why {
        output::warn(format_args!("outside what was validated: {why}"));
    }
}

pub(crate) fn bottleneck(estimate: &Estimate) -> Option<&'static str> {
    estimate.bottleneck().map(|part| part.name)
}

pub(crate) fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

pub(crate) fn kibibytes(bytes: Bytes) -> String {
    format!("{:.1} KiB", bytes.0 as f64 / 1024.0)
}
