//! What `model` prints for people.

use accelkit::output;
use accelkit::setup::Names;
use conv_cost::ethos_u::schedule::Schedule;
use conv_cost::ethos_u::{NetworkEstimate, RankedLayer};
use itertools::Itertools;
use npu_config::{Layout, Setup};

use super::seconds;
use crate::ethos_u::DISCLAIMER;
use crate::explain::{bottleneck, kibibytes, percent};

/// With the `most` costliest layers.
pub(super) fn report(
    setup: &Setup,
    network: &NetworkEstimate<'_>,
    most: usize,
    schedule: Option<&Schedule>,
) -> String {
    let schedule = schedule
        .map(|schedule| format!("{schedule}\n"))
        .unwrap_or_default();
    let (totals, on_cpu) = (totals(setup, network), on_cpu(network));
    let layers = layers(&network.ranking(), most);
    format!("{totals}\n{layers}{on_cpu}{schedule}{DISCLAIMER}")
}

fn totals(setup: &Setup, network: &NetworkEstimate<'_>) -> String {
    let milliseconds = 1e3 * seconds(setup, network);
    let megahertz = setup.system_config().core_clock_hz / 1e6;
    let stored = match setup.layout() {
        Layout::SramOnly => ", which need SRAM as well",
        _ => "",
    };
    format!(
        "{}\n\ncycles     {} ({milliseconds:.3} ms at {megahertz} MHz), likely {} to {}\npeak SRAM  {} at layer {} ({}), likely {} to {}\nconstants  {}{stored}\n",
        Names::from(setup),
        network.cycles.0,
        network.cycles_range[0].0,
        network.cycles_range[1].0,
        kibibytes(network.sram),
        network.peak_layer,
        network.layers[network.peak_layer].op,
        kibibytes(network.sram_range[0]),
        kibibytes(network.sram_range[1]),
        kibibytes(network.constants),
    )
}

fn layers(ranking: &[RankedLayer<'_>], most: usize) -> String {
    if ranking.is_empty() {
        return String::new();
    }
    let (shown, rest) = ranking.split_at(most.min(ranking.len()));
    let header = [
        "layer",
        "op",
        "output",
        "cycles",
        "share",
        "utilisation",
        "SRAM",
        "bottleneck",
    ];
    let table = output::table(&header, &[0, 3, 4, 5, 6], shown.iter().map(row));
    match rest.len() {
        0 => table + "\n",
        more => format!(
            "{table}and {more} more, with {} of the cycles; --top 0 shows all\n\n",
            percent(rest.iter().map(|layer| layer.share).sum())
        ),
    }
}

fn row(layer: &RankedLayer<'_>) -> Vec<String> {
    let estimate = layer.estimate;
    let utilisation = (estimate.macs > 0).then(|| percent(estimate.utilisation()));
    vec![
        layer.index.to_string(),
        layer.op.into(),
        layer.output_shape.unwrap_or_default().iter().join("x"),
        estimate.cycles.0.to_string(),
        percent(layer.share),
        utilisation.unwrap_or_default(),
        kibibytes(estimate.memory),
        bottleneck(estimate).unwrap_or_default().into(),
    ]
}

fn on_cpu(network: &NetworkEstimate<'_>) -> String {
    let row = |(index, why): (usize, &str)| {
        vec![
            index.to_string(),
            network.layers[index].op.into(),
            why.into(),
        ]
    };
    let rows = Vec::from_iter(network.on_cpu().map(row));
    match rows.is_empty() {
        true => String::new(),
        false => output::table(&["layer", "on the CPU, not counted", "because"], &[0], rows) + "\n",
    }
}
