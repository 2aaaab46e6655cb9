//! A network's costliest layers as an SVG bar chart, coloured by bottleneck.

use alloc::format;
use alloc::string::String;

use svg_chart::{Svg, colour};

use super::{NetworkEstimate, RankedLayer};

const WIDTH: f64 = 860.0;
const MARGIN: f64 = 16.0;
const BARS_LEFT: f64 = 250.0;
const LONGEST_BAR: f64 = 460.0;
const BARS_TOP: f64 = 96.0;
const ROW: f64 = 22.0;
const LEGEND_STEP: f64 = 118.0;
const COLOURS: [(&str, &str); 7] = [
    ("MAC array", colour::BLUE),
    ("output unit", colour::SKY_BLUE),
    ("bias fetch", colour::PURPLE),
    ("weight prefetch", colour::YELLOW),
    ("SRAM traffic", colour::GREEN),
    ("DRAM traffic", colour::ORANGE),
    ("flash traffic", colour::VERMILION),
];

impl NetworkEstimate<'_> {
    /// A bar chart, as SVG, of the `most` layers that lead the [ranking](Self::ranking).
    pub fn svg(&self, title: &str, most: usize) -> String {
        let mut layers = self.ranking();
        layers.truncate(most);
        let mut totals = format!(
            "{} cycles as Vela 5.2.0 would estimate them, peak SRAM {:.1} KiB",
            self.cycles.0,
            self.sram.0 as f64 / 1024.0
        );
        if let on_cpu @ 1.. = self.on_cpu().count() {
            totals += &format!("; operators on the CPU, not counted: {on_cpu}");
        }

        let mut svg = Svg::page(WIDTH, BARS_TOP + ROW * layers.len() as f64 + MARGIN);
        let heading = [("font-size", "15"), ("font-weight", "bold")];
        svg.text((MARGIN, 26.0), &heading, title);
        svg.text((MARGIN, 46.0), &[], totals);
        let is_used = |name| layers.iter().any(|layer| bottleneck(layer) == name);
        let used = COLOURS.into_iter().filter(|&(name, _)| is_used(name));
        for (place, (name, colour)) in used.enumerate() {
            let x = MARGIN + LEGEND_STEP * place as f64;
            svg.rect((x, 64.0), (x + 12.0, 76.0), &[("fill", colour)]);
            svg.text((x + 17.0, 74.0), &[], name);
        }
        let longest = layers.first().map_or(0, |layer| layer.estimate.cycles.0);
        for (row, layer) in layers.iter().enumerate() {
            bar(&mut svg, layer, BARS_TOP + ROW * row as f64, longest);
        }
        svg.finish()
    }
}

fn bar(svg: &mut Svg, layer: &RankedLayer<'_>, y: f64, longest: u64) {
    let (cycles, bottleneck) = (layer.estimate.cycles.0, bottleneck(layer));
    let known = COLOURS.iter().find(|&&(name, _)| name == bottleneck);
    let fill = [("fill", known.map_or("gray", |&(_, colour)| colour))];
    let end = BARS_LEFT + libm::ceil(LONGEST_BAR * cycles as f64 / longest.max(1) as f64);
    let name = format_args!("{} {}", layer.index, layer.op);
    svg.text((BARS_LEFT - 8.0, y + 12.0), &[("text-anchor", "end")], name);
    svg.with_tooltip(bottleneck, |svg| {
        svg.rect((BARS_LEFT, y), (end, y + 16.0), &fill)
    });
    let label = format_args!("{cycles} ({:.1}%)", 100.0 * layer.share);
    svg.text((end + 6.0, y + 12.0), &[], label);
}

fn bottleneck(layer: &RankedLayer<'_>) -> &'static str {
    layer.estimate.bottleneck().map_or("", |part| part.name)
}
