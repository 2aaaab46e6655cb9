//! The report as a bar chart.

use svg_chart::{Axis, Svg, colour};

use super::Report;
use crate::Advice;

const MOST_ROWS: usize = 20;
const WIDTH: f64 = 860.0;
const TOP: f64 = 84.0;
const ROW: f64 = 22.0;
/// Where each column of bars starts. Its figures follow the bars.
const COLUMNS: [f64; 2] = [270.0, 560.0];
const BARS_WIDTH: f64 = 190.0;

impl Report<'_> {
    /// The cycles and the SRAM that each of the first 20 changes saves, as SVG.
    pub fn svg(&self) -> String {
        let rows = &self.advice[..self.advice.len().min(MOST_ROWS)];
        let mut svg = Svg::page(WIDTH, TOP + ROW * rows.len() as f64 + 16.0);
        let heading = [("font-size", "15"), ("font-weight", "bold")];
        svg.text((16.0, 26.0), &heading, self.setup.names());
        let (cycles, sram, count) = (self.now.cycles, self.now.sram_bytes, self.advice.len());
        let now = format_args!("{cycles} cycles and {sram} bytes of SRAM now; changes: {count}");
        svg.text((16.0, 46.0), &[], now);
        for (row, advice) in rows.iter().enumerate() {
            let name = format_args!("{} (needs {})", advice.code, advice.needs);
            svg.with_tooltip(&advice.message, |svg| {
                svg.text((16.0, top(row) + 12.0), &[], name);
            });
        }
        let [left, right] = COLUMNS;
        column(&mut svg, left, "cycles saved", rows, |it| it.saves.cycles);
        column(&mut svg, right, "bytes saved", rows, |it| {
            it.saves.sram_bytes
        });
        svg.finish()
    }
}

fn top(row: usize) -> f64 {
    TOP + ROW * row as f64
}

/// A cost points to the left.
fn column(svg: &mut Svg, left: f64, title: &str, rows: &[Advice], saving: fn(&Advice) -> i64) {
    svg.text((left, TOP - 10.0), &[("font-weight", "bold")], title);
    let least = rows.iter().map(saving).fold(0, i64::min);
    let most = rows.iter().map(saving).fold(1, i64::max);
    let scale = Axis {
        values: (least as f64, most as f64),
        places: (left, left + BARS_WIDTH),
    };
    for (row, advice) in rows.iter().enumerate() {
        let (y, saved) = (top(row), saving(advice));
        let [from, to] = [saved.min(0), saved.max(0)].map(|it| scale.place(it as f64));
        let fill = match saved < 0 {
            true => colour::VERMILION,
            false => colour::BLUE,
        };
        svg.rect((from, y), (to, y + 16.0), &[("fill", fill)]);
        let place = (left + BARS_WIDTH + 6.0, y + 12.0);
        match advice.change {
            Some(_) => svg.text(place, &[], saved),
            None => svg.text(place, &[], "not costed"),
        }
    }
}
