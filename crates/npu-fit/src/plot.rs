//! The trade-off between SRAM and latency as a plot.

use itertools::Itertools;
use npu_config::Layout;
use svg_chart::{Attributes, Axis, Svg, colour};

use crate::{Candidate, Fit};

const LEFT: f64 = 72.0;
const RIGHT: f64 = 740.0;
const TOP: f64 = 72.0;
const BOTTOM: f64 = 410.0;
const LEGEND_Y: f64 = 50.0;
const LEGEND_STEP: f64 = 130.0;
const MODES: [(Layout, &str, &str); 3] = [
    (Layout::Shared, "shared SRAM", colour::BLUE),
    (Layout::Dedicated, "dedicated SRAM", colour::GREEN),
    (Layout::SramOnly, "SRAM only", colour::ORANGE),
];
const BUDGET: Attributes<'_> = &[("stroke", colour::VERMILION)];
const RING: Attributes<'_> = &[("stroke", "black"), ("fill", "none")];
/// A budget further beyond the points than this factor would squeeze them into a corner.
const REACH: f64 = 2.0;

impl Fit {
    /// The [trade-off](Self::trade_off) as an SVG document, with the budgets and the best setup.
    pub fn svg(&self) -> String {
        let (best, front, budget) = (self.best(), self.trade_off(), self.budget());
        let points = || front.iter().copied().map(point);
        let (width, sram) = extent(points().map(|it| it.0), budget.sram_bytes.map(kib));
        let (height, latency) = extent(points().map(|it| it.1), budget.latency_s.map(ms));
        let [x, y] = [(width, (LEFT, RIGHT)), (height, (BOTTOM, TOP))].map(|(most, places)| Axis {
            values: (0.0, most),
            places,
        });
        let place = |(sram, latency)| (x.place(sram), y.place(latency));

        let mut svg = Svg::page(760.0, 460.0);
        let (npu, system) = (best.setup.accelerator(), &best.setup.system_config().name);
        let heading = [("font-size", "15"), ("font-weight", "bold")];
        svg.text((LEFT, 26.0), &heading, format_args!("{npu}, {system}"));
        grid(&mut svg, x, y);
        let mut keys = (0..).map(|n| LEFT + 8.0 + LEGEND_STEP * f64::from(n));
        let mut key = |svg: &mut Svg, name| {
            let x = keys.next().unwrap_or_default();
            svg.text((x + 14.0, LEGEND_Y + 4.0), &[], name);
            (x, LEGEND_Y)
        };

        // More SRAM is of no use until it is enough for the next point.
        let steps = (points().tuple_windows()).flat_map(|(a, b)| [a, (b.0, a.1), b]);
        svg.polyline(steps.map(place), &[("stroke", "gray"), ("fill", "none")]);
        for (layout, name, colour) in MODES {
            let of_mode = front.iter().filter(|it| it.setup.layout() == layout);
            let mut dots = of_mode.map(|it| place(point(it))).collect_vec();
            if !dots.is_empty() {
                dots.push(key(&mut svg, name));
            }
            for dot in dots {
                svg.circle(dot, 4.0, &[("fill", colour)]);
            }
        }
        let upright = sram.map(|x| [(x, 0.0), (x, height)]);
        let level = latency.map(|y| [(0.0, y), (width, y)]);
        for [from, to] in upright.into_iter().chain(level) {
            svg.line(place(from), place(to), BUDGET);
        }
        if upright.or(level).is_some() {
            let (x, y) = key(&mut svg, "budget");
            svg.line((x - 8.0, y), (x + 8.0, y), BUDGET);
        }
        let name = if best.fits() { "winner" } else { "closest" };
        for centre in [place(point(best)), key(&mut svg, name)] {
            svg.circle(centre, 8.0, RING);
        }
        svg.finish()
    }
}

fn grid(svg: &mut Svg, x: Axis, y: Axis) {
    let [rule, centred] = [[("stroke", "gainsboro")], [("text-anchor", "middle")]];
    // A multiple of a step such as 0.1 is exact only to the digits of an `f32`.
    for (at, tick) in x.ticks().map(|tick| (x.place(tick), tick as f32)) {
        svg.line((at, TOP), (at, BOTTOM), &rule);
        svg.text((at, BOTTOM + 18.0), &centred, tick);
    }
    for (at, tick) in y.ticks().map(|tick| (y.place(tick), tick as f32)) {
        svg.line((LEFT, at), (RIGHT, at), &rule);
        svg.text((LEFT - 6.0, at + 4.0), &[("text-anchor", "end")], tick);
    }
    svg.text((LEFT.midpoint(RIGHT), BOTTOM + 40.0), &centred, "SRAM, KiB");
    let upright = [centred[0], ("transform", "rotate(-90)")];
    svg.text((-TOP.midpoint(BOTTOM), 22.0), &upright, "latency, ms");
}

fn point(candidate: &Candidate) -> (f64, f64) {
    let usage = candidate.usage();
    (kib(usage.sram_bytes), ms(usage.slower_latency_s()))
}

fn kib(bytes: u64) -> f64 {
    bytes as f64 / 1024.0
}

fn ms(seconds: f64) -> f64 {
    seconds * 1e3
}

/// Where an axis ends, and the budget if it is on the axis.
fn extent(values: impl Iterator<Item = f64>, budget: Option<f64>) -> (f64, Option<f64>) {
    let most = values.filter(|it| it.is_finite()).fold(1e-6, f64::max);
    let budget = budget.filter(|it| (0.0..=most * REACH).contains(it));
    (1.08 * budget.map_or(most, |it| it.max(most)), budget)
}
