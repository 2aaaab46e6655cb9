//! A network's costliest layers as an SVG bar chart, coloured by bottleneck.

use alloc::string::String;
use alloc::{format, vec};

use super::{NetworkEstimate, RankedLayer};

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

impl NetworkEstimate<'_> {
    /// A bar chart, as SVG, of the `most` layers that lead the [ranking](Self::ranking).
    pub fn svg(&self, title: &str, most: usize) -> String {
        let mut layers = self.ranking();
        layers.truncate(most);
        chart(title, self, &layers)
    }
}

fn chart(title: &str, network: &NetworkEstimate<'_>, layers: &[RankedLayer<'_>]) -> String {
    let on_cpu = network.on_cpu().count();
    let mut totals = format!(
        "{} cycles as Vela 5.2.0 would estimate them, peak SRAM {:.1} KiB",
        network.cycles.0,
        network.sram.0 as f64 / 1024.0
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
        elements.push(bar(layer, BARS_TOP + ROW * row, longest));
    }
    elements.join("\n") + "\n</svg>\n"
}

fn legend(layers: &[RankedLayer<'_>]) -> impl Iterator<Item = String> {
    let is_used = |name| layers.iter().any(|layer| cause(layer) == name);
    let used = COLOURS.into_iter().filter(move |&(name, _)| is_used(name));
    used.enumerate().map(|(place, (name, colour))| {
        let x = MARGIN + LEGEND_STEP * place;
        format!(r#"<rect x="{x}" y="64" width="12" height="12" fill="{colour}"/>"#)
            + &text(x + 17, 74, "", name)
    })
}

fn bar(layer: &RankedLayer<'_>, y: usize, longest: u64) -> String {
    let cycles = layer.estimate.cycles.0;
    let cause = cause(layer);
    let colour = COLOURS
        .iter()
        .find(|&&(name, _)| name == cause)
        .map_or("gray", |&(_, colour)| colour);
    let width = libm::ceil(LONGEST_BAR * (cycles as f64 / longest as f64)) as usize;
    let label = format!("{cycles} ({:.1}%)", 100.0 * layer.share);
    [
        text(BARS_LEFT - 8, y + 12, r#" text-anchor="end""#, &format!("{} {}", layer.index, layer.op)),
        format!(r#"<rect x="{BARS_LEFT}" y="{y}" width="{width}" height="16" fill="{colour}"><title>{cause}</title></rect>"#),
        text(BARS_LEFT + width + 6, y + 12, "", &label),
    ]
    .concat()
}

fn cause(layer: &RankedLayer<'_>) -> &'static str {
    layer.estimate.bottleneck().map_or("", |part| part.name)
}

fn text(x: usize, y: usize, attributes: &str, content: &str) -> String {
    let content = content.replace(char::is_control, " ");
    let escaped = content
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;");
    format!(r#"<text x="{x}" y="{y}"{attributes}>{escaped}</text>"#)
}
