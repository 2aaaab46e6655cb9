//! A trend as SVG.

use std::fmt;

use itertools::Itertools;

use super::abbreviated;
use super::trend::{Band, Trend};
use crate::number::significant;
use crate::render::markup;
use crate::statistics::extremes;

const LEFT: f64 = 52.0;
const RIGHT: f64 = 394.0;
const TOP: f64 = 6.0;
const BOTTOM: f64 = 122.0;
/// A band that reached less far would hide under the line.
const LEAST_REACH: f64 = 2.0;

/// From points and values to the picture.
struct Frame {
    points: usize,
    least: f64,
    most: f64,
}

impl Frame {
    fn new(trend: &Trend<'_>) -> Self {
        let values = trend.series.values();
        let edges = trend
            .bands
            .iter()
            .flat_map(|band| [band.centre - band.reach, band.centre + band.reach]);
        let (least, most) = extremes(edges.chain(values.iter().copied()));
        // A band that filled the picture would not be seen as one.
        let widest = trend
            .bands
            .iter()
            .map(|band| band.reach)
            .fold(0.0, f64::max);
        let room = ((most - least) * 0.06).max(4.0 * widest - (most - least) / 2.0);
        let room = if room > 0.0 { room } else { 1.0 };
        let floor = if least >= 0.0 { 0.0 } else { f64::NEG_INFINITY };
        Self {
            points: values.len(),
            least: (least - room).max(floor),
            most: most + room,
        }
    }

    /// The left edge of a point's share of the width.
    fn x(&self, index: f64) -> f64 {
        LEFT + (RIGHT - LEFT) * index / self.points as f64
    }

    fn y(&self, value: f64) -> f64 {
        BOTTOM - (BOTTOM - TOP) * (value - self.least) / (self.most - self.least)
    }

    /// Two to five round values.
    fn ticks(&self) -> impl Iterator<Item = f64> {
        let rough = (self.most - self.least) / 5.0;
        let power = 10_f64.powf(rough.log10().floor());
        let step = power
            * [1.0, 2.0, 5.0]
                .into_iter()
                .find(|m| m * power >= rough)
                .unwrap_or(10.0);
        let first = (self.least / step).ceil();
        (0..6)
            .map(move |n| (first + f64::from(n)) * step)
            .take_while(|&tick| tick <= self.most)
    }
}

pub(super) fn draw(f: &mut fmt::Formatter<'_>, trend: &Trend<'_>) -> fmt::Result {
    let (frame, series) = (Frame::new(trend), trend.series);
    let commits = series
        .commits()
        .map(|commit| abbreviated(commit).replace(' ', "_"))
        .join(" ");
    writeln!(
        f,
        r#"<svg viewBox="0 0 400 140" role="img" aria-label="{}" data-commits="{}" data-values="{}">"#,
        markup(series.name()),
        markup(commits),
        series
            .values()
            .iter()
            .map(|&value| significant(value, 6))
            .format(" ")
    )?;
    for tick in frame.ticks() {
        let (x, y) = (LEFT - 5.0, frame.y(tick));
        write!(
            f,
            r#"<path class="grid" d="M{LEFT} {y:.1}H{RIGHT}"/><text class="end" x="{x}" y="{:.1}">{}</text>"#,
            y + 3.5,
            label(tick)
        )?;
    }
    for Band {
        span,
        centre,
        reach,
    } in &trend.bands
    {
        let (left, right) = (frame.x(span.start as f64), frame.x(span.end as f64));
        let (top, bottom) = (frame.y(centre + reach), frame.y(centre - reach));
        let middle = frame.y(*centre);
        let (top, bottom) = (
            top.min(middle - LEAST_REACH),
            bottom.max(middle + LEAST_REACH),
        );
        write!(
            f,
            r#"<path class="band" d="M{left:.1} {top:.1}H{right:.1}V{bottom:.1}H{left:.1}z"/>"#
        )?;
    }
    for change in &trend.changes {
        let x = frame.x(change.index as f64);
        write!(
            f,
            r#"<path class="change {}" d="M{x:.1} {TOP}V{BOTTOM}"/>"#,
            change.status
        )?;
    }
    let place = |index: usize| (frame.x(index as f64 + 0.5), frame.y(series.values()[index]));
    let points = (0..frame.points)
        .map(place)
        .format_with(" ", |(x, y), put| put(&format_args!("{x:.1},{y:.1}")));
    let (x, y) = place(frame.points - 1);
    write!(
        f,
        r#"<polyline points="{points}"/><circle cx="{x:.1}" cy="{y:.1}" r="2.5"/>"#
    )?;
    let [first, last] =
        [0, frame.points - 1].map(|index| markup(abbreviated(series.commit(index))));
    writeln!(
        f,
        r#"<text x="{LEFT}" y="136">{first}</text><text class="end" x="{RIGHT}" y="136">{last}</text></svg>"#
    )
}

/// `value` in a few characters.
fn label(value: f64) -> String {
    let prefixes = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e4, "k")];
    match prefixes.into_iter().find(|(from, _)| value.abs() >= *from) {
        Some((from, prefix)) => format!(
            "{}{prefix}",
            significant(value / if prefix == "k" { 1e3 } else { from }, 4)
        ),
        None if value != 0.0 && value.abs() < 1e-3 => format!("{:e}", significant(value, 3)),
        None => (significant(value, 4) + 0.0).to_string(),
    }
}
