//! A network's costliest layers as an SVG bar chart, coloured by bottleneck.

use conv_cost::ethos_u::NetworkEstimate;
use itertools::Itertools;

use super::model::Ranked;
use crate::explain::{bottleneck, kibibytes, percent, share};

const WIDTH: usize = 860;
const MARGIN: usize = 16;
const BARS_LEFT: usize = 250;
const LONGEST_BAR: f64 = 460.0;
const BARS_TOP: usize = 96;
const ROW: usize = 22;
const LEGEND_STEP: usize = 118;
/// Okabe and Ito's colours, which stay apart for colour-blind readers.
const COLOURS: [(&str, &str); 7] = [
    ("MAC array", "#0072b2"),
    ("output unit", "#56b4e9"),
    ("bias fetch", "#cc79a7"),
    ("weight prefetch", "#f0e442"),
    ("SRAM traffic", "#009e73"),
    ("DRAM traffic", "#e69f00"),
    ("flash traffic", "#d55e00"),
];

pub(super) fn svg(title: &str, network: &NetworkEstimate<'_>, layers: &[Ranked<'_>]) -> String {
    let on_cpu = network
        .layers
        .iter()
        .filter(|layer| layer.on_npu.is_err())
        .count();
    let mut totals = format!(
        "{} cycles as Vela 5.2.0 would estimate them, peak SRAM {}",
        network.cycles.0,
        kibibytes(network.sram)
    );
    if on_cpu > 0 {
        totals += &format!("; operators on the CPU, not counted: {on_cpu}");
    }
    let height = BARS_TOP + ROW * layers.len() + MARGIN;
    let mut elements = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}" font-family="sans-serif" font-size="12">"#
        ),
        r#"<rect width="100%" height="100%" fill="white"/>"#.into(),
        text(MARGIN, 26, r#" font-size="15" font-weight="bold""#, title),
        text(MARGIN, 46, "", &totals),
    ];
    elements.extend(legend(layers));
    let longest = layers.first().map_or(0, |layer| layer.estimate.cycles.0);
    for (row, layer) in layers.iter().enumerate() {
        elements.push(bar(layer, BARS_TOP + ROW * row, longest, network.cycles.0));
    }
    elements.join("\n") + "\n</svg>\n"
}

fn legend(layers: &[Ranked<'_>]) -> impl Iterator<Item = String> {
    let is_used = |name| {
        layers
            .iter()
            .any(|layer| bottleneck(layer.estimate) == Some(name))
    };
    let used = COLOURS.into_iter().filter(move |&(name, _)| is_used(name));
    used.enumerate().map(|(place, (name, colour))| {
        let x = MARGIN + LEGEND_STEP * place;
        format!(r#"<rect x="{x}" y="64" width="12" height="12" fill="{colour}"/>"#)
            + &text(x + 17, 74, "", name)
    })
}

fn bar(layer: &Ranked<'_>, y: usize, longest: u64, total: u64) -> String {
    let cycles = layer.estimate.cycles.0;
    let cause = bottleneck(layer.estimate).unwrap_or_default();
    let colour = COLOURS
        .iter()
        .find(|&&(name, _)| name == cause)
        .map_or("gray", |&(_, colour)| colour);
    let width = (LONGEST_BAR * share(cycles, longest)).ceil() as usize;
    let label = format!("{cycles} ({})", percent(share(cycles, total)));
    [
        text(BARS_LEFT - 8, y + 12, r#" text-anchor="end""#, &format!("{} {}", layer.index, layer.op)),
        format!(r#"<rect x="{BARS_LEFT}" y="{y}" width="{width}" height="16" fill="{colour}"><title>{cause}</title></rect>"#),
        text(BARS_LEFT + width + 6, y + 12, "", &label),
    ]
    .into_iter()
    .join("")
}

fn text(x: usize, y: usize, attributes: &str, content: &str) -> String {
    let content = content.replace(char::is_control, " ");
    let escaped = content
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;");
    format!(r#"<text x="{x}" y="{y}"{attributes}>{escaped}</text>"#)
}
