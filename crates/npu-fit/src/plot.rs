//! The trade-off between SRAM and latency as a plot.

use itertools::Itertools;
use npu_config::Layout;
use plotters::coord::Shift;
use plotters::prelude::*;

use crate::{Candidate, Fit};

const SIZE: (u32, u32) = (760, 460);
const FONT: &str = "sans-serif";
/// Okabe and Ito's colours, which stay apart for colour-blind readers.
const MODES: [(Layout, &str, RGBColor); 3] = [
    (Layout::Shared, "shared SRAM", RGBColor(0, 114, 178)),
    (Layout::Dedicated, "dedicated SRAM", RGBColor(0, 158, 115)),
    (Layout::SramOnly, "SRAM only", RGBColor(230, 159, 0)),
];
const BUDGET: RGBColor = RGBColor(213, 94, 0);
const GREY: RGBColor = RGBColor(140, 140, 140);
/// A budget further beyond the points than this factor would squeeze them into a corner.
const REACH: f64 = 2.0;

impl Fit {
    /// The [trade-off](Self::trade_off) as an SVG document, with the budgets and the best setup.
    pub fn svg(&self) -> String {
        let mut svg = String::new();
        let drawn = self.draw(SVGBackend::with_string(&mut svg, SIZE).into_drawing_area());
        debug_assert!(drawn.is_ok(), "writing to a string cannot fail");
        svg
    }

    fn draw(&self, page: DrawingArea<SVGBackend<'_>, Shift>) -> DrawResult<(), SVGBackend<'_>> {
        let (best, front, budget) = (self.best(), self.trade_off(), self.budget());
        let points = front.iter().copied().map(point).collect_vec();
        let (width, sram) = axis(points.iter().map(|it| it.0), budget.sram_bytes.map(kib));
        let (height, latency) = axis(points.iter().map(|it| it.1), budget.latency_s.map(ms));
        let system = best.setup.system_config().name.escape_debug();

        page.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&page)
            .caption(
                format!("{}, {system}", best.setup.accelerator()),
                (FONT, 20),
            )
            .margin(14)
            .x_label_area_size(44)
            .y_label_area_size(64)
            .build_cartesian_2d(0.0..width, 0.0..height)?;
        let mut mesh = chart.configure_mesh();
        (mesh.x_desc("SRAM, KiB").y_desc("latency, ms"))
            .label_style((FONT, 15))
            .bold_line_style(GREY.mix(0.2))
            .max_light_lines(0)
            .draw()?;

        // More SRAM is of no use until it is enough for the next point.
        let steps = (points.iter().tuple_windows()).flat_map(|(&a, &b)| [a, (b.0, a.1), b]);
        chart.draw_series(LineSeries::new(steps, GREY))?;
        for (layout, name, colour) in MODES {
            let of_mode = front.iter().filter(|it| it.setup.layout() == layout);
            let dot = move |at| Circle::new(at, 4, colour.filled());
            let dots = of_mode.map(|it| Circle::new(point(it), 4, colour.filled()));
            if dots.clone().next().is_some() {
                chart.draw_series(dots)?.label(name).legend(dot);
            }
        }
        let upright = sram.map(|x| [(x, 0.0), (x, height)]);
        let level = latency.map(|y| [(0.0, y), (width, y)]);
        if upright.or(level).is_some() {
            let lines = upright.into_iter().chain(level);
            (chart.draw_series(lines.map(|ends| PathElement::new(ends, BUDGET)))?)
                .label("budget")
                .legend(|(x, y)| PathElement::new([(x - 8, y), (x + 8, y)], BUDGET));
        }
        (chart.draw_series([Circle::new(point(best), 8, BLACK)])?)
            .label(if best.fits() { "winner" } else { "closest" })
            .legend(|at| Circle::new(at, 7, BLACK));

        (chart.configure_series_labels())
            .position(SeriesLabelPosition::LowerLeft)
            .label_font((FONT, 15))
            .margin(16)
            .draw()?;
        page.present()
    }
}

fn point(candidate: &Candidate) -> (f64, f64) {
    let usage = candidate.usage();
    (kib(usage.sram_bytes), ms(usage.latency_s))
}

fn kib(bytes: u64) -> f64 {
    bytes as f64 / 1024.0
}

fn ms(seconds: f64) -> f64 {
    seconds * 1e3
}

/// Where an axis ends, and the budget if it is on the axis.
fn axis(values: impl Iterator<Item = f64>, budget: Option<f64>) -> (f64, Option<f64>) {
    let most = values.filter(|it| it.is_finite()).fold(1e-6, f64::max);
    let budget = budget.filter(|it| (0.0..=most * REACH).contains(it));
    (1.08 * budget.map_or(most, |it| it.max(most)), budget)
}
