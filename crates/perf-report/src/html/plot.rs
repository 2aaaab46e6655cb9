//! A trend as SVG.

use itertools::Itertools;
use svg_chart::{Axis, Svg};

use super::abbreviated;
use super::trend::Trend;
use crate::number::{short, significant};
use crate::statistics::extremes;

const LEFT: f64 = 52.0;
const RIGHT: f64 = 394.0;
const TOP: f64 = 6.0;
const BOTTOM: f64 = 122.0;
/// A band that reached less far would hide under the line.
const LEAST_REACH: f64 = 2.0;

pub(super) fn draw(trend: &Trend<'_>) -> String {
    let (series, values) = (trend.series, trend.series.values());
    // Each point has an equal share of the width, and its index is that share's left edge.
    let x = Axis {
        values: (0.0, values.len() as f64),
        places: (LEFT, RIGHT),
    };
    let y = Axis {
        values: extent(trend),
        places: (BOTTOM, TOP),
    };
    let commits = series
        .commits()
        .map(|it| abbreviated(it).replace(' ', "_"))
        .join(" ");
    let rounded = values.iter().map(|&value| short(value)).join(" ");
    let attributes = [
        ("role", "img"),
        ("aria-label", &series.name().to_string()),
        ("tabindex", "0"),
        ("data-unit", series.metric().unit()),
        ("data-commits", &commits),
        ("data-values", &rounded),
    ];
    let mut svg = Svg::inline(400.0, 140.0, &attributes);
    for tick in y.ticks() {
        let at = y.place(tick);
        svg.line((LEFT, at), (RIGHT, at), &[("class", "grid")]);
        svg.text((LEFT - 5.0, at + 3.5), &[("class", "end")], label(tick));
    }
    for band in &trend.bands {
        let [left, right] = [band.span.start, band.span.end].map(|it| x.place(it as f64));
        let middle = y.place(band.centre);
        let reach = (middle - y.place(band.centre + band.reach)).max(LEAST_REACH);
        svg.rect(
            (left, middle - reach),
            (right, middle + reach),
            &[("class", "band")],
        );
    }
    for change in &trend.changes {
        let (at, class) = (
            x.place(change.index as f64),
            format!("change {}", change.status),
        );
        svg.line((at, TOP), (at, BOTTOM), &[("class", &class)]);
    }
    let place = |index: usize| (x.place(index as f64 + 0.5), y.place(values[index]));
    svg.polyline((0..values.len()).map(place), &[]);
    svg.circle(place(values.len() - 1), 2.5, &[]);
    let [first, last] = [0, values.len() - 1].map(|index| abbreviated(series.commit(index)));
    svg.text((LEFT, 136.0), &[], first);
    svg.text((RIGHT, 136.0), &[("class", "end")], last);
    svg.finish()
}

/// The least and the greatest value that the picture shows.
fn extent(trend: &Trend<'_>) -> (f64, f64) {
    let edges = (trend.bands.iter()).flat_map(|it| [it.centre - it.reach, it.centre + it.reach]);
    let (least, most) = extremes(edges.chain(trend.series.values().iter().copied()));
    // A band that filled the picture would not be seen as one.
    let widest = trend.bands.iter().map(|it| it.reach).fold(0.0, f64::max);
    let room = ((most - least) * 0.06).max(4.0 * widest - (most - least) / 2.0);
    let room = if room > 0.0 { room } else { 1.0 };
    let floor = if least >= 0.0 { 0.0 } else { f64::NEG_INFINITY };
    ((least - room).max(floor), most + room)
}

/// `value` in a few characters.
fn label(value: f64) -> String {
    let prefixes = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")];
    let prefix = prefixes.into_iter().find(|(unit, _)| value.abs() >= *unit);
    // Four digits are as short as a number with a prefix.
    match prefix.filter(|_| value.abs() >= 1e4) {
        Some((unit, prefix)) => format!("{}{prefix}", significant(value / unit, 4)),
        None if value != 0.0 && value.abs() < 1e-3 => format!("{:e}", significant(value, 3)),
        None => (significant(value, 4) + 0.0).to_string(),
    }
}
